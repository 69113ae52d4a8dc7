#include "engine/profiler/argument_lists.hpp"

#include <algorithm>
#include <bit>
#include <functional>

namespace cagtp::trace {
namespace {

std::size_t hash_of(const Arguments& arguments) {
  std::size_t hash = 0;
  for (const auto& [name, value] : arguments) {
    for (const std::size_t part :
         {std::hash<std::string>{}(name), std::hash<Argument::Value>{}(value)}) {
      hash = std::rotl((hash ^ part) * 0x9E37'79B9'7F4A'7C15U, 31);
    }
  }
  return hash;
}

/// Reals are compared by their bits, or every NaN would take an entry of its own.
bool identical(const Argument& a, const Argument& b) {
  const auto* first = std::get_if<double>(&a.value);
  const auto* second = std::get_if<double>(&b.value);
  return first != nullptr && second != nullptr
             ? a.name == b.name &&
                   std::bit_cast<std::uint64_t>(*first) == std::bit_cast<std::uint64_t>(*second)
             : a == b;
}

}  // namespace

std::uint32_t ArgumentLists::number(const Arguments& arguments) {
  if (arguments.empty()) {
    return 0;
  }
  const std::size_t hash = hash_of(arguments);
  for (auto [entry, end] = by_hash_.equal_range(hash); entry != end; ++entry) {
    if (std::ranges::equal((*this)[entry->second], arguments, identical)) {
      return entry->second;
    }
  }
  if (free_.empty()) {
    lists_.emplace_back();
    free_.push_back(static_cast<std::uint32_t>(lists_.size()));
  }
  const std::uint32_t fresh = free_.back();
  free_.pop_back();
  lists_[fresh - 1] = arguments;
  by_hash_.emplace(hash, fresh);
  return fresh;
}

std::vector<std::uint32_t> ArgumentLists::numbers(const Spans& spans) {
  std::vector<std::uint32_t> result{0};
  for (const Arguments& arguments : spans.arguments) {
    result.push_back(number(arguments));
  }
  return result;
}

const Arguments& ArgumentLists::operator[](std::uint32_t number) const {
  static const Arguments none;
  return number == 0 ? none : lists_[number - 1];
}

void ArgumentLists::keep(const std::vector<bool>& used) {
  std::erase_if(by_hash_, [&](const auto& entry) {
    if (!used[entry.second]) {
      lists_[entry.second - 1] = Arguments{};
      free_.push_back(entry.second);
    }
    return !used[entry.second];
  });
}

}  // namespace cagtp::trace
