#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

/// The words and numbers of a line of text, the same in every locale.
namespace cagtp::data::detail {

/// At runs of spaces and tabs.
void split(std::string_view line, std::vector<std::string_view>& words);

/// Without surrounding spaces, tabs and no-break spaces.
std::string_view trim(std::string_view text);

/// With a space for each no-break space.
std::string plain_spaces(std::string_view text);

/// The first 40 letters.
std::string shortened(std::string_view text);

/// That in quotes, with escapes for what is not safe to print.
std::string excerpt(std::string_view text);

/// The excerpts of the first dozen, with commas between them.
std::string some_names(std::span<const std::string> names);

/// Whether the cell is empty, or says that its value is missing, as NA, NaN and ? do.
bool is_missing(std::string_view cell);

/// As C and Fortran print numbers.
std::optional<double> parse_real(std::string_view word);

/// A finite number as a spreadsheet of any country shows it.
struct Number {
  double value = 0;
  char mark = 0;          // the decimal mark that it has or implies: '.', ',' or none
  bool doubtful = false;  // like 1,234: if the mark groups thousands, it is 1000 times `value`
};
std::optional<Number> parse_number(std::string_view cell);

}  // namespace cagtp::data::detail
