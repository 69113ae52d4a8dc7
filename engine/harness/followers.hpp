#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <memory>

#include "engine/harness/run_config.hpp"
#include "engine/runtime/recorder.hpp"

/// An experiment on several ranks. Rank 0 runs the trial as a single process would, so it alone
/// decides about repeats, stops and outputs. The others hold an `Experiment::part`, and follow its
/// orders. With one rank, each of these only does the leader's own work.
namespace cagtp::followers {

/// All but `make` and those after it call the Instance's function of that name.
enum class Verb : std::uint8_t { reset, advance, snapshot, check, make, trace, end_trace, leave };

struct Order {
  Verb verb = Verb::leave;
  Purpose purpose = Purpose::time;
  RecorderOptions recorder = {};
  std::array<std::size_t, 3> scene = {};  // its rows, columns and bands; zeros for a table
};

/// Has the followers obey, in the mode of `executor` if there is one, while the leader does `own`.
/// What any rank throws is thrown here. On a follower, it only calls `own`.
void order(const Ranks& ranks, const Order& order, const Executor* executor,
           const std::function<void()>& own);

/// The experiment's instance, and on the followers its parts.
std::unique_ptr<Instance> make(const RunConfig& config, const Setup& setup);

/// The life of a rank other than 0. Returns when the leader calls `dismiss`.
void follow(const Registry& registry);

/// Leaves MPI, with all ranks.
void dismiss();

}  // namespace cagtp::followers
