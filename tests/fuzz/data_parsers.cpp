#include <algorithm>
#include <cmath>

#include "engine/data/detail/envi.hpp"
#include "engine/data/matrix.hpp"
#include "engine/data/scene.hpp"
#include "engine/data/table.hpp"
#include "engine/experiments/classify/model.hpp"
#include "tests/fuzz/parsers.hpp"

namespace cagtp::test {
namespace {

namespace svm = svm;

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
  if (training.columns == 2) {
    static const data::Table other =
        data::read_table(as_file("b.csv", "Y,x,kind\n1,2,a\n"), "last");
    data::Table test = other;
    // The training table's own names, in another order, so that the two always match.
    if (const auto& names = training.column_names; !names.empty()) {
      test.column_names = {names[1], names[0]};
    }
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
  const std::string text = data::detail::tidied(as_file("a.hdr", bytes));
  require(text.empty() || data::detail::tidied(as_file("a.hdr", text)) == text,
          "a tidied header stays as it is");
}

void svm_model(std::string_view bytes) {
  const svm::Model model = svm::from_text(bytes, "a.model", 1);
  require(svm::from_text(svm::to_text(model), "b.model", model.features) == model,
          "a model survives");
}

void classify_model(std::string_view bytes) {
  const auto model = experiments::classification::read_model(as_file("a.model", bytes));
  require(model.network || model.machine, "a model can classify");
  require(model.preprocessing.features() > 0, "a model has features");
}

std::string npy_seed(const std::string& fields) {
  const std::string header = "{'descr': " + fields + ", }\n";
  return std::string{"\x93NUMPY\1\0", 8} + static_cast<char>(header.size()) + '\0' + header +
         std::string(48, '\1');
}

std::string model_seed(const std::string& fields) {
  return R"({"format":"cagtp-classify-model","version":1,"wavelengths":[],"wavelength_unit":"",
"classes":[{"id":1,"name":"a"},{"id":9,"color":7}],
"trained_on":{"scene":"s","fingerprint":"f","pixels":[2]},
"preprocessing":{"bands":3,"kept":[0,2],"window":1,"origins":[0,1],"units":[2,3],"mean":[0,0],
"axes":[1,0]},)" +
         fields + '}';
}

}  // namespace

std::vector<Parser> data_parsers() {
  return {{"separated",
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
          {"svm_model",
           svm_model,
           {"svm_type c_svc\nkernel_type polynomial\ndegree 3\ngamma 0.5\ncoef0 1\nnr_class 3\n"
            "total_sv 2\nrho 1 -2 3\nlabel 1 -1 7\nnr_sv 1 1 0\nSV\n1 0 1:0.5 4:2\n-1 0.25 2:1\n"}},
          {"classify_model",
           classify_model,
           {model_seed(R"("weights":[1],"model":"svm","svm":"svm_type c_svc\nkernel_type linear\n)"
                       R"(nr_class 2\ntotal_sv 1\nrho 1\nlabel 0 1\nnr_sv 1 0\nSV\n1 1:2\n")")}}};
}

}  // namespace cagtp::test
