#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "engine/data/detail/attributes.hpp"
#include "engine/data/detail/cube.hpp"
#include "engine/data/detail/gdal.hpp"

/// HDF and netCDF files as trees of arrays, through GDAL's multidimensional interface. Every
/// failure is an InputError.
namespace cagtp::data::detail {

class ContainedArray final : public DiskArray {
 public:
  /// Takes over the handle, which is valid while `dataset` is open.
  ContainedArray(std::filesystem::path path, std::shared_ptr<void> dataset, GDALMDArrayH handle,
                 bool netcdf);

  void read(std::span<const std::size_t> first, std::span<const std::size_t> count,
            void* values) const override;

  /// The last part of `name`, and what comes before its slash.
  [[nodiscard]] std::string_view leaf() const;
  [[nodiscard]] std::string_view group() const;

  /// Its own, with GDAL's no-data as `_FillValue` and its unit as `units`.
  [[nodiscard]] Attributes attributes() const;

  /// All of a small array of numbers, or the first of an array of texts.
  [[nodiscard]] Attribute content() const;

  /// Of the places along a side; null if it has none.
  [[nodiscard]] std::shared_ptr<const ContainedArray> coordinates(std::size_t index) const;

  /// As WKT; empty if it is not known.
  [[nodiscard]] std::string projection() const;

  std::string name;  // "/group/array"
  std::vector<std::string> side_names;
  GDALDataType type = GDT_Unknown;  // if it holds numbers

 private:
  std::filesystem::path path_;
  std::shared_ptr<void> dataset_;
  std::shared_ptr<GDALMDArrayHS> handle_;
  bool netcdf_;
};
using ArrayInFile = std::shared_ptr<const ContainedArray>;

class Container {
 public:
  /// `driver` is GDAL's: "netCDF", "HDF5" or "HDF4".
  Container(std::filesystem::path file, std::string driver_name);

  /// Of a group and of those around it, the innermost first.
  [[nodiscard]] Attributes attributes(std::string_view group) const;

  /// Those that pass the test, the nearest in the tree to `to` first.
  [[nodiscard]] std::vector<ArrayInFile> near(
      const ContainedArray& to, const std::function<bool(const ContainedArray&)>& test) const;

  /// The nearest of one of these names, in the sense of `key_of`; or null.
  [[nodiscard]] ArrayInFile named_near(const ContainedArray& to, Attributes::Names names) const;

  std::filesystem::path path;
  std::string driver;
  std::vector<ArrayInFile> arrays;

 private:
  void walk(GDALGroupH handle, std::size_t depth);

  std::shared_ptr<void> dataset_;
  std::map<std::string, std::shared_ptr<GDALGroupHS>, std::less<>> groups_;
};

/// As GDAL writes it; empty for a code or a text that it does not know.
std::string wkt_of_epsg(double code);
std::string checked_wkt(std::string text);

}  // namespace cagtp::data::detail
