#pragma once

#include <cstddef>
#include <string>

namespace cagtp {

/// "a, b, c and 9 more": what `word` makes of the first items, for a message.
template <class Items, class Word>
std::string first_few(const Items& items, const Word& word, std::size_t most = 12) {
  std::string text;
  std::size_t count = 0;
  for (auto item = items.begin(); item != items.end() && count < most; ++item) {
    text.append(count++ == 0 ? "" : ", ").append(word(*item));
  }
  if (count < items.size()) {
    text.append(" and ").append(std::to_string(items.size() - count)).append(" more");
  }
  return text;
}

}  // namespace cagtp
