#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "engine/data/label_map.hpp"
#include "engine/data/placement.hpp"

namespace cagtp::data::detail {

struct PixelBox {
  std::size_t top = 0;
  std::size_t left = 0;
  std::size_t rows = 0;
  std::size_t columns = 0;

  [[nodiscard]] std::size_t size() const { return rows * columns; }
};

/// Turns the numbers or colours of a raster or an array into class ids, a part at a time. Every
/// failure is an InputError.
class LabelRaster {
 public:
  enum class Content : std::uint8_t { classes, uses };

  /// `array` chooses among those of a MATLAB file.
  LabelRaster(std::filesystem::path path, const Scene& scene, Content content,
              const std::string& array);

  [[nodiscard]] Grid grid() const { return Grid::of(file_); }

  /// As [row][column]. Colours are numbered as they are met.
  std::vector<std::uint16_t> read(const PixelBox& box);

  /// Adds the legend to what has been read and brought onto the scene's grid.
  LabelMap finish(std::vector<std::uint16_t> ids);

 private:
  [[nodiscard]] bool lacks(float value) const;
  std::optional<std::uint16_t> id_of_number(float value);
  std::optional<std::uint16_t> id_of_channels(std::span<const float> channels);
  std::uint16_t id_of_colour(std::uint32_t colour);
  void refuse_blends(const std::vector<std::uint16_t>& ids, const PixelBox& box) const;

  std::filesystem::path path_;
  Content content_;
  LabelMap map_;
  Scene file_;
  bool by_palette_ = false;                // a value stands for its colour in the palette
  std::vector<std::uint32_t> colours_{0};  // by id
  std::map<std::uint32_t, std::uint16_t> ids_{{0, 0}};
  std::optional<float> negative_;  // the one value below 0, which marks unlabelled pixels
  bool has_zero_ = false;
};

}  // namespace cagtp::data::detail
