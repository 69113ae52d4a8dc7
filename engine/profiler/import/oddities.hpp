#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <string>

#include "engine/trace/events.hpp"

namespace cagtp::trace::detail {

/// What an imported file held that was repaired, left out or merely unusual.
enum class Oddity : std::uint8_t {
  no_closing_bracket,
  unreadable,
  without_time,
  unknown_time,
  without_duration,
  end_without_begin,
  begin_without_end,
  too_many_devices,
  too_many_processes,
  out_of_order,
  bad_value,
  inferred_process,
  string_ids,
  not_shown,
};

class Oddities {
 public:
  std::uint64_t& operator[](Oddity oddity) { return counts_.at(static_cast<std::size_t>(oddity)); }
  std::uint64_t operator[](Oddity oddity) const {
    return counts_.at(static_cast<std::size_t>(oddity));
  }

  [[nodiscard]] std::map<std::string, std::uint64_t> by_name() const;

  /// What was imported, and then the counts. It is a warning if something was lost or guessed.
  [[nodiscard]] Notice notice(std::uint64_t slices, const std::string& file) const;

 private:
  std::array<std::uint64_t, static_cast<std::size_t>(Oddity::not_shown) + 1> counts_{};
};

}  // namespace cagtp::trace::detail
