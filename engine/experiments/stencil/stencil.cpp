#include <cmath>
#include <numeric>
#include <random>

#include "engine/algorithms/probes/probe_instance.hpp"

namespace cagtp::experiments {
namespace {

std::uint32_t width_of(const Parameters& parameters) {
  return std::min(static_cast<std::uint32_t>(parameters.integer("width")),
                  probes::task_count(parameters));
}

std::uint32_t rows_of(const Parameters& parameters) {
  return probes::task_count(parameters) / width_of(parameters);
}

/// Rows of tasks in a ring: each waits for its own column and both neighbours in the row before.
/// The first row of cells is the seed, so row r writes cell row r + 1.
class Stencil final : public probes::ProbeInstance {
 public:
  explicit Stencil(const Setup& setup)
      : ProbeInstance{setup,
                      {rows_of(setup.parameters), 8,
                       std::uint64_t{rows_of(setup.parameters)} * width_of(setup.parameters),
                       setup.parameters.text("build") == "timed"}},
        width_{width_of(setup.parameters)},
        lengths_(size_.tasks) {
    // By inversion, since std::exponential_distribution differs between libraries.
    std::mt19937 random{static_cast<std::uint32_t>(setup.parameters.integer("seed"))};
    const double mean = task_length();
    for (auto& length : lengths_) {
      const double uniform = (static_cast<double>(random()) + 0.5) / 4294967296.0;
      length = static_cast<std::uint32_t>(-mean * std::log(uniform));
    }
  }

 private:
  [[nodiscard]] std::uint32_t beside(std::uint32_t column, std::uint32_t side) const {
    return (column + width_ - 1 + side) % width_;
  }

  [[nodiscard]] kernels::Link link(std::uint32_t row, std::uint32_t column,
                                   std::uint32_t* values) const {
    const std::uint32_t above = row * width_;
    return {values,
            above + width_ + column,
            lengths_[above + column],
            {above + beside(column, 0), above + column, above + beside(column, 2)}};
  }

  void build(Plan& plan, std::uint32_t first, std::uint32_t count) override {
    Step above;
    for (std::uint32_t row = first; row < first + count; ++row) {
      const Step own = plan.generate(width_, [&](std::size_t column) {
        return link(row, static_cast<std::uint32_t>(column), cells());
      });
      for (std::uint32_t column = 0; column < width_ && row > first; ++column) {
        for (std::uint32_t side = 0; side < 3; ++side) {
          plan.order(above[beside(column, side)], own[column]);
        }
      }
      above = own;
    }
  }

  [[nodiscard]] std::vector<std::uint32_t> seed_cells() const override {
    std::vector<std::uint32_t> seed(size_.tasks + width_);
    std::iota(seed.begin(), seed.begin() + width_, 1U);
    return seed;
  }

  [[nodiscard]] std::vector<std::uint32_t> expected_cells() const override {
    std::vector<std::uint32_t> values = seed_cells();
    for (std::uint32_t task = 0; task < size_.tasks; ++task) {
      link(task / width_, task % width_, values.data()).mix();
    }
    return values;
  }

  std::uint32_t width_;
  std::vector<std::uint32_t> lengths_;
};

}  // namespace

Experiment stencil() {
  return {.info = {.name = "stencil",
                   .title = "Stencil",
                   .group = "Dispatch",
                   .summary =
                       "Rows of tasks of random length, each after three tasks of the row before. "
                       "Launches must finish a row before the next; a pool need not.",
                   .look_for =
                       "Below, every row ends with most SMs waiting for its slowest task. Above, "
                       "quick columns run ahead. On few workers there is nothing to win.",
                   .parameters =
                       {probes::tasks_parameter(26'400, 1e7),
                        probes::length_parameter(5, "The mean of the tasks' exponential lengths."),
                        integer_parameter("width", "Width", 132, {1, 1e6},
                                          "Tasks in a row. Tasks are rounded down to whole rows."),
                        integer_parameter("seed", "Seed", 1, {0, 1e9}, "Draws the lengths."),
                        probes::build_parameter(false)}},
          .tasks = [](const Parameters&) { return probes::link_tasks(); },
          .make = [](const Setup& setup) -> std::unique_ptr<Instance> {
            return std::make_unique<Stencil>(setup);
          }};
}

}  // namespace cagtp::experiments
