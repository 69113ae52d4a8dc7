#include "engine/experiments/granularity/sweeps.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include <fmt/format.h>

#include "engine/algorithms/probes/dispatch.hpp"
#include "engine/algorithms/probes/model.hpp"
#include "engine/base/units.hpp"
#include "engine/harness/modes.hpp"
#include "engine/pool/residency.hpp"

namespace cagtp::experiments {
namespace {

using probes::Model;
using trace::Plot;
using trace::Series;

constexpr std::array lengths_us{0.125, 0.25, 0.5,  1.0,   2.0,   4.0,  8.0,
                                16.0,  32.0, 64.0, 128.0, 256.0, 512.0};
constexpr std::array model_lengths_us{0.0, 1.0, 4.0, 16.0, 64.0};

/// Each point runs as many tasks as the model expects to take this long.
constexpr double point_seconds = 5e-3;

/// Says at which x of the plot a standard mode is ahead of every pool.
std::string where_pools_lose(const Plot& plot, const char* unit) {
  const auto is_pool = [](const Series& curve) { return variant_named(curve.name).has_value(); };
  if (std::ranges::all_of(plot.series, is_pool) || std::ranges::none_of(plot.series, is_pool)) {
    return {};
  }
  const std::vector<double>& x = plot.series.front().x;
  const auto best_at = [&](std::size_t i) {
    return std::ranges::max_element(plot.series, {}, [&](const Series& s) { return s.y[i]; });
  };
  std::vector<std::string> ranges;
  for (std::size_t i = 0, first = 0; i <= x.size(); ++i) {
    if (i == x.size() || is_pool(*best_at(i))) {
      if (first < i) {
        ranges.push_back(first + 1 == i ? fmt::format("{}", x[first])
                                        : fmt::format("{} to {}", x[first], x[i - 1]));
      }
      first = i + 1;
    }
  }
  return ranges.empty() ? " No standard mode is ahead of the best pool anywhere."
                        : fmt::format(" A standard mode is ahead of every pool at {} {}.",
                                      fmt::join(ranges, ", "), unit);
}

class Sweeper {
 public:
  Sweeper(const Setup& setup, const probes::Batches& batches)
      : setup_{setup},
        batches_{batches},
        sms_{static_cast<std::uint32_t>(setup.device.sms())},
        length_us_{setup.parameters.real("task-us")} {}

  Metrics sweep(const std::string& mode) {
    const auto variant = variant_named(mode);
    Metrics metrics;
    Model model;
    {
      const auto executor = open(mode, probes::work_tasks(), probes::dispatch_shape());
      const Interrupt::Watch watch{setup_.interrupt, *executor};
      const auto sms = static_cast<int>(setup_.parameters.integer("sms"));
      model = probes::fit_dispatch(*executor, setup_.device, batches_,
                                   probes::lanes_of(*executor, setup_.device, sms));
      if (const auto shortest = crossing(sweep_length(mode, *executor, model), 50)) {
        metrics["shortest_task_us"] = *shortest;
        shortest_.push_back(fmt::format("{} {}", mode, units::duration(*shortest * 1e-6)));
      }
      sweep_batch(mode, *executor, model);
      test_model(dispatch_, "dispatch", mode, model, metrics, [&](std::uint32_t tasks, double us) {
        return time_batches(*executor, 1, tasks, us);
      });
    }
    if (variant && setup_.device.has_gpu() && setup_.parameters.integer("workers-per-sm") == 0) {
      sweep_workers(mode, *variant, model);
    }
    const auto executor = open(mode, probes::link_tasks(), {});
    const Interrupt::Watch watch{setup_.interrupt, *executor};
    test_model(chain_, "chain", mode, probes::fit_chain(*executor, setup_.device, true), metrics,
               [&](std::uint32_t tasks, double us) {
                 return probes::time_plan(*executor, setup_.device, true, [&](Plan& plan) {
                   probes::add_chain(plan, 0, tasks, probes::nanoseconds_of(us), nullptr);
                 });
               });
    return metrics;
  }

  void send_plots() const {
    const std::string at_length = fmt::format("Tasks of {} µs", length_us_);
    send(length_,
         fmt::format(
             "Efficiency is the tasks' own time over all {} lanes' time. The "
             "shortest task that gives 50%: {}.{}",
             sms_, shortest_.empty() ? "none here" : fmt::format("{}", fmt::join(shortest_, ", ")),
             where_pools_lose(length_, "µs")));
    send(batch_, fmt::format("{}, each batch after the last; the plan is built beforehand.{}",
                             at_length, where_pools_lose(batch_, "tasks per batch")));
    send(workers_, at_length + ". While one worker waits for its next task, another has the SM.");
    for (const Plot* plot : {&dispatch_, &chain_}) {
      send(*plot,
           "Dashed lines are the model, fitted to other runs. Empty tasks are drawn "
           "at 0.1 µs.");
    }
  }

 private:
  [[nodiscard]] std::unique_ptr<Executor> open(const std::string& mode, TaskSet tasks,
                                               const PoolShape& shape) const {
    return open_mode(mode, setup_.device, std::move(tasks), setup_.parameters, shape);
  }

  void send(Plot plot, std::string note) const {
    if (!plot.series.empty()) {
      plot.note = std::move(note);
      setup_.sink.send(std::move(plot));
    }
  }

  /// A whole number of waves.
  static std::uint32_t tasks_for(const Model& model, double us, std::uint32_t wave) {
    const double wave_seconds = std::max(model.seconds(wave, us * 1e-6) - model.start, 1e-9);
    return wave * static_cast<std::uint32_t>(
                      std::clamp(point_seconds / wave_seconds, 2.0, 2e6 / wave + 2));
  }

