#include "engine/data/detail/raster_pages.hpp"

#include <fmt/core.h>

#include "engine/base/text.hpp"
#include "engine/data/detail/bands.hpp"
#include "engine/data/detail/cube.hpp"
#include "engine/data/detail/input_file.hpp"
#include "engine/data/detail/raster_dataset.hpp"
#include "engine/data/detail/raster_georeference.hpp"
#include "engine/data/detail/whole_file.hpp"
#include "engine/data/detail/words.hpp"

namespace cagtp::data::detail {
namespace {

constexpr auto how_to_choose_a_page =
    "Choose one by its number with `--set variable=N`, or `--variable N` for `cagtp inspect`.";

std::array<std::size_t, 3> page_shape(GDALDatasetH page) {
  return {static_cast<std::size_t>(GDAL(GDALGetRasterYSize)(page)),
          static_cast<std::size_t>(GDAL(GDALGetRasterXSize)(page)),
          static_cast<std::size_t>(GDAL(GDALGetRasterCount)(page))};
}

std::string tiff_description(GDALDatasetH tiff) {
  return metadata_of(tiff).text({"TIFFTAG_IMAGEDESCRIPTION"});
}

/// A page is open only while it is read, since each takes a file descriptor.
class PageArray final : public DiskArray {
 public:
  PageArray(std::filesystem::path path, std::vector<std::string> pages)
      : path_(std::move(path)), pages_(std::move(pages)) {}

  void read(std::span<const std::size_t> first, std::span<const std::size_t> count,
            void* values) const override {
    const auto rows = static_cast<int>(count[1]);
    const auto columns = static_cast<int>(count[2]);
    for (std::size_t page = 0; page < count[0]; ++page) {
      const GdalMessages messages;
      const GdalDataset dataset = open_dataset(path_, pages_[first[0] + page]);
      GDALRasterBandH band = GDAL(GDALGetRasterBand)(dataset.get(), 1);
      const GDALDataType type = GDAL(GDALGetRasterDataType)(band);
      if (element_for(path_, band) != element ||
          GDAL(GDALRasterIO)(
              band, GF_Read, static_cast<int>(first[2]), static_cast<int>(first[1]), columns, rows,
              static_cast<char*>(values) + page * count[1] * count[2] * size_of(element), columns,
              rows, type, 0, 0) != CE_None) {
        refuse(path_, fmt::format("cannot be read on page {}: {}. The copy may be incomplete.",
                                  first[0] + page + 1, messages.failure()));
      }
    }
  }

 private:
  std::filesystem::path path_;
  std::vector<std::string> pages_;
};

/// Python's tifffile makes pages of an array's first side, whatever that is.
bool may_end_in_bands(GDALDatasetH tiff, const std::vector<std::size_t>& shape) {
  return tiff_description(tiff).starts_with(R"({"shape")") &&
         (shape[2] < std::min(shape[0], shape[1]) ||
          (shape[0] == shape[1] && shape[1] != shape[2]));
}

}  // namespace

std::vector<std::string> pages_of(const std::filesystem::path& path, GDALDatasetH tiff) {
  constexpr std::size_t most_pages = 4096;
  const GdalMessages messages;
  std::vector<std::string> pages;
  const CSLConstList entries = GDAL(GDALGetMetadata)(tiff, "SUBDATASETS");
  for (std::size_t i = 0; entries != nullptr && entries[i] != nullptr; ++i) {
    const std::string_view entry = entries[i];  // "SUBDATASET_2_NAME=GTIFF_DIR:2:a.tif"
    if (const std::size_t equals = entry.find('='); entry.substr(0, equals).ends_with("_NAME")) {
      pages.emplace_back(entry.substr(equals + 1));
    }
  }
  if (messages.failure().find("TIFF") != std::string::npos) {
    refuse(path, fmt::format("is cut or damaged after page {}: {}. The copy may be incomplete.",
                             std::max<std::size_t>(pages.size(), 1), messages.failure()));
  }
  if (pages.size() > most_pages) {
    refuse(path, fmt::format("has {} pages, and the limit is 4,096. Save it as one page of many "
                             "bands.",
                             pages.size()));
  }
  // Above 4 GB, ImageJ lists only the first of its pages.
  const std::string description = tiff_description(tiff);
  const std::size_t at = description.find("\nimages=");
  if (pages.empty() && description.starts_with("ImageJ=") && at != std::string::npos) {
    const std::string_view rest = std::string_view{description}.substr(at + 8);
    const std::size_t images = parse<std::size_t>(rest.substr(0, rest.find('\n'))).value_or(1);
    const std::size_t bytes = size_of(element_for(path, GDAL(GDALGetRasterBand)(tiff, 1)));
    if (images > 1 && InputFile(path).size / images >= product(page_shape(tiff), bytes) &&
        page_shape(tiff)[2] == 1) {
      refuse(path, fmt::format("holds {} images, but lists only the first as a page. Save it as "
                               "BigTIFF or ENVI.",
                               images));
    }
  }
  return pages;
}

const std::string& choose_page(const std::filesystem::path& path,
                               const std::vector<std::string>& pages, const std::string& variable) {
  const std::size_t number = parse<std::size_t>(variable).value_or(0);
  if (number == 0 || number > pages.size()) {
    refuse(path, fmt::format("has pages 1 to {}, and none is {}. {}", pages.size(),
                             excerpt(variable), how_to_choose_a_page));
  }
  return pages[number - 1];
}

Scene open_pages(const std::filesystem::path& path, GDALDatasetH tiff,
                 std::vector<std::string> pages, const std::string& axes) {
  const auto first = page_shape(tiff);
  const Element element = element_for(path, GDAL(GDALGetRasterBand)(tiff, 1));
  std::vector<Attributes> each;
  for (const std::string& name : pages) {
    const GdalDataset page = open_dataset(path, name);
    GDALRasterBandH band = GDAL(GDALGetRasterBand)(page.get(), 1);
    if (const auto own = page_shape(page.get());
        own != first || own[2] != 1 || element_for(path, band) != element) {
      refuse(path,
             fmt::format("has {} pages, which are not single bands of one size and type: "
                         "page {} is {}. {}",
                         pages.size(), each.size() + 1, describe_shape(own), how_to_choose_a_page));
    }
    each.push_back(band_metadata(band));
    each.back().add(metadata_of(page.get()));
  }
  auto array = std::make_shared<PageArray>(path, std::move(pages));
  array->shape = {each.size(), first[0], first[1]};
  array->chunk = {1, first[0], first[1]};
  array->element = element;
  if (axes.empty() && may_end_in_bands(tiff, array->shape)) {
    ask_for_axes(path, "its stack of pages", array->shape);
  }
  const CubePart part{array, axes.empty() ? with_bands_at(0) : parse_axes(path, axes, 3)};
  check_could_hold(path, array->shape, size_of(element));
  check_extent(path, {part.rows(), part.columns(), part.band_count()});
  Scene scene = open_cube({part});
  if (part.axes.bands == 0) {
    describe_bands(path, metadata_of(tiff), each, scene);
  } else {
    describe_bands(path, each[0], {}, scene);
  }
  if (part.axes.rows == 1 && part.axes.columns == 2) {
    scene.georeference = georeference_of(tiff);
  }
  return scene;
}

}  // namespace cagtp::data::detail
