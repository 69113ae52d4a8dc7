#pragma once

#include <cmath>
#include <cstddef>
#include <functional>
#include <string>
#include <vector>

#include <gtest/gtest.h>

#include "engine/data/strips.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/files.hpp"

/// A cube whose every value tells where it belongs.
namespace cagtp::data::cubes {

using Sides = std::vector<std::size_t>;
using Numbers = std::vector<double>;

inline double value_at(std::size_t row, std::size_t column, std::size_t band) {
  return static_cast<double>(1000 * band + 40 * row + column + 1);
}

/// In the stored order, which `order` spells with r, c and b.
inline Numbers stored(const Sides& shape, std::string_view order) {
  Numbers values;
  for (std::size_t i = 0; i < shape[0]; ++i) {
    for (std::size_t j = 0; j < shape[1]; ++j) {
      for (std::size_t k = 0; k < shape[2]; ++k) {
        const Sides at{i, j, k};
        values.push_back(value_at(at[order.find('r')], at[order.find('c')], at[order.find('b')]));
      }
    }
  }
  return values;
}

template <class T>
std::string as_bytes(const Numbers& values, bool big_endian = false) {
  std::string bytes;
  for (const double wide : values) {
    const auto value = static_cast<T>(wide);
    const std::string one(reinterpret_cast<const char*>(&value), sizeof value);
    bytes += big_endian ? std::string(one.rbegin(), one.rend()) : one;
  }
  return bytes;
}

/// Whether a scene, in memory or on disk, has that shape and those values, read in every way.
inline testing::AssertionResult holds(
    const Scene& scene, const Sides& shape,
    const std::function<double(std::size_t, std::size_t, std::size_t)>& expected = value_at) {
  if (Sides{scene.rows, scene.columns, scene.bands} != shape) {
    return testing::AssertionFailure()
           << scene.rows << " × " << scene.columns << " × " << scene.bands;
  }
  const auto differs = [](double a, double b) {
    return a != b && !(std::isnan(a) && std::isnan(b));
  };
  std::vector<float> all;
  const double sum =
      scan(scene, [&](auto rows) { all.insert(all.end(), rows.begin(), rows.end()); });
  const std::vector<float> ends = sample_bands(
      scene, Sides{scene.bands - 1, 0}, 1,
      {0, 0, static_cast<std::uint32_t>(scene.rows), static_cast<std::uint32_t>(scene.columns)});
  double expected_sum = 0;
  for (std::size_t at = 0; at < all.size(); ++at) {
    const std::size_t pixel = at / scene.bands;
    const std::size_t band = at % scene.bands;
    const double value = expected(pixel / scene.columns, pixel % scene.columns, band);
    expected_sum += std::isnan(value) ? 0 : value;
    if (differs(all[at], value) || (band == 0 && differs(ends[2 * pixel + 1], value)) ||
        (band == scene.bands - 1 && differs(ends[2 * pixel], value))) {
      return testing::AssertionFailure()
             << "pixel " << pixel << ", band " << band << ": " << all[at] << ", not " << value;
    }
  }
  return sum == expected_sum ? testing::AssertionSuccess()
                             : testing::AssertionFailure() << "the sum is " << sum;
}

class SceneFiles : public testing::Test {
 protected:
  [[nodiscard]] std::filesystem::path at(const std::string& name) const {
    return folder_.path() / name;
  }

  std::filesystem::path file(const std::string& name, std::string_view bytes) {
    test::write_bytes(at(name), bytes);
    return at(name);
  }

  static Scene on_disk(const std::filesystem::path& path, const std::string& variable = {},
                       const std::string& axes = {}) {
    return open_scene(path, variable, 0, axes);
  }

  static testing::AssertionResult refused(const std::filesystem::path& path,
                                          std::initializer_list<std::string_view> words,
                                          const std::string& variable = {},
                                          const std::string& axes = {}) {
    return test::refuses([&] { read_scene(path, variable, axes); }, words);
  }

 private:
  test::TemporaryFolder folder_;
};

}  // namespace cagtp::data::cubes
