#include "engine/experiments/match/plain_search.hpp"

#include <algorithm>
#include <atomic>
#include <bit>
#include <cstring>
#include <set>
#include <string_view>
#include <unordered_map>
#include <utility>

#include <fmt/core.h>

#include "engine/base/errors.hpp"
#include "engine/base/in_parallel.hpp"
#include "engine/base/units.hpp"
#include "engine/runtime/device.hpp"

namespace cagtp::experiments::matching {
namespace {

/// The patterns whose first `key_bytes` tell which lengths are worth looking up.
struct PrefixIndex {
  static constexpr unsigned filter_bits = 20;

  std::size_t key_bytes;
  std::vector<bool> filter = std::vector<bool>(std::size_t{1} << filter_bits);
  std::unordered_map<std::uint64_t, std::set<std::size_t>> lengths = {};

  /// Of at least `key_bytes`.
  [[nodiscard]] std::uint64_t key_of(std::string_view text) const {
    std::uint64_t word = 0;
    if (text.size() >= sizeof word) {
      std::memcpy(&word, text.data(), sizeof word);
    } else {
      std::memcpy(&word, text.data(), text.size());
    }
    return word << (64 - 8 * key_bytes);
  }
  static std::size_t place_of(std::uint64_t key) {
    return (key ^ key >> 32U) * 0x9e3779b97f4a7c15U >> (64 - filter_bits);
  }
};

}  // namespace

std::vector<Found> plain_search(const data::Texts& texts,
                                const std::vector<std::string>& patterns) {
  std::unordered_map<std::string_view, std::uint32_t> numbers;
  std::vector<PrefixIndex> indexes;
  for (const std::string& pattern : patterns) {
    numbers.emplace(pattern, numbers.size());
    const std::size_t key_bytes = std::bit_floor(std::min<std::size_t>(pattern.size(), 8));
    const auto known = std::ranges::find(indexes, key_bytes, &PrefixIndex::key_bytes);
    PrefixIndex& index =
        known != indexes.end() ? *known : indexes.emplace_back(PrefixIndex{key_bytes});
    index.filter[PrefixIndex::place_of(index.key_of(pattern))] = true;
    index.lengths[index.key_of(pattern)].insert(pattern.size());
  }

  std::vector<std::vector<Found>> by_text(texts.ends.size());
  std::atomic<std::size_t> count{0};
  in_parallel(cpu().sms(), by_text.size(), [&](std::size_t text) {
    for (std::size_t at = texts.begin(text); at < texts.ends[text] && count <= most_matches; ++at) {
      const std::string_view rest{texts.bytes.data() + at, texts.ends[text] - at};
      for (const PrefixIndex& index : indexes) {
        const std::uint64_t key = index.key_of(rest);
        const auto lengths = index.filter[PrefixIndex::place_of(key)] ? index.lengths.find(key)
                                                                      : index.lengths.end();
        if (lengths == index.lengths.end()) {
          continue;
        }
        for (const std::size_t length : lengths->second) {
          const auto number =
              length <= rest.size() ? numbers.find(rest.substr(0, length)) : numbers.end();
          if (number != numbers.end()) {
            by_text[text].push_back({static_cast<std::uint32_t>(at), number->second});
            ++count;
          }
        }
      }
    }
    std::ranges::sort(by_text[text]);
  });
  if (count > most_matches) {
    throw InputError{fmt::format(
        "There are more than {} matches, which is the limit. Leave out the shortest patterns, or "
        "search less text at a time.",
        units::count(most_matches))};
  }
  std::vector<Found> all;
  all.reserve(count);
  for (std::vector<Found>& found : by_text) {
    std::ranges::copy(std::exchange(found, {}), std::back_inserter(all));
  }
  return all;
}

}  // namespace cagtp::experiments::matching
