#include "engine/experiments/match/automaton.hpp"

#include <algorithm>
#include <array>
#include <string_view>

#include <fmt/core.h>

#include "engine/base/errors.hpp"
#include "engine/base/units.hpp"

namespace cagtp::experiments::matching {
namespace {

using kernels::match::Automaton;

constexpr std::size_t most_table_entries = std::size_t{1} << 28U;

/// The distinct prefixes, the empty one included.
std::size_t count_states(const std::vector<std::string>& patterns) {
  std::vector<std::string_view> sorted{patterns.begin(), patterns.end()};
  std::ranges::sort(sorted);
  std::size_t states = 1;
  std::string_view before;
  for (const std::string_view pattern : sorted) {
    states += static_cast<std::size_t>(pattern.end() - std::ranges::mismatch(pattern, before).in1);
    before = pattern;
  }
  return states;
}

void assign_classes(Automaton& automaton, const std::vector<std::string>& patterns) {
  std::array<bool, 256> used{};
  for (const std::string& pattern : patterns) {
    for (const unsigned char byte : pattern) {
      used[byte] = true;
    }
    automaton.overlap = std::max(automaton.overlap, static_cast<std::uint32_t>(pattern.size() - 1));
  }
  automaton.classes = std::ranges::count(used, false) > 0 ? 1 : 0;
  for (std::size_t byte = 0; byte < used.size(); ++byte) {
    automaton.class_of[byte] = static_cast<std::uint8_t>(used[byte] ? automaton.classes++ : 0);
  }
}

}  // namespace

DeviceAutomaton::DeviceAutomaton(const Device& device, const std::vector<std::string>& patterns) {
  Automaton automaton{};
  assign_classes(automaton, patterns);
  const std::size_t classes = automaton.classes;
  const std::size_t states = count_states(patterns);
  if (states * classes > most_table_entries) {
    throw InputError{fmt::format(
        "The patterns need a table of {} ({} prefixes × {} kinds of byte), and the limit is {}. "
        "Search for fewer at a time.",
        units::bytes(4 * states * classes), units::count(states), classes,
        units::bytes(4 * most_table_entries))};
  }

  // The trie. No edge leads to the root, so 0 stands for none.
  std::vector<std::uint32_t> next(states * classes);
  std::vector endings(states, Automaton::Ending{Automaton::none, Automaton::none});
  std::uint32_t made = 0;
  for (std::uint32_t number = 0; number < patterns.size(); ++number) {
    std::uint32_t state = 0;
    for (const unsigned char byte : patterns[number]) {
      std::uint32_t& edge = next[state * classes + automaton.class_of[byte]];
      state = edge = edge != 0 ? edge : ++made;
    }
    endings[state].pattern = number;
  }

  // Breadth first, so that the row of a state's longest proper suffix is complete before its own.
  std::vector<std::uint32_t> suffix(states);
  std::vector<std::uint32_t> order{0};
  for (std::size_t turn = 0; turn < order.size(); ++turn) {
    const std::uint32_t state = order[turn];
    for (std::size_t c = 0; c < classes; ++c) {
      std::uint32_t& edge = next[state * classes + c];
      const std::uint32_t fallback = state == 0 ? 0 : next[suffix[state] * classes + c];
      if (edge == 0) {
        edge = fallback;
        continue;
      }
      const std::uint32_t shorter = suffix[edge] = fallback & ~Automaton::ends_pattern;
      if (endings[edge].pattern == Automaton::none) {
        endings[edge] = endings[shorter];
      } else if (fallback != shorter) {
        endings[edge].shorter = shorter;
      }
      order.push_back(edge);
      edge |= endings[edge].pattern != Automaton::none ? Automaton::ends_pattern : 0;
    }
  }

  next_ = {device, next};
  endings_ = {device, endings};
  automaton.next = next_.data();
  automaton.endings = endings_.data();
  automaton_ = {device, std::vector{automaton}};
}

}  // namespace cagtp::experiments::matching
