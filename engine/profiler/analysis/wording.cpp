#include "engine/profiler/analysis/wording.hpp"

#include <cmath>

#include <fmt/core.h>

#include "engine/base/units.hpp"
#include "engine/profiler/analysis/kernel_names.hpp"

namespace cagtp::trace {

std::string time_text(Time time, bool cycles) {
  const double size = std::abs(static_cast<double>(time));
  const std::string sign = time < 0 ? "−" : "";
  if (!cycles) {
    return sign + units::duration(size * 1e-9);
  }
  return sign +
         (size < 1e6 ? units::count(static_cast<std::uint64_t>(size)) : units::compact(size)) +
         (size == 1 ? " cycle" : " cycles");
}

std::string start_text(Time time, Time length, bool cycles) {
  constexpr Time second = 1'000'000'000;
  if (cycles || time < second / 1000 || length > time / 10) {
    return time_text(time, cycles);
  }
  const double unit = time < second ? 1e6 : 1e9;
  const auto digits = static_cast<int>(
      std::ceil(std::log10(unit / static_cast<double>(std::max<Time>(length, 1)))));
  return fmt::format("{:.{}f} {}", static_cast<double>(time) / unit, std::max(digits + 1, 1),
                     time < second ? "ms" : "s");
}

std::string change_text(Time change, bool cycles) {
  return (change > 0 ? "+" : "") + time_text(change, cycles);
}

std::string share_text(Time part, Time whole) {
  const double percent =
      whole > 0 ? 100 * static_cast<double>(part) / static_cast<double>(whole) : 0;
  const bool fine = (percent > 0 && percent < 0.95) || (percent > 99.5 && percent < 99.95);
  return fmt::format("{:.{}f}%", percent, fine ? 1 : 0);
}

bool is_long_instance(const std::string& name, std::size_t most) {
  return name.size() > most && name.find("::") != std::string::npos &&
         name.find('<') != std::string::npos && name.find('\n') == std::string::npos;
}

std::string short_name(const std::string& name, std::size_t most) {
  return is_long_instance(name, most) ? kernel_label(name, most) : first_letters(name, most);
}

/// A library's kernels begin alike, as in "vectorized_elementwise_kernel<", so that gives way
/// first.
std::string kernel_label(const std::string& name, std::size_t most) {
  constexpr std::size_t shortest_function = 10;
  std::string label = name.find('<') != std::string::npos ? detail::telling_name(name) : name;
  const std::size_t function = label.find('<');
  if (label.size() > most && function != std::string::npos && function > shortest_function + 1) {
    const std::size_t telling = label.find_first_of(",>", function) + 1;
    const std::size_t cut =
        std::min(function - shortest_function, telling >= most ? telling - most + 2 : 0);
    if (cut != 0) {
      label.replace(function - cut, cut, "…");
    }
  }
  return first_letters(label, most);
}

std::string first_letters(const std::string& name, std::size_t most) {
  std::string result;
  std::size_t letters = 0;
  for (const char byte : name) {
    const auto value = static_cast<unsigned char>(byte);
    if ((value & 0xc0U) != 0x80U && ++letters == most && &byte != &name.back()) {
      return result + "…";
    }
    result += value < ' ' ? ' ' : byte;
  }
  return result;
}

std::string value_text(const Argument::Value& value) {
  return std::visit([](const auto& held) { return fmt::format("{}", held); }, value);
}

std::uint64_t task_number(const TaskRecord& task) {
  // The bits above these say that it was spawned, and on which processor.
  constexpr std::uint64_t spawned_numbers = std::uint64_t{1} << 46U;
  return (task.flags & TaskRecord::spawned) != 0 ? task.id % spawned_numbers : task.id;
}

std::string task_text(const TaskRecord& task) {
  return fmt::format("{}task {}", (task.flags & TaskRecord::spawned) != 0 ? "spawned " : "",
                     task_number(task));
}

std::string rank_text(Rank rank) {
  return fmt::format("{}{}", rank.stated ? "rank " : "process #", rank.number);
}

const char* category_key(std::optional<Span::Category> category) {
  return category ? info_of(*category).name : "task";
}

const char* category_title(std::optional<Span::Category> category) {
  return category ? info_of(*category).title : "Task kinds";
}

const char* cause_key(IdleGap::Cause cause) {
  return std::array{"launch", "host", "wait"}.at(static_cast<std::size_t>(cause));
}

std::string cause_text(const IdleGap& gap) {
  if (gap.cause == IdleGap::Cause::host) {
    return gap.name.empty() ? "host, in no range" : "host, in " + short_name(gap.name);
  }
  return gap.cause == IdleGap::Cause::launch     ? "launch latency"
         : gap.name.ends_with("StreamWaitEvent") ? "wait for another stream"
                                                 : "wait on the GPU";
}

std::string counter_text(std::optional<double> value, const std::string& unit) {
  return !value        ? "-"
         : unit == "%" ? fmt::format("{:.0f}%", *value)
                       : units::compact(*value) + unit;
}

bool is_stall(Span::Category category, const std::string& name) {
  return category == Span::Category::stage && name.starts_with("stalled");
}

}  // namespace cagtp::trace
