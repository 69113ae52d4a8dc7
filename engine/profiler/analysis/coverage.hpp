#pragma once

#include <algorithm>
#include <vector>

#include "engine/trace/records.hpp"

namespace cagtp::trace::detail {

/// A union of intervals. All are added, then it is closed, and then it is asked.
class Coverage {
 public:
  void add(Time from, Time to) {
    if (from < to && !join(pieces_, {from, to})) {
      pieces_.push_back({from, to});
    }
  }

  void close() {
    std::ranges::sort(pieces_, {}, &Piece::from);
    std::vector<Piece> joined;
    for (const Piece& piece : pieces_) {
      if (!join(joined, piece)) {
        joined.push_back(
            {piece.from, piece.to, joined.empty() ? 0 : until(joined.back(), piece.from)});
      }
    }
    pieces_ = std::move(joined);
  }

  [[nodiscard]] Time within(Time from, Time to) const { return until(to) - until(from); }

 private:
  struct Piece {
    Time from = 0;
    Time to = 0;
    Time before = 0;  // the length of the earlier pieces
  };

  static bool join(std::vector<Piece>& pieces, const Piece& piece) {
    if (pieces.empty() || piece.from > pieces.back().to || piece.to < pieces.back().from) {
      return false;
    }
    pieces.back().from = std::min(pieces.back().from, piece.from);
    pieces.back().to = std::max(pieces.back().to, piece.to);
    return true;
  }

  static Time until(const Piece& piece, Time time) {
    return piece.before + std::min(time, piece.to) - piece.from;
  }

  [[nodiscard]] Time until(Time time) const {
    const auto later = std::ranges::upper_bound(pieces_, time, {}, &Piece::from);
    return later == pieces_.begin() ? 0 : until(*(later - 1), time);
  }

  std::vector<Piece> pieces_;
};

}  // namespace cagtp::trace::detail
