#include "engine/data/detail/enmap.hpp"

#include <array>
#include <string>

#include "engine/data/detail/input_file.hpp"

namespace cagtp::data::detail {
namespace {

constexpr std::array enmap_image_names{"-SPECTRAL_IMAGE", "-SPECTRAL_IMAGE_COG"};

/// The path without its ending and without `part` before that.
std::optional<std::string> enmap_product_of(std::filesystem::path path, std::string_view part) {
  const std::string name = path.replace_extension();
  return name.ends_with(part) ? std::optional{name.substr(0, name.size() - part.size())}
                              : std::nullopt;
}

}  // namespace

std::optional<std::filesystem::path> enmap_metadata_of(const std::filesystem::path& image) {
  for (const char* part : enmap_image_names) {
    if (const auto product = enmap_product_of(image, part)) {
      return first_file(*product + "-METADATA", {".xml"});
    }
  }
  return std::nullopt;
}

std::optional<std::filesystem::path> enmap_image_of(const std::filesystem::path& metadata) {
  const auto product = enmap_product_of(metadata, "-METADATA");
  if (!product || lowercase_extension(metadata) != ".xml") {
    return std::nullopt;
  }
  for (const char* part : enmap_image_names) {
    if (auto image =
            first_file(*product + part, {".tif", ".tiff", ".bsq", ".bil", ".bip", ".jp2"})) {
      return image;
    }
  }
  return std::nullopt;
}

}  // namespace cagtp::data::detail
