#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "engine/experiments/cg/system.hpp"
#include "engine/runtime/plan.hpp"
#include "engine/runtime/task_set.hpp"
#include "kernels/linalg/sparse/cg.hpp"

namespace cagtp::experiments::conjugate {

template <class T>
TaskSet cg_tasks();

/// A system on the device, and the plans that solve it there.
template <class T>
class Passes {
 public:
  /// With `tasks` 0, the device decides how many there are in a pass.
  Passes(const Device& device, const System& system, const Limits& limits, std::size_t tasks);

  void reset();

  /// The whole solve. It leaves its state on side 0.
  [[nodiscard]] const Plan& whole() const { return whole_; }
  /// One pass, which reads that side and leaves its state on the other.
  [[nodiscard]] const Plan& single(int side) const { return single_.at(side); }

  [[nodiscard]] kernels::cg::Scalars scalars() const;
  [[nodiscard]] Solution solution(int side) const;
  /// That `whole` runs for a solve of so many iterations.
  [[nodiscard]] std::uint64_t tasks(std::size_t iterations) const;

 private:
  using Iterate = kernels::cg::Iterate<T>;

  /// Reads from where `pointer` lies in `buffer`.
  template <class Part>
  static std::vector<Part> read(const Buffer<std::byte>& buffer, const Part* pointer,
                                std::size_t count);

  const System& system_;
  Limits limits_;
  Record record_;
  Buffer<std::byte> matrix_;
  Buffer<std::byte> vectors_;
  Buffer<std::byte> control_;
  Iterate task_{};
  Plan whole_;
  std::array<Plan, 2> single_;
};

}  // namespace cagtp::experiments::conjugate
