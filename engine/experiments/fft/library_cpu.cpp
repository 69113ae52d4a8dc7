#include <algorithm>
#include <memory>

#include <unsupported/Eigen/FFT>

#include "engine/base/in_parallel.hpp"
#include "engine/experiments/fft/library.hpp"

namespace cagtp::experiments::fourier {
namespace {

/// One engine per thread, each of which keeps its plans.
template <class Real>
void transform_all(std::vector<Eigen::FFT<Real>>& engines, const std::vector<Group>& groups,
                   const Value* in, Value* out) {
  const std::size_t threads = engines.size();
  in_parallel(static_cast<int>(threads), threads, [&](std::size_t thread) {
    std::vector<std::complex<Real>> signal;
    std::vector<std::complex<Real>> spectrum;
    for (const auto& [first, length, count] : groups) {
      const auto size = static_cast<Eigen::Index>(length);
      for (std::size_t row = thread; row < count; row += threads) {
        const std::size_t at = first + row * length;
        if (length == 1) {
          out[at] = in[at];  // Eigen cannot plan it
        } else if constexpr (std::is_same_v<Real, float>) {
          engines[thread].fwd(out + at, in + at, size);
        } else {
          signal.assign(in + at, in + at + length);
          spectrum.resize(length);
          engines[thread].fwd(spectrum.data(), signal.data(), size);
          std::ranges::copy(spectrum, out + at);
        }
      }
    }
  });
}

}  // namespace

std::vector<Value> reference_of(const std::vector<Value>& signals,
                                const std::vector<Group>& groups) {
  std::vector<Value> spectra(signals.size());
  std::vector<Eigen::FFT<double>> engines(static_cast<std::size_t>(cpu().sms()));
  transform_all(engines, groups, signals.data(), spectra.data());
  return spectra;
}

LibraryCall cpu_library(const Device& device, const std::vector<Group>& groups, const Value* in,
                        Value* out) {
  auto engines = std::make_shared<std::vector<Eigen::FFT<float>>>(device.sms());
  return [=] { transform_all(*engines, groups, in, out); };
}

}  // namespace cagtp::experiments::fourier
