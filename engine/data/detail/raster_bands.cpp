#include "engine/data/detail/raster_bands.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/core.h>

#include "engine/data/detail/bands.hpp"
#include "engine/data/detail/input_file.hpp"
#include "engine/data/detail/raster_dataset.hpp"
#include "engine/data/detail/raster_georeference.hpp"
#include "engine/data/detail/source.hpp"
#include "engine/data/detail/whole_file.hpp"

namespace cagtp::data::detail {
namespace {

/// An open raster, read by rows.
class RasterRows {
 public:
  RasterRows(std::filesystem::path path, GdalDataset dataset)
      : rows(static_cast<std::size_t>(GDAL(GDALGetRasterYSize)(dataset.get()))),
        columns(static_cast<std::size_t>(GDAL(GDALGetRasterXSize)(dataset.get()))),
        count(GDAL(GDALGetRasterCount)(dataset.get())),
        path_(std::move(path)),
        dataset_(std::move(dataset)) {
    const std::array shape{rows, columns, static_cast<std::size_t>(count)};
    check_sides(path_, shape);
    element = element_for(path_, band(1));
    check_could_hold(path_, shape, size_of(element));
    check_extent(path_, shape);
    int block_columns = 0;
    int block_rows = 0;
    GDAL(GDALGetBlockSize)(band(1), &block_columns, &block_rows);
    // A row of blocks should stay cached until its last row of pixels has been read.
    const std::array sides{columns + static_cast<std::size_t>(block_columns),
                           static_cast<std::size_t>(block_rows), shape[2] + 1};
    cache_bytes_ =
        std::min<std::uint64_t>(product(sides, size_of(element)), 400U << 20U) + (16U << 20U);
  }

  [[nodiscard]] GDALDatasetH dataset() const { return dataset_.get(); }

  /// Counted from 1.
  [[nodiscard]] GDALRasterBandH band(int number) const {
    return GDAL(GDALGetRasterBand)(dataset_.get(), number);
  }

  /// Fills `values` as [column][band].
  template <class Value>
  void fetch(std::size_t row, std::vector<int> numbers, Value* values) const {
    const auto width = static_cast<int>(columns);
    const GSpacing pixel = std::ssize(numbers) * GSpacing{sizeof(Value)};
    checked(row, [&] {
      return GDAL(GDALDatasetRasterIOEx)(
          dataset_.get(), GF_Read, 0, static_cast<int>(row), width, 1, values, width, 1,
          sizeof(Value) == 4 ? GDT_Float32 : GDT_Float64, static_cast<int>(numbers.size()),
          numbers.data(), pixel, pixel * width, sizeof(Value), nullptr);
    });
    if (element == Element::i8) {
      std::for_each_n(values, columns * numbers.size(), [](Value& v) { v -= v > 127 ? 256 : 0; });
    }
  }

  /// Of any band of this raster, or of a mask.
  [[nodiscard]] std::vector<float> fetch(std::size_t row, GDALRasterBandH from) const {
    std::vector<float> values(columns);
    const auto width = static_cast<int>(columns);
    checked(row, [&] {
      return GDAL(GDALRasterIO)(from, GF_Read, 0, static_cast<int>(row), width, 1, values.data(),
                                width, 1, GDT_Float32, 0, 0);
    });
    return values;
  }

  std::size_t rows;
  std::size_t columns;
  int count;  // of bands, alpha included
  Element element = Element::u8;

 private:
  void checked(std::size_t row, const auto& read) const {
    const GdalMessages messages;
    GDAL(GDALSetCacheMax64)(static_cast<GIntBig>(cache_bytes_));
    if (read() != CE_None) {
      refuse(path_, fmt::format("cannot be read at row {}: {}. The copy may be incomplete.", row,
                                messages.failure()));
    }
  }

  std::filesystem::path path_;
  GdalDataset dataset_;
  std::uint64_t cache_bytes_ = 0;
};

class RasterSource final : public Source {
 public:
  RasterSource(std::shared_ptr<const RasterRows> raster, std::vector<int> numbers)
      : raster_(std::move(raster)), numbers_(std::move(numbers)) {}

  double read(std::size_t first, std::size_t count, float* values) const override {
    const std::size_t width = raster_->columns * numbers_.size();
    const bool floats_are_exact =
        size_of(raster_->element) <= 2 || raster_->element == Element::f32;
    std::vector<double> wide(floats_are_exact ? 0 : width);
    double sum = 0;
    for (std::size_t row = first; row < first + count; ++row, values += width) {
      if (floats_are_exact) {
        raster_->fetch(row, numbers_, values);
        sum += finite_sum(values, width);
      } else {
        raster_->fetch(row, numbers_, wide.data());
        sum += finite_sum(wide.data(), width);
        std::ranges::transform(wide, values, [](double v) { return static_cast<float>(v); });
      }
    }
    return sum;
  }

