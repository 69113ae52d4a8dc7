#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "engine/profiler/argument_lists.hpp"
#include "engine/profiler/detail/names.hpp"
#include "engine/trace/events.hpp"

namespace cagtp::trace::detail {

/// What one block of a long kernel is in the middle of.
struct Doing {
  std::string kernel;
  std::uint32_t block = 0;
  std::uint16_t sm = 0;
  std::string what;
  Time since = 0;  // for how long
};

/// What the recorder gathers from all processes before it writes.
struct Round {
  Time time = 0;
  Names names;
  ArgumentLists arguments;
  std::vector<Span> spans;
  std::vector<Counter> counters;
  std::vector<Gap> lost_blocks;
  std::vector<LaneName> lanes;
  std::vector<ProcessInfo> processes;  // that are new
  std::vector<Notice> notices;
  std::vector<Doing> doing;
  std::vector<Doing> left_doing;  // by processes that have ended
  std::uint64_t lost_marks = 0;
  std::uint64_t unknown = 0;
  Time clock_error = 0;
  bool captured = false;  // it has a part that was captured

  void add(Span span, std::string_view name) {
    span.name = names.number(name);
    spans.push_back(span);
  }
};

/// The rarest activities come first, since the block that holds up the others is among them.
Table doing_table(const std::vector<Doing>& blocks, bool ended);

}  // namespace cagtp::trace::detail
