#include "engine/data/detail/array.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <limits>
#include <tuple>

#include <fmt/format.h>

#include "engine/base/units.hpp"
#include "engine/data/detail/input_file.hpp"
#include "engine/data/detail/source.hpp"

namespace cagtp::data::detail {
namespace {

/// IEEE 754 binary16.
struct Half {
  std::uint16_t bits;

  explicit operator double() const {
    const int exponent = bits >> 10 & 31;
    const int fraction = bits & 1023;
    double size = 0;
    if (exponent == 31) {
      size = fraction == 0 ? std::numeric_limits<double>::infinity() : std::nan("");
    } else {
      size = exponent == 0 ? std::ldexp(fraction, -24) : std::ldexp(fraction + 1024, exponent - 25);
    }
    return bits >> 15 != 0 ? -size : size;
  }
};

template <class T>
double load(const StoredArray& array, std::size_t index) {
  std::array<char, sizeof(T)> bytes{};
  std::memcpy(bytes.data(), static_cast<const char*>(array.values) + index * sizeof(T), sizeof(T));
  if (array.big_endian) {
    std::ranges::reverse(bytes);
  }
  return static_cast<double>(std::bit_cast<T>(bytes));
}

template <class T>
double convert(const StoredArray& array, std::span<const std::size_t> bands, std::size_t pixel_size,
               float* values) {
  const std::size_t rows = array.shape[0];
  const std::size_t columns = array.shape[1];
  const auto [row_stride, column_stride, band_stride] = array.strides;
  double total = 0;
  // Pixels are visited in their stored order, so that neighbours share each band's cache line.
  const bool by_row = row_stride >= column_stride;
  for (std::size_t pixel = 0; pixel < rows * columns; ++pixel) {
    const std::size_t row = by_row ? pixel / columns : pixel % rows;
    const std::size_t column = by_row ? pixel % columns : pixel / rows;
    const std::size_t first = row * row_stride + column * column_stride;
    float* spectrum = &values[(row * columns + column) * pixel_size];
    double sum = 0;
    for (std::size_t band = 0; band < bands.size(); ++band) {
      const double value = load<T>(array, first + bands[band] * band_stride);
      spectrum[band] = static_cast<float>(value);
      sum += std::isfinite(value) ? value : 0;
    }
    total += sum;
  }
  return total;
}

/// Calls `visit` with a value of the type that `element` stands for.
template <class Visit>
auto with_type(Element element, Visit visit) {
  // In the order of Element.
  using Types =
      std::tuple<std::uint8_t, std::int8_t, std::uint16_t, std::int16_t, std::uint32_t,
                 std::int32_t, std::uint64_t, std::int64_t, Half, float, double, long double>;
  const auto calls = std::apply(
      []<class... T>(T... /*any*/) {
        return std::array{+[](Visit& chosen) { return chosen(T{}); }...};
      },
      Types{});
  return calls.at(static_cast<std::size_t>(element))(visit);
}

}  // namespace

double to_floats(const StoredArray& array, float* values) {
  return to_floats(array, first_numbers(array.shape[2]), array.shape[2], values);
}

double to_floats(const StoredArray& array, std::span<const std::size_t> bands,
                 std::size_t pixel_size, float* values) {
  return with_type(array.element, [&]<class T>(T /*any*/) {
    return convert<T>(array, bands, pixel_size, values);
  });
}

std::size_t size_of(Element element) {
  return with_type(element, []<class T>(T /*any*/) { return sizeof(T); });
}

Scene to_scene(const StoredArray& array) {
  Scene scene{.rows = array.shape[0], .columns = array.shape[1], .bands = array.shape[2]};
  scene.values.resize(scene.pixels() * scene.bands);
  scene.sum = to_floats(array, scene.values.data());
  return scene;
}

std::vector<double> to_doubles(const StoredArray& array) {
  return with_type(array.element, [&]<class T>(T /*any*/) {
    std::vector<double> values;
    values.reserve(array.shape[0] * array.shape[1]);
    for (std::size_t row = 0; row < array.shape[0]; ++row) {
      for (std::size_t column = 0; column < array.shape[1]; ++column) {
        values.push_back(load<T>(array, row * array.strides[0] + column * array.strides[1]));
      }
    }
    return values;
  });
}

std::uint64_t to_integer(std::string_view bytes, bool big_endian) {
  std::uint64_t value = 0;
  for (std::size_t i = 0; i < bytes.size(); ++i) {
    value = value << 8 | static_cast<std::uint8_t>(bytes[big_endian ? i : bytes.size() - 1 - i]);
  }
  return value;
}

std::string describe_shape(std::span<const std::size_t> shape) {
  return shape.empty() ? "a single value" : fmt::to_string(fmt::join(shape, " × "));
}

std::uint64_t product(std::span<const std::size_t> factors, std::uint64_t times) {
  for (const std::size_t factor : factors) {
    if (__builtin_mul_overflow(times, factor, &times)) {
      times = std::numeric_limits<std::uint64_t>::max();
    }
  }
  return times;
}

void check_sides(const std::filesystem::path& path, std::span<const std::size_t> shape) {
  if (shape.size() != 2 && shape.size() != 3) {
    refuse(path, fmt::format("holds a {}-dimensional array ({}). Save the scene as rows × columns "
                             "× bands, or as rows × columns.",
                             shape.size(), describe_shape(shape)));
  }
  if (product(shape) == 0) {
    refuse(path,
           fmt::format("holds an empty array ({}). Save the scene again.", describe_shape(shape)));
  }
}

void check_extent(const std::filesystem::path& path, const std::array<std::size_t, 3>& shape) {
  check_sides(path, shape);
  if (product(std::span{shape}.first(2)) > UINT32_MAX ||
      product(std::span{shape}.last(2)) > std::size_t{1} << 26) {
    refuse(path, fmt::format("is {}, and the limits are 2³² pixels and 2²⁶ values in a row. Save a "
                             "part of the scene.",
                             describe_shape(shape)));
  }
}

void check_shape(const std::filesystem::path& path, std::span<const std::size_t> shape) {
  check_sides(path, shape);
  if (product(shape) > max_values) {
    refuse(path, fmt::format("holds {} values, and the limit is {}. Save a part of the scene.",
                             describe_shape(shape), units::count(max_values)));
  }
}

}  // namespace cagtp::data::detail
