#pragma once

#include "engine/base/ranks.hpp"
#include "engine/trace/records.hpp"

namespace cagtp {

/// From a rank's steady clock to the leader's. Making it and `check` are collective.
class RankClock {
 public:
  explicit RankClock(const Ranks& ranks) : ranks_{ranks}, first_{sample()}, last_{first_} {}

  /// Takes a second sample, which gives the drift.
  void check() { last_ = sample(); }

  /// 0 stands for no time, and stays.
  [[nodiscard]] trace::Time to_leader(trace::Time own) const;
  [[nodiscard]] trace::Time error() const { return std::max(first_.error, last_.error); }

 private:
  struct Sample {
    trace::Time time = 0;
    trace::Time offset = 0;
    trace::Time error = 0;
  };
  [[nodiscard]] Sample sample() const;

  Ranks ranks_;
  Sample first_;
  Sample last_;
};

}  // namespace cagtp
