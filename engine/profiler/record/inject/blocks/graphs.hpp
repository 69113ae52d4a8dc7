#pragma once

#include <deque>
#include <map>
#include <mutex>
#include <vector>

#include "engine/profiler/record/inject/blocks/submission.hpp"

namespace cagtp::trace::detail {

/// Carries what is known of a kernel at its capture over to its replays. Any thread may call it.
///
/// A replay reports nodes of its own, which are copies. So the nth of them with some function and
/// grid is taken for the nth such node of the graph.
class Graphs {
 public:
  struct Contents {
    std::vector<WatchedLaunch> kernels;
    bool whole = true;  // no node hides further kernels
  };

  /// The calling thread's launch has just gone into the graph that the stream captures.
  void note_captured(CUstream stream);

  /// Loads its kernels.
  Contents contents_of(CUgraph graph, Modules& modules);
  void add(CUgraphExec graph, const Contents& contents);
  void remove(CUgraphExec graph);

  /// Gives the launch its node's number, origin and shared memory. Returns the graph's number.
  std::uint32_t identify(CUgraphExec graph, CUgraphNode node, WatchedLaunch& launch);

  /// The kernels of its latest launch, without their rows; none before its first.
  std::vector<WatchedLaunch> launches_of(CUgraphExec graph);
  void remember(CUgraphExec graph, std::vector<WatchedLaunch> launches);

 private:
  using Key = std::pair<std::string, std::array<std::uint32_t, 3>>;
  struct Executable {
    std::uint32_t number = 0;
    std::map<Key, std::deque<WatchedLaunch>> unclaimed;
    std::map<CUgraphNode, WatchedLaunch> nodes;
    std::vector<WatchedLaunch> launches;
  };

  void walk(CUgraph graph, Modules& modules, Contents& contents);

  std::mutex mutex_;
  std::map<CUgraphNode, OriginPtr> origins_;
  std::map<CUgraphExec, Executable> executables_;
  std::uint32_t count_ = 0;
};

}  // namespace cagtp::trace::detail
