#pragma once

#include <atomic>
#include <cstdint>
#include <cstring>
#include <memory>
#include <mutex>
#include <optional>
#include <vector>

#include "engine/pool/handle.hpp"
#include "engine/pool/protocol/messages.hpp"
#include "engine/runtime/graph.hpp"
#include "engine/runtime/memory.hpp"
#include "engine/runtime/stream_marks.hpp"
#include "engine/trace/records.hpp"

namespace cagtp::detail {

/// The tasks of one batch, or one task by itself, as the host hands them out.
struct Work {
  const std::byte* descriptors = nullptr;  // on the host if they fit a message, else on the device
  std::uint32_t stride = 0;
  std::uint32_t bytes = 0;
  std::uint32_t batch = 0;
  int completion_queue = no_queue;
  Affinity affinity;
  Priority priority = Priority::normal;
  std::uint8_t kind = 0;
  bool spawned = false;  // then it is a LoneWork, and its Assignment owns it

  /// The `inline_bytes` that a message carries for task `index`; they may be made in `remote`.
  /// Descriptors are followed by padding, so that many can always be read.
  const void* payload(std::uint32_t index, Payload& remote) const {
    const std::byte* descriptor = descriptors + std::size_t{stride} * index;
    if (bytes <= inline_bytes) {
      return descriptor;
    }
    remote = {};
    remote.remote = {descriptor, 0, bytes};
    return &remote;
  }
  [[nodiscard]] std::uint8_t flags() const { return bytes > inline_bytes ? Message::remote : 0; }
};

/// One task that keeps its own descriptor.
struct LoneWork : Work {
  LoneWork() = default;
  LoneWork(const LoneWork&) = delete;
  LoneWork& operator=(const LoneWork&) = delete;

  /// `blocks` is memory that the workers reach, for a descriptor too large for a message.
  void keep(const void* task, std::uint32_t size, Memory& blocks) {
    bytes = size;
    std::byte* place = own;
    if (size > inline_bytes) {
      block = Allocation{blocks, size + 3};
      place = block.as();
    }
    std::memcpy(place, task, size);
    descriptors = place;
  }

  std::byte own[inline_bytes] = {};
  Allocation block;
};

/// A plan as the device queue reads it.
struct PlanImage {
  Allocation memory;
  std::uint32_t epoch = 0;  // rounds that it has run

  /// The same plan in lanes, which count their rounds apart.
  struct {
    std::uint32_t first_node = 0;
    std::vector<std::uint32_t> batch_of;  // by node; empty if it has no lanes
    std::uint32_t epoch = 0;
  } lanes;
};

/// What a pool makes of a plan, once.
struct PreparedPlan {
  explicit PreparedPlan(const PlanData& plan) : graph{plan} {}

  Graph graph;
  std::vector<Work> works;  // by batch
  std::vector<bool> reads_sums;
  Allocation descriptors;  // on the device, where workers fetch any of them from there
  std::mutex mutex;        // guards the images, of which each run in progress has one
  std::vector<PlanImage> spare_images;
};

/// A failure, shared by the job where it happened and all that depend on that.
struct Blame {
  Failure failure;
  std::atomic<bool> told{false};
};

struct NodeState {
  std::uint32_t arrived = 0;
  std::uint32_t remaining = 0;  // tasks, spawned ones included
  bool spoiled = false;
};

/// One submitted task or plan. Only `status`, `cancelled` and `number` may be read without the
/// scheduler's lock, and `blame` once the status is final.
struct Job {
  std::atomic<Status> status{Status::pending};
  std::atomic<bool> cancelled{false};
  const void* pool = nullptr;
  std::uint64_t number = 0;
  std::uint64_t first_id = 0;  // of the round in progress
  trace::Time submitted = 0;
  std::shared_ptr<Blame> blame;

  std::vector<std::shared_ptr<Job>> after;  // until it is admitted
  std::vector<std::shared_ptr<Job>> dependants;
  StreamMarks marks;  // its own, and once it is admitted those of all that it waits for
  std::vector<std::shared_ptr<void>> held_streams;  // each goes on when its entry is released
  bool copies = false;  // the host may make CUDA calls for it while it runs
  std::uint32_t waits = 0;
  // On a device queue, the job that starts there as this one ends, and this one's row.
  std::shared_ptr<Job> follower;
  std::optional<std::uint16_t> row;
  std::size_t place = 0;  // among the dispatcher's jobs

  LoneWork task;  // if it has no plan
  NodeState task_state;

  std::shared_ptr<const PlanData> plan;
  std::shared_ptr<PreparedPlan> prepared;
  std::uint32_t rounds_left = 0;
  std::vector<NodeState> nodes;  // if the host follows its dependencies
  PlanImage image;               // if the device does

  NodeState& state_of(std::uint32_t node) { return nodes.empty() ? task_state : nodes[node]; }
};

/// A task, or a whole plan for the device queue, on its way to the workers and back.
struct Assignment {
  Job* job = nullptr;
  const Work* work = nullptr;  // null for a whole plan
  std::uint64_t id = 0;
  trace::Time released = 0;
  std::uint32_t node = 0;
  std::uint32_t index = 0;
};

}  // namespace cagtp::detail