  void read_bands(std::size_t row, std::span<const std::size_t> bands,
                  float* values) const override {
    std::vector<int> numbers;
    numbers.reserve(bands.size());
    for (const std::size_t band : bands) {
      numbers.push_back(numbers_[band]);
    }
    raster_->fetch(row, std::move(numbers), values);
  }

 private:
  std::shared_ptr<const RasterRows> raster_;
  std::vector<int> numbers_;
};

/// Writers call a fourth band alpha unless told otherwise, even if it is near infrared. True alpha
/// has one value in most of the pixels that it shows.
bool is_alpha(const RasterRows& raster, GDALRasterBandH band) {
  if (raster.count == 1 || GDAL(GDALGetRasterColorInterpretation)(band) != GCI_AlphaBand) {
    return false;
  }
  constexpr std::size_t sampled_rows = 16;
  const std::size_t step = raster.rows / sampled_rows + 1;
  std::vector<float> shown;
  for (std::size_t row = step / 2; row < raster.rows; row += step) {
    std::ranges::copy_if(raster.fetch(row, band), std::back_inserter(shown),
                         [](float value) { return value != 0; });
  }
  return shown.empty() ||
         2 * std::ranges::count(shown, std::ranges::max(shown)) >= std::ssize(shown);
}

/// A pixel of a band is missing where its mask is 0. Bands without one have null.
RowMask mask_from(std::shared_ptr<const RasterRows> raster, std::vector<GDALRasterBandH> masks) {
  return [raster = std::move(raster), masks = std::move(masks)](
             std::size_t row, std::span<const std::size_t> bands, float* values) {
    bool changed = false;
    for (std::size_t first = 0, end = 0; first < bands.size(); first = end) {
      GDALRasterBandH mask = masks[bands[first]];
      while (end < bands.size() && masks[bands[end]] == mask) {
        ++end;
      }
      if (mask == nullptr) {
        continue;
      }
      for (float* pixel = values; const float shown : raster->fetch(row, mask)) {
        if (shown == 0) {
          std::fill(pixel + first, pixel + end, NAN);
          changed = true;
        }
        pixel += bands.size();
      }
    }
    return changed;
  };
}

}  // namespace

Scene open_bands(const std::filesystem::path& path, GdalDataset dataset, Attributes declared) {
  const auto raster = std::make_shared<const RasterRows>(path, std::move(dataset));
  declared.add(metadata_of(raster->dataset()));
  std::vector<int> numbers;
  std::vector<Attributes> each;
  std::vector<GDALRasterBandH> masks;
  GDALRasterBandH alpha = nullptr;
  for (int number = 1; number <= raster->count; ++number) {
    GDALRasterBandH band = raster->band(number);
    if (alpha == nullptr && is_alpha(*raster, band)) {
      alpha = band;
      continue;
    }
    // GDAL also presents alpha and a band's no-data as masks.
    const int flags = GDAL(GDALGetMaskFlags)(band);
    const bool masked = (flags & (GMF_ALL_VALID | GMF_ALPHA)) == 0 && flags != GMF_NODATA;
    const bool shared = (flags & GMF_PER_DATASET) != 0 && !masks.empty() && masks[0] != nullptr;
    masks.push_back(!masked ? nullptr : shared ? masks[0] : GDAL(GDALGetMaskBand)(band));
    // A transparent colour is missing only as a whole, not in each of its bands.
    each.push_back(masked && (flags & GMF_NODATA) != 0 ? metadata_of(band) : band_metadata(band));
    numbers.push_back(number);
  }
  Scene scene{.rows = raster->rows, .columns = raster->columns, .bands = numbers.size()};
  scene.source = std::make_shared<RasterSource>(raster, std::move(numbers));
  scene.georeference = georeference_of(raster->dataset());
  describe_bands(path, declared, each, scene);
  if (std::ranges::any_of(masks, [](GDALRasterBandH mask) { return mask != nullptr; })) {
    add_mask(scene, mask_from(raster, std::move(masks)));
  }
  if (alpha != nullptr) {
    add_mask(scene, mask_from(raster, std::vector(scene.bands, alpha)));
  }
  return scene;
}

}  // namespace cagtp::data::detail
