#include "engine/profiler/analysis/wording.hpp"

#include <cmath>

#include <fmt/core.h>

#include "engine/base/units.hpp"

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

std::string change_text(Time change, bool cycles) {
  return (change > 0 ? "+" : "") + time_text(change, cycles);
}

std::string share_text(Time part, Time whole) {
  const double percent =
      whole > 0 ? 100 * static_cast<double>(part) / static_cast<double>(whole) : 0;
  const bool fine = (percent > 0 && percent < 0.95) || (percent > 99.5 && percent < 99.95);
  return fmt::format("{:.{}f}%", percent, fine ? 1 : 0);
}

std::string short_name(const std::string& name, std::size_t most) {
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

std::string rank_text(Rank rank) {
  return fmt::format("{}{}", rank.stated ? "rank " : "process #", rank.number);
}

const char* category_key(std::optional<Span::Category> category) {
  return category ? info_of(*category).name : "task";
}

const char* category_title(std::optional<Span::Category> category) {
  return category ? info_of(*category).title : "Task kinds";
}

bool is_stall(Span::Category category, const std::string& name) {
  return category == Span::Category::stage && name.starts_with("stalled");
}

}  // namespace cagtp::trace
