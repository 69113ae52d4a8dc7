#include "kernels/signal/fft.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <map>
#include <ranges>

#include <fmt/core.h>

#include "engine/base/divide_up.hpp"
#include "engine/base/units.hpp"
#include "engine/data/signals.hpp"
#include "engine/experiments/fft/library.hpp"
#include "engine/harness/interface/trial.hpp"
#include "engine/harness/memory_budget.hpp"
#include "kernels/random.hpp"

namespace cagtp::experiments {

TaskSet fft_tasks();

namespace fourier {
namespace {

using kernels::fft::AnyPass;
using kernels::fft::Complex;
using kernels::fft::Transforms;

/// A pass costs its radix for every point.
constexpr std::size_t largest_prime = 8192;
/// Of a transform's error over its size, both as root mean squares.
constexpr double allowed_error = 2e-5;

struct Work {
  data::Signals signals;
  std::vector<Group> groups;
};

void require_room(const Device& device, std::size_t points) {
  const auto bytes = static_cast<double>(points * sizeof(Value));
  require_memory(device, {fmt::format("Transforming {} points", units::count(points)),
                          static_cast<double>(points), 3 * bytes, 6 * bytes});
}

/// Noise and a tone each. The longest come first.
Work generate(const Device& device, std::size_t count, int least, int most) {
  std::map<std::size_t, std::size_t, std::greater<>> counts;
  for (std::size_t signal = 0; signal < count; ++signal) {
    ++counts[std::size_t{1} << (least + kernels::split_mix(0, signal) % (most - least + 1))];
  }
  Work work;
  std::size_t points = 0;
  for (const auto& [length, rows] : counts) {
    work.groups.push_back({std::exchange(points, points + length * rows), length, rows});
  }
  require_room(device, points);
  work.signals = {{points}, std::vector<Value>(points)};
  const auto noise = [](std::uint64_t bits) {
    return static_cast<float>(bits & 0xffffU) / 32768 - 1;
  };
  for (std::size_t at = 0; at < points; ++at) {
    const std::uint64_t bits = kernels::split_mix(1, at);
    const Complex tone = kernels::fft::root(-static_cast<float>(at % 8) / 8);
    work.signals.values[at] = {tone.re + noise(bits), tone.im + noise(bits >> 16U)};
  }
  return work;
}

Work read(const Device& device, const std::string& path) {
  Work work{data::read_signals(path)};
  const std::size_t points = work.signals.values.size();
  require_room(device, points);
  if (points > 0) {
    work.groups = {{0, work.signals.shape.back(), points / work.signals.shape.back()}};
  }
  return work;
}

bool stays_on_chip(const Group& group) {
  return std::has_single_bit(group.length) && group.length <= Transforms::points;
}

std::vector<std::uint32_t> radices_of(std::size_t length) {
  std::vector<std::uint32_t> radices;
  std::size_t left = length;
  for (; left % 8 == 0; left /= 8) {
    radices.push_back(8);
  }
  for (std::uint32_t factor = 2; factor <= largest_prime; ++factor) {
    for (; left % factor == 0; left /= factor) {
      radices.push_back(factor);
    }
  }
  if (left > 1) {
    throw InputError{fmt::format(
        "A length of {} has a prime factor above {}, which is the limit. Cut or pad the signals.",
        length, largest_prime)};
  }
  return radices;
}

/// The signals on the device, and the plan that transforms them.
class Spectra {
 public:
  Spectra(const Device& device, const Work& work)
      : in_{device, work.signals.values}, out_{device, work.signals.values.size()} {
    if (!std::ranges::all_of(work.groups, stays_on_chip)) {
      scratch_ = {device, in_.size()};
    }
    // Changing batches would cost a worker several microseconds, so one has all lengths. Short
    // signals read memory least well, and would make a long tail, so they go first.
    std::vector<Transforms> tasks;
    for (const Group& group : work.groups | std::views::reverse) {
      const std::size_t total = group.length * group.count;
      if (!stays_on_chip(group)) {
        add_passes(device, group, static_cast<std::uint32_t>(total));
        continue;
      }
      for (std::size_t first = 0; first < total; first += Transforms::points) {
        tasks.push_back({at(in_, group) + first, at(out_, group) + first,
                         static_cast<int>(std::min<std::size_t>(Transforms::points, total - first)),
                         std::countr_zero(group.length)});
      }
    }
    if (!tasks.empty()) {
      plan.generate(tasks.size(), [&](std::size_t task) { return tasks[task]; });
    }
  }

  [[nodiscard]] std::vector<Value> read() const { return out_.read(); }
  [[nodiscard]] std::vector<Value> first_of(const Group& group) const {
    std::vector<Value> spectrum(group.length);
    out_.read(spectrum, group.first);
    return spectrum;
  }

  [[nodiscard]] LibraryCall library(const Device& device, const std::vector<Group>& groups) const {
#if defined(CAGTP_HAS_CUDA)
    if (device.has_gpu()) {
      return gpu_library(device, groups, in_.data(), out_.data());
    }
#endif
    return cpu_library(device, groups, in_.data(), out_.data());
  }

  Plan plan;

 private:
  static Complex* at(const Buffer<Value>& buffer, const Group& group) {
    return reinterpret_cast<Complex*>(buffer.data() + group.first);
  }

