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

/// `spans`, which are some of `whole`, with only the names and the arguments that they use.
inline Spans excerpt(const Spans& whole, std::span<const Span> spans) {
  using Places = std::unordered_map<std::uint32_t, std::uint32_t>;
  const auto keep = [](const auto& all, std::uint32_t index, auto& kept, Places& places) {
    const auto [entry, fresh] = places.try_emplace(index, kept.size());
    if (fresh) {
      kept.push_back(all.at(index));
    }
    return entry->second;
  };
  Spans piece{.run = whole.run, .spans = {spans.begin(), spans.end()}};
  Places names;
  Places arguments;
  for (Span& span : piece.spans) {
    span.name = keep(whole.names, span.name, piece.names, names);
    if (span.arguments != 0) {
      span.arguments = 1 + keep(whole.arguments, span.arguments - 1, piece.arguments, arguments);
    }
  }
  return piece;
}

}  // namespace cagtp::trace::detail
