#pragma once

#include <cstdint>
#include <map>

#include "engine/trace/protocol/requests.hpp"

namespace cagtp::ui {

/// The settings that a loop has been sent and has not refused. It may run older ones than the
/// user's, since it takes a change only between passes.
class LoopSettings {
 public:
  /// The `loop` request comes first, and then each `set`.
  void add(std::uint64_t request, const trace::Settings& settings);

  /// The loop now runs these. Returns whether it has thereby given up the newest.
  bool adopt(std::uint64_t request);
  /// These never reached the loop. Returns whether they were the newest.
  bool refuse(std::uint64_t request);

  /// Until then, events answer the requests ahead of the loop, and there is no `running`.
  [[nodiscard]] bool hasBegun() const { return running_ != 0; }
  [[nodiscard]] const trace::Settings& running() const { return sent_.at(running_); }
  [[nodiscard]] const trace::Settings& newest() const { return sent_.rbegin()->second; }

 private:
  std::map<std::uint64_t, trace::Settings> sent_;
  std::uint64_t running_ = 0;
};

}  // namespace cagtp::ui