  /// The passes go back and forth so that the last writes the output.
  void add_passes(const Device& device, const Group& group, std::uint32_t total) {
    const std::vector<std::uint32_t> radices = radices_of(group.length);
    std::vector<Complex> roots(group.length);
    for (std::size_t k = 0; k < roots.size(); ++k) {
      const Value root{std::polar(
          1.0, -2 * std::numbers::pi * static_cast<double>(k) / static_cast<double>(group.length))};
      roots[k] = {root.real(), root.imag()};
    }
    AnyPass pass{.out = at(in_, group),
                 .roots = roots_.emplace_back(device, roots).data(),
                 .total = total,
                 .length = static_cast<std::uint32_t>(group.length),
                 .done = 1};
    std::vector<Step> before;
    for (std::size_t p = 0; p < radices.size(); pass.done *= radices[p++]) {
      pass.in = std::exchange(pass.out, at((radices.size() - p) % 2 == 1 ? out_ : scratch_, group));
      pass.radix = radices[p];
      before = {plan.add(divide_up(total, AnyPass::points), pass, {.after = before})};
    }
  }

  Buffer<Value> in_;
  Buffer<Value> out_;
  Buffer<Value> scratch_;
  std::vector<Buffer<Complex>> roots_;
};

Check compare(Trial& trial, const std::vector<Group>& groups, const std::vector<Value>& found,
              const std::vector<Value>& expected) {
  const auto squared = [](std::complex<double> z) {
    return z.real() * z.real() + z.imag() * z.imag();
  };
  double worst = 0;
  std::size_t transforms = 0;
  for (const auto& [first, length, count] : groups) {
    for (std::size_t row = 0; row < count; ++row, ++transforms) {
      double wrong = 0;
      double size = 0;
      for (std::size_t at = first + row * length; at < first + (row + 1) * length; ++at) {
        wrong += squared(found[at] - expected[at]);
        size += squared(expected[at]);
      }
      const double error = wrong == 0 ? 0 : std::sqrt(wrong / size);
      if (!(error <= allowed_error)) {
        return fmt::format("Transform {}, of {} points, has the relative error {:.3g}.{}",
                           transforms, length, error,
                           std::isfinite(size) ? "" : " It overflows FP32.");
      }
      worst = std::max(worst, error);
    }
  }
  trial.metric("transforms", static_cast<double>(transforms));
  trial.metric("points", static_cast<double>(found.size()));
  trial.metric("error", worst);
  return true;
}

/// A long one is drawn by the peaks of equal stretches.
Plot plot_of(const std::vector<Value>& spectrum) {
  Plot plot{.title = "Spectrum of the first signal",
            .x_label = "Frequency (cycles per sample)",
            .y_label = "Magnitude",
            .series = {{.name = fmt::format("{} points", units::count(spectrum.size()))}}};
  const std::size_t size = spectrum.size();
  const std::size_t stretch = divide_up(size, 4096);
  for (std::size_t first = 0; first < size; first += stretch) {
    float peak = 0;
    for (std::size_t at = first; at < std::min(first + stretch, size); ++at) {
      peak = std::max(peak, std::abs(spectrum[(at + size - size / 2) % size]));
    }
    plot.series[0].x.push_back(
        (static_cast<double>(first) - std::floor(static_cast<double>(size) / 2)) /
        static_cast<double>(size));
    plot.series[0].y.push_back(peak);
  }
  return plot;
}

void transform(Trial& trial) {
  trial.describe(
      {.title = "Many Fourier transforms",
       .summary = "Transforms thousands of complex signals of mixed lengths in FP32. They are "
                  "generated, or the rows of a .npy file.",
       .look_for = "A task takes 4,096 points: one long signal or many short ones. The library "
                   "needs a launch for each length, and the pool runs all lengths side by side.",
       .group = "Irregular work",
       .library = "cuFFT",
       .cpu_library = "Eigen",
       .outputs = {{".npy", "Spectra as complex64"}},
       .metrics = {{"transforms", "Transforms"},
                   {"points", "Points"},
                   {"error", "Largest relative error"}},
       .workers_per_sm = 4,
       .defaults_without_gpu = {{"transforms", "500"}}});
  const std::string input =
      trial.file("input", "A .npy array of one signal or of rows, real or complex.");
  const std::size_t count =
      trial.parameter("transforms", 10'000, "Signals to generate, with no input.", {0, 1e6});
  const int least =
      trial.parameter("shortest", 6, "The shortest has 2 to this power of points.", {0, 24});
  const int most =
      trial.parameter("longest", 12, "The longest has 2 to this power of points.", {0, 24});

  const Device& device = trial.device();
  const Work work =
      input.empty() ? generate(device, count, std::min(least, most), most) : read(device, input);
  const Spectra spectra{device, work};
  const std::vector<Value> expected = reference_of(work.signals.values, work.groups);
  LibraryCall library;
  trial.run(spectra.plan,
            {.reset = [] {},  // the input stays as it is
             .check = [&] { return compare(trial, work.groups, spectra.read(), expected); },
             .report =
                 [&] {
                   if (!work.groups.empty()) {
                     trial.show(plot_of(spectra.first_of(work.groups.front())));
                   }
                 },
             .save =
                 [&](const std::string& path) {
                   data::write_signals(path, {work.signals.shape, spectra.read()});
                 },
             .library =
                 [&] {
                   if (!library) {
                     library = spectra.library(device, work.groups);
                   }
                   library();
                 }});
}

}  // namespace
}  // namespace fourier

Definition fft() { return {"fft", fourier::transform, fft_tasks}; }

}  // namespace cagtp::experiments
