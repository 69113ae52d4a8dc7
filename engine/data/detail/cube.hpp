#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "engine/data/detail/array.hpp"
#include "engine/data/detail/axes.hpp"

/// Arrays on disk, seen as a scene and read in strips.
namespace cagtp::data::detail {

/// An array of any number of sides, of which the last varies fastest.
class DiskArray {
 public:
  virtual ~DiskArray() = default;

  /// Fills `values` with a box of the array, as `element`s. Throws InputError.
  virtual void read(std::span<const std::size_t> first, std::span<const std::size_t> count,
                    void* values) const = 0;

  /// 1 for a side that the array lacks.
  [[nodiscard]] std::size_t side(std::size_t index) const {
    return index < shape.size() ? shape[index] : 1;
  }

  std::vector<std::size_t> shape;
  std::vector<std::size_t> chunk;  // the box that costs as much to read as any part of it; or empty
  Element element = Element::u8;
  bool big_endian = false;
};

/// An array's share of a scene's bands.
struct CubePart {
  std::shared_ptr<const DiskArray> array;
  Axes axes;
  std::vector<std::size_t> bands = {};  // those that are used, in their order; empty for all

  [[nodiscard]] std::size_t rows() const { return array->side(axes.rows); }
  [[nodiscard]] std::size_t columns() const { return array->side(axes.columns); }
  [[nodiscard]] std::size_t band_count() const {
    return bands.empty() ? array->side(axes.bands) : bands.size();
  }
};

/// The bands of the parts, which have the same rows and columns, one after another. With
/// `bottom_up`, the last stored row comes first. The values stay on disk.
Scene open_cube(std::vector<CubePart> parts, bool bottom_up = false);

/// For each pixel of a grid, the stored pixel that lies there.
struct PixelLookup {
  static constexpr std::uint32_t none = UINT32_MAX;
  std::size_t rows = 0;
  std::size_t columns = 0;
  std::vector<std::uint32_t> pixels;  // row × stored columns + column
};

/// The part on that grid, with NaN where no pixel lies.
Scene open_cube(CubePart part, PixelLookup lookup);

}  // namespace cagtp::data::detail
