#include "engine/data/detail/names.hpp"

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <map>
#include <memory>

#include <fmt/core.h>
#include <utf8proc.h>

#include "engine/base/text.hpp"
#include "engine/data/detail/words.hpp"

namespace cagtp::data::detail {
namespace {

/// Nothing if the text is not UTF-8.
std::optional<std::string> normalised(std::string_view text, bool fold_case) {
  utf8proc_uint8_t* mapped = nullptr;
  const utf8proc_ssize_t size = utf8proc_map(
      reinterpret_cast<const utf8proc_uint8_t*>(text.data()), std::ssize(text), &mapped,
      static_cast<utf8proc_option_t>(UTF8PROC_STABLE | UTF8PROC_COMPOSE |
                                     (fold_case ? UTF8PROC_CASEFOLD : 0)));
  const std::unique_ptr<utf8proc_uint8_t, void (*)(void*)> owned{mapped, std::free};
  if (size < 0) {
    return std::nullopt;
  }
  return std::string{reinterpret_cast<const char*>(mapped), static_cast<std::size_t>(size)};
}

std::string loose_name(std::string_view name) {
  std::string key = plain_spaces(name);
  std::ranges::replace_if(key, [](char c) { return c == '\n' || c == '\r' || c == '\t'; }, ' ');
  key.erase(std::ranges::unique(key, [](char a, char b) { return a == ' ' && b == ' '; }).begin(),
            key.end());
  if (const auto folded = normalised(key, true); folded && key.find("\uFFFD") == key.npos) {
    return whole_number(*folded).value_or(*folded);
  }
  // A saved model has U+FFFD where its table had bytes of another encoding.
  std::erase_if(key, [](unsigned char c) { return c > 127; });
  return lowercase(key);
}

bool is_numbered(std::span<const std::string> names) {
  const auto numbers =
      std::ranges::count_if(names, [](const auto& name) { return parse<int>(name).has_value(); });
  return 2 * numbers >= std::ssize(names) &&
         std::ranges::any_of(names, [](const auto& name) { return name == "0" || name == "1"; });
}

}  // namespace

std::string composed(std::string_view text) {
  return normalised(text, false).value_or(std::string{text});
}

std::optional<std::string> whole_number(std::string_view text) {
  const auto number = parse_number(text);
  if (!number || number->value != std::floor(number->value)) {
    return std::nullopt;
  }
  if (const std::size_t letter = text.find_first_of("eEdD"); letter != text.npos) {
    // Programs print an exponent with its sign.
    return text.substr(letter + 1).starts_with('+')
               ? std::optional{fmt::format("{:.0f}", number->value + 0.0)}
               : std::nullopt;
  }
  // By its digits, of which it may have more than a double.
  text.remove_prefix(std::min(text.find_first_of("0123456789.,"), text.size()));
  std::string_view whole = text.substr(0, text.find_first_of(".,"));
  const std::string_view fraction = text.substr(whole.size());
  if (whole.find_first_not_of("0123456789") != whole.npos ||
      fraction.find_first_not_of('0', 1) != fraction.npos || fraction == ",000") {
    return std::nullopt;
  }
  whole.remove_prefix(std::min(whole.find_first_not_of('0'), whole.size()));
  return whole.empty() ? "0" : fmt::format("{}{}", number->value < 0 ? "-" : "", whole);
}

bool is_label_list(std::string_view text) {
  return text.find(',') != text.npos && text.find_first_not_of("0123456789+-, ") == text.npos &&
         text.find_first_of("0123456789") != text.npos;
}

std::vector<std::optional<std::size_t>> match_names(std::span<const std::string> wanted,
                                                    std::span<const std::string> names) {
  std::vector<std::optional<std::size_t>> places(wanted.size());
  std::vector<bool> taken(names.size());
  for (const auto key_of : {composed, loose_name}) {
    std::multimap<std::string, std::size_t> open;
    for (std::size_t place = 0; place < names.size(); ++place) {
      if (!taken[place]) {
        open.emplace(key_of(names[place]), place);
      }
    }
    for (std::size_t w = 0; w < wanted.size(); ++w) {
      const std::string key = key_of(wanted[w]);
      if (const auto first = open.lower_bound(key);
          !places[w] && first != open.end() && first->first == key) {
        places[w] = first->second;
        taken[first->second] = true;
        open.erase(first);
      }
    }
  }
  return places;
}

bool are_comparable(std::span<const std::string> first, std::span<const std::string> second) {
  return !first.empty() && !second.empty() && is_numbered(first) == is_numbered(second);
}

}  // namespace cagtp::data::detail
