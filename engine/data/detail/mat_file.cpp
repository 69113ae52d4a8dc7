#include "engine/data/detail/mat_file.hpp"

#include <map>

#include <fmt/core.h>
#include <matio.h>

#include "engine/base/units.hpp"
#include "engine/data/detail/input_file.hpp"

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

void check_reaches(const fs::path& path, const InputFile& file, std::uint64_t end) {
  if (end > file.size) {
    refuse(path, fmt::format("is cut: it holds {} bytes, but describes at least {}. The copy may "
                             "be incomplete.",
                             units::count(file.size), units::count(end)));
  }
}

/// Version 7.3 is HDF5, whose superblock states where the file ends.
void check_hdf5_whole(const fs::path& path, InputFile& file) {
  constexpr std::uint64_t superblock = 512;
  check_reaches(path, file, superblock + 56);
  const std::uint64_t version = to_integer(file.read(superblock + 8, 1));
  const std::uint64_t end_field = version == 0 ? 40 : version == 1 ? 44 : 28;
  check_reaches(path, file, to_integer(file.read(superblock + end_field, 8)));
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

}  // namespace

struct MatFile::Handle {
  std::unique_ptr<mat_t, decltype(&Mat_Close)> file{nullptr, Mat_Close};
  std::uint64_t most_values = 0;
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
    if (variables_.size() == max_variables) {
      refuse(path, fmt::format("holds more than {} variables, which is the limit. Save the scene "
                               "in a file of its own.",
                               units::count(max_variables)));
    }
    // MATLAB keeps the data of its objects in a variable without a name.
    if (info->name != nullptr && *info->name != '\0' && info->dims != nullptr) {
      variables_.push_back({.name = info->name,
                            .shape = {info->dims, info->dims + info->rank},
                            .element = element_of(info->class_type),
                            .complex = info->isComplex != 0});
    }
  }
  if (variables_.empty() && !first_complaint.empty()) {
    refuse_damaged(path);
  }
}

MatFile::~MatFile() = default;

std::shared_ptr<const void> MatFile::read(const MatVariable& variable) {
  if (product(variable.shape) > handle_->most_values) {
    refuse(path_, fmt::format("describes {} values in `{}`, but has room for {}. Save it again.",
                              describe_shape(variable.shape), variable.name,
                              units::count(handle_->most_values)));
  }
  first_complaint.clear();
  const std::shared_ptr<matvar_t> stored =
      VariableHandle{Mat_VarRead(handle_->file.get(), variable.name.c_str()), Mat_VarFree};
  if (!stored || stored->data == nullptr || !first_complaint.empty() || stored->isComplex != 0 ||
      element_of(stored->class_type) != variable.element ||
      stored->nbytes < product(variable.shape, Mat_SizeOfClass(stored->class_type))) {
    refuse_damaged(path_);
  }
  return {stored, stored->data};
}

}  // namespace cagtp::data::detail
