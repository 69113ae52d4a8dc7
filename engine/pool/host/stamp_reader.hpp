#pragma once

#include <atomic>
#include <cstdint>
#include <thread>
#include <vector>

#include "engine/pool/protocol/queue_shared_state.hpp"
#include "engine/runtime/recorder.hpp"

namespace cagtp::detail {

/// Gives the device queue's workers rings for their task records, and empties those into a
/// recorder on a thread of its own. Make and destroy it while the workers are away.
class StampReader {
 public:
  /// `next_id` is the pool's, for ids that arrive without their upper half.
  StampReader(QueueSharedState& shared, const Processor& processor, std::uint8_t number,
              Recorder& recorder, const std::atomic<std::uint64_t>& next_id);
  ~StampReader();

 private:
  struct Progress {
    std::uint32_t read = 0;
    std::uint64_t dropped = 0;
    std::uint64_t dropped_time = 0;
    trace::Time latest = 0;  // the end of the last record, after which any loss began
    std::uint8_t kind = 0;
  };

  void drain();
  [[nodiscard]] trace::TaskRecord record_of(const Stamp& stamp, const ClockFit& clock) const;

  QueueSharedState& shared_;
  std::uint8_t number_;
  Recorder& recorder_;
  const std::atomic<std::uint64_t>& next_id_;
  Allocation rings_;
  Allocation words_;
  Allocation written_;
  std::vector<Progress> progress_;
  EventCount stop_;
  std::thread thread_;
};

}  // namespace cagtp::detail
