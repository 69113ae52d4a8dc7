#pragma once

#include <cmath>
#include <cstdint>
#include <span>
#include <string>

#include "engine/runtime/device.hpp"
#include "engine/runtime/plan.hpp"
#include "engine/runtime/task_set.hpp"
#include "kernels/probe/probes.hpp"

/// What the microbenchmarks share: their tasks, their plans and the check of their results.
namespace cagtp::probes {

TaskSet empty_tasks();
TaskSet work_tasks();
TaskSet link_tasks();

inline std::uint32_t nanoseconds_of(double microseconds) {
  return static_cast<std::uint32_t>(std::llround(microseconds * 1000));
}

/// Makes plans of independent tasks: Empty ones, or Work of a given length.
class Batches {
 public:
  /// With `work`, it first measures how fast the device's GPU gets through Work.
  Batches(const Device& device, bool work);

  [[nodiscard]] bool work() const { return work_; }

  /// Adds tasks [first, first + count) as one batch, a descriptor each.
  Step add(Plan& plan, std::uint32_t first, std::uint32_t count, std::uint32_t nanoseconds,
           std::uint32_t* cells, BatchOptions options = {}) const;

 private:
  bool work_;
  double steps_a_nanosecond_ = 0;
};

/// Link i of a chain. Cell 0 is the chain's seed, so link i writes cell i + 1.
inline kernels::Link chain_link(std::uint32_t i, std::uint32_t nanoseconds, std::uint32_t* cells) {
  return {cells, i + 1, nanoseconds, {i, i, i}};
}

/// Adds links [first, first + count), each a batch after the last.
void add_chain(Plan& plan, std::uint32_t first, std::uint32_t count, std::uint32_t nanoseconds,
               std::uint32_t* cells);

/// Names the first cell that differs; empty if none does.
std::string first_difference(std::span<const std::uint32_t> found,
                             std::span<const std::uint32_t> expected);

}  // namespace cagtp::probes