  /// One batch is built on the clock, as in dispatch; several are built beforehand.
  double time_batches(Executor& executor, std::uint32_t count, std::uint32_t size,
                      double us) const {
    setup_.interrupt.check();
    return probes::time_plan(executor, setup_.device, count == 1, [&](Plan& plan) {
      BatchOptions options;
      for (std::uint32_t b = 0; b < count; ++b) {
        options.after = {batches_.add(plan, 0, size, probes::nanoseconds_of(us), nullptr, options)};
      }
    });
  }

  [[nodiscard]] double efficiency(double tasks, double us, double seconds) const {
    return 100 * tasks * us * 1e-6 / (sms_ * seconds);
  }

  const Series& sweep_length(const std::string& mode, Executor& executor, const Model& model) {
    Series& series = length_.series.emplace_back(Series{.name = mode});
    for (const double us : lengths_us) {
      const std::uint32_t tasks = tasks_for(model, us, sms_);
      series.x.push_back(us);
      series.y.push_back(efficiency(tasks, us, time_batches(executor, 1, tasks, us)));
    }
    return series;
  }

  void sweep_batch(const std::string& mode, Executor& executor, const Model& model) {
    Series& series = batch_.series.emplace_back(Series{.name = mode});
    for (std::uint32_t size = std::max(1U, sms_ / 4); size <= 32 * sms_; size *= 2) {
      const std::uint32_t count = std::min(tasks_for(model, length_us_, size) / size, 200U);
      series.x.push_back(size);
      series.y.push_back(efficiency(1.0 * count * size, length_us_,
                                    time_batches(executor, count, size, length_us_)));
    }
  }

  void sweep_workers(const std::string& mode, Variant variant, const Model& model) {
    const auto gpu = std::ranges::find_if(setup_.device.processors(), &Processor::gpu);
    const int most = residency(*gpu, probes::work_tasks(), variant).workers_per_sm;
    Series& series = workers_.series.emplace_back(Series{.name = mode});
    for (int workers = 1; workers <= std::min(most, 8); workers *= 2) {
      const auto executor = open(mode, probes::work_tasks(), {.workers_per_sm = workers});
      const std::uint32_t tasks = tasks_for(model, length_us_, sms_);
      series.x.push_back(workers);
      series.y.push_back(
          efficiency(tasks, length_us_, time_batches(*executor, 1, tasks, length_us_)));
    }
  }

  /// Plots predicted beside measured, and notes the constants and the worst error.
  template <class Time>
  void test_model(Plot& plot, const std::string& name, const std::string& mode, const Model& model,
                  Metrics& metrics, Time time) const {
    Series measured{.name = mode};
    Series predicted{.name = mode, .predicted = true};
    double worst = 0;
    for (const double us : model_lengths_us) {
      setup_.interrupt.check();
      const std::uint32_t tasks = tasks_for(model, us, model.lanes);
      measured.x.push_back(std::max(us, 0.1));
      measured.y.push_back(time(tasks, us) * 1e6 / tasks);
      predicted.y.push_back(model.seconds(tasks, us * 1e-6) * 1e6 / tasks);
      worst = std::max(worst, std::abs(predicted.y.back() / measured.y.back() - 1));
    }
    predicted.x = measured.x;
    plot.series.push_back(std::move(measured));
    plot.series.push_back(std::move(predicted));
    metrics[name + "_start_us"] = model.start * 1e6;
    metrics[name + "_per_task_us"] = model.per_task * 1e6;
    metrics[name + "_growth_us"] = model.growth * 1e6;
    metrics[name + "_gap_us"] = model.gap * 1e6;
    metrics[name + "_model_error"] = worst;
  }

  const Setup& setup_;
  const probes::Batches& batches_;
  std::uint32_t sms_;
  double length_us_;
  std::vector<std::string> shortest_;
  Plot length_{"Efficiency by task length", "Task length (µs)", "Efficiency (%)", true};
  Plot batch_{"Efficiency by batch size", "Tasks per batch", "Efficiency (%)", true};
  Plot workers_{"Efficiency by workers per SM", "Workers per SM", "Efficiency (%)", true};
  Plot dispatch_{"Model of dispatch", "Task length (µs)", "Time per task (µs)", true, true};
  Plot chain_{"Model of chain", "Task length (µs)", "Time per task (µs)", true, true};
};

}  // namespace

std::optional<double> crossing(const Series& curve, double level) {
  for (std::size_t i = 0; i < curve.y.size(); ++i) {
    if (curve.y[i] >= level) {
      if (i == 0) {
        return curve.x[0];
      }
      const double share = (level - curve.y[i - 1]) / (curve.y[i] - curve.y[i - 1]);
      return curve.x[i - 1] * std::pow(curve.x[i] / curve.x[i - 1], share);
    }
  }
  return std::nullopt;
}

std::map<std::string, Metrics> sweep_granularity(const Setup& setup, const probes::Batches& batches,
                                                 const std::vector<std::string>& modes) {
  Sweeper sweeper{setup, batches};
  std::map<std::string, Metrics> found;
  for (const auto& mode : modes) {
    setup.sink.send(
        trace::Progress{fmt::format("Sweeping {}", mode),
                        static_cast<double>(found.size()) / static_cast<double>(modes.size())});
    found[mode] = sweeper.sweep(mode);
    sweeper.send_plots();
  }
  return found;
}

}  // namespace cagtp::experiments
