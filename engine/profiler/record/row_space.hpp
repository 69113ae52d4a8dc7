#pragma once

#include <algorithm>
#include <cstdint>
#include <map>
#include <optional>

#include "engine/trace/records.hpp"

namespace cagtp::trace::detail {

struct Rows {
  std::uint32_t first = 0;
  std::uint32_t count = 0;
  bool operator==(const Rows&) const = default;
};

/// Which rows of a table are free. A kernel that runs for long holds up none but its own.
class RowSpace {
 public:
  explicit RowSpace(std::uint32_t rows) : pieces_{{0, rows}}, free_(rows) {}

  /// Nothing unless that many lie together, and `spare` others stay free.
  std::optional<Rows> take(std::uint64_t count, std::uint32_t spare = 0) {
    const auto piece =
        std::ranges::find_if(pieces_, [&](const auto& each) { return each.second >= count; });
    if (count + spare > free_ || piece == pieces_.end()) {
      return std::nullopt;
    }
    const Rows taken{piece->first, static_cast<std::uint32_t>(count)};
    auto rest = pieces_.extract(piece);
    rest.key() += taken.count;
    rest.mapped() -= taken.count;
    if (rest.mapped() != 0) {
      pieces_.insert(std::move(rest));
    }
    free_ -= taken.count;
    return taken;
  }

  void give_back(Rows rows) {
    free_ += rows.count;
    if (const auto next = pieces_.extract(rows.first + rows.count)) {
      rows.count += next.mapped();
    }
    const auto later = pieces_.upper_bound(rows.first);
    if (later != pieces_.begin() &&
        std::prev(later)->first + std::prev(later)->second == rows.first) {
      std::prev(later)->second += rows.count;
    } else {
      pieces_.emplace(rows.first, rows.count);
    }
  }

 private:
  std::map<std::uint32_t, std::uint32_t> pieces_;  // their counts, by their first rows
  std::uint32_t free_;
};

/// Bounds the rate at which blocks are kept. Once it is spent, it refuses all until it has half
/// refilled, so that what is kept comes in stretches that are whole.
class BlockAllowance {
 public:
  static constexpr double burst = 8e6;
  static constexpr double per_second = 5e5;

  bool spend(std::uint64_t blocks, Time time) {
    left_ = std::min(burst, left_ + per_second * 1e-9 * static_cast<double>(time - asked_));
    asked_ = time;
    spent_ = left_ < (spent_ ? burst / 2 : 0);
    left_ -= spent_ ? 0 : static_cast<double>(blocks);
    return !spent_;
  }

 private:
  double left_ = burst;
  Time asked_ = 0;
  bool spent_ = false;
};

}  // namespace cagtp::trace::detail
