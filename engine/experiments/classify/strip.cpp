#include "engine/experiments/classify/strip.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace cagtp::experiments::classification {
namespace {

using Pixels = std::vector<std::uint32_t>;

constexpr std::size_t values_a_read = std::size_t{4} << 20U;

Pixels pixels_of_rows(const data::Scene& scene, std::size_t first, std::size_t end) {
  Pixels pixels((end - first) * scene.columns);
  std::iota(pixels.begin(), pixels.end(), static_cast<std::uint32_t>(first * scene.columns));
  return pixels;
}

/// As NumPy pads for a network, the mirror runs through the edge pixels. As SciPy filters for a
/// mean, it stands just outside them.
void append_window(Pixels& pixels, const data::Scene& scene, const Preprocessing& preprocessing,
                   std::uint32_t centre) {
  const std::size_t row = centre / scene.columns;
  const std::size_t column = centre % scene.columns;
  if (!preprocessing.averaged) {
    networks::append_window(pixels, preprocessing.window, scene.rows, scene.columns, row, column);
    return;
  }
  const auto reflected = [](std::size_t at, std::ptrdiff_t by, std::size_t size) {
    return networks::mirrored(2 * (static_cast<std::ptrdiff_t>(at) + by) + 1, 2 * size + 1) / 2;
  };
  const int reach = preprocessing.window / 2;
  for (int down = -reach; down <= reach; ++down) {
    for (int right = -reach; right <= reach; ++right) {
      pixels.push_back(static_cast<std::uint32_t>(reflected(row, down, scene.rows) * scene.columns +
                                                  reflected(column, right, scene.columns)));
    }
  }
}

/// Drops the other bands and calibrates, in place. Returns which spectra are whole; the rest become
/// zeros.
std::vector<bool> keep_bands(std::vector<float>& spectra, const data::Scene& scene,
                             const Preprocessing& preprocessing) {
  const std::vector<std::size_t>& kept = preprocessing.kept;
  const std::size_t count = spectra.size() / scene.bands;
  const std::size_t n = kept.size();
  const float no_data = scene.no_data.value_or(NAN);
  std::vector<bool> whole(count);
  for (std::size_t s = 0; s < count; ++s) {
    float* spectrum = &spectra[s * n];
    for (std::size_t f = 0; f < n && n < scene.bands; ++f) {
      spectrum[f] = spectra[s * scene.bands + kept[f]];
    }
    int good = 0;
    for (std::size_t f = 0; f < n; ++f) {
      good += static_cast<int>(std::abs(spectrum[f]) <= learning::largest_value) &
              static_cast<int>(spectrum[f] != no_data);
    }
    whole[s] = static_cast<std::size_t>(good) == n;
    if (!whole[s]) {
      std::fill_n(spectrum, n, 0.0F);
    } else if (!preprocessing.calibration.scale.empty()) {
      for (std::size_t f = 0; f < n; ++f) {
        spectrum[f] = static_cast<float>(preprocessing.calibration(spectrum[f], kept[f]));
      }
    }
  }
  spectra.resize(count * n);
  return whole;
}

Strip finished(Strip strip, const Preprocessing& preprocessing) {
  strip.windows.spectra = preprocessing.apply(std::move(strip.windows.spectra));
  return strip;
}

}  // namespace

std::uint32_t Patch::place_of(std::uint32_t pixel) const {
  if (pixels.back() - pixels.front() + 1 == pixels.size()) {
    return pixel - pixels.front();
  }
  return static_cast<std::uint32_t>(std::ranges::lower_bound(pixels, pixel) - pixels.begin());
}

Patch read_patch(const data::Scene& scene, Pixels pixels) {
  Patch patch{std::move(pixels)};
  patch.spectra.reserve(patch.pixels.size() * scene.bands);
  const std::size_t row_values = scene.columns * scene.bands;
  const std::size_t most_rows = std::max<std::size_t>(1, values_a_read / row_values);
  std::vector<float> rows;
  for (auto next = patch.pixels.begin(); next != patch.pixels.end();) {
    const std::size_t first = *next / scene.columns;
    std::size_t count = 1;
    auto end = next;
    for (; end != patch.pixels.end(); ++end) {
      const std::size_t offset = *end / scene.columns - first;
      if (offset > count || offset == most_rows) {
        break;
      }
      count = offset + 1;
    }
    rows.resize(std::max(rows.size(), count * row_values));
    scene.read_rows(first, count, rows.data());
    for (; next != end; ++next) {
      const float* spectrum = &rows[(*next - first * scene.columns) * scene.bands];
      patch.spectra.insert(patch.spectra.end(), spectrum, spectrum + scene.bands);
    }
  }
  return patch;
}

Strip cut_windows(const data::Scene& scene, Patch patch, std::span<const std::uint32_t> centres,
                  const Preprocessing& preprocessing) {
  const std::vector<bool> whole = keep_bands(patch.spectra, scene, preprocessing);
  const std::size_t n = preprocessing.kept.size();
  Strip strip;
  networks::Windows& windows = strip.windows;
  windows.spectra.reserve(preprocessing.averaged ? centres.size() * n : 0);
  Pixels around;
  for (const std::uint32_t centre : centres) {
    const std::uint32_t own = patch.place_of(centre);
    if (!whole[own]) {
      continue;
    }
    around.clear();
    append_window(around, scene, preprocessing, centre);
    for (std::uint32_t& neighbour : around) {
      neighbour = patch.place_of(neighbour);
      neighbour = whole[neighbour] ? neighbour : own;
    }
    if (preprocessing.averaged) {
      windows.pixels.push_back(static_cast<std::uint32_t>(strip.pixels.size()));
      windows.spectra.resize(windows.spectra.size() + n);
      float* mean = &windows.spectra[strip.pixels.size() * n];
      for (const std::uint32_t neighbour : around) {
        std::transform(mean, mean + n, &patch.spectra[neighbour * n], mean, std::plus{});
      }
      const auto area = static_cast<float>(around.size());
      std::transform(mean, mean + n, mean, [&](float sum) { return sum / area; });
    } else {
      windows.pixels.insert(windows.pixels.end(), around.begin(), around.end());
    }
    strip.pixels.push_back(centre);
  }
  if (!preprocessing.averaged) {
    windows.spectra = std::move(patch.spectra);
  }
  return strip;
}

Strip read_pixels(const data::Scene& scene, std::span<const std::uint32_t> centres,
                  const Preprocessing& preprocessing) {
  Pixels needed;
  for (const std::uint32_t centre : centres) {
    append_window(needed, scene, preprocessing, centre);
  }
  std::ranges::sort(needed);
  needed.erase(std::ranges::unique(needed).begin(), needed.end());
  return finished(cut_windows(scene, read_patch(scene, std::move(needed)), centres, preprocessing),
                  preprocessing);
}

Strip read_strip(const data::Scene& scene, std::size_t first_row, std::size_t rows,
                 const Preprocessing& preprocessing) {
  const auto reach = static_cast<std::size_t>(preprocessing.window / 2);
  const std::size_t top = first_row - std::min(first_row, reach);
  const std::size_t bottom = std::min(scene.rows, first_row + rows + reach);
  Patch patch{pixels_of_rows(scene, top, bottom)};
  patch.spectra.resize(patch.pixels.size() * scene.bands);
  scene.read_rows(top, bottom - top, patch.spectra.data());
  return finished(cut_windows(scene, std::move(patch),
                              pixels_of_rows(scene, first_row, first_row + rows), preprocessing),
                  preprocessing);
}

}  // namespace cagtp::experiments::classification
