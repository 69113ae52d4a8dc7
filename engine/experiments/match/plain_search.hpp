#pragma once

#include <compare>
#include <cstdint>
#include <string>
#include <vector>

#include "engine/data/texts.hpp"

namespace cagtp::experiments::matching {

inline constexpr std::size_t most_matches = 100'000'000;

struct Found {
  std::uint32_t first;  // byte, among all texts
  std::uint32_t pattern;
  auto operator<=>(const Found&) const = default;
};

/// The reference, which has no automaton and no chunks: at each byte, it looks the patterns up that
/// could begin there. In order. Throws InputError past `most_matches`.
std::vector<Found> plain_search(const data::Texts& texts, const std::vector<std::string>& patterns);

}  // namespace cagtp::experiments::matching
