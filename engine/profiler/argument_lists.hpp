#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <unordered_map>
#include <vector>

#include "engine/trace/events.hpp"

namespace cagtp::trace {

/// Numbers distinct lists of arguments from 1, as Span::arguments does. The empty list is 0.
class ArgumentLists {
 public:
  std::uint32_t number(const Arguments& arguments);

  /// The number here for each number that the spans of `spans` may have.
  std::vector<std::uint32_t> numbers(const Spans& spans);

  /// The reference lasts until the list is forgotten.
  [[nodiscard]] const Arguments& operator[](std::uint32_t number) const;
  /// The highest number in use, or once in use.
  [[nodiscard]] std::size_t size() const { return lists_.size(); }
  /// As Spans::arguments.
  [[nodiscard]] std::vector<Arguments> all() const { return {lists_.begin(), lists_.end()}; }

  /// Forgets the lists whose numbers are not `used`. The others keep theirs.
  void keep(const std::vector<bool>& used);

 private:
  std::deque<Arguments> lists_;
  std::unordered_multimap<std::size_t, std::uint32_t> by_hash_;
  std::vector<std::uint32_t> free_;
};

}  // namespace cagtp::trace
