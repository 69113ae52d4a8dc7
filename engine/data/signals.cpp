#include "engine/data/signals.hpp"

#include <cmath>
#include <limits>

#include <fmt/format.h>

#include "engine/base/output_file.hpp"
#include "engine/base/units.hpp"
#include "engine/data/detail/npy.hpp"

namespace cagtp::data {

Signals read_signals(const std::filesystem::path& path) {
  detail::NpyFile npy{path, true};
  if (npy.shape.empty() || npy.shape.size() > 2) {
    detail::refuse(path,
                   fmt::format("holds a {}-dimensional array. Save one signal, or rows of them.",
                               npy.shape.size()));
  }
  const std::uint64_t points = detail::product(npy.shape);
  if (points > most_signal_points) {
    detail::refuse(path, fmt::format("holds {} values, and the limit is {}. Save fewer rows.",
                                     units::count(points), units::count(most_signal_points)));
  }
  Signals signals{npy.shape, std::vector<std::complex<float>>(points)};
  if (points == 0) {
    return signals;
  }
  const std::string bytes = npy.read(0, points);
  const std::size_t part_bytes = detail::size_of(npy.array.element);
  const std::size_t parts = npy.element_size() / part_bytes;
  for (std::size_t& stride : npy.array.strides) {
    stride *= parts;
  }
  for (std::size_t part = 0; part < parts; ++part) {
    npy.array.values = bytes.data() + part * part_bytes;
    const std::vector<double> values = detail::to_doubles(npy.array);
    for (std::size_t at = 0; at < points; ++at) {
      if (!(std::abs(values[at]) <= std::numeric_limits<float>::max())) {
        detail::refuse(
            path, fmt::format("has {} at place {} of row {}, counted from 0. Every value must be "
                              "finite in single precision.",
                              values[at], at % npy.shape.back(), at / npy.shape.back()));
      }
      const auto value = static_cast<float>(values[at]);
      part == 0 ? signals.values[at].real(value) : signals.values[at].imag(value);
    }
  }
  return signals;
}

void write_signals(const std::filesystem::path& path, const Signals& signals) {
  OutputFile file{path};
  file.write(detail::npy_header("<c8", fmt::format("({},)", fmt::join(signals.shape, ", "))));
  file.write({reinterpret_cast<const char*>(signals.values.data()),
              signals.values.size() * sizeof(std::complex<float>)});
  file.commit();
}

}  // namespace cagtp::data
