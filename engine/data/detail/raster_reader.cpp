#include <algorithm>

#include <fmt/core.h>

#include "engine/base/text.hpp"
#include "engine/data/detail/enmap.hpp"
#include "engine/data/detail/envi.hpp"
#include "engine/data/detail/envi_layout.hpp"
#include "engine/data/detail/input_file.hpp"
#include "engine/data/detail/raster.hpp"
#include "engine/data/detail/raster_arrays.hpp"
#include "engine/data/detail/raster_bands.hpp"
#include "engine/data/detail/raster_dataset.hpp"
#include "engine/data/detail/raster_pages.hpp"
#include "engine/data/detail/raster_products.hpp"
#include "engine/data/detail/source.hpp"
#include "engine/data/detail/whole_file.hpp"
#include "engine/data/detail/words.hpp"

namespace cagtp::data::detail {
namespace {

namespace fs = std::filesystem;

std::string name_of_driver(GDALDriverH driver) {
  return driver != nullptr ? GDAL(GDALGetDriverShortName)(driver) : "";
}

/// GDAL's driver for an HDF or netCDF file; empty for any other.
std::string container_driver(const fs::path& data) {
  InputFile file(data);
  check_hdf5_whole(data, file);
  check_netcdf_whole(data, file);
  constexpr std::array<const char*, 4> drivers{"netCDF", "HDF5", "HDF4"};
  return name_of_driver(GDAL(GDALIdentifyDriverEx)(fs::absolute(data).c_str(), GDAL_OF_RASTER,
                                                   drivers.data(), nullptr));
}

void read_legend(GDALRasterBandH band, GroundTruth& legend) {
  constexpr int most = UINT16_MAX + 1;
  const CSLConstList metadata = GDAL(GDALGetMetadata)(band, nullptr);
  for (int i = 0; metadata != nullptr && metadata[i] != nullptr; ++i) {
    const std::string_view entry = metadata[i];  // "CLASS_3=Corn"
    const std::size_t equals = entry.find('=');
    if (entry.starts_with("CLASS_") && equals != std::string_view::npos) {
      if (const auto id = parse<std::uint16_t>(entry.substr(6, equals - 6))) {
        legend.names[*id] = entry.substr(equals + 1);
      }
    }
  }
  const CSLConstList names = GDAL(GDALGetRasterCategoryNames)(band);
  for (int id = 0; names != nullptr && id < most && names[id] != nullptr; ++id) {
    if (const std::string_view name = trim(names[id]); !name.empty()) {
      legend.names.try_emplace(static_cast<std::uint16_t>(id), name);
    }
  }
  GDALColorTableH colors = GDAL(GDALGetRasterColorTable)(band);
  const int count = colors != nullptr ? std::min(GDAL(GDALGetColorEntryCount)(colors), most) : 0;
  const auto entry_of = GDAL(GDALGetColorEntry);
  for (int id = 0; id < count; ++id) {
    const GDALColorEntry& color = *entry_of(colors, id);
    legend.colors[static_cast<std::uint16_t>(id)] = static_cast<std::uint32_t>(
        (color.c1 & 255) << 16 | (color.c2 & 255) << 8 | (color.c3 & 255));
  }
}

}  // namespace

void require_gdal() { gdal_symbol("GDALOpenEx"); }

Scene open_raster(const fs::path& path, const std::string& variable, GroundTruth* legend,
                  const std::string& axes) {
  const auto data = data_of(path);
  if (!data) {
    refuse(path, fmt::format("is a header, and no data file such as {} lies beside it. Copy that "
                             "too, or choose the data file itself.",
                             path.filename().replace_extension(".img").string()));
  }
  const auto header = header_of(path);
  const GdalMessages messages;
  if (const std::string driver = container_driver(*data); !driver.empty()) {
    return open_arrays(Container(*data, driver), {variable, axes, legend != nullptr});
  }
  // The tidied copy of a header must outlive all that GDAL is asked about it.
  auto name = std::make_unique<GdalName>(*data, header);
  GdalDataset dataset = open_dataset(path, name->path());
  const std::string driver = name_of_driver(GDAL(GDALGetDatasetDriver)(dataset.get()));
  auto pages = driver == "GTiff" ? pages_of(path, dataset.get()) : std::vector<std::string>{};
  if (!pages.empty() && variable.empty()) {
    return open_pages(*data, dataset.get(), std::move(pages), axes);
  }
  refuse_choice(path, pages.empty() ? variable : "", axes);
  if (!pages.empty()) {
    dataset = open_dataset(path, choose_page(path, pages, variable));
  }
  const std::array shape{static_cast<std::size_t>(GDAL(GDALGetRasterYSize)(dataset.get())),
                         static_cast<std::size_t>(GDAL(GDALGetRasterXSize)(dataset.get())),
                         static_cast<std::size_t>(GDAL(GDALGetRasterCount)(dataset.get()))};
  check_sides(path, shape);

  Attributes declared;
  if (const auto metadata = enmap_metadata_of(*data)) {
    declared = enmap_attributes(*metadata, shape[2]);
  }
  if (header && driver == "ENVI") {
    const Attributes keys = envi_keys(*header);
    const Element element = element_for(path, GDAL(GDALGetRasterBand)(dataset.get(), 1));
    if (const std::string more = settle_layout({*header, *data, shape, element}, keys);
        !more.empty()) {
      dataset.reset();
      name = std::make_unique<GdalName>(*data, header, more);
      dataset = open_dataset(path, name->path());
    }
    declared.add(keys);
  }
  if (legend != nullptr) {
    read_legend(GDAL(GDALGetRasterBand)(dataset.get(), 1), *legend);
  }
  // GDAL gives the bands the start of a list that is too long.
  const bool other_bands = driver == "ENVI" && declared.numbers({"wavelength"}).size() > shape[2];
  Scene scene = open_bands(*data, std::move(dataset), std::move(declared));
  check_described_whole(*data, messages);
  if (other_bands) {
    scene.wavelengths.clear();
  }
  return scene;
}

}  // namespace cagtp::data::detail
