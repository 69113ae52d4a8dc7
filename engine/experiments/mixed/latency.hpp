#pragma once

#include <array>
#include <map>
#include <string>
#include <vector>

#include "engine/experiments/mixed/workload.hpp"
#include "engine/harness/experiment.hpp"

namespace cagtp::experiments::mix {

/// How a kind of job is called in metrics and in plots.
struct KindName {
  const char* key;
  const char* label;
};
inline constexpr std::array<KindName, 2> kind_names{{{"spmv", "SpMV"}, {"options", "options"}}};

/// The time from each job's arrival to its end, by mode.
///
/// The end is stamped where the job runs and moved to the host's clock, so it does not depend on
/// when the host looks.
class Latencies {
 public:
  Latencies(const Device& device, const Jobs& jobs);

  /// Before and after a run, while no resident kernel is on the device.
  void begin();
  Metrics end(const std::string& mode, const std::vector<Stamp>& ended);

  void arrived(std::size_t job, trace::Time time) { arrivals_[job] = time; }

  /// A plot a kind, with a curve for each mode so far.
  void send_plots(trace::Sink& sink) const;

 private:
  /// One moment on a processor's timer and on the host's clock.
  struct Moment {
    std::int64_t own = 0;
    trace::Time host = 0;
  };
  [[nodiscard]] std::vector<Moment> compare_clocks() const;

  const Device& device_;
  Jobs jobs_;
  std::vector<trace::Time> arrivals_;
  std::vector<Moment> began_;
  std::array<std::map<std::string, trace::Series>, kind_names.size()> curves_;
};

}  // namespace cagtp::experiments::mix
