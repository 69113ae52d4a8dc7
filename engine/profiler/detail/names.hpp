#pragma once

#include <algorithm>
#include <cstdint>
#include <deque>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace cagtp::trace::detail {

/// Numbers distinct texts from 0, in the order of their first appearance.
class Names {
 public:
  std::uint32_t number(std::string_view text) {
    if (2 * texts_.size() >= slots_.size()) {
      grow();
    }
    const auto hash = static_cast<std::uint32_t>(std::hash<std::string_view>{}(text));
    for (std::size_t at = hash;; ++at) {
      Slot& slot = slots_[at & (slots_.size() - 1)];
      if (slot.number == unused) {
        texts_.emplace_back(text);
        slot = {hash, size() - 1};
        return slot.number;
      }
      if (slot.hash == hash && texts_[slot.number] == text) {
        return slot.number;
      }
    }
  }

  /// The reference lasts as long as this does.
  [[nodiscard]] const std::string& operator[](std::uint32_t index) const { return texts_[index]; }
  [[nodiscard]] std::uint32_t size() const { return static_cast<std::uint32_t>(texts_.size()); }
  [[nodiscard]] std::vector<std::string> all() const { return {texts_.begin(), texts_.end()}; }

 private:
  static constexpr std::uint32_t unused = UINT32_MAX;
  struct Slot {
    std::uint32_t hash = 0;
    std::uint32_t number = unused;
  };

  void grow() {
    std::vector<Slot> larger(std::max<std::size_t>(16, 2 * slots_.size()));
    for (const Slot& slot : slots_) {
      std::size_t at = slot.hash;
      while (slot.number != unused && larger[at & (larger.size() - 1)].number != unused) {
        ++at;
      }
      if (slot.number != unused) {
        larger[at & (larger.size() - 1)] = slot;
      }
    }
    slots_ = std::move(larger);
  }

  std::deque<std::string> texts_;
  /// A power of two of them. An import looks up millions of texts, and the nodes of an
  /// unordered_map cost it a quarter of its time.
  std::vector<Slot> slots_;
};

}  // namespace cagtp::trace::detail
