#include "engine/data/detail/mat_file.hpp"

#include <algorithm>
#include <map>

#include <fmt/core.h>
#include <matio.h>

#include "engine/base/units.hpp"
#include "engine/data/detail/input_file.hpp"
#include "engine/data/detail/whole_file.hpp"

namespace cagtp::data::detail {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t max_variables = 4096;

std::mutex matio_mutex;

/// matio reports some failures only to its log, and returns what it had read so far.
std::string first_complaint;

void log_complaint(int level, char* message) {
  if (level <= MATIO_LOG_LEVEL_CRITICAL && first_complaint.empty()) {
    first_complaint = message;
  }
}

[[noreturn]] void refuse_damaged(const fs::path& path) {
  const std::string detail = first_complaint.substr(0, first_complaint.find('\n'));
  refuse(path, fmt::format("is a damaged MATLAB file{}. Copy or save it again.",
                           detail.empty() ? "" : " (" + detail + ")"));
}

/// matio reads a cut file without complaint, so the sizes are checked first. Returns the most
/// values that one variable can hold.
std::uint64_t check_whole(const fs::path& path) {
  constexpr std::size_t header_size = 128;
  InputFile file(path);
  if (file.read(0, 6) == "MATLAB") {
    check_reaches(path, file, header_size);
  }
  const std::string order = file.read(header_size - 2, 2);
  if (order != "IM" && order != "MI") {
    refuse(path, "is not a MATLAB file of version 5 to 7.3. Save it with `save -v7`.");
  }
  const bool big_endian = order == "MI";
  if (to_integer(file.read(header_size - 4, 2), big_endian) == MAT_FT_MAT73) {
    check_reaches(path, file, 512 + 56);
    check_hdf5_whole(path, file);
    return max_values;
  }

  constexpr std::uint64_t best_deflate_ratio = 1032;
  std::uint64_t most_values = 0;
  for (std::uint64_t offset = header_size; offset < file.size;) {
    const std::uint64_t type = to_integer(file.read(offset, 4), big_endian);
    const std::uint64_t size = to_integer(file.read(offset + 4, 4), big_endian);
    offset += 8 + size;
    check_reaches(path, file, offset);
    if (type != MAT_T_COMPRESSED && type != MAT_T_MATRIX) {
      refuse_damaged(path);
    }
    most_values = std::max(most_values, type == MAT_T_MATRIX ? size : size * best_deflate_ratio);
  }
  return most_values;
}

std::optional<Element> element_of(matio_classes type) {
  static const std::map<matio_classes, Element> elements{
      {MAT_C_UINT8, Element::u8},   {MAT_C_INT8, Element::i8},    {MAT_C_UINT16, Element::u16},
      {MAT_C_INT16, Element::i16},  {MAT_C_UINT32, Element::u32}, {MAT_C_INT32, Element::i32},
      {MAT_C_UINT64, Element::u64}, {MAT_C_INT64, Element::i64},  {MAT_C_SINGLE, Element::f32},
      {MAT_C_DOUBLE, Element::f64}};
  const auto found = elements.find(type);
  return found == elements.end() ? std::nullopt : std::optional{found->second};
}

using VariableHandle = std::unique_ptr<matvar_t, decltype(&Mat_VarFree)>;

/// The cells of a cell array, or the fields of each element of a structure in turn.
std::span<matvar_t* const> members_of(matvar_t& variable) {
  const bool structure = variable.class_type == MAT_C_STRUCT;
  if ((!structure && variable.class_type != MAT_C_CELL) || variable.data == nullptr ||
      variable.dims == nullptr) {
    return {};
  }
  const std::uint64_t count = product({variable.dims, static_cast<std::size_t>(variable.rank)},
                                      structure ? Mat_VarGetNumberOfFields(&variable) : 1);
  return {static_cast<matvar_t* const*>(variable.data),
          std::min<std::uint64_t>(count, variable.nbytes / sizeof(matvar_t*))};
}

/// Adds `stored`, which `variable` names, and all that is inside it. Returns how many values that
/// is.
std::uint64_t list_variables(matvar_t& stored, MatVariable variable, bool one_of_many,
                             std::vector<MatVariable>& all) {
  if (stored.dims == nullptr || variable.route.size() > 32) {
    return 0;
  }
  variable.shape.assign(stored.dims, stored.dims + stored.rank);
  variable.complex = stored.isComplex != 0;
  const std::uint64_t own = std::min(product(variable.shape), UINT64_MAX >> 24U);
  const std::span members = members_of(stored);
  if (members.empty()) {
    // Lists of records are full of numbers and vectors, none of which is a scene.
    const bool image =
        std::ranges::count_if(variable.shape, [](auto side) { return side > 1; }) > 1;
    if (const auto element = element_of(stored.class_type); element && (image || !one_of_many)) {
      variable.element = *element;
      all.push_back(std::move(variable));
    }
    return stored.class_type == MAT_C_SPARSE ? 0 : own;
  }
  const bool structure = stored.class_type == MAT_C_STRUCT;
  const std::size_t fields = structure ? Mat_VarGetNumberOfFields(&stored) : 1;
  char* const* names = structure ? Mat_VarGetStructFieldnames(&stored) : nullptr;
  std::uint64_t values = 0;
  for (std::size_t at = 0; at < members.size(); ++at) {
    MatVariable inner{.name = variable.name, .root = variable.root, .route = variable.route};
    inner.route.push_back(at);
    if (names == nullptr) {
      inner.name += fmt::format("{{{}}}", at + 1);
    } else {
      inner.name += own > 1 ? fmt::format("({}).", at / fields + 1) : ".";
      inner.name += names[at % fields] != nullptr ? names[at % fields] : "";
    }
    if (members[at] != nullptr) {
      values += list_variables(*members[at], std::move(inner), one_of_many || own > 1, all);
    }
  }
  return std::min(values, UINT64_MAX >> 24U);
}

}  // namespace

