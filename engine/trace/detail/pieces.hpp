#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <unordered_map>

#include "engine/trace/events.hpp"

/// Cuts many records into several events.
namespace cagtp::trace::detail {

/// Few enough to stay in the cache while each column is read in turn.
inline constexpr std::size_t records_an_event = 16384;

/// Visits once even if there are no rows.
template <class Row>
void for_each_piece(std::span<const Row> rows, const auto& visit) {
  do {
    const std::size_t count = std::min(rows.size(), records_an_event);
    visit(rows.first(count));
    rows = rows.subspan(count);
  } while (!rows.empty());
}

/// `spans`, which are some of `whole`, with only the names that they use.
inline Spans excerpt(const Spans& whole, std::span<const Span> spans) {
  Spans piece{.run = whole.run, .spans = {spans.begin(), spans.end()}};
  std::unordered_map<std::uint32_t, std::uint32_t> renumbered;
  for (Span& span : piece.spans) {
    const auto [entry, fresh] = renumbered.try_emplace(span.name, piece.names.size());
    if (fresh) {
      piece.names.push_back(whole.names.at(span.name));
    }
    span.name = entry->second;
  }
  return piece;
}

}  // namespace cagtp::trace::detail
