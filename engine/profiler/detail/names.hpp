#pragma once

#include <cstdint>
#include <deque>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

namespace cagtp::trace::detail {

/// Numbers distinct texts from 0, in the order of their first appearance.
class Names {
 public:
  Names() = default;
  Names(Names&&) noexcept = default;
  Names& operator=(Names&&) noexcept = default;

  std::uint32_t number(std::string_view text) {
    if (const auto known = numbers_.find(text); known != numbers_.end()) {
      return known->second;
    }
    const std::uint32_t fresh = size();
    numbers_.emplace(texts_.emplace_back(text), fresh);
    return fresh;
  }

  [[nodiscard]] const std::string& operator[](std::uint32_t index) const { return texts_[index]; }
  [[nodiscard]] std::uint32_t size() const { return static_cast<std::uint32_t>(texts_.size()); }
  [[nodiscard]] std::vector<std::string> all() const { return {texts_.begin(), texts_.end()}; }

 private:
  std::deque<std::string> texts_;  // never moved, since the keys point into them
  std::unordered_map<std::string_view, std::uint32_t> numbers_;
};

}  // namespace cagtp::trace::detail
