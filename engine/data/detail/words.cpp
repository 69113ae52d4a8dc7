#include "engine/data/detail/words.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include <fmt/core.h>

#include "engine/base/first_few.hpp"
#include "engine/base/text.hpp"

namespace cagtp::data::detail {
namespace {

constexpr std::string_view no_break_space = "\u00A0";
constexpr std::string_view digits = "0123456789";

/// Whether the text is like 12,345,678, with `mark` between its groups.
bool is_grouped(std::string_view text, char mark) {
  text.remove_prefix(text.starts_with('-') || text.starts_with('+') ? 1 : 0);
  if (text.size() < 5 || text.size() % 4 == 0 || text.front() == '0') {
    return false;
  }
  for (std::size_t at = 0; at < text.size(); ++at) {
    if ((text.size() - at) % 4 == 0 ? text[at] != mark : text[at] < '0' || text[at] > '9') {
      return false;
    }
  }
  return true;
}

std::string replaced(std::string_view text, std::string_view from, char to) {
  std::string result;
  for (std::size_t at = 0; (at = text.find(from)) != std::string_view::npos;) {
    result.append(text.substr(0, at)) += to;
    text.remove_prefix(at + from.size());
  }
  return result.append(text);
}

/// With a decimal comma, grouped thousands or a typographic minus.
std::optional<Number> parse_styled(std::string_view cell) {
  std::string text = replaced(cell, "\u2212", '-');
  for (const std::string_view gap : {no_break_space, {"\u202F"}, {"\u2019"}, {"'"}}) {
    text = replaced(text, gap, ' ');
  }
  for (const char mark : {',', '.'}) {
    std::string whole = text.substr(0, text.find(mark));
    const std::string fraction = text.substr(whole.size());
    Number number{.mark = fraction.empty() ? '\0' : mark, .doubtful = is_grouped(text, mark)};
    if (is_grouped(whole, ' ')) {
      std::erase(whole, ' ');
    } else if (const char other = mark == ',' ? '.' : ',';
               is_grouped(whole, other) && (whole.size() > 8 || !fraction.empty())) {
      std::erase(whole, other);
      number.mark = mark;
    } else if (whole.find_first_of(".,") != std::string::npos) {
      continue;
    }
    if (const auto value =
            parse_real(fraction.empty() ? whole : whole + '.' + fraction.substr(1))) {
      number.value = *value;
      number.doubtful = number.doubtful && fraction.size() == 4;
      return number;
    }
  }
  return std::nullopt;
}

}  // namespace

void split(std::string_view line, std::vector<std::string_view>& words) {
  const auto blank = [](char c) { return c == ' ' || c == '\t'; };
  words.clear();
  for (auto at = line.begin(); (at = std::find_if_not(at, line.end(), blank)) != line.end();) {
    const auto end = std::find_if(at, line.end(), blank);
    words.emplace_back(at, end);
    at = end;
  }
}

std::string_view trim(std::string_view text) {
  for (std::size_t before = 0; before != text.size();) {
    before = text.size();
    for (const std::string_view blank : {no_break_space, {" "}, {"\t"}}) {
      text.remove_prefix(text.starts_with(blank) ? blank.size() : 0);
      text.remove_suffix(text.ends_with(blank) ? blank.size() : 0);
    }
  }
  return text;
}

std::string plain_spaces(std::string_view text) { return replaced(text, no_break_space, ' '); }

std::string shortened(std::string_view text) {
  // Stray bytes count as no letter, so the bytes have a bound too.
  const std::string shown = fmt::format("{:.40}", text.substr(0, 160));
  return shown.size() == text.size() ? shown : shown + "…";
}

std::string excerpt(std::string_view text) { return fmt::format("{:?}", shortened(text)); }

std::string some_names(std::span<const std::string> names) { return first_few(names, excerpt); }

bool is_missing(std::string_view cell) {
  constexpr std::array<std::string_view, 12> marks{"",     "?",    "-",   ".",    "na",   "n/a",
                                                   "#n/a", "<na>", "nan", "-nan", "null", "none"};
  return cell.size() <= 4 && std::ranges::count(marks, lowercase(cell)) != 0;
}

std::optional<double> parse_real(std::string_view word) {
  word.remove_prefix(word.starts_with('+') && !word.starts_with("+-") ? 1 : 0);
  if (const auto plain = parse<double>(word)) {
    return plain;
  }
  std::string text(word);
  std::ranges::replace_if(text, [](char c) { return c == 'D' || c == 'd'; }, 'e');
  if (const auto fortran = parse<double>(text)) {
    return fortran;
  }
  // What a double cannot hold becomes zero or infinity.
  const auto wide = parse<long double>(text);
  return wide ? std::optional{static_cast<double>(*wide)} : std::nullopt;
}

std::optional<Number> parse_number(std::string_view cell) {
  constexpr std::size_t longest = 400;
  std::optional<Number> number;
  if (const auto plain = parse<double>(cell)) {
    const bool point = cell.find('.') != std::string_view::npos;
    number = {*plain, point ? '.' : '\0', point && is_grouped(cell, '.')};
  } else if (cell.size() <= longest && cell.find_first_of(digits) != std::string_view::npos) {
    number = parse_styled(cell);
  }
  return number && std::isfinite(number->value) ? number : std::nullopt;
}

}  // namespace cagtp::data::detail
