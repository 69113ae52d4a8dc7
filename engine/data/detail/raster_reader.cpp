#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>

#include <fmt/format.h>

#include "engine/base/text.hpp"
#include "engine/base/units.hpp"
#include "engine/data/detail/array.hpp"
#include "engine/data/detail/envi.hpp"
#include "engine/data/detail/gdal.hpp"
#include "engine/data/detail/input_file.hpp"
#include "engine/data/detail/raster.hpp"
#include "engine/data/detail/source.hpp"
#include "engine/data/detail/words.hpp"

namespace cagtp::data::detail {
namespace {

namespace fs = std::filesystem;

std::string item(GDALMajorObjectH object, const char* name, const char* domain = nullptr) {
  const char* value = GDAL(GDALGetMetadataItem)(object, name, domain);
  return value != nullptr ? std::string{trim(value)} : "";
}

GDALRasterBandH band_of(GDALDatasetH dataset, std::size_t band) {
  return GDAL(GDALGetRasterBand)(dataset, static_cast<int>(band + 1));
}

GDALDataType type_of(GDALDatasetH dataset) {
  return GDAL(GDALGetRasterDataType)(band_of(dataset, 0));
}

std::size_t value_bytes(GDALDatasetH dataset) {
  return static_cast<std::size_t>(GDAL(GDALGetDataTypeSizeBytes)(type_of(dataset)));
}

class RasterSource final : public Source {
 public:
  RasterSource(fs::path path, GdalDataset dataset, const Scene& scene)
      : path_(std::move(path)),
        dataset_(std::move(dataset)),
        columns_(scene.columns),
        bands_(scene.bands),
        exact_(value_bytes(dataset_.get()) <= 2 || type_of(dataset_.get()) == GDT_Float32),
        signed_bytes_(item(band_of(dataset_.get(), 0), "PIXELTYPE", "IMAGE_STRUCTURE") ==
                      "SIGNEDBYTE") {
    int block_columns = 0;
    int block_rows = 0;
    GDAL(GDALGetBlockSize)(band_of(dataset_.get(), 0), &block_columns, &block_rows);
    // A row of blocks should stay cached until its last row of pixels has been read.
    const std::array sides{columns_ + static_cast<std::size_t>(block_columns),
                           static_cast<std::size_t>(block_rows), bands_};
    cache_bytes_ =
        std::min<std::uint64_t>(product(sides, value_bytes(dataset_.get())), 400U << 20U) +
        (16U << 20U);
  }

  double read(std::size_t first, std::size_t count, float* values) const override {
    const std::size_t width = columns_ * bands_;
    std::vector<double> wide(exact_ ? 0 : width);
    const auto finite = [](double value) { return std::isfinite(value) ? value : 0; };
    double sum = 0;
    for (std::size_t row = first; row < first + count; ++row, values += width) {
      if (exact_) {
        fetch(row, {}, values);
        sum += std::transform_reduce(values, values + width, 0.0, std::plus{}, finite);
      } else {
        fetch(row, {}, wide.data());
        sum += std::transform_reduce(wide.begin(), wide.end(), 0.0, std::plus{}, finite);
        std::ranges::transform(wide, values, [](double v) { return static_cast<float>(v); });
      }
    }
    return sum;
  }

  void read_bands(std::size_t row, std::span<const std::size_t> bands,
                  float* values) const override {
    std::vector<int> numbers;
    for (const std::size_t band : bands) {
      numbers.push_back(static_cast<int>(band + 1));
    }
    fetch(row, numbers, values);
  }

 private:
  /// With no `numbers`, all bands.
  template <class Value>
  void fetch(std::size_t row, std::vector<int> numbers, Value* values) const {
    const GdalMessages messages;
    GDAL(GDALSetCacheMax64)(static_cast<GIntBig>(cache_bytes_));
    const std::size_t bands = numbers.empty() ? bands_ : numbers.size();
    const auto columns = static_cast<int>(columns_);
    const auto pixel = static_cast<GSpacing>(bands) * GSpacing{sizeof(Value)};
    if (GDAL(GDALDatasetRasterIOEx)(
            dataset_.get(), GF_Read, 0, static_cast<int>(row), columns, 1, values, columns, 1,
            sizeof(Value) == 4 ? GDT_Float32 : GDT_Float64, static_cast<int>(bands),
            numbers.empty() ? nullptr : numbers.data(), pixel, pixel * columns, sizeof(Value),
            nullptr) != CE_None) {
      refuse(path_, fmt::format("cannot be read at row {}: {}. The copy may be incomplete.", row,
                                messages.failure()));
    }
    // Before version 3.7, GDAL gives signed bytes as unsigned.
    if (signed_bytes_) {
      std::for_each_n(values, columns_ * bands, [](Value& v) { v -= v > 127 ? 256 : 0; });
    }
  }

