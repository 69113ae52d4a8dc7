#pragma once

#include <charconv>
#include <optional>
#include <string>
#include <string_view>

/// Text as every locale reads it.
namespace cagtp {

/// Of ASCII letters.
inline std::string lowercase(std::string_view text) {
  std::string lower(text);
  for (char& letter : lower) {
    letter = letter >= 'A' && letter <= 'Z' ? static_cast<char>(letter - 'A' + 'a') : letter;
  }
  return lower;
}

/// Nothing unless the whole word is a number of that type.
template <class Number>
std::optional<Number> parse(std::string_view word) {
  Number value{};
  const auto [end, error] = std::from_chars(word.data(), word.data() + word.size(), value);
  return error == std::errc{} && end == word.data() + word.size() ? std::optional{value}
                                                                  : std::nullopt;
}

}  // namespace cagtp
