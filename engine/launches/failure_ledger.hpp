#pragma once

#include <cstdint>
#include <vector>

#include "engine/launches/failure_marks.hpp"
#include "engine/runtime/plan_data.hpp"

namespace cagtp::detail {

/// A plan's FailureMarks in host memory, with nothing marked at first.
class FailureLedger {
 public:
  explicit FailureLedger(const PlanData& plan);

  [[nodiscard]] FailureMarks& marks() { return *reinterpret_cast<FailureMarks*>(words_.data()); }
  [[nodiscard]] std::size_t bytes() const { return words_.size() * sizeof(std::uint32_t); }

 private:
  std::vector<std::uint32_t> words_;
};

}  // namespace cagtp::detail