  fs::path path_;
  GdalDataset dataset_;
  std::size_t columns_;
  std::size_t bands_;
  bool exact_;  // a float holds every stored value
  bool signed_bytes_;
  std::uint64_t cache_bytes_ = 0;
};

GdalDataset open(const fs::path& path, const std::string& name) {
  const GdalMessages messages;
  GdalDataset dataset{GDAL(GDALOpenEx)(name.c_str(), GDAL_OF_RASTER, nullptr, nullptr, nullptr)};
  if (dataset) {
    return dataset;
  }
  if (!messages.failure().empty()) {
    refuse(path, fmt::format("cannot be read: {}. Copy or save it again.", messages.failure()));
  }
  if (const auto header = header_of(path)) {
    refuse(*header,
           "is not a usable ENVI header. It needs a first line `ENVI`, and `samples`, `lines`, "
           "`bands` and `data type`.");
  }
  refuse(path,
         "is not a scene in a format that is read, and has no ENVI header (.hdr) beside it. Use "
         "ENVI, GeoTIFF, a MATLAB (.mat) or a NumPy (.npy) file.");
}

/// The named array of a file that holds several; without a name, the one cube.
std::string choose_array(const fs::path& path, GDALDatasetH container,
                         const std::string& variable) {
  std::map<std::string, std::string> all;
  std::map<std::string, std::string> cubes;
  for (int number = 1; number <= 4096; ++number) {
    const auto field = [&](const char* name) {
      return item(container, fmt::format("SUBDATASET_{}_{}", number, name).c_str(), "SUBDATASETS");
    };
    std::string name = field("NAME");
    if (name.empty()) {
      break;
    }
    const std::string tail = name.substr(name.rfind(':') + 1);
    if (!variable.empty() && (tail == variable || tail.ends_with('/' + variable))) {
      return name;
    }
    const std::string description = field("DESC");  // "[200x145x145] reflectance"
    all[tail] = name;
    if (std::ranges::count(description.substr(0, description.find(']')), 'x') == 2) {
      cubes[tail] = name;
    }
  }
  if (variable.empty() && cubes.size() == 1) {
    return cubes.begin()->second;
  }
  std::vector<std::string> names;
  for (const auto& [tail, name] : variable.empty() && !cubes.empty() ? cubes : all) {
    names.push_back(excerpt(tail));
  }
  names.resize(std::min<std::size_t>(names.size(), 12));
  refuse(path, names.empty() ? "holds no bands. Save the scene again."
                             : fmt::format("holds several arrays, among them {}. Choose one with "
                                           "`--set variable=NAME`, or `--variable NAME` for "
                                           "`cagtp inspect`.",
                                           fmt::join(names, ", ")));
}

/// Where a header is unclear about its layout, GDAL assumes one, and would read wrong values.
void check_layout(const fs::path& header, GDALDatasetH dataset) {
  const auto check = [&](const char* key, std::initializer_list<std::string_view> allowed) {
    const std::string value = item(dataset, key, "ENVI");
    if (!value.empty() && std::ranges::count(allowed, lowercase(value)) == 0) {
      refuse(header, fmt::format("gives {} as {}. Use one of: {}.", key, excerpt(value),
                                 fmt::join(allowed, ", ")));
    }
  };
  check("interleave", {"bsq", "bil", "bip"});
  check("byte_order", {"0", "1"});
  if (item(dataset, "data_type", "ENVI").empty()) {
    refuse(header,
           "has no `data type`. Add it: 1 for bytes, 2 for int16, 4 for float32, 12 for uint16.");
  }
}

/// GDAL fills what a raw file lacks with zeros, and a few bytes of any format can claim terabytes.
void check_holds(const fs::path& data, const std::optional<fs::path>& header, GDALDatasetH dataset,
                 const Scene& scene) {
  const std::array shape{scene.rows, scene.columns, scene.bands};
  const std::uint64_t values = product(shape, value_bytes(dataset));
  const std::uint64_t size = InputFile(data).size;
  const std::string type = lowercase(GDAL(GDALGetDataTypeName)(type_of(dataset)));
  if (header && !item(dataset, "samples", "ENVI").empty() &&
      item(dataset, "file_compression", "ENVI") != "1") {
    const auto offset = parse<std::uint32_t>(item(dataset, "header_offset", "ENVI")).value_or(0);
    if (size < offset || size - offset < values) {
      refuse(data, fmt::format("holds {} bytes, but {} describes {} ({} {}, offset {}). The copy "
                               "may be incomplete.",
                               units::count(size), header->filename().string(),
                               units::count(std::max(values, values + offset)),
                               describe_shape(shape), type, offset));
    }
  }
  constexpr std::uint64_t best_ratio = 2000;
  if (values > std::max<std::uint64_t>(size * best_ratio, 64U << 20U)) {
    refuse(data,
           fmt::format("holds {}, but describes {} ({} {}). It may be cut; if it is sparse, "
                       "save it in full.",
                       units::bytes(size), units::bytes(values), describe_shape(shape), type));
  }
}

/// The numbers of ENVI's "{1, 0, 1}".
std::vector<double> numbers_in(std::string list) {
  std::ranges::replace_if(list, [](char c) { return c == '{' || c == '}' || c == ','; }, ' ');
  std::vector<std::string_view> words;
  split(list, words);
  std::vector<double> numbers;
  numbers.reserve(words.size());
  for (const std::string_view word : words) {
    numbers.push_back(parse_real(word).value_or(NAN));
  }
  return numbers;
}

void describe_bands(GDALDatasetH dataset, Scene& scene) {
  const std::vector<double> good = numbers_in(item(dataset, "bbl", "ENVI"));
  const std::vector<double> listed = numbers_in(item(dataset, "wavelength", "ENVI"));
  for (std::size_t b = 0; b < scene.bands; ++b) {
    GDALRasterBandH band = band_of(dataset, b);
    const double wavelength = parse_real(item(band, "wavelength")).value_or(NAN);
    if (std::isfinite(wavelength)) {
      scene.wavelengths.push_back(wavelength);
    }
    if (b < good.size() ? good[b] == 0 : parse_real(item(band, "bbl")) == 0.0) {
      scene.bad_bands.push_back(b);
    }
    int has = 0;
    if (const double none = GDAL(GDALGetRasterNoDataValue)(band, &has);
        has != 0 && !scene.no_data) {
      scene.no_data = static_cast<float>(none);
    }
  }
  if (scene.wavelengths.size() != scene.bands || listed.size() > scene.bands) {
    scene.wavelengths.clear();
  } else {
    const std::string unit = item(band_of(dataset, 0), "wavelength_units");
    const std::string name = lowercase(unit);
    scene.wavelength_unit = name.starts_with("nano")                    ? "nm"
                            : name.starts_with("micro") || name == "um" ? "µm"
                                                                        : unit;
  }
}

void describe_scale(GDALDatasetH dataset, Scene& scene) {
  const std::vector<double> gains = numbers_in(item(dataset, "data_gain_values", "ENVI"));
  const std::vector<double> offsets = numbers_in(item(dataset, "data_offset_values", "ENVI"));
  const double divisor = parse_real(item(dataset, "reflectance_scale_factor", "ENVI")).value_or(0);
  bool declared = divisor > 0;
  for (std::size_t b = 0; b < scene.bands; ++b) {
    GDALRasterBandH band = band_of(dataset, b);
    const double gain = b < gains.size() ? gains[b] : GDAL(GDALGetRasterScale)(band, nullptr);
    const double offset =
        b < offsets.size() ? offsets[b] : GDAL(GDALGetRasterOffset)(band, nullptr);
    // A header that has both a gain and a divisor says the same thing twice.
    const double unit = gain == 1 && divisor > 0 ? 1 / divisor : 1;
    scene.scale.push_back(gain * unit);
    scene.offset.push_back(offset * unit);
    declared = declared || gain != 1 || offset != 0;
  }
  if (!declared) {
    scene.scale.clear();
    scene.offset.clear();
  }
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

Scene open_raster(const fs::path& path, const std::string& variable, GroundTruth* legend) {
  const auto header = header_of(path);
  const auto data = data_of(path);
  if (!data) {
    refuse(path, fmt::format("is a header, and no data file such as {} lies beside it. Copy that "
                             "too, or choose the data file itself.",
                             path.filename().replace_extension(".img").string()));
  }
  const InputFile readable(*data);
  const GdalMessages quiet;
  const GdalName name(*data, header);
  GdalDataset dataset = open(path, name.path());
  if (GDAL(GDALGetRasterCount)(dataset.get()) == 0) {
    dataset = open(path, choose_array(path, dataset.get(), variable));
  }
  Scene scene{.rows = static_cast<std::size_t>(GDAL(GDALGetRasterYSize)(dataset.get())),
              .columns = static_cast<std::size_t>(GDAL(GDALGetRasterXSize)(dataset.get())),
              .bands = static_cast<std::size_t>(GDAL(GDALGetRasterCount)(dataset.get()))};
  check_sides(path, std::array{scene.rows, scene.columns, scene.bands});
  if (GDAL(GDALDataTypeIsComplex)(type_of(dataset.get())) != 0) {
    refuse(path, "holds complex numbers. Save their real part or magnitude.");
  }
  if (header && !item(dataset.get(), "samples", "ENVI").empty()) {
    check_layout(*header, dataset.get());
  }
  check_holds(*data, header, dataset.get(), scene);
  describe_bands(dataset.get(), scene);
  describe_scale(dataset.get(), scene);
  if (std::vector<double> transform(6);
      GDAL(GDALGetGeoTransform)(dataset.get(), transform.data()) == CE_None) {
    scene.georeference.transform = std::move(transform);
  }
  if (const char* projection = GDAL(GDALGetProjectionRef)(dataset.get())) {
    scene.georeference.projection = projection;
  }
  if (legend != nullptr) {
    read_legend(band_of(dataset.get(), 0), *legend);
  }
  scene.source = std::make_shared<RasterSource>(*data, std::move(dataset), scene);
  return scene;
}

}  // namespace cagtp::data::detail
