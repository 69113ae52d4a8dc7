#pragma once

#include <vector>

#include "engine/launches/cuda/block_log.hpp"
#include "engine/launches/cuda/graph_nodes.hpp"
#include "engine/runtime/task_set.hpp"

namespace cagtp::detail {

/// The queues into which launched tasks spawn, and the loop that empties them on the device: one
/// launch per generation and type. No other launch that spawns may run beside that loop.
class Generations {
 public:
  /// Throws InputError if a spawned type is not in the set.
  Generations(int ordinal, const TaskSet& tasks);

  /// Lets a launch spawn.
  void equip(LaunchArguments& arguments) const;

  /// Adds the loop to a graph. `common` has what all launches of the executor share.
  GraphNode add_loop(cudaGraph_t graph, const GraphNodes& after, LaunchArguments common, bool roomy,
                     BlockLog* log) const;

  /// Forgets the tasks that a cancelled run has left. Nothing may be running.
  void clear() const;

 private:
  struct Spawned {
    std::uint8_t kind;
    cudaKernelNodeParams lean;  // see LaunchKernels
    cudaKernelNodeParams roomy;
    Allocation entries;
  };

  std::vector<Spawned> spawned_;
  std::vector<SpawnQueue> empty_;
  Allocation queues_;
};

}  // namespace cagtp::detail
