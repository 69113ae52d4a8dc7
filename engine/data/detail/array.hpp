#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "engine/data/scene.hpp"

/// What the readers of scenes and matrices share.
namespace cagtp::data::detail {

/// 8 GiB as floats.
inline constexpr std::uint64_t max_values = std::uint64_t{1} << 31;

enum class Element : std::uint8_t { u8, i8, u16, i16, u32, i32, u64, i64, f16, f32, f64, extended };

/// Values as a file stores them. Both arrays are ordered rows, columns, bands.
struct StoredArray {
  const void* values = nullptr;
  Element element = Element::u8;
  bool big_endian = false;
  std::array<std::size_t, 3> shape{};
  std::array<std::size_t, 3> strides{};  // in elements
};

/// Fills `values` as [row][column][band], and returns the sum of the finite ones.
double to_floats(const StoredArray& array, float* values);
Scene to_scene(const StoredArray& array);

/// The same for chosen bands, which fill the first of each pixel's `pixel_size` places.
double to_floats(const StoredArray& array, std::span<const std::size_t> bands,
                 std::size_t pixel_size, float* values);

/// In bytes.
std::size_t size_of(Element element);

/// The first band, row by row, in double precision.
std::vector<double> to_doubles(const StoredArray& array);

/// An unsigned integer of up to eight bytes.
std::uint64_t to_integer(std::string_view bytes, bool big_endian = false);

/// "145 × 145 × 200"
std::string describe_shape(std::span<const std::size_t> shape);

/// The product, or the largest value if that overflows.
std::uint64_t product(std::span<const std::size_t> factors, std::uint64_t times = 1);

/// Throws InputError unless the shape has two or three sides, none of them 0.
void check_sides(const std::filesystem::path& path, std::span<const std::size_t> shape);

/// Throws InputError if rows × columns × bands are more than even a scene on disk may have.
void check_extent(const std::filesystem::path& path, const std::array<std::size_t, 3>& shape);

/// As `check_sides`, and unless it has at most `max_values` values.
void check_shape(const std::filesystem::path& path, std::span<const std::size_t> shape);

}  // namespace cagtp::data::detail
