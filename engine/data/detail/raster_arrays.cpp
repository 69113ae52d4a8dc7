#include "engine/data/detail/raster_arrays.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "engine/base/first_few.hpp"
#include "engine/base/text.hpp"
#include "engine/data/detail/bands.hpp"
#include "engine/data/detail/input_file.hpp"
#include "engine/data/detail/raster_dataset.hpp"
#include "engine/data/detail/raster_products.hpp"
#include "engine/data/detail/source.hpp"
#include "engine/data/detail/whole_file.hpp"

namespace cagtp::data::detail {
namespace {

using ArraysInFile = std::vector<ArrayInFile>;

std::size_t long_sides(const ContainedArray& array) {
  return static_cast<std::size_t>(
      std::ranges::count_if(array.shape, [](std::size_t side) { return side > 1; }));
}

ArraysInFile arrays_that(const ArraysInFile& arrays, const auto& test) {
  ArraysInFile found;
  std::ranges::copy_if(arrays, std::back_inserter(found),
                       [&](const ArrayInFile& array) { return test(*array); });
  return found;
}

[[noreturn]] void ask_for_array(const Container& file, const ArrayRequest& request,
                                std::string_view cause, ArraysInFile arrays) {
  std::ranges::stable_sort(arrays, std::greater{},
                           [](const ArrayInFile& array) { return product(array->shape); });
  const std::string names = first_few(arrays, [](const ArrayInFile& array) {
    return fmt::format("{:?} ({})", array->name, describe_shape(array->shape));
  });
  refuse(file.path,
         fmt::format("{}: {}. {}", cause, names,
                     request.one_band ? "Save the one that is meant in a file of its own."
                                      : "Choose one with `--set variable=NAME`, or `--variable "
                                        "NAME` for `cagtp inspect`."));
}

/// By its whole name or the end of it. GDAL's tools write underscores for spaces.
ArrayInFile array_named(const Container& file, const ArrayRequest& request,
                        const ArraysInFile& images) {
  const auto plain = [](std::string name) {
    std::ranges::replace(name, ' ', '_');
    return name.erase(0, name.find_first_not_of('/')).insert(0, "/");
  };
  const std::string wanted = plain(request.variable);
  auto found = arrays_that(images, [&](const auto& array) { return plain(array.name) == wanted; });
  if (found.empty()) {
    found =
        arrays_that(images, [&](const auto& array) { return plain(array.name).ends_with(wanted); });
  }
  if (found.size() != 1) {
    ask_for_array(file, request,
                  fmt::format(found.empty() ? fmt::runtime("has no image named {:?}. It holds")
                                            : fmt::runtime("has several arrays named {:?}"),
                              request.variable),
                  found.empty() ? images : found);
  }
  return found[0];
}

/// GDAL writes each band of a raster as a netCDF variable: Band1, Band2 and so on.
ArraysInFile numbered_bands(const ArraysInFile& planes) {
  ArraysInFile ordered(planes.size());
  for (const ArrayInFile& plane : planes) {
    const std::size_t number = plane->name.starts_with("/Band")
                                   ? parse<std::size_t>(plane->name.substr(5)).value_or(0)
                                   : 0;
    if (number == 0 || number > planes.size() || ordered[number - 1] ||
        plane->shape != planes[0]->shape) {
      return {};
    }
    ordered[number - 1] = plane;
  }
  return ordered;
}

/// The arrays whose bands make the scene.
ArraysInFile choose_arrays(const Container& file, const ArrayRequest& request) {
  const ArraysInFile images = arrays_that(file.arrays, [](const ContainedArray& array) {
    return array.type != GDT_Unknown && array.shape.size() >= 2;
  });
  if (images.empty()) {
    refuse(file.path, "holds no array of numbers with two or more sides. Save the scene again.");
  }
  if (!request.variable.empty()) {
    return {array_named(file, request, images)};
  }
  const ArraysInFile data = arrays_that(images, [](const ContainedArray& array) {
    const std::string key = key_of(array.leaf());
    return !key.ends_with("bnds") && !key.ends_with("bounds") && key != "lat" && key != "lon" &&
           key != "latitude" && key != "longitude";
  });
  ArraysInFile cubes = arrays_that(data, [](const auto& array) { return long_sides(array) > 2; });
  ArraysInFile planes = arrays_that(data, [](const auto& array) { return long_sides(array) == 2; });
  if (ArraysInFile product = request.one_band ? ArraysInFile{} : arrays_of_product(file);
      !product.empty()) {
    return product;
  }
  const bool flat = !planes.empty() && (request.one_band || cubes.empty());
  if (ArraysInFile bands = flat ? numbered_bands(planes) : ArraysInFile{}; !bands.empty()) {
    return bands;
  }
  const ArraysInFile& candidates = flat ? planes : cubes.empty() ? images : cubes;
  if (candidates.size() > 1) {
    ask_for_array(file, request, "holds several arrays that could be meant", candidates);
  }
  return candidates;
}

ArraysInFile wavelength_lists(const Container& file, const ContainedArray& cube) {
  return file.near(cube, [](const ContainedArray& array) {
    return array.type != GDT_Unknown && long_sides(array) <= 1 && names_wavelengths(array.leaf());
  });
}

Axes axes_of_array(const Container& file, const ContainedArray& array, const Attributes& said,
                   const std::string& given) {
  std::vector<std::string> names = array.side_names;
  if (auto labels = words_of_list(said.text({"DIMENSION_LABELS", "dimensions", "dims", "axes"}));
      labels.size() == names.size()) {
    names = std::move(labels);
  }
  if (file.driver == "HDF4" && names.size() == 3 &&
      file.attributes("").text({"Signature"}).starts_with("Created with GDAL")) {
    names = {"y", "x", "band"};
  }
  std::vector<std::size_t> counts{said.numbers({"wavelength", "wavelengths"}).size()};
  for (const ArrayInFile& list : wavelength_lists(file, array)) {
    counts.push_back(product(list->shape));
    // A list along one of the cube's own dimensions settles it even among equal lengths.
    for (std::size_t side = 0; side < names.size() && file.driver == "netCDF"; ++side) {
      if (list->side_names == std::vector{array.side_names[side]}) {
        names[side] = "bands";
      }
    }
  }

  // Sides of length 1, such as a single time, are passed over.
  std::vector<std::size_t> sides = first_numbers(array.shape.size());
  std::vector<std::size_t> shape = array.shape;
  while (shape.size() > 3 && std::ranges::count(shape, 1) != 0) {
    const auto at = std::ranges::find(shape, 1) - shape.begin();
    shape.erase(shape.begin() + at);
    sides.erase(sides.begin() + at);
    names.erase(names.begin() + at);
  }
  check_sides(file.path, shape);
  sides.push_back(array.shape.size());

  std::optional<Axes> axes =
      given.empty() ? axes_of_product(array) : parse_axes(file.path, given, shape.size());
  axes = axes ? axes : declared_axes(shape, names, counts);
  axes = axes ? axes : evident_axes(shape);
  if (!axes) {
    ask_for_axes(file.path, fmt::format("{:?}", array.name), shape);
  }
  return {sides[axes->rows], sides[axes->columns], sides[axes->bands]};
}

/// Says in the terms of `describe_bands` what CF, HDF4 and NEON say about an array's values.
Attributes values_of_array(const Container& file, const ContainedArray& array,
                           const Attributes& said) {
  Attributes plain;
  double scale = 1;
  double offset = 0;
  // CF's `scale_factor` multiplies. The `Scale_Factor` of 10000 that others write divides.
  const Attribute* factor = said.find({"scale_factor"});
  if (const double divisor = said.number({"scale_factor"}).value_or(0);
      divisor > 1 && factor->name != "scale_factor") {
    plain.add("reflectance scale factor", std::vector{divisor});
  } else {
    scale = said.number({"scale_factor"}).value_or(1);
    offset = said.number({"add_offset"}).value_or(0);
    plain.add("data gain values", said.numbers({"scale_factor"}));
    // HDF4 subtracts its offset before it scales.
    plain.add("data offset values", file.driver == "HDF4" && offset != 0
                                        ? std::vector{-offset * scale}
                                        : said.numbers({"add_offset"}));
  }

  // The attributes of an array that is marked `_Unsigned` are stored with a sign too.
  const bool marked = array.element != element_for(file.path, array.type);
  const auto stored = [&](std::vector<double> numbers) {
    for (double& number : numbers) {
      number +=
          marked && number < 0 ? std::ldexp(1, 8 * static_cast<int>(size_of(array.element))) : 0;
    }
    return numbers;
  };
  plain.add("_FillValue", stored(said.numbers({"_FillValue"})));
  if (const Attribute* limit = said.find({"valid_range", "valid_min", "valid_max"})) {
    std::vector<double> range = stored(said.numbers({"valid_range"}));
    if (range.size() != 2) {
      range = {said.number({"valid_min"}).value_or(-INFINITY),
               said.number({"valid_max"}).value_or(INFINITY)};
    }
    // By CF, limits of packed integers that are themselves not integers apply after unpacking.
    if (limit->floating && array.element < Element::f16 && scale != 1 && scale > 0 &&
        file.driver != "HDF4") {
      range = {std::round((range[0] - offset) / scale), std::round((range[1] - offset) / scale)};
    }
    plain.add("stored range", std::move(range));
  }
  // What was never written holds netCDF's default.
  static const std::map<Element, double> default_fills{{Element::i16, -32767},
                                                       {Element::u16, 65535},
                                                       {Element::i32, -2147483647},
                                                       {Element::f32, 9.969209968386869e36},
                                                       {Element::f64, 9.969209968386869e36}};
  if (const auto fill = default_fills.find(array.element);
      fill != default_fills.end() && file.driver == "netCDF" && !marked &&
      said.find({"missing_value", "data ignore value"}) == nullptr) {
    plain.add("_FillValue", std::vector{fill->second});
  }
  plain.add(said);
  return plain;
}

/// Wavelengths and good bands that lie in arrays of their own.
void add_band_lists(const Container& file, ArrayScene& scene) {
  const CubePart& part = scene.parts[0];
  const auto fits = [&](const ArrayInFile& list) {
    return list && product(list->shape) == part.band_count();
  };
  ArraysInFile lists = wavelength_lists(file, *scene.first);
  if (ArrayInFile along = scene.first->coordinates(part.axes.bands)) {
    const std::string unit = key_of(along->attributes().text({"units"}));
    if (unit == "nm" || unit == "um" || unit.starts_with("nano") || unit.starts_with("micro")) {
      lists.insert(lists.begin(), std::move(along));
    }
  }
  if (const auto found = std::ranges::find_if(lists, fits); found != lists.end()) {
    scene.whole.add("wavelength", (*found)->content().numbers);
    scene.whole.add("wavelength units", (*found)->attributes().text({"units", "unit"}));
  }
  scene.whole.add("wavelength units", scene.whole.text({"wavelengths units"}));
  if (const ArrayInFile good =
          file.named_near(*scene.first, {"good_wavelengths", "good_bands", "bbl"});
      fits(good)) {
    scene.whole.add("bbl", good->content().numbers);
  }
  scene.whole.add("bbl", scene.whole.numbers({"good_wavelengths", "good_bands"}));
}

/// Masks the pixels that are 0 in every band.
RowMask blank_pixels(std::size_t columns) {
  return [columns](std::size_t /*row*/, std::span<const std::size_t> bands, float* values) {
    bool changed = false;
    for (std::size_t column = 0; column < columns; ++column, values += bands.size()) {
      if (std::all_of(values, values + bands.size(), [](float value) { return value == 0; })) {
        std::fill_n(values, bands.size(), NAN);
        changed = true;
      }
    }
    return changed;
  };
}

}  // namespace

Scene open_arrays(const Container& file, const ArrayRequest& request) {
  const ArraysInFile arrays = choose_arrays(file, request);
  ArrayScene planned{.first = arrays[0]};
  for (const ArrayInFile& array : arrays) {
    Attributes said = array->attributes();
    if (long_sides(*array) > 2) {
      said.add(file.attributes(array->group()));
    }
    const CubePart& part = planned.parts.emplace_back(
        CubePart{array, axes_of_array(file, *array, said, request.axes)});
    check_could_hold(file.path, array->shape, size_of(element_for(file.path, array->type)));
    check_extent(file.path, {part.rows(), part.columns(), part.band_count() * arrays.size()});
    if (part.rows() != planned.parts[0].rows() || part.columns() != planned.parts[0].columns()) {
      ask_for_array(file, request, "holds parts of a scene that differ in size", arrays);
    }
    const bool one_of_many = arrays.size() > 1 && array->shape.size() == 2;
    (one_of_many ? planned.each.emplace_back() : planned.whole)
        .add(values_of_array(file, *array, said));
  }
  if (arrays.size() == 1) {
    add_band_lists(file, planned);
  }
  place_array(file, planned);
  follow_product(file, request, planned);

  Scene scene = planned.lookup ? open_cube(planned.parts[0], std::move(*planned.lookup))
                               : open_cube(planned.parts, planned.bottom_up);
  scene.georeference = std::move(planned.georeference);
  describe_bands(file.path, planned.whole, planned.each, scene);
  if (planned.blank_is_missing) {
    add_mask(scene, blank_pixels(scene.columns));
  }
  return scene;
}

}  // namespace cagtp::data::detail
