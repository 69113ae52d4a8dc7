#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "engine/data/scene.hpp"

/// Which variable of a MATLAB file is meant, and how its values are laid out.
namespace cagtp::data::detail {

/// By its name.
bool is_matlab(const std::filesystem::path& path);

/// The named variable; without a name, the one cube, or failing that the one matrix.
Scene read_mat_scene(const std::filesystem::path& path, const std::string& variable,
                     const std::string& axes = {});

/// The shape of that same array.
std::vector<std::size_t> mat_shape(const std::filesystem::path& path, const std::string& variable);

struct MatTable {
  std::vector<double> values;  // [row][column]
  std::size_t width = 0;
};

/// That same array, which must be a matrix or a vector.
MatTable read_mat_table(const std::filesystem::path& path, const std::string& variable);

/// Whether the file holds a vector of that length.
bool has_mat_column(const std::filesystem::path& path, std::size_t rows);

/// The named vector of that length; without a name, the only one.
MatTable read_mat_column(const std::filesystem::path& path, std::size_t rows,
                         const std::string& variable);

/// The one array with a value for each pixel of `scene`, or failing that the one array.
Scene read_mat_labels(const std::filesystem::path& path, const Scene& scene);

}  // namespace cagtp::data::detail
