#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "engine/profiler/record/board_reader.hpp"
#include "engine/profiler/record/round.hpp"

namespace cagtp::trace::detail {

/// What a process has said about its marks.
struct MarkLabels {
  struct Launch {
    std::string kernel;
    std::uint32_t correlation = 0;
  };
  std::unordered_map<std::uint32_t, std::string> names;
  std::unordered_map<std::uint32_t, Launch> launches;  // the latest ones
};

/// Puts one board's marks on the steady clock, within their kernel.
///
/// Marks wait for CUPTI's record of their kernel, which fixes the offset between the clocks. But
/// CUPTI says nothing of a kernel until it has ended. So the marks of a long one go out with the
/// offset at which they were seen, and its record is later moved to hold them.
class MarkPlacer {
 public:
  /// After this, a running kernel is shown.
  static constexpr Time long_run = 200'000'000;
  /// After this, marks no longer wait for a record that CUPTI holds back.
  static constexpr Time patience = 2'000'000'000;

  MarkPlacer(std::uint8_t device, MarkLabels& labels) : device_(device), labels_(labels) {}

  // Each round calls these in this order. The news must be taken after the records arrived.
  void add(BoardNews news, Round& round);
  /// CUPTI's record, with an end of 0 if the kernel was still running.
  void fit(Span& kernel, std::uint32_t grid, Round& round);
  void show_running(Round& round);

  /// In place of `show_running`, once the process has ended.
  void close(Round& round);

 private:
  struct Kernel {
    Time first_seen = 0;
    std::uint32_t launch = 0;
    MarkLabels::Launch label;
    std::deque<RawMark> waiting;
    bool sorted = true;
    bool running = false;
    bool recorded = false;   // by CUPTI, while it was still running
    Time first = INT64_MAX;  // on the GPU's timer
    Time last = INT64_MIN;
    std::optional<Time> offset;  // fixed once marks have gone out ahead of the record
    Time shown_until = 0;

    [[nodiscard]] std::string name() const {
      return label.kernel.empty() ? "kernel" : label.kernel;
    }
  };

  Kernel& kernel_of(const RawMark& mark, Time time);
  void label(Kernel& kernel);
  [[nodiscard]] Time best_offset(Time time) const;
  void emit(const RawMark& mark, Time offset, std::uint32_t correlation, Round& round);
  Time emit_waiting(Kernel& kernel, Round& round);
  void fit_marks_to(const Span& record, Kernel& kernel, Round& round);
  Doing doing(const RunningBlock& block, Time time);
  const std::string& name_of(const RawMark& mark);

  std::uint8_t device_;
  MarkLabels& labels_;
  std::map<std::uint32_t, Kernel> kernels_;  // by grid
  std::vector<RunningBlock> running_;
  Time seen_offset_ = 0;
  Time fitted_offset_ = 0;
  std::optional<Time> fitted_at_;
};

}  // namespace cagtp::trace::detail
