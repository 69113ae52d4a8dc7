#include "engine/trace/stream.hpp"

#include <algorithm>
#include <cmath>
#include <csignal>
#include <limits>
#include <random>
#include <set>

#include <fcntl.h>
#include <gtest/gtest.h>
#include <sys/resource.h>
#include <unistd.h>
#include <zstd.h>

#include "engine/base/output_file.hpp"
#include "engine/base/units.hpp"
#include "engine/trace/categories.hpp"
#include "engine/trace/file.hpp"
#include "engine/trace/protocol/requests.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/files.hpp"

namespace cagtp::trace {
namespace {

namespace fs = std::filesystem;
using test::refuses;

std::vector<Event> decode(const std::string& frames) {
  Decoder decoder;
  decoder.feed(stream_header() + frames);
  std::vector<Event> events;
  while (std::optional<Event> event = decoder.next()) {
    events.push_back(std::move(*event));
  }
  return events;
}

template <class T>
T round_trip(const T& event) {
  return std::get<T>(decode(encode(event)).at(0));
}

std::string little_endian(std::uint64_t value, int size) {
  std::string bytes;
  for (int i = 0; i < size; ++i) {
    bytes += static_cast<char>(value >> (8 * i));
  }
  return bytes;
}

// These build frames from docs/file-formats.md, apart from the encoder.
std::string frame_header(int type, std::size_t stored) {
  const std::string head =
      little_endian(type, 2) + little_endian(0, 2) + little_endian(1, 2) + little_endian(stored, 4);
  std::uint32_t hash = 0x811c9dc5;
  for (const char byte : head) {
    hash = (hash ^ static_cast<std::uint8_t>(byte)) * 0x01000193;
  }
  return head + little_endian(hash, 4);
}

std::string frame(int type, const std::string& json, const std::string& bulk = {}) {
  const std::string payload = little_endian(json.size(), 4) + json + bulk;
  std::string body(ZSTD_compressBound(payload.size()), '\0');
  body.resize(ZSTD_compress(body.data(), body.size(), payload.data(), payload.size(), 1));
  return frame_header(type, body.size()) + body;
}

std::vector<Event> one_of_each() {
  const std::vector<Fact> facts{{"Memory", "79.2 GiB"}};
  const ParameterInfo k{"k",  "Clusters", "help", ParameterInfo::Type::choice, "16", "µs", 1,
                        99.5, {"a", "b"}, true};
  return {
      Catalog{"1.2",
              {{"cuda:0", "H100", true, 132, facts, {{"grid", true, "sum", "why"}}}},
              {{"kmeans", "title", "group", "summary", "look", "input", {k}}},
              "no driver"},
      DeviceReport{"cpu", facts},
      Dataset{"a \"name\"\n<b>", "=credit", facts},
      RunBegin{1,
               2,
               -3,
               "kmeans",
               "queue",
               true,
               {{"cuda:0", "H100", true, 132, 2, 2, 5}},
               {"a"},
               {{"k", "6"}}},
      Tasks{1,
            {{9, 1, 2, 3, {1, 2}, {4, 3}, 5, 6, 7, 8, 1, 2},
             {8, -5, Time{1} << 60, 0, {}, {}, 65535, 0, 255}}},
      Spans{1,
            {"a", "b"},
            {{5, 9, 1024, 1, 7, 3, Span::Category::copy, 1, 300, 1}, {-4, 2}},
            {{{"i", INT64_MIN}, {"r", 2.0}, {"t", "nan"}, {"u", "7"}}}},
      Occupancy{1, 2, 3, 4, {{5, 6, 7, 8, 1, 2}}},
      Gap{1, 2, 3, std::numeric_limits<std::uint64_t>::max()},
      RunEnd{1, 1'700'000'000'000'000'064, 3, 4, 0.1, 6},
      Image{1, 2, Image::Role::truth, "caption", 1, 2, {0, 200}, {{200, "Oats"}}},
      Plot{"title", "x", "y", true, true, {{"queue", true, {1e-300, 2}, {0.1, 4}}}, "note"},
      Comparison{"e",
                 "d",
                 {{"queue", true, "u", 1, 2, 3, 4, 5, true, "p", 6, {{"nmi", 0.4}}}},
                 "queue",
                 "grid",
                 1.8,
                 "headline",
                 "reason"},
      Progress{"text", 0.5},
      Notice{Notice::Level::error, "text"},
      Done{7, Done::Status::bad_input, "message"},
      Heartbeat{},
      Adopted{7},
      FilePiece{7, "map.tif", {0, 255, 10}},
      Tiles{1, "caption", 2, 3, 64, 32, {5, Tiles::none, 0}, {4}},
      Table{"title", {"a", "b"}, {{"1", "2"}}, "note", true},
      Scatter{"caption", "x", "y", {1}, {2}, {3}, {4}, {{3, "three"}}, {{4, "four"}}},
      HeatMap{HeatMap::Role::confusion, "title", "r", "c", "v", {"a"}, {"b"}, {0.5}, {7}, "note"},
      Lanes{1, {{Span::Category::stage, 2, 3, "Fetch", 4}}, {{4, 4242, "python3", "node7", 3}}},
      Dependencies{1, 2, 3, 4, {{5, 6, 7, 8}}},
      Counter{1, "name", {2, 3}, {0.5, 4}, "B/s", 1, 4}};
}

std::string encode_all(const std::vector<Event>& events) {
  std::string frames;
  for (const Event& event : events) {
    frames += encode(event);
  }
  return frames;
}

TEST(Stream, EveryKindOfEventSurvivesBeingFedAByteAtATime) {
  Decoder decoder;
  std::vector<Event> events;
  std::set<std::size_t> kinds;
  for (const char byte : stream_header() + encode_all(one_of_each())) {
    decoder.feed({&byte, 1});
    if (std::optional<Event> event = decoder.next()) {
      kinds.insert(event->index());
      events.push_back(std::move(*event));
    }
  }
  EXPECT_TRUE(events == one_of_each());
  EXPECT_EQ(kinds.size(), std::variant_size_v<Event>);
  EXPECT_EQ(decoder.pending(), 0U);
}

TEST(Stream, NanInfinityAndInvalidUtf8DoNotBreakAnEvent) {
  constexpr double infinity = std::numeric_limits<double>::infinity();
  const Plot plot =
      round_trip(Plot{.title = "caf\xe9", .series = {{.x = {infinity, -infinity}, .y = {NAN}}}});
  EXPECT_EQ(plot.title, "caf\uFFFD");
  EXPECT_EQ(plot.series.at(0).x, (std::vector{infinity, -infinity}));
  EXPECT_TRUE(std::isnan(plot.series.at(0).y.at(0)));
}

TEST(Stream, MissingFieldsTakeDefaultsAndUnknownFieldsAndFramesAreIgnored) {
  const auto events = decode(frame(999, "?") + frame(13, R"({"text":"hi","later":[{}]})"));
  EXPECT_TRUE(events == (std::vector<Event>{Progress{.text = "hi", .fraction = -1}}));
}

TEST(Stream, SpansAndLanesOfAnUnknownCategoryArePassedOver) {
  const auto later = static_cast<Span::Category>(categories.size());
  EXPECT_TRUE(round_trip(Spans{1, {"a"}, {{.ended = 1, .category = later}, {.ended = 2}}}) ==
              (Spans{1, {"a"}, {{.ended = 2}}}));
  const auto events = decode(frame(21, R"({"names":[{"category":"later"},{"category":"api"}]})"));
  EXPECT_TRUE(events == (std::vector<Event>{Lanes{.names = {{Span::Category::api}}}}));
}

TEST(Stream, AnUnknownValueIsNeverTakenForSuccessOrForAnotherPicture) {
  const auto events = decode(frame(10, R"({"role":"later","rows":1,"columns":1})", "12345") +
                             frame(14, R"({"level":"later","text":"hi"})") +
                             frame(15, R"({"request":7,"status":"later"})"));
  EXPECT_TRUE(events == (std::vector<Event>{Notice{Notice::Level::warning, "hi"},
                                            Done{7, Done::Status::failed}}));
}

TEST(Stream, AnArgumentOfAnUnknownTypeIsPassedOver) {
  const auto events =
      decode(frame(6, R"({"arguments":[[{"name":"a","list":[1]},{"name":"b","real":"inf"}]]})",
                   little_endian(0, 4)));
  EXPECT_TRUE(events == (std::vector<Event>{Spans{.arguments = {{{"b", HUGE_VAL}}}}}));
}

TEST(Stream, KernelsOfOneShapeShareOneEntryInEachEvent) {
  Spans spans{.names = {"gemm"},
              .spans = std::vector<Span>(100'000, {.arguments = 2}),
              .arguments = {{{"unused", 1}}, {{"grid", "[120, 1, 1]"}}}};
  const std::string frames = encode(spans);
  EXPECT_LT(frames.size(), 2000U);
  std::size_t shaped = 0;
  for (const Event& event : decode(frames)) {
    const auto& piece = std::get<Spans>(event);
    EXPECT_TRUE(piece.arguments == std::vector<Arguments>{spans.arguments[1]});
    shaped += static_cast<std::size_t>(std::ranges::count(piece.spans, 1U, &Span::arguments));
  }
  EXPECT_EQ(shaped, 100'000U);
}

TEST(Stream, SpansWithLongArgumentsAreSplitToStayWithinTheLimit) {
  Spans spans{.names = {"a"}};
  for (const char letter : {'x', 'y'}) {
    spans.arguments.push_back({{"stack", std::string(5 << 20, letter)}});
    spans.spans.push_back({.arguments = static_cast<std::uint32_t>(spans.arguments.size())});
  }
  const std::vector<Event> events = decode(encode(spans));
  ASSERT_EQ(events.size(), 2U);
  EXPECT_TRUE(std::get<Spans>(events[1]).arguments == std::vector<Arguments>{spans.arguments[1]});
}

TEST(Stream, ACountersSamplesAreColumnsThatKeepEveryBit) {
  Counter counter{.name = "c", .unit = "%"};
  for (Time i = 0; i < 50'000; ++i) {
    counter.times.push_back((Time{1} << 55) + i * 1000);
    counter.values.push_back(static_cast<double>(i % 7) / 3);
  }
  const std::string frames = encode(counter);
  EXPECT_LT(frames.size(), counter.times.size() / 10);
  Counter joined{.name = "c", .unit = "%"};
  for (const Event& event : decode(frames)) {
    const auto& piece = std::get<Counter>(event);
    EXPECT_EQ(piece.unit, "%");
    std::ranges::copy(piece.times, std::back_inserter(joined.times));
    std::ranges::copy(piece.values, std::back_inserter(joined.values));
  }
  EXPECT_TRUE(joined == counter);

  const std::string one_and_a_half = little_endian(0x3FF8'0000'0000'0000, 8) + '\0';
  const auto events =
      decode(frame(23, "{}", little_endian(1, 4) + little_endian(9, 8) + '\0' + one_and_a_half));
  EXPECT_TRUE(events == (std::vector<Event>{Counter{.times = {9}, .values = {1.5}}}));
}

TEST(Stream, ACounterOfVersionOneIsReadFromItsJson) {
  Decoder decoder;
  decoder.feed("\211CAGTP\r\n" + little_endian(1, 4) +
               frame(23, R"({"run":1,"name":"c","times":[2,3],"values":[0.5,4]})"));
  EXPECT_TRUE(decoder.next() == (Event{Counter{1, "c", {2, 3}, {0.5, 4}}}));
}

TEST(Stream, ATableIsReadAsDocumented) {
  const std::string ids = little_endian(300, 8) + std::string("\1\0\4\1", 4);  // +0, +2, -1
  const auto events = decode(frame(5, R"({"run":4})", little_endian(3, 4) + ids));
  EXPECT_TRUE(events == (std::vector<Event>{Tasks{4, {{.id = 300}, {.id = 302}, {.id = 301}}}}));
}

TEST(Stream, ManyTasksAreSplitInOrderAndTakeUnderAQuarterOfTheirSize) {
  std::mt19937 random(1);
  Tasks tasks{.run = 3};
  for (Time i = 0; i < 200'000; ++i) {
    const Time started = (Time{1} << 48) + i * 30 + static_cast<Time>(random() % 2000);
    const auto worker = static_cast<std::uint16_t>(random() % 264);
    const Time ended = started + 4000 + static_cast<Time>(random() % 500);
    tasks.records.push_back({static_cast<std::uint64_t>(i),
                             Time{1} << 48,
                             started,
                             ended,
                             {},
                             {started + 6000, ended},
                             worker,
                             static_cast<std::uint16_t>(worker / 2)});
  }
  const std::string frames = encode(tasks);
  EXPECT_LT(frames.size(), tasks.records.size() * sizeof(TaskRecord) / 4);

  const std::vector<Event> events = decode(frames);
  EXPECT_GT(events.size(), 1U);
  std::vector<TaskRecord> records;
  for (const Event& event : events) {
    const auto& piece = std::get<Tasks>(event);
    EXPECT_EQ(piece.run, 3U);
    records.insert(records.end(), piece.records.begin(), piece.records.end());
  }
  EXPECT_TRUE(records == tasks.records);
}

TEST(Stream, SplitSpansKeepTheirNames) {
  Spans spans;
  for (std::uint32_t i = 0; i < 40'000; ++i) {
    spans.names.push_back(std::to_string(i));
    spans.spans.push_back({.started = i, .name = i});
  }
  std::size_t matching = 0;
  for (const Event& event : decode(encode(spans))) {
    const auto& piece = std::get<Spans>(event);
    for (const Span& span : piece.spans) {
      matching += piece.names.at(span.name) == std::to_string(span.started) ? 1 : 0;
    }
  }
  EXPECT_EQ(matching, 40'000U);
}

TEST(Stream, AnImageLargerThanAFrameArrivesWholeOrNotAtAll) {
  Image image{.role = Image::Role::scene, .rows = 2000, .columns = 1500};
  for (int i = 0; i < 9'000'000; ++i) {
    image.pixels.push_back(static_cast<std::uint8_t>(i % 251));
  }
  EXPECT_TRUE(round_trip(image) == image);

  const std::string frames = encode(image);
  const std::size_t first = 14 + ZSTD_findFrameCompressedSize(&frames[14], frames.size() - 14);
  const std::vector<Event> only_heartbeat{Heartbeat{}};
  EXPECT_TRUE(decode(frames.substr(first) + encode(Heartbeat{})) == only_heartbeat);
  EXPECT_TRUE(decode(frames.substr(0, first) + encode(Heartbeat{})) == only_heartbeat);
}

TEST(Stream, TheTilesOfMillionsOfTasksTakeLittleRoom) {
  Tiles tiles{.rows = 200, .columns = 200};
  for (std::uint32_t panel = 0; panel < tiles.rows; ++panel) {
    for (std::uint32_t column = panel; column < tiles.columns; ++column) {
      for (std::uint32_t row = column; row < tiles.rows; ++row) {
        tiles.tile_of.push_back(row * tiles.columns + column);
      }
    }
  }
  ASSERT_EQ(tiles.tile_of.size(), 200U * 201 * 202 / 6);
  EXPECT_TRUE(round_trip(tiles) == tiles);
  EXPECT_LT(encode(tiles).size(), tiles.tile_of.size() / 4);
}

TEST(Stream, TilesOutsideTheirMapOrTheLimitAreRefused) {
  EXPECT_TRUE(refuses([] { decode(encode(Tiles{.rows = 2, .columns = 2, .tile_of = {4}})); },
                      {"outside its map"}));
  EXPECT_TRUE(refuses([] { decode(frame(17, R"({"rows":65536,"columns":65536})")); },
                      {"4,294,967,296", "16,777,216"}));
  EXPECT_TRUE(refuses([] { decode(frame(17, "{}", little_endian(1U << 30, 4))); }, {"16,777,216"}));
}

TEST(Stream, NoFlippedBitGivesAWrongEvent) {
  const std::vector<Event> events{one_of_each().at(4)};
  const std::string frames = encode_all(events);
  for (std::size_t bit = 0; bit < frames.size() * 8; ++bit) {
    std::string flipped = frames;
    flipped[bit / 8] = static_cast<char>(flipped[bit / 8] ^ (1 << bit % 8));
    try {
      EXPECT_TRUE(decode(flipped) == events) << bit;
    } catch (const InputError& error) {
      EXPECT_TRUE(std::string_view(error.what()).starts_with("The trace is damaged")) << bit;
    }
  }
}

TEST(Stream, WhatIsPastALimitIsRefusedBeforeItArrives) {
  EXPECT_TRUE(refuses([] { decode(frame_header(5, 1 << 30)); }, {"limit", "5.00 MiB"}));
  EXPECT_TRUE(refuses([] { decode(frame(5, "{}", std::string(5 << 20, '\0'))); }, {"4.00 MiB"}));
  EXPECT_TRUE(refuses([] { decode(frame(5, "{}", little_endian(1 << 30, 4))); }, {"1,048,576"}));
  EXPECT_TRUE(refuses([] { decode(frame(13, std::string(100'000, '['))); }, {"limit of 32"}));
}

TEST(Stream, AnEventThatContradictsItselfIsRefused) {
  EXPECT_TRUE(
      refuses([] { round_trip(Image{.rows = 2, .columns = 2, .pixels = {1}}); }, {"pixels"}));
  EXPECT_TRUE(refuses([] { round_trip(Spans{.names = {"a"}, .spans = {{.name = 1}}}); }, {"name"}));
  EXPECT_TRUE(refuses([] { round_trip(Spans{.names = {"a"}, .spans = {{.arguments = 1}}}); },
                      {"arguments"}));
}

TEST(Stream, ABannerOrANewerVersionIsNamed) {
  const auto read = [](std::string_view bytes) {
    Decoder decoder;
    decoder.feed(bytes);
    decoder.next();
  };
  EXPECT_TRUE(refuses([&] { read("Welcome\n"); }, {"not a CAGTP trace", "\"Welcome\""}));
  EXPECT_TRUE(refuses([&] { read("\211CAGTP\r\n" + little_endian(77, 4)); }, {"version 77"}));
}

TEST(Requests, ARequestIsOneLineAndSurvives) {
  const Request request{7,
                        Request::Verb::region,
                        {"e", "d", "m", "a", "my \"x\"\n.mat", "l", {{"k", "6"}}},
                        {1, 2, 3, 4}};
  const std::string line = encode_request(request);
  EXPECT_EQ(line.find('\n'), line.size() - 1);
  EXPECT_TRUE(decode_request(line) == request);
}

TEST(Requests, OneTypedByHandIsUnderstood) {
  EXPECT_TRUE(decode_request(R"({"verb":"stop","settings":{"parameters":{"k":16}}})") ==
              (Request{.verb = Request::Verb::stop, .settings = {.parameters = {{"k", "16"}}}}));
}

TEST(Requests, ABadLineIsRefusedWithItsCause) {
  EXPECT_TRUE(refuses([] { decode_request("run"); }, {"not a JSON object"}));
  EXPECT_TRUE(refuses([] { decode_request("{}"); }, {"no \"verb\""}));
  EXPECT_TRUE(refuses([] { decode_request(R"({"verb":"fly"})"); }, {"one of describe"}));
  EXPECT_TRUE(refuses([] { decode_request(R"({"verb":"run","id":-1})"); }, {"\"id\""}));
}

TEST(Units, FiguresHaveThreeDigitsAndAUnit) {
  EXPECT_EQ(units::duration(3.614e-6), "3.61 µs");
  EXPECT_EQ(units::duration(999.7e-6), "1.00 ms");
  EXPECT_EQ(units::duration(64e-9), "64 ns");
  EXPECT_EQ(units::duration(-0.25), "-250 ms");
  EXPECT_EQ(units::bytes(85'040'352'461), "79.2 GiB");
  EXPECT_EQ(units::bytes(5), "5 B");
  EXPECT_EQ(units::count(1'021'025), "1,021,025");
  EXPECT_EQ(units::compact(37.24e6), "37.2 M");
  EXPECT_EQ(units::compact(0.01234), "0.0123");
}

class Files : public testing::Test {
 protected:
  [[nodiscard]] std::vector<Event> read_all() const {
    std::vector<Event> events;
    read_file(path, [&](Event event) { events.push_back(std::move(event)); });
    return events;
  }
  [[nodiscard]] auto files() const {
    return std::distance(fs::directory_iterator(folder.path()), {});
  }
  static void write(const fs::path& to, std::string_view bytes) {
    OutputFile file(to);
    file.write(bytes);
    file.commit();
  }

  test::TemporaryFolder folder;
  fs::path path = folder.path() / "a.cagtp";
};

TEST_F(Files, AFileCutAnywhereOpensToItsLastWholeFrame) {
  std::string whole = stream_header();
  std::vector<Event> expected;
  for (const Event& event : one_of_each()) {
    const std::string frames = encode(event);
    for (const std::size_t kept : {std::size_t{0}, std::size_t{5}, frames.size() - 1}) {
      test::write_bytes(path, whole + frames.substr(0, kept));
      EXPECT_TRUE(read_all() == expected);
      EXPECT_EQ(read_file(path, [](const Event&) {}).unread_bytes, kept);
    }
    whole += frames;
    expected.push_back(event);
  }
}

TEST(NearTime, IsExactWithinASecondAndCloseBeyond) {
  constexpr Time origin = Time{1} << 50;
  for (const Time apart : {0, 1, -1, 999'999'999, -999'999'999}) {
    EXPECT_EQ(NearTime(origin + apart, origin).from(origin), origin + apart);
  }
  for (const Time apart : {Time{3'000'000'001}, Time{-3'600'000'000'001}}) {
    EXPECT_LT(std::abs(NearTime(origin + apart, origin).from(origin) - origin - apart), 66'000);
  }
  EXPECT_EQ(NearTime(0, origin).from(origin), 0);
}

TEST(Version1, ASceneGetsItsShapeFromItsFacts) {
  const auto dataset = [](const std::string& size) {
    return std::get<Dataset>(decode(frame(3, R"({"facts": [{"name": "Size", "value": ")" + size +
                                                 R"("}, {"name": "Bands", "value": "224"}]})"))
                                 .at(0));
  };
  EXPECT_EQ(dataset("1,096 × 715 pixels").shape, (std::vector<std::uint64_t>{1096, 715, 224}));
  EXPECT_EQ(dataset("1,096 × 715 pixels").kind, DatasetKind::scene);
  EXPECT_TRUE(dataset("150 rows × 4 features").shape.empty());
}

TEST_F(Files, AnAtomicFileAppearsAtCloseAndAGrowingOneAtOnce) {
  FileWriter atomic(path);
  atomic.send(Heartbeat{});
  EXPECT_FALSE(fs::exists(path));
  atomic.close();
  EXPECT_EQ(read_all().size(), 1U);

  FileWriter growing(path, FileWriter::Mode::growing);
  growing.send(Heartbeat{});
  growing.send(Heartbeat{});
  EXPECT_EQ(read_all().size(), 2U);
}

TEST_F(Files, ABadPathOrFileIsNamedWithTheCause) {
  EXPECT_TRUE(refuses([&] { return read_all(); }, {"a.cagtp", "No such file"}));
  EXPECT_TRUE(refuses([&] { read_file(folder.path(), {}); }, {"Is a directory"}));
  EXPECT_TRUE(refuses([&] { const FileWriter writer(path / "b"); }, {"a.cagtp/b", "folder"}));
  test::write_bytes(path, "");
  EXPECT_TRUE(refuses([&] { return read_all(); }, {"a.cagtp", "empty"}));
}

TEST_F(Files, AFailedWriteLeavesTheEarlierFileAndNoOther) {
  test::write_bytes(path, "earlier");
  rlimit usual{};
  getrlimit(RLIMIT_FSIZE, &usual);
  const rlimit small{100, usual.rlim_max};
  const auto handler = std::signal(SIGXFSZ, SIG_IGN);
  setrlimit(RLIMIT_FSIZE, &small);
  const auto refused = refuses<Error>([&] { write(path, std::string(200, 'x')); }, {"a.cagtp"});
  setrlimit(RLIMIT_FSIZE, &usual);
  std::signal(SIGXFSZ, handler);
  EXPECT_TRUE(refused);
  EXPECT_EQ(test::read_bytes(path), "earlier");
  EXPECT_EQ(files(), 1);
}

TEST_F(Files, ALinkIsWrittenThroughAndPermissionsAreKept) {
  constexpr auto mine = fs::perms::owner_read | fs::perms::owner_write;
  test::write_bytes(path, "earlier");
  fs::permissions(path, mine);
  fs::create_symlink("a.cagtp", folder.path() / "link");
  write(folder.path() / "link", "later");
  EXPECT_TRUE(fs::is_symlink(folder.path() / "link"));
  EXPECT_EQ(test::read_bytes(path), "later");
  EXPECT_EQ(fs::status(path).permissions(), mine);
}

TEST_F(Files, AnOpenDescriptorIsAddedToNotReplaced) {
  test::write_bytes(path, "earlier ");
  const int descriptor = open(path.c_str(), O_WRONLY | O_APPEND);
  write("/dev/fd/" + std::to_string(descriptor), "later");
  close(descriptor);
  EXPECT_EQ(test::read_bytes(path), "earlier later");
}

}  // namespace
}  // namespace cagtp::trace
