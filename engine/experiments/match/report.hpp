#pragma once

#include <string>
#include <vector>

#include "engine/experiments/match/plain_search.hpp"
#include "engine/trace/results.hpp"

/// `found` is in order.
namespace cagtp::experiments::matching {

trace::Table commonest_patterns(const data::Patterns& list, const std::vector<Found>& found);
trace::Table first_matches(const data::Texts& texts, const data::Patterns& list,
                           const std::vector<Found>& found);

/// One row per match. Throws Error.
void save_matches(const std::string& path, const data::Texts& texts, const data::Patterns& list,
                  const std::vector<Found>& found);

}  // namespace cagtp::experiments::matching
