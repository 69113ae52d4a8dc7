#pragma once

#include <cstdint>

#include "engine/pool/protocol/child_store.hpp"
#include "engine/pool/protocol/shared_state.hpp"

/// The memory of the device queue.
///
/// A plan goes to the device whole, as an *image*: its nodes, counters, further edges and
/// descriptors. A node that is ready becomes *tokens* in the queue, at most one per worker. Whoever
/// holds a token runs tasks of that node until none is left, and the last token to end releases the
/// nodes that waited.
namespace cagtp::detail {

inline constexpr std::uint32_t priority_levels = 3;

/// Everything needed to release a node, kept at the edge's origin to save a load.
struct alignas(16) Edge {
  std::uint32_t node;
  std::uint32_t waits : 30;  // 0 for the edge to the lanes, whose token t goes to node + t
  std::uint32_t priority : 2;
  std::uint16_t tokens : 15;
  std::uint16_t closes : 1;  // it leads to the last node, which only waits for several
  // With one queue per worker, token t goes to first_home + (turn + t) mod homes.
  std::uint16_t first_home;
  std::uint16_t homes;
  std::uint16_t turn;
};

/// An entry's place in its lane; see Lane. A counter or cell of 0 stands for none.
struct Stage {
  static constexpr std::uint32_t most_waits = 8;
  static constexpr std::uint32_t most_counters = 1U << 18U;
  enum Flags : std::uint16_t {
    first = 1,  // of its lane, so it waits for the round before
    last = 2,
    keeps = 4,    // its task is lent the worker's kept memory
    forgets = 8,  // and what is there may have been overwritten
    plain = 16,   // it has one task, and the next entry does not forget
  };

  /// A counter, and above it the arrivals in a round, less one.
  struct Wait {
    std::uint32_t word;

    static Wait of(std::uint32_t counter, std::uint32_t arrivals) {
      return {counter + (arrivals - 1) * most_counters};
    }
    [[nodiscard]] CAGTP_HOST_DEVICE std::uint32_t counter() const { return word % most_counters; }
    [[nodiscard]] CAGTP_HOST_DEVICE std::uint32_t arrivals() const {
      return word / most_counters + 1;
    }
  };

  std::uint32_t next;  // node
  std::uint32_t tasks_a_round;
  std::uint32_t own_counter;
  std::uint32_t batch_counter;
  std::uint32_t own_contribution;    // the cell that it writes
  std::uint32_t first_contribution;  // of those that it waits for
  std::uint16_t contributions;
  std::uint16_t lane;
  std::uint16_t lanes;
  std::uint16_t flags;
  Wait waits[most_waits];
};

struct alignas(16) Node {
  static constexpr std::uint32_t inline_edges = 4;
  static constexpr std::uint32_t read_ahead = 4;  // nodes, by a Chain; an image has room for that
  enum Flags : std::uint8_t {
    remote = 1,
    last = 2,
    host_step = 4,
    notifies = 8,
    chained = 16,  // one task, whose one successor waits for nothing else and may run anywhere
    linked = 32,   // chained, and both are tasks with their descriptors inline that tell no queue
    staged = 64,   // it is an entry of a lane, with a Stage in place of edges
    even = 128,    // a token has every nth task, and claims none
  };

  Payload payload;  // the descriptor, or a Remote
  std::uint32_t count;
  std::uint32_t first_index;
  std::uint32_t position;
  std::uint32_t edge_count;  // of an entry, its waits
  std::uint32_t more_edges;  // those after the inline ones, in Edges from the image's start
  std::uint16_t tokens;
  std::uint8_t kind;
  std::uint8_t flags;
  union {
    Edge edges[inline_edges];
    Stage stage;
  };
};
static_assert(sizeof(Node) == 128);

/// Counts in its upper half and counts spoiled arrivals in its lower, so one atomic does both.
using Tally = std::uint64_t;
inline constexpr Tally tally_one = Tally{1} << 32U;

/// Counts run on from round to round and from run to run, and are complete at a multiple of the
/// epoch. Clearing them would cost a fence on every dependency. A spoiled run ruins its image.
///
/// Lanes share out their counters as the Stages say. There, `ended` counts the lanes that have left
/// in counter 0, and the spawned tasks of lane n in counter n + 1.
struct alignas(32) NodeCounters {
  Tally arrived;          // edges
  Tally ended;            // tokens and spawned tasks, less the spawns
  std::uint32_t claimed;  // tasks beyond each token's first
};

CAGTP_HOST_DEVICE inline NodeCounters& counters_of(const Round& round, std::uint32_t node) {
  return reinterpret_cast<NodeCounters*>(const_cast<Node*>(round.nodes + round.node_count))[node];
}

/// The task that a claim gives is this plus the counter's answer, and may be past the node's last.
/// Every task that runs makes one claim.
CAGTP_HOST_DEVICE inline std::uint32_t first_claim(const Round& round, const Node& node) {
  return node.tokens - (round.epoch - 1) * node.count;
}

/// A plan or a single task that the host has handed over.
struct alignas(64) JobRow {
  Round round;  // for spawned tasks, whose messages have no room for it
  Tally ended;  // of a single task, as NodeCounters::ended
  // See Succession.
  std::uint32_t meeting;
  std::uint32_t spoiled;
  alignas(16) Message waiting;
};

struct QueueEnds {
  alignas(128) std::uint32_t head;
  alignas(128) std::uint32_t tail;
};

/// The queues of one home. Workers wait in the first; the others hold higher priorities.
struct Home {
  QueueEnds ends[priority_levels];
  alignas(128) std::int32_t waiting[priority_levels];  // entries not yet claimed; [0] is unused
};

/// In host memory, for each worker.
// NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): each side writes its own cache line
struct alignas(64) StampWords {
  std::uint64_t dropped;
  std::uint64_t dropped_time;
  SealedStart start;
  alignas(64) std::uint32_t read;  // by the host
};

/// What a worker has in hand. Only its counts of spawns are of use in the next launch.
struct WorkerState {
  enum Ticket : std::uint32_t { none, held, in_use };

  alignas(16) Message current;
  std::uint32_t has_current;
  std::uint32_t ticket;  // its place in the queue, while `holds` says so
  std::uint32_t holds;
  std::uint32_t spawns;
  std::uint32_t claim;  // the number that the current task has claimed; 0 until it has
  std::uint64_t spawned_ids;
};

enum class Placing : std::uint8_t {
  shared,    // one queue for all
  rotating,  // one queue per worker, chosen by the task's id
  fixed,     // one queue per worker, chosen by the task's place in its plan or by its affinity
};

struct QueueSharedState {
  SharedState common;
  Ring<Slot> feed;  // in host memory
  Home* homes;
  Ring<Slot> cells;      // a ring for each home and priority
  std::uint32_t* turns;  // for each cell, the first ticket of the lap that may write it
  JobRow* jobs;
  const std::uint32_t* cancelled;  // by job; the host copies into it
  WorkerState* worker_states;
  Message* parked;  // what workers held when they last left: at most two for each
  ChildStore children;
  Placing placing;
  bool writes_host_memory;   // any of the task types
  Ring<SealedStamp> stamps;  // in host memory, one ring per worker; null when not tracing
  StampWords* stamp_words;
  std::uint32_t* stamps_written;  // by worker, kept between launches
};

}  // namespace cagtp::detail
