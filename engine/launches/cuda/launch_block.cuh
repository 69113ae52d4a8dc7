#pragma once

#include <cstdint>
#include <new>

#include "engine/launches/cuda/arguments.hpp"
#include "engine/launches/cuda/body_notes.cuh"
#include "engine/runtime/cuda/block.cuh"

namespace cagtp::detail {

/// What a task of type T sees of its block in a standard launch.
template <class T>
class LaunchBlock : public BlockBase<T, task_threads<T>> {
 public:
  /// `ancestry` is null for a task of the plan itself.
  __device__ LaunchBlock(const LaunchArguments& arguments, std::uint32_t index,
                         const Ancestry* ancestry)
      : BlockBase<T, task_threads<T>>{index,
                                      static_cast<int>(sm_label()),
                                      {{dynamic_shared() + arguments.kept_at, arguments.kept_bytes,
                                        nullptr}}},
        arguments_{arguments},
        ancestry_{ancestry} {}

  [[nodiscard]] __device__ static constexpr int processor() { return 0; }

  template <Task Child>
  __device__ void spawn(const Child& task) {
    tell_host<Spawns<T, Child>>();
    SpawnQueue* queue = arguments_.queues;
    for (int left = arguments_.queue_count; left > 1 && queue->key != spawn_key<Child>; --left) {
      ++queue;
    }
    Ancestry own = ancestry();
    own.spawned = arguments_.log != nullptr ? global_timer() : 0;
    const std::uint32_t capacity = queue->capacity;
    std::byte* const first = queue->entry(arguments_.spawn_part, 0);
    const std::uint32_t place = fetch_add(queue->parts[arguments_.spawn_part].count, 1);
    if (place >= capacity) {
      fail("one generation of spawned tasks is more than a standard mode holds on this GPU",
           capacity);
      return;
    }
    constexpr std::size_t stride = sizeof(Ancestry) + (sizeof(Child) + 15) / 16 * 16;
    new (new (first + place * stride) Ancestry{own} + 1) Child(task);
  }

  __device__ void fail(const char* reason, std::int64_t value = no_value) {
    tell_host<Fails<T>>();
    failed_ = true;
    const Ancestry own = ancestry();
    if (own.marks != nullptr) {
      own.marks->mark(own.batch, own.index);
    }
    if (atomicExch(arguments_.failure_claim, 1) != 0) {
      return;
    }
    LaunchReplies& replies = *arguments_.replies;
    replies.batch = own.batch;
    replies.index = own.index;
    replies.submission = arguments_.submission;
    replies.value = value;
    replies.kind = arguments_.kind;
    std::size_t length = 0;
    for (; length + 1 < sizeof replies.reason && reason[length] != 0; ++length) {
      replies.reason[length] = reason[length];
    }
    replies.reason[length] = 0;
    __threadfence_system();
    replies.failed = 1;
    __threadfence_system();
  }

  [[nodiscard]] __device__ bool failed() const { return failed_; }

 private:
  [[nodiscard]] __device__ Ancestry ancestry() const {
    return ancestry_ != nullptr ? *ancestry_
                                : Ancestry{arguments_.marks, 0, arguments_.batch, this->index()};
  }

  const LaunchArguments& arguments_;
  const Ancestry* ancestry_;
  bool failed_ = false;
};

}  // namespace cagtp::detail
