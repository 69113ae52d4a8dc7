#include "engine/data/detail/raster_products.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include <cpl_minixml.h>
#include <fmt/core.h>

#include "engine/base/text.hpp"
#include "engine/data/detail/input_file.hpp"
#include "engine/data/detail/whole_file.hpp"
#include "engine/data/detail/words.hpp"

namespace cagtp::data::detail {
namespace {

bool is_neon(const ContainedArray& array) {
  return array.shape.size() == 3 && array.name.ends_with("/Reflectance/Reflectance_Data");
}

bool is_prisma(const ContainedArray& array) {
  return array.shape.size() == 3 && array.name.starts_with("/HDFEOS/SWATHS/") &&
         (array.leaf() == "VNIR_Cube" || array.leaf() == "SWIR_Cube");
}

/// ENVI's "UTM, 1, 1, 368000, 4307000, 1, 1, 18, North, WGS-84": a pixel, from 1, the place of its
/// corner, and the size of a pixel.
void place_by_map_info(const std::string& info, Georeference& place) {
  const std::vector<std::string> words = words_of_list(info);
  std::vector<double> numbers;
  double angle = 0;
  for (const std::string& word : words) {
    if (const auto number = parse_real(word)) {
      numbers.push_back(*number);
    } else if (word.starts_with("rotation=")) {
      angle = parse_real(word.substr(9)).value_or(0) * std::numbers::pi / 180;
    }
  }
  if (numbers.size() < 6) {
    return;
  }
  const double cosine = std::cos(angle);
  const double sine = std::sin(angle);
  std::vector<double>& t = place.transform;
  t = {0, cosine * numbers[4], sine * numbers[5], 0, sine * numbers[4], -cosine * numbers[5]};
  t[0] = numbers[2] - (numbers[0] - 1) * t[1] - (numbers[1] - 1) * t[2];
  t[3] = numbers[3] - (numbers[0] - 1) * t[4] - (numbers[1] - 1) * t[5];
  const auto has = [&](std::string_view key) {
    return std::ranges::count(words, key, key_of) != 0;
  };
  if (place.projection.empty() && numbers.size() > 6 && has("utm") && has("wgs84")) {
    place.projection = wkt_of_epsg((has("south") ? 32700 : 32600) + numbers[6]);
  }
}

void follow_neon(const Container& file, ArrayScene& scene) {
  const auto content = [&](std::string_view name) {
    const ArrayInFile array = file.named_near(*scene.first, {name});
    return array ? array->content() : Attribute{};
  };
  const Attribute code = content("EPSG Code");
  Georeference& place = scene.georeference;
  place.projection =
      wkt_of_epsg(code.numbers.empty() ? parse_real(code.text).value_or(0) : code.numbers[0]);
  if (place.projection.empty()) {
    place.projection = checked_wkt(content("Coordinate_System_String").text);
  }
  place_by_map_info(content("Map_Info").text, place);

  // Water vapour leaves no signal within two windows.
  std::vector<double> good = scene.whole.numbers({"wavelength"});
  for (double& band : good) {
    const auto within = [&](const char* name) {
      const std::vector<double> window = scene.whole.numbers({name});
      return window.size() == 2 && band >= window[0] && band <= window[1];
    };
    band = within("Band_Window_1_Nanometers") || within("Band_Window_2_Nanometers") ? 0 : 1;
  }
  scene.whole.add("bbl", std::move(good));
  scene.whole.add("wavelength units", "nm");
}

/// Each detector's bands are stored from long to short, among unused ones of wavelength 0.
void describe_prisma_bands(const Container& file, const Attributes& root, ArrayScene& scene) {
  for (CubePart& part : scene.parts) {
    const auto& cube = static_cast<const ContainedArray&>(*part.array);
    const std::string detector{cube.leaf().substr(0, 4)};
    const std::vector<double> centres = root.numbers({"List_Cw_" + detector});
    const std::vector<double> flags = root.numbers({"List_Cw_" + detector + "_Flags"});
    const std::size_t stored = part.band_count();
    for (std::size_t band = 0; band < stored; ++band) {
      if (centres.size() != stored || centres[band] > 0) {
        part.bands.push_back(band);
      }
    }
    if (part.bands.empty() || (!centres.empty() && centres.size() != stored)) {
      refuse(file.path, fmt::format("has {} bands in {}, which its {} wavelengths do not describe. "
                                    "Download the product again.",
                                    stored, cube.leaf(), centres.size()));
    }
    if (!centres.empty()) {
      std::ranges::stable_sort(part.bands, {}, [&](std::size_t band) { return centres[band]; });
    }
    const double lowest = root.number({"L2Scale" + detector + "Min"}).value_or(NAN);
    const double highest = root.number({"L2Scale" + detector + "Max"}).value_or(NAN);
    for (const std::size_t band : part.bands) {
      Attributes& own = scene.each.emplace_back();
      if (!centres.empty()) {
        own.add("wavelength", std::vector{centres[band]});
        own.add("wavelength units", "nm");
      }
      own.add("bbl", std::vector{flags.size() == stored ? flags[band] : 1});
      own.add("data gain values", std::vector{(highest - lowest) / 65535});
      own.add("data offset values", std::vector{lowest});
    }
  }
}

void follow_prisma(const Container& file, ArrayScene& scene) {
  const Attributes root = file.attributes("");
  describe_prisma_bands(file, root, scene);
  // Dark bands hold 0 too, so it cannot be the no-data value.
  scene.blank_is_missing = true;

  // Only L2D lies on a map. Its corners are the centres of pixels, rounded to floats.
  const auto corner = [&](const char* name) { return root.number({name}).value_or(NAN); };
  const auto size = [](double extent, std::size_t pixels) {
    return pixels > 1 ? std::round(100 * extent / static_cast<double>(pixels - 1)) / 100 : 30;
  };
  const double west = corner("Product_ULcorner_easting");
  const double north = corner("Product_ULcorner_northing");
  const double width = size(corner("Product_LRcorner_easting") - west, scene.parts[0].columns());
  const double height = size(north - corner("Product_LRcorner_northing"), scene.parts[0].rows());
  if (width > 0 && height > 0 && std::isfinite(west + north)) {
    scene.georeference = {{west - width / 2, width, 0, north + height / 2, 0, -height},
                          wkt_of_epsg(root.number({"Epsg_Code"}).value_or(0))};
  }
}

/// EMIT stores its swath as it was seen. `geotransform` describes another grid, and two tables
/// give the swath's column and row, from 1, for each pixel of that.
void follow_emit(const Container& file, const ArrayRequest& request, ArrayScene& scene) {
  const ArrayInFile across = file.named_near(*scene.first, {"glt_x"});
  const ArrayInFile down = file.named_near(*scene.first, {"glt_y"});
  const Attributes root = file.attributes("");
  const std::vector<double> transform = root.numbers({"geotransform"});
  const CubePart& part = scene.parts[0];
  if (!across || !down || across->shape.size() != 2 || across->shape != down->shape ||
      transform.size() != 6 || !scene.georeference.transform.empty() || scene.parts.size() != 1) {
    return;
  }
  const bool on_grid =
      file.driver == "netCDF" && scene.first->side_names[part.axes.rows] == across->side_names[0];
  if (!on_grid && (!request.variable.empty() || request.one_band)) {
    return;
  }
  const std::string projection = checked_wkt(root.text({"spatial_ref"}));
  scene.georeference = {transform, projection.empty() ? wkt_of_epsg(4326) : projection};
  scene.bottom_up = false;
  if (on_grid) {
    return;
  }
  PixelLookup lookup{across->shape[0], across->shape[1]};
  check_extent(file.path, {lookup.rows, lookup.columns, part.band_count()});
  check_could_hold(file.path, std::array{lookup.rows, lookup.columns, part.band_count()}, 1);
  const std::vector<double> columns = across->content().numbers;
  const std::vector<double> rows = down->content().numbers;
  const double fill = across->attributes().number({"_FillValue"}).value_or(0);
  lookup.pixels.assign(lookup.rows * lookup.columns, PixelLookup::none);
  for (std::size_t at = 0; at < std::min(columns.size(), rows.size()); ++at) {
    // A pixel that repeats its neighbour may be marked by its sign.
    const double column = std::abs(columns[at]);
    const double row = std::abs(rows[at]);
    if (columns[at] == fill || std::isnan(row + column) || row < 1 || column < 1) {
      continue;
    }
    if (row > static_cast<double>(part.rows()) || column > static_cast<double>(part.columns())) {
      refuse(file.path, fmt::format("has a lookup table that names row {}, column {} of a swath of "
                                    "{} × {}. To read the swath as it is stored, use `--set "
                                    "variable={}`.",
                                    row, column, part.rows(), part.columns(), scene.first->leaf()));
    }
    lookup.pixels[at] = static_cast<std::uint32_t>(
        static_cast<std::size_t>(row - 1) * part.columns() + static_cast<std::size_t>(column - 1));
  }
  scene.lookup = std::move(lookup);
}

/// The elements at the end of a path, which begins among `node` and its siblings.
std::vector<const CPLXMLNode*> elements_at(const CPLXMLNode* node, std::string_view path) {
  const std::size_t slash = path.find('/');
  std::vector<const CPLXMLNode*> found;
  for (; node != nullptr; node = node->psNext) {
    if (node->eType == CXT_Element && node->pszValue == path.substr(0, slash)) {
      if (slash != std::string_view::npos) {
        return elements_at(node->psChild, path.substr(slash + 1));
      }
      found.push_back(node);
    }
  }
  return found;
}

}  // namespace

std::vector<ArrayInFile> arrays_of_product(const Container& file) {
  std::vector<ArrayInFile> found;
  std::ranges::copy_if(file.arrays, std::back_inserter(found),
                       [](const ArrayInFile& array) { return is_neon(*array); });
  if (found.size() == 1) {
    return found;
  }
  found.clear();
  // Level 1 also has an HRC swath, whose two detectors are not registered to each other.
  std::ranges::copy_if(file.arrays, std::back_inserter(found), [](const ArrayInFile& array) {
    return is_prisma(*array) && array->name.find("_HRC/") == std::string::npos;
  });
  if (found.size() != 2 || found[0]->group() != found[1]->group()) {
    return {};
  }
  std::ranges::sort(found, std::greater{}, &ContainedArray::name);  // VNIR, then SWIR
  return found;
}

std::optional<Axes> axes_of_product(const ContainedArray& array) {
  return is_prisma(array) ? std::optional{with_bands_at(1)}
         : is_neon(array) ? std::optional{with_bands_at(2)}
                          : std::nullopt;
}

void follow_product(const Container& file, const ArrayRequest& request, ArrayScene& scene) {
  if (is_neon(*scene.first)) {
    follow_neon(file, scene);
  } else if (is_prisma(*scene.first)) {
    follow_prisma(file, scene);
  } else {
    follow_emit(file, request, scene);
  }
}

Attributes enmap_attributes(const std::filesystem::path& metadata, std::size_t bands) {
  const GdalMessages messages;
  const std::string text = InputFile(metadata).read(0, std::size_t{64} << 20);
  const std::unique_ptr<CPLXMLNode, void (*)(CPLXMLNode*)> tree{
      GDAL(CPLParseXMLString)(text.c_str()), GDAL(CPLDestroyXMLNode)};
  const auto described = elements_at(tree.get(), "level_X/specific/bandCharacterisation/bandID");
  if (described.size() != bands) {
    refuse(metadata, fmt::format("{}, but its image has {}. Download both again, or move this "
                                 "file away.",
                                 tree ? fmt::format("describes {} bands", described.size())
                                      : "is cut or damaged, so it describes no bands",
                                 bands));
  }
  const auto number = [](const CPLXMLNode* node, const char* name) {
    return parse_real(trim(GDAL(CPLGetXMLValue)(node, name, ""))).value_or(NAN);
  };
  Attributes attributes;
  for (const auto& [ours, theirs] : {std::pair{"wavelength", "wavelengthCenterOfBand"},
                                     {"data gain values", "GainOfBand"},
                                     {"data offset values", "OffsetOfBand"}}) {
    std::vector<double> numbers;
    numbers.reserve(bands);
    for (const CPLXMLNode* band : described) {
      numbers.push_back(number(band, theirs));
    }
    if (!std::isnan(numbers[0])) {
      attributes.add(ours, std::move(numbers));
    }
  }
  attributes.add("wavelength units", "nm");
  attributes.add("data ignore value",
                 GDAL(CPLGetXMLValue)(tree.get(), "=level_X.specific.backgroundValue", ""));
  // A band that holds only the background has these statistics.
  std::vector<double> good;
  for (const CPLXMLNode* band : elements_at(tree.get(), "level_X/product/bandStatistics/bandID")) {
    good.push_back(number(band, "stdDeviation") == 0 && number(band, "mean") == -1e6 ? 0 : 1);
  }
  if (good.size() == bands) {
    attributes.add("bbl", std::move(good));
  }
  return attributes;
}

}  // namespace cagtp::data::detail
