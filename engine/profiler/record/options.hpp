#pragma once

#include <cstdint>
#include <map>
#include <string>

#include "engine/trace/records.hpp"

namespace cagtp::trace {

/// What a recording holds, and of which part of the program.
struct RecordOptions {
  /// Whether blocks stamp their ends. That costs time for each warp of a grid.
  enum class Ends : std::uint8_t { automatic, measured, inferred };
  enum class Trigger : std::uint8_t { none, profiler, range };

  bool blocks = false;
  std::string kernels;  // a regular expression: only kernels whose names hold it show their blocks
  Ends ends = Ends::automatic;
  Time counter_interval = 0;  // 0 for no counters
  bool pytorch = false;
  bool stacks = false;

  Trigger trigger = Trigger::none;
  std::string range;  // the name of the NVTX range, if that is the trigger
  Time delay = 0;     // from the program's start
  Time duration = 0;  // from the capture's start; 0 for no limit

  /// Takes "profiler" or "nvtx:NAME". Throws InputError.
  void set_trigger(const std::string& text);
  /// Throws InputError if they cannot be met together.
  void check() const;
  [[nodiscard]] bool is_partial() const {
    return trigger != Trigger::none || delay != 0 || duration != 0;
  }

  /// For a program that starts at `began`. There, `delay` counts from the steady clock's zero.
  [[nodiscard]] std::map<std::string, std::string> to_environment(Time began) const;
  static RecordOptions from_environment();
};

}  // namespace cagtp::trace
