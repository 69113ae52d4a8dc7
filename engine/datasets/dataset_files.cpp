#include "engine/datasets/dataset_files.hpp"

#include <algorithm>
#include <filesystem>

#include <fmt/core.h>

#include "engine/data/file_kind.hpp"

namespace cagtp {
namespace {

bool is_one_column(const std::string& path) {
  const auto shape = data::npy_shape(path);
  return shape.size() == 1 || (shape.size() == 2 && shape[1] == 1) ||
         data::kind_of(path) == data::FileKind::table;
}

}  // namespace

std::string stamp_of(const std::string& path) {
  std::error_code missing;
  return fmt::format("{}\n{}\n{}\n", path, std::filesystem::file_size(path, missing),
                     std::filesystem::last_write_time(path, missing).time_since_epoch().count());
}

/// An array of two dimensions is a table, unless a map beside it shows it to be one band.
bool means_table(const DatasetFiles& files) {
  if (!files.takes_table || files.input.empty()) {
    return false;
  }
  if (const std::size_t sides = data::npy_shape(files.input).size(); sides == 1 || sides == 2) {
    return files.split.empty() && (files.labels.empty() || is_one_column(files.labels));
  }
  return data::kind_of(files.input) == data::FileKind::table;
}

}  // namespace cagtp
