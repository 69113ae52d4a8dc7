#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "engine/data/detail/gdal.hpp"
#include "engine/data/scene.hpp"

/// TIFF files of several pages. Every failure is an InputError.
namespace cagtp::data::detail {

/// GDAL's names for the pages, without overviews and masks. None if there is only one.
std::vector<std::string> pages_of(const std::filesystem::path& path, GDALDatasetH tiff);

/// The one whose number, from 1, is `variable`.
const std::string& choose_page(const std::filesystem::path& path,
                               const std::vector<std::string>& pages, const std::string& variable);

/// The pages as the first side of a cube. The values stay on disk.
Scene open_pages(const std::filesystem::path& path, GDALDatasetH tiff,
                 std::vector<std::string> pages, const std::string& axes);

}  // namespace cagtp::data::detail
