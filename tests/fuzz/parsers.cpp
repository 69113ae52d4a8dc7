#include "tests/fuzz/parsers.hpp"

#include <algorithm>
#include <cmath>
#include <stdexcept>

#include "engine/data/detail/envi.hpp"
#include "engine/data/matrix.hpp"
#include "engine/data/scene.hpp"
#include "engine/data/table.hpp"
#include "engine/trace/detail/payload.hpp"
#include "engine/trace/requests.hpp"
#include "engine/trace/stream.hpp"
#include "tests/support/files.hpp"

namespace cagtp::test {
namespace {

void require(bool holds, const char* promise) {
  if (!holds) {
    throw std::logic_error(std::string{"It is not so that "} + promise);
  }
}

std::filesystem::path as_file(const char* name, std::string_view bytes) {
  static const TemporaryFolder folder;
  // Some file systems flush a file that is written over.
  std::filesystem::remove(folder.path() / name);
  write_bytes(folder.path() / name, bytes);
  return folder.path() / name;
}

void check(const data::Table& table) {
  require(table.rows > 0 && table.values.size() == table.rows * table.columns, "a table is full");
  require(table.column_names.empty() || table.column_names.size() == table.columns,
          "each column has a name");
  require(table.labels.empty() || (table.labels.size() == table.rows &&
                                   std::ranges::max(table.labels) < table.classes.size()),
          "each row has a class");
  const auto some = std::ssize(table.values) > 1000 ? 1000 : std::ssize(table.values);
  require(std::all_of(table.values.begin(), table.values.begin() + some,
                      [](double value) { return std::isfinite(value); }),
          "values are finite");
}

void table(std::string_view bytes) {
  const std::vector<std::string> labels{"last", "", "none", "first", "y", "-2"};
  data::Table training = data::read_table(as_file("a.csv", bytes), labels[bytes.size() % 6]);
  check(training);
  data::Table test = data::read_table(as_file("b.csv", "Y,x,kind\n1,2,a\n"), "last");
  if (training.columns == 2) {
    data::match_tables(training, test);
    check(training);
    check(test);
  }
}

void npy(std::string_view bytes) {
  const auto path = as_file("a.npy", bytes);
  const data::Scene scene = data::read_scene(path);
  require(scene.values.size() == scene.pixels() * scene.bands, "a scene is full");
  if (scene.bands == 1) {
    require(data::read_matrix(path).entries() == scene.pixels(), "an array's matrix is full");
    check(data::read_table(path));
  }
}

void matrix_market(std::string_view bytes) {
  const data::Matrix matrix = data::read_matrix(as_file("a.mtx", bytes));
  require(
      matrix.row_starts.size() == matrix.rows + 1 && matrix.row_starts.back() == matrix.entries(),
      "rows cover the entries");
  require(matrix.entries() == 0 || std::ranges::max(matrix.column_of) < matrix.columns,
          "entries lie within the matrix");
}

void envi_header(std::string_view bytes) {
  const data::detail::GdalName name(as_file("a.img", "1"), as_file("a.hdr", bytes));
  require(read_bytes(name.path()) == "1", "GDAL is given the data file");
}

void stream(std::string_view bytes) {
  trace::Decoder decoder;
  decoder.feed(bytes);
  while (decoder.next()) {
  }
}

/// Behind the frames' checksums, which no mutation would pass. The first byte is the type.
void payload(std::string_view bytes) {
  if (!bytes.empty()) {
    if (const auto event =
            trace::detail::from_payload(static_cast<std::uint8_t>(bytes[0]), bytes.substr(1))) {
      trace::detail::to_payloads(*event, [&](std::uint16_t type, std::string_view again) {
        require(trace::detail::from_payload(type, again).has_value(),
                "what was read can be sent on");
      });
    }
  }
}

void request(std::string_view bytes) {
  const std::string line = trace::encode_request(trace::decode_request(bytes));
  require(trace::encode_request(trace::decode_request(line)) == line, "a request survives");
}

std::string npy_seed(const std::string& fields) {
  const std::string header = "{'descr': " + fields + ", }\n";
  return std::string{"\x93NUMPY\1\0", 8} + static_cast<char>(header.size()) + '\0' + header +
         std::string(48, '\1');
}

std::vector<Parser> make_parsers() {
  std::vector<trace::Event> events;
  events.emplace_back(trace::RunBegin{.run = 1, .devices = {{.id = "cpu"}}, .kinds = {"a"}});
  events.emplace_back(trace::Tasks{1, {{.id = 1}, {.id = 900}}});
  events.emplace_back(trace::Spans{1, {"copy"}, {{}}});
  events.emplace_back(
      trace::Image{.rows = 1, .columns = 2, .pixels = {1, 2}, .classes = {{1, "a"}}});
  events.emplace_back(trace::Tiles{.rows = 2, .columns = 2, .tile_of = {0, 3}, .finished = {1}});
  events.emplace_back(trace::HeatMap{.rows = {"a"}, .columns = {"b"}, .values = {0.5}});
  events.emplace_back(trace::Dependencies{.links = {{}}});
  std::string frames = trace::stream_header();
  std::vector<std::string> payloads;
  for (const trace::Event& event : events) {
    frames += trace::encode(event);
    trace::detail::to_payloads(event, [&](std::uint16_t type, std::string_view bytes) {
      payloads.push_back(static_cast<char>(type) + std::string{bytes});
    });
  }
  return {
      {"separated",
       table,
       {"Title\n,x;y\n\nx;y;z\n1,5;\"2\";3\n1.234,5;4;3\n", "# x y\n1 2\n# note\n3e2\t+4\n",
        ",x,y,z\r\n0,1.5,2,0\r\n1,\"1,234\",4,1\r\n"}},
      {"libsvm", table, {"+1 qid:3 1:0.5 7:2 # note\n-1\n2 0:1e-3\n"}},
      {"npy",
       npy,
       {npy_seed("'<f4', 'fortran_order': False, 'shape': (2, 3, 2)"),
        npy_seed("'>i2', 'fortran_order': True, 'shape': (4, 6)")}},
      {"matrix_market",
       matrix_market,
       {"%%MatrixMarket matrix coordinate real symmetric\n% note\n3 3 2\n1 1 1.5D+02\n3 2 -4\n",
        "%%MatrixMarket matrix array integer skew-symmetric\n3 3\n1\n2\n3\n"}},
      {"envi_header", envi_header, {"ENVI\r\n; note\r\n samples = 1\r\nbbl = {1,\r\n0}\r\n"}},
      {"stream", stream, {frames}},
      {"payload", payload, payloads},
      {"request",
       request,
       {R"({"id":2,"verb":"picture","settings":{"parameters":{"k":16}},"composite":{"clip":0.1}})"}}};
}

}  // namespace

const std::vector<Parser>& parsers() {
  static const std::vector<Parser> all = make_parsers();
  return all;
}

}  // namespace cagtp::test
