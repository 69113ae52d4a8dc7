#pragma once

#include <cstdint>
#include <memory>
#include <tuple>
#include <vector>

#include "engine/runtime/stream_order.hpp"
#include "engine/trace/records.hpp"

/// How work that is no launch waits for CUDA's streams, and they for it.
namespace cagtp::detail {

/// What a stream or an event held at one moment.
class StreamMark {
 public:
  /// Marks of one line are reached in the order in which they were made.
  using Line = std::tuple<int, const void*, std::uint64_t>;  // GPU, stream, thread

  explicit StreamMark(Line on) : line{on} {}
  virtual ~StreamMark() = default;

  [[nodiscard]] virtual bool reached() const = 0;

  /// Makes what is put on that stream from now on wait for the mark.
  virtual void delay(CUstream_st* stream) const = 0;

  const Line line;
  const trace::Time made = trace::now();
};

using StreamMarks = std::vector<std::shared_ptr<const StreamMark>>;

/// A mark for each stream that `order` names and that has work. `fallback` stands in if it names
/// none. The default stream is that of each of `gpus`.
StreamMarks mark_streams(GpuSet gpus, StreamOrder order, const StreamOrder& fallback = {});

/// Polls a mark. The stream may be waiting for a resident kernel to leave, so once the wait has
/// lasted `patience`, all resident kernels on that GPU are asked to give way until it is over.
class StreamWait {
 public:
  static constexpr trace::Time patience = 1'000'000;

  explicit StreamWait(std::shared_ptr<const StreamMark> mark) : mark_{std::move(mark)} {}
  [[nodiscard]] bool over();

 private:
  std::shared_ptr<const StreamMark> mark_;
  std::shared_ptr<void> overdue_;
};

/// While one lives, this thread is in a host step. Its plan has already waited for its stream, and
/// that stream may now be waiting for the plan, so the step waits only for streams that it names.
class InHostStep {
 public:
  InHostStep();
  InHostStep(const InHostStep&) = delete;
  InHostStep& operator=(const InHostStep&) = delete;
  ~InHostStep();
};

/// A word in pinned memory that only counts up, and the value that somebody waits for.
struct Signal {
  const std::uint32_t* word;
  std::uint32_t value;
};

/// A signal that is given when `pending` is released.
struct PendingSignal {
  Signal signal{};
  std::shared_ptr<void> pending;
};

}  // namespace cagtp::detail
