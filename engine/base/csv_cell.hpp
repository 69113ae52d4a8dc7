#pragma once

#include <string>
#include <string_view>

#include <csv.h>

namespace cagtp {

/// A spreadsheet computes a cell that begins like a formula, even in quotes.
inline bool looks_like_formula(std::string_view text) {
  const bool negative_number =
      text.size() > 1 && text[0] == '-' && text.find_first_not_of("0123456789.", 1) == text.npos;
  const std::size_t sign = text.find_first_of("=+-@\t\r");
  return sign != text.npos && sign == text.find_first_not_of(' ') && !negative_number;
}

/// In quotes, and behind an apostrophe if it looks like a formula.
inline std::string quoted_csv_cell(std::string_view text) {
  const std::string safe = (looks_like_formula(text) ? "'" : "") + std::string{text};
  std::string cell(2 * safe.size() + 2, '\0');
  cell.resize(csv_write(cell.data(), cell.size(), safe.data(), safe.size()));
  return cell;
}

/// The same, but bare where that is safe.
inline std::string csv_cell(std::string_view text) {
  return looks_like_formula(text) || text.find_first_of(",;\"\t\r\n") != text.npos
             ? quoted_csv_cell(text)
             : std::string{text};
}

}  // namespace cagtp
