#pragma once

#include <array>
#include <optional>
#include <string>

#include "engine/profiler/analysis/answers.hpp"

/// The words that the window and the command line share.
namespace cagtp::trace {

/// "3.61 µs", or for a simulated run "3,610 cycles".
std::string time_text(Time time, bool cycles);
/// "14.2031 s", with the digits that tell it from a time `length` later.
std::string start_text(Time time, Time length, bool cycles);
/// A length with its sign.
std::string change_text(Time change, bool cycles);
/// "41%", with a decimal where that would hide a small part.
std::string share_text(Time part, Time whole);
/// One line of at most `most` letters.
std::string first_letters(const std::string& name, std::size_t most);
/// The same for a template's instance, with the part that tells it from the others.
std::string kernel_label(const std::string& name, std::size_t most);
/// Whether a name of over `most` letters is that of a template's instance.
bool is_long_instance(const std::string& name, std::size_t most = 60);
/// Either, as suits the name. A kernel's may run to thousands of letters.
std::string short_name(const std::string& name, std::size_t most = 60);
/// Text as it is, and a number with all its digits.
std::string value_text(const Argument::Value& value);

/// What follows "task": its id, or for a spawned one its number among those of its processor.
std::uint64_t task_number(const TaskRecord& task);
/// "task 7" or "spawned task 7".
std::string task_text(const TaskRecord& task);

/// "rank 3", or "process #3" where the trace states no rank.
std::string rank_text(Rank rank);

/// "task", "kernel", "api" and so on.
const char* category_key(std::optional<Span::Category> category);
/// "Task kinds", "Kernels", "API calls" and so on.
const char* category_title(std::optional<Span::Category> category);

/// "launch", "host" or "wait".
const char* cause_key(IdleGap::Cause cause);
/// "host, in load batch"
std::string cause_text(const IdleGap& gap);

/// "41%" or "12.5 GB/s"
std::string counter_text(std::optional<double> value, const std::string& unit);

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

inline constexpr const char* cut_short_note =
    "This is only the path's end. The trace does not say which task spawned which, so neither the "
    "path nor the longest chain leads from a parent to its child.";

inline constexpr const char* inferred_note =
    "The trace records no dependencies, so what each task waited for is inferred from its times.";

}  // namespace cagtp::trace
