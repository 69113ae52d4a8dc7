#pragma once

#include <filesystem>
#include <optional>

/// An EnMAP product is NAME-SPECTRAL_IMAGE.TIF beside NAME-METADATA.XML. The user may pick either.
namespace cagtp::data::detail {

/// Nothing unless the path is such an image, and its metadata exists.
std::optional<std::filesystem::path> enmap_metadata_of(const std::filesystem::path& image);

/// Nothing unless the path is such metadata, and its image exists.
std::optional<std::filesystem::path> enmap_image_of(const std::filesystem::path& metadata);

}  // namespace cagtp::data::detail