struct MatFile::Handle {
  std::unique_ptr<mat_t, decltype(&Mat_Close)> file{nullptr, Mat_Close};
  std::uint64_t most_values = 0;
  std::map<std::string, std::uint64_t> values_in;  // each variable of the top level
  // matio reads a structure only as a whole, so the latest is kept for its other fields.
  std::string structure_name;
  std::shared_ptr<matvar_t> structure;
};

MatFile::MatFile(const fs::path& path)
    : lock_(matio_mutex), path_(path), handle_(std::make_unique<Handle>()) {
  Mat_LogInitFunc("cagtp", log_complaint);
  first_complaint.clear();
  handle_->most_values = check_whole(path);
  handle_->file.reset(Mat_Open(path.c_str(), MAT_ACC_RDONLY));
  if (!handle_->file) {
    refuse_damaged(path);
  }
  while (const VariableHandle info{Mat_VarReadNextInfo(handle_->file.get()), Mat_VarFree}) {
    // MATLAB keeps the data of its objects in a variable without a name.
    if (info->name != nullptr && *info->name != '\0') {
      handle_->values_in[info->name] +=
          list_variables(*info, {.name = info->name, .root = info->name}, false, variables_);
    }
    if (std::max(variables_.size(), handle_->values_in.size()) > max_variables) {
      refuse(path, fmt::format("holds more than {} variables, which is the limit. Save the scene "
                               "in a file of its own.",
                               units::count(max_variables)));
    }
  }
  if (variables_.empty() && !first_complaint.empty()) {
    refuse_damaged(path);
  }
}

MatFile::~MatFile() = default;

std::shared_ptr<const void> MatFile::read(const MatVariable& variable) {
  if (handle_->values_in[variable.root] > handle_->most_values) {
    refuse(path_, fmt::format("describes {} values in `{}`, but has room for {}. Save it again.",
                              describe_shape(variable.shape), variable.name,
                              units::count(handle_->most_values)));
  }
  first_complaint.clear();
  std::shared_ptr<matvar_t> root = handle_->structure;
  if (handle_->structure_name != variable.root) {
    root = VariableHandle{Mat_VarRead(handle_->file.get(), variable.root.c_str()), Mat_VarFree};
  }
  if (!variable.route.empty()) {
    handle_->structure_name = variable.root;
    handle_->structure = root;
  }
  matvar_t* stored = root.get();
  for (const std::size_t at : variable.route) {
    const auto members = stored != nullptr ? members_of(*stored) : std::span<matvar_t* const>{};
    stored = at < members.size() ? members[at] : nullptr;
  }
  if (stored == nullptr || stored->data == nullptr || !first_complaint.empty() ||
      stored->isComplex != 0 || element_of(stored->class_type) != variable.element ||
      stored->nbytes < product(variable.shape, Mat_SizeOfClass(stored->class_type))) {
    refuse_damaged(path_);
  }
  return {root, stored->data};
}

}  // namespace cagtp::data::detail
