#pragma once

#include <vector>

#include "engine/experiments/mixed/workload.hpp"
#include "engine/harness/experiment.hpp"

namespace cagtp::experiments::mix {

/// Every output of a workload, worked out on the host by other code, with the error it may have.
template <class T>
class Reference {
 public:
  Reference(const Workload<T>& workload, const Interrupt& interrupt);

  /// Compares all that is now on the device.
  [[nodiscard]] Outcome check() const;

 private:
  struct Expected {
    double value;
    double tolerance;
  };

  const Workload<T>& workload_;
  std::vector<Expected> y_;  // without the gaps between vectors
  std::vector<Expected> prices_;
};

}  // namespace cagtp::experiments::mix
