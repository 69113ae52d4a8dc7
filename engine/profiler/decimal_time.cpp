#include "engine/profiler/decimal_time.hpp"

#include <algorithm>
#include <cstdint>
#include <initializer_list>
#include <string>
#include <utility>

#include <fmt/core.h>

#include "engine/base/errors.hpp"
#include "engine/base/text.hpp"

namespace cagtp::trace {

std::optional<Time> decimal_time(std::string_view text, int digits) {
  constexpr Time most = Time{1} << 62;
  const bool negative = text.starts_with('-');
  text.remove_prefix(negative ? 1 : 0);
  const auto mark = std::ranges::find_if(text, [](char c) { return c == 'e' || c == 'E'; });
  const std::string_view mantissa{text.begin(), mark};
  if (mark != text.end()) {
    std::string_view power{mark + 1, text.end()};
    power.remove_prefix(power.starts_with('+') ? 1 : 0);
    const auto exponent = parse<std::int16_t>(power);
    if (!exponent) {
      return std::nullopt;
    }
    digits += *exponent;
  }
  if (mantissa.empty() || mantissa == ".") {
    return std::nullopt;
  }

  const std::size_t point = std::min(mantissa.find('.'), mantissa.size());
  std::int64_t wanted = static_cast<std::int64_t>(point) + digits;  // digits down to a nanosecond
  Time time = 0;
  for (std::size_t at = 0; at < mantissa.size(); ++at) {
    if (at == point) {
      continue;
    }
    const int digit = mantissa[at] - '0';
    if (digit < 0 || digit > 9 || (wanted > 0 && time > most / 10)) {
      return std::nullopt;
    }
    time = wanted > 0 ? time * 10 + digit : time + (wanted == 0 && digit >= 5 ? 1 : 0);
    --wanted;
  }
  for (; wanted > 0 && time != 0; --wanted) {
    if (time > most / 10) {
      return std::nullopt;
    }
    time *= 10;
  }
  return time >= most ? std::nullopt : std::optional{negative ? -time : time};
}

Time parse_time(std::string_view text) {
  std::string plain = lowercase(text);
  std::erase(plain, ' ');
  if (decimal_time(plain, 9) == 0) {
    return 0;
  }
  for (const auto& [unit, digits] : std::initializer_list<std::pair<std::string_view, int>>{
           {"ns", 0}, {"cycles", 0}, {"us", 3}, {"µs", 3}, {"μs", 3}, {"ms", 6}, {"s", 9}}) {
    if (plain.ends_with(unit)) {
      if (const auto time = decimal_time({plain.data(), plain.size() - unit.size()}, digits)) {
        return *time;
      }
    }
  }
  throw InputError(fmt::format(
      "'{}' is not a time. Give a number and one of ns, us, ms, s or cycles, as in 1.5ms.", text));
}

}  // namespace cagtp::trace
