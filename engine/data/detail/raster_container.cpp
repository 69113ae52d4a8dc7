#include "engine/data/detail/raster_container.hpp"

#include <algorithm>
#include <array>

#include <cpl_string.h>
#include <fmt/format.h>
#include <ogr_srs_api.h>

#include "engine/data/detail/input_file.hpp"
#include "engine/data/detail/raster_chunks.hpp"
#include "engine/data/detail/raster_dataset.hpp"
#include "engine/data/detail/whole_file.hpp"
#include "engine/data/detail/words.hpp"

namespace cagtp::data::detail {
namespace {

template <class Thing, class Release>
std::unique_ptr<Thing, Release> released_by(Thing* thing, Release release) {
  return {thing, release};
}

auto own_type(GDALExtendedDataTypeH type) {
  return released_by(type, GDAL(GDALExtendedDataTypeRelease));
}

/// Takes over a list of strings.
std::vector<std::string> strings_from(char** list) {
  const auto owner = released_by(list, GDAL(CSLDestroy));
  std::vector<std::string> strings;
  for (; list != nullptr && *list != nullptr; ++list) {
    strings.emplace_back(*list);
  }
  return strings;
}

/// Takes over a list of handles.
template <class Handle, class Release>
std::vector<std::unique_ptr<Handle, Release>> handles_from(Handle** list, std::size_t count,
                                                           Release release) {
  const auto owner = released_by(list, GDAL(VSIFree));
  std::vector<std::unique_ptr<Handle, Release>> handles;
  handles.reserve(count);
  for (std::size_t i = 0; i < count; ++i) {
    handles.emplace_back(list[i], release);
  }
  return handles;
}

auto dimensions_of(GDALMDArrayH array) {
  std::size_t count = 0;
  GDALDimensionH* list = GDAL(GDALMDArrayGetDimensions)(array, &count);
  return handles_from(list, count, GDAL(GDALDimensionRelease));
}

/// Of an array or a group, with the function that lists them.
void add_attributes(auto* owner, const auto& list_all, bool netcdf, Attributes& attributes) {
  constexpr GUInt64 most_values = 1U << 20U;
  // Without this, the netCDF driver hides those that it has functions for.
  std::string all = "SHOW_ALL=YES";
  std::array<char*, 2> options{netcdf ? all.data() : nullptr};
  std::size_t count = 0;
  GDALAttributeH* list = list_all(owner, &count, options.data());
  for (const auto& each : handles_from(list, count, GDAL(GDALAttributeRelease))) {
    if (GDAL(GDALAttributeGetTotalElementsCount)(each.get()) > most_values) {
      continue;
    }
    const std::string name = GDAL(GDALAttributeGetName)(each.get());
    const auto type = own_type(GDAL(GDALAttributeGetDataType)(each.get()));
    const GDALDataType numeric = GDAL(GDALExtendedDataTypeGetNumericDataType)(type.get());
    if (GDAL(GDALExtendedDataTypeGetClass)(type.get()) == GEDTC_STRING) {
      std::string text;
      for (const std::string& one :
           strings_from(GDAL(GDALAttributeReadAsStringArray)(each.get()))) {
        text.append(text.empty() ? "" : ", ").append(one);
      }
      attributes.add(name, text);
    } else if (numeric != GDT_Unknown) {
      std::size_t size = 0;
      const auto values =
          released_by(GDAL(GDALAttributeReadAsDoubleArray)(each.get(), &size), GDAL(VSIFree));
      attributes.add({.name = name,
                      .numbers = {values.get(), values.get() + size},
                      .floating = GDAL(GDALDataTypeIsFloating)(numeric) != 0});
    }
  }
}

/// Takes over a reference system, and gives it as WKT if `fill` succeeds.
std::string wkt_from(OGRSpatialReferenceH handle, const auto& fill) {
  const auto system = released_by(handle, GDAL(OSRDestroySpatialReference));
  char* text = nullptr;
  if (handle != nullptr && fill(handle) == OGRERR_NONE) {
    GDAL(OSRExportToWkt)(handle, &text);
  }
  const auto owner = released_by(text, GDAL(VSIFree));
  return text != nullptr ? text : "";
}

}  // namespace

ContainedArray::ContainedArray(std::filesystem::path path, std::shared_ptr<void> dataset,
                               GDALMDArrayH handle, bool netcdf)
    : name(GDAL(GDALMDArrayGetFullName)(handle)),
      path_(std::move(path)),
      dataset_(std::move(dataset)),
      handle_(handle, GDAL(GDALMDArrayRelease)),
      netcdf_(netcdf) {
  for (const auto& dimension : dimensions_of(handle)) {
    shape.push_back(GDAL(GDALDimensionGetSize)(dimension.get()));
    side_names.emplace_back(GDAL(GDALDimensionGetName)(dimension.get()));
  }
  std::size_t count = 0;
  const auto block = released_by(GDAL(GDALMDArrayGetBlockSize)(handle, &count), GDAL(VSIFree));
  if (count == shape.size() && count != 0 && *block != 0) {
    chunk.assign(block.get(), block.get() + count);
  }
  type = GDAL(GDALExtendedDataTypeGetNumericDataType)(
      own_type(GDAL(GDALMDArrayGetDataType)(handle)).get());
  if (type != GDT_Unknown && GDAL(GDALDataTypeIsComplex)(type) == 0) {
    element = element_for(path_, type);
  }
  // Classic netCDF has no unsigned types.
  if (netcdf && (element == Element::i16 || element == Element::i32) &&
      key_of(attributes().text({"_Unsigned"})) == "true") {
    element = element == Element::i16 ? Element::u16 : Element::u32;
  }
}

void ContainedArray::read(std::span<const std::size_t> first, std::span<const std::size_t> count,
                          void* values) const {
  const GdalMessages messages;
  silence_hdf5();
  const std::vector<GUInt64> start(first.begin(), first.end());
  if (GDAL(GDALMDArrayRead)(handle_.get(), start.data(), count.data(), nullptr, nullptr,
                            own_type(GDAL(GDALExtendedDataTypeCreate)(type)).get(), values, nullptr,
                            0) == 0) {
    refuse(path_,
           fmt::format("cannot be read in {:?}{}{}. If the copy is whole, save it again with "
                       "gzip or no compression.",
                       name, messages.failure().empty() ? "" : ": ", messages.failure()));
  }
}

std::string_view ContainedArray::leaf() const {
  return std::string_view{name}.substr(name.rfind('/') + 1);
}

std::string_view ContainedArray::group() const {
  return std::string_view{name}.substr(0, name.rfind('/'));
}

Attributes ContainedArray::attributes() const {
  Attributes all;
  int has = 0;
  if (const double none = GDAL(GDALMDArrayGetNoDataValueAsDouble)(handle_.get(), &has); has != 0) {
    all.add("_FillValue", std::vector{none});
  }
  add_attributes(handle_.get(), GDAL(GDALMDArrayGetAttributes), netcdf_, all);
  if (const char* unit = GDAL(GDALMDArrayGetUnit)(handle_.get())) {
    all.add("units", unit);
  }
  return all;
}

Attribute ContainedArray::content() const {
  const std::vector<std::size_t> origin(shape.size());
  Attribute whole{std::string{leaf()}};
  if (product(shape) == 0) {
    return whole;
  }
  if (type != GDT_Unknown && GDAL(GDALDataTypeIsComplex)(type) == 0) {
    check_could_hold(path_, shape, sizeof(double));
    std::vector<char> bytes(product(shape, size_of(element)));
    read(origin, shape, bytes.data());
    whole.numbers = to_doubles({.values = bytes.data(),
                                .element = element,
                                .shape = {product(shape), 1, 1},
                                .strides = {1, 0, 0}});
    return whole;
  }
  const std::vector<GUInt64> start(shape.size());
  const std::vector<std::size_t> one(shape.size(), 1);
  char* text = nullptr;
  GDAL(GDALMDArrayRead)(handle_.get(), start.data(), one.data(), nullptr, nullptr,
                        own_type(GDAL(GDALExtendedDataTypeCreateString)(0)).get(),
                        static_cast<void*>(&text), nullptr, 0);
  const auto owner = released_by(text, GDAL(VSIFree));
  whole.text = text != nullptr ? trim(text) : "";
  return whole;
}

ArrayInFile ContainedArray::coordinates(std::size_t index) const {
  GDALMDArrayH places =
      index < shape.size()
          ? GDAL(GDALDimensionGetIndexingVariable)(dimensions_of(handle_.get())[index].get())
          : nullptr;
  const auto array = places != nullptr
                         ? std::make_shared<ContainedArray>(path_, dataset_, places, netcdf_)
                         : nullptr;
  return array && array->shape == std::vector{shape[index]} ? array : nullptr;
}

std::string ContainedArray::projection() const {
  return wkt_from(GDAL(GDALMDArrayGetSpatialRef)(handle_.get()),
                  [](OGRSpatialReferenceH /*known*/) { return OGRERR_NONE; });
}

Container::Container(std::filesystem::path file, std::string driver_name)
    : path(std::move(file)), driver(std::move(driver_name)) {
  silence_hdf5();
  dataset_ = open_dataset(path, std::filesystem::absolute(path), GDAL_OF_MULTIDIM_RASTER);
  walk(GDAL(GDALDatasetGetRootGroup)(dataset_.get()), 0);
}

void Container::walk(GDALGroupH handle, std::size_t depth) {
  if (handle == nullptr) {
    return;
  }
  const std::shared_ptr<GDALGroupHS> group{handle, GDAL(GDALGroupRelease)};
  groups_[depth == 0 ? "" : GDAL(GDALGroupGetFullName)(handle)] = group;
  const auto names = strings_from(GDAL(GDALGroupGetMDArrayNames)(handle, nullptr));
  constexpr std::size_t most = 4096;
  if (depth > 64 || groups_.size() + arrays.size() + names.size() > most) {
    refuse(path,
           "is past the limits of 4,096 arrays and groups, 64 deep. Save the scene in a file of "
           "its own.");
  }
  for (const std::string& name : names) {
    if (GDALMDArrayH array = GDAL(GDALGroupOpenMDArray)(handle, name.c_str(), nullptr)) {
      auto found = std::make_shared<ContainedArray>(path, dataset_, array, driver == "netCDF");
      // Only netCDF's driver always tells of chunks. Read by rows, each would be unpacked many
      // times, so where nothing is known the whole counts as one.
      if (driver != "netCDF" && found->chunk.empty() && found->shape.size() > 1) {
        const auto chunk = driver == "HDF5" ? hdf5_chunk(path, found->name) : std::nullopt;
        found->chunk = chunk && (chunk->empty() || chunk->size() == found->shape.size())
                           ? *chunk
                           : found->shape;
      }
      arrays.push_back(std::move(found));
    }
  }
  for (const std::string& name : strings_from(GDAL(GDALGroupGetGroupNames)(handle, nullptr))) {
    walk(GDAL(GDALGroupOpenGroup)(handle, name.c_str(), nullptr), depth + 1);
  }
}

Attributes Container::attributes(std::string_view group) const {
  Attributes all;
  for (bool more = true; more;) {
    if (const auto found = groups_.find(group); found != groups_.end()) {
      add_attributes(found->second.get(), GDAL(GDALGroupGetAttributes), false, all);
    }
    more = !group.empty();
    const std::size_t slash = group.rfind('/');
    group = group.substr(0, slash == std::string_view::npos ? 0 : slash);
  }
  return all;
}

std::vector<ArrayInFile> Container::near(
    const ContainedArray& to, const std::function<bool(const ContainedArray&)>& test) const {
  std::vector<ArrayInFile> found;
  std::ranges::copy_if(arrays, std::back_inserter(found),
                       [&](const ArrayInFile& array) { return test(*array); });
  std::ranges::stable_sort(found, {}, [&](const ArrayInFile& array) {
    const auto [own, other] = std::ranges::mismatch(to.name, array->name);
    return std::pair{std::count(own, to.name.end(), '/'),
                     std::count(other, array->name.end(), '/')};
  });
  return found;
}

ArrayInFile Container::named_near(const ContainedArray& to, Attributes::Names names) const {
  const auto found = near(to, [&](const ContainedArray& array) {
    return std::ranges::count(names, key_of(array.leaf()), key_of) != 0;
  });
  return found.empty() ? nullptr : found[0];
}

std::string wkt_of_epsg(double code) {
  return code >= 1 && code <= INT32_MAX
             ? wkt_from(GDAL(OSRNewSpatialReference)(nullptr),
                        [&](OGRSpatialReferenceH system) {
                          return GDAL(OSRImportFromEPSG)(system, static_cast<int>(code));
                        })
             : "";
}

std::string checked_wkt(std::string text) {
  return text.empty() ? ""
                      : wkt_from(GDAL(OSRNewSpatialReference)(nullptr),
                                 [start = text.data()](OGRSpatialReferenceH system) {
                                   char* next = start;
                                   return GDAL(OSRImportFromWkt)(system, &next);
                                 });
}

}  // namespace cagtp::data::detail
