#pragma once

#include <atomic>
#include <cstdint>
#include <functional>
#include <map>
#include <mutex>
#include <string>
#include <utility>
#include <vector>

#include "engine/profiler/record/gate.hpp"
#include "engine/profiler/record/link.hpp"

/// The library that `cagtp record` has CUDA and NVTX load into the recorded program.
namespace cagtp::trace::detail {

/// NVTX ranges that have begun.
struct OpenRanges {
  struct Range {
    Span span;
    std::string name;
    bool is_operator = false;    // of PyTorch
    std::int64_t sequence = -1;  // which an operator shares with its backward operator
    std::string sizes;           // of its inputs, if PyTorch gave them
    bool is_trigger = false;     // of the capture
  };

  /// The Python stack of a recent forward operator.
  std::string& forward_stack(std::int64_t sequence) {
    constexpr std::size_t remembered = 16384;
    forward_stacks.resize(remembered);
    return forward_stacks[static_cast<std::size_t>(sequence) % remembered];
  }

  std::mutex mutex;
  std::map<std::pair<std::uint32_t, const void*>, std::vector<Range>> pushed;  // by thread, domain
  std::map<std::uint64_t, Range> started;
  std::uint64_t last_id = 0;
  std::vector<std::string> forward_stacks;
};

/// Sends a process's records as they come, and the rest when it exits or a signal ends it.
/// It is never destroyed, and the child of a fork makes its own.
class Agent {
 public:
  static Agent& get();

  /// Calls `flush(false)` often on a thread of its own, and `flush(true)` once at the end.
  void keep_flushing(std::function<void(bool)> flush);

  void warn(const std::string& text);

  /// Sends a range that has ended.
  void add(const OpenRanges::Range& range);

  const RecordOptions options = RecordOptions::from_environment();
  Link link;
  Gate gate{options, link};
  OpenRanges ranges;

 private:
  Agent();
  static void on_signal(int signal);
  static void on_exit();
  static void on_fork();
  /// Safe in a signal handler.
  void wait_for_last_flush(int milliseconds);
  void end_open_ranges();

  std::atomic<bool> ending_{false};
  std::atomic<int> flushers_{0};
};

}  // namespace cagtp::trace::detail
