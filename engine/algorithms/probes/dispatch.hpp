#pragma once

#include "engine/algorithms/probes/probe_instance.hpp"

namespace cagtp::probes {

/// One batch of independent tasks, described and submitted on the clock.
class Dispatch : public ProbeInstance {
 public:
  Dispatch(const Setup& setup, bool work);

  std::optional<double> predict(Executor& executor) override;

 protected:
  Batches batches_;

 private:
  void build(Plan& plan, std::uint32_t first, std::uint32_t count) override;
};

/// Further workers on an SM hide the time between one task and the next.
inline PoolShape dispatch_shape() { return {.workers_per_sm = 4}; }

}  // namespace cagtp::probes
