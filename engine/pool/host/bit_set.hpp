#pragma once

#include <bit>
#include <cstdint>
#include <vector>

namespace cagtp::detail {

/// A set of workers, visited lowest first.
class BitSet {
 public:
  explicit BitSet(std::uint32_t size) : words_((size + 63) / 64) {}

  void insert(std::uint32_t n) { words_[n / 64] |= std::uint64_t{1} << (n % 64); }
  void erase(std::uint32_t n) { words_[n / 64] &= ~(std::uint64_t{1} << (n % 64)); }

  /// Calls visit(n) for each member while it returns true. It may insert or erase n.
  template <class Visit>
  void for_each(Visit visit) const {
    for (std::uint32_t word = 0; word < words_.size(); ++word) {
      for (std::uint64_t bits = words_[word]; bits != 0; bits &= bits - 1) {
        if (!visit(word * 64 + static_cast<std::uint32_t>(std::countr_zero(bits)))) {
          return;
        }
      }
    }
  }

 private:
  std::vector<std::uint64_t> words_;
};

}  // namespace cagtp::detail
