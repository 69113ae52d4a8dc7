#pragma once

#include <array>
#include <optional>
#include <string>

#include "engine/profiler/analysis/answers.hpp"

/// The words that the window and the command line share.
namespace cagtp::trace {

/// "3.61 µs", or for a simulated run "3,610 cycles".
std::string time_text(Time time, bool cycles);
/// The same with its sign.
std::string change_text(Time change, bool cycles);
/// "41%", with a decimal where that would hide a small part.
std::string share_text(Time part, Time whole);
/// One line of at most `most` letters. A kernel's name may run to thousands.
std::string short_name(const std::string& name, std::size_t most = 60);
/// Text as it is, and a number with all its digits.
std::string value_text(const Argument::Value& value);

/// "rank 3", or "process #3" where the trace states no rank.
std::string rank_text(Rank rank);

/// "task", "kernel", "api" and so on.
const char* category_key(std::optional<Span::Category> category);
/// "Task kinds", "Kernels", "API calls" and so on.
const char* category_title(std::optional<Span::Category> category);

/// A simulated stage's span that says it could not go on.
bool is_stall(Span::Category category, const std::string& name);

struct PartName {
  Time TimeParts::* part;
  const char* key;
  const char* title;
};

inline constexpr std::array<PartName, 5> part_names{{
    {&TimeParts::running, "running", "Running"},
    {&TimeParts::dependency, "dependency", "Waiting for a dependency"},
    {&TimeParts::host, "host", "Starved by the host"},
    {&TimeParts::dispatch, "dispatch", "Dispatch"},
    {&TimeParts::unrecorded, "unrecorded", "Not recorded"},
}};

inline constexpr const char* inferred_note =
    "The trace records no dependencies, so what each task waited for is inferred from its times.";

}  // namespace cagtp::trace
