#pragma once

#include <filesystem>
#include <string>

#include "engine/data/scene.hpp"

/// Which variable of a MATLAB file is meant, and how its values are laid out.
namespace cagtp::data::detail {

/// The named variable; without a name, the one cube, or failing that the one matrix.
Scene read_mat_scene(const std::filesystem::path& path, const std::string& variable,
                     const std::string& axes = {});

/// The one array with a value for each pixel of `scene`, or failing that the one array.
Scene read_mat_labels(const std::filesystem::path& path, const Scene& scene);

}  // namespace cagtp::data::detail
