#include "engine/algorithms/svm/text_rows.hpp"

#include <algorithm>
#include <cfloat>
#include <cmath>

#include <fmt/core.h>

#include "engine/base/errors.hpp"
#include "engine/data/detail/words.hpp"

namespace cagtp::svm {

TextRows::TextRows(std::string_view text, std::string name) : rest_{text}, name_{std::move(name)} {}

bool TextRows::next() {
  words_.clear();
  while (words_.empty() && !rest_.empty()) {
    const std::string_view line = rest_.substr(0, rest_.find('\n'));
    rest_.remove_prefix(std::min(rest_.size(), line.size() + 1));
    ++line_;
    data::detail::split(line.substr(0, line.find('\r')), words_);
  }
  return !words_.empty();
}

double TextRows::real(std::string_view word) const {
  const auto value = data::detail::parse_real(word);
  if (!value || !(std::abs(*value) <= FLT_MAX)) {
    refuse(fmt::format("{} is not a finite number with a decimal point. Save the file again.",
                       data::detail::excerpt(word)));
  }
  return *value;
}

int TextRows::integer(std::string_view word, int least, int most) const {
  const auto value = data::detail::parse_real(word);
  if (!value || *value != std::floor(*value) || *value < least || *value > most) {
    refuse(fmt::format("{} is not a whole number from {} to {}.", data::detail::excerpt(word),
                       least, most));
  }
  return static_cast<int>(*value);
}

void TextRows::refuse(const std::string& cause) const {
  throw InputError{fmt::format("{}, line {}: {}", name_, line_, cause)};
}

}  // namespace cagtp::svm
