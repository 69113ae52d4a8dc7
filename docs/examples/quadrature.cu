// Adaptive quadrature of sin(1/x). Run it with: cagtp run quadrature.cu --mode all
#include <cmath>
#include <numeric>

#include <cagtp/experiment.hpp>

namespace {

constexpr int octaves = 18;  // of x, from 1 down

/// There are no atomics across processors, so each has its own.
struct alignas(256) Tally {
  double sum;
  unsigned intervals[octaves];
};

/// Applies Simpson's rule to 128 and to 256 panels. If the two disagree, it spawns its halves.
struct Refine {
  static constexpr auto name = "refine";
  static constexpr int panels = 128;
  static constexpr int registers = 64;
  static constexpr int shared_bytes = 8 * sizeof(double);
  static constexpr bool writes_host_memory = false;
  double a;
  double b;
  double tolerance;
  Tally* tallies;

  CAGTP_HOST_DEVICE static double f(double x) { return sin(1 / x); }

  CAGTP_HOST_DEVICE void run(auto& block) const {
    const double h = (b - a) / panels;
    double sum = 0;
    double error = 0;
    for (int panel = block.thread(); panel < panels; panel += block.threads()) {
      const double x = a + panel * h;
      const double ends = f(x) + f(x + h);
      const double middle = f(x + h / 2);
      const double fine = h / 12 * (ends + 2 * middle + 4 * (f(x + h / 4) + f(x + 0.75 * h)));
      sum += fine;
      error += fabs(fine - h / 6 * (ends + 4 * middle));
    }
    auto* scratch = block.template shared<double>();
    sum = cagtp::block_sum(block, sum, scratch);
    error = cagtp::block_sum(block, error, scratch + 4);
    if (block.thread() != 0) {
      return;
    }
    if (error < tolerance * (b - a) || b - a < 1e-12) {
      Tally& tally = tallies[block.processor()];
      cagtp::atomic_add(&tally.sum, sum);
      cagtp::atomic_add(&tally.intervals[-ilogb(a)], 1);
    } else {
      block.spawn(Refine{a, (a + b) / 2, tolerance, tallies});
      block.spawn(Refine{(a + b) / 2, b, tolerance, tallies});
    }
  }
  void run_on_cpu(cagtp::Core& core) const { run(core); }
};

/// From a to 1: sin 1 - Ci(1), less the series that integration by parts gives below a.
double exact_integral(double a) {
  return 0.5040670619069283 -
         a * a * ((1 - 6 * a * a) * std::cos(1 / a) + (2 - 24 * a * a) * a * std::sin(1 / a));
}

void quadrature(cagtp::Trial& trial) {
  trial.describe({.title = "Adaptive quadrature",
                  .summary = "Integrates sin(1/x). A task whose interval is too coarse spawns its "
                             "two halves, so the work is not known beforehand.",
                  .look_for = "Launches go generation by generation, and the first ones are almost "
                              "empty. In device-queue a child starts as soon as it is spawned.",
                  .group = "Irregular work",
                  .metrics = {{"integral", "Integral"}, {"error", "Error"}},
                  .defaults_without_gpu = {{"from", "3e-4"}}});
  const double tolerance =
      trial.parameter("tolerance", 1e-10, "The error allowed per unit length.", {1e-11, 1e-3});
  const double from = trial.parameter("from", 1e-5, "The integral ends at 1.", {1e-5, 1e-3});

  const cagtp::Buffer<Tally> tallies{trial.device(), trial.device().processors().size()};
  cagtp::Plan plan;
  plan.add(Refine{from, 1, tolerance, tallies.data()});

  const auto total = [&](auto part) {
    const std::vector<Tally> all = tallies.read();
    return std::transform_reduce(all.begin(), all.end(), 0.0, std::plus{}, part);
  };
  const auto integral = [&] { return total([](const Tally& tally) { return tally.sum; }); };
  const auto report = [&] {
    trial.metric("integral", integral());
    trial.metric("error", std::abs(integral() - exact_integral(from)));
    cagtp::Plot plot{.title = "Where the intervals lie",
                     .x_label = "x",
                     .y_label = "Intervals that begin between x and 2x",
                     .log_x = true,
                     .series = {{.name = "accepted"}}};
    for (int octave = octaves - 1; octave > 0; --octave) {
      plot.series[0].x.push_back(std::ldexp(1.0, -octave));
      plot.series[0].y.push_back(
          total([&](const Tally& tally) { return tally.intervals[octave]; }));
    }
    trial.show(plot);
  };
  trial.run(plan,
            {.check = [&] { return cagtp::near(integral(), exact_integral(from), tolerance); },
             .report = report});
}

}  // namespace

CAGTP_MAIN(quadrature, Refine)
