#pragma once

#include <filesystem>

#include "engine/data/detail/attributes.hpp"
#include "engine/data/detail/gdal.hpp"
#include "engine/data/scene.hpp"

namespace cagtp::data::detail {

/// A dataset's bands, apart from alpha, with its masks applied. `declared` is what lies beside the
/// dataset and goes before its own metadata. The values stay on disk. Throws InputError.
Scene open_bands(const std::filesystem::path& path, GdalDataset dataset, Attributes declared);

}  // namespace cagtp::data::detail
