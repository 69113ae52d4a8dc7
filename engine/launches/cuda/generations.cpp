#include "engine/launches/cuda/generations.hpp"

#include <algorithm>
#include <array>
#include <map>

#include <fmt/core.h>

#include "engine/launches/body_traits.hpp"
#include "engine/launches/cuda/loop_kernels.hpp"
#include "engine/runtime/gpu.hpp"

namespace cagtp::detail {
namespace {

/// One generation of all types together may take this share of the GPU's memory.
constexpr std::size_t generations_in_memory = 256;

cudaKernelNodeParams filling_launch(const void* kernel, const Kind& kind, int ordinal) {
  load_kernel(kernel, ordinal);
  int per_sm = 0;
  check(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&per_sm, kernel, kind.threads,
                                                      static_cast<std::size_t>(kind.shared_bytes)),
        "fitting a kernel to the GPU");
  const int blocks = std::max(per_sm, 1) * attribute(cudaDevAttrMultiProcessorCount, ordinal);
  return {.func = const_cast<void*>(kernel),
          .gridDim = dim3(static_cast<unsigned>(blocks)),
          .blockDim = dim3(static_cast<unsigned>(kind.threads)),
          .sharedMemBytes = static_cast<unsigned>(kind.shared_bytes)};
}

}  // namespace

Generations::Generations(int ordinal, const TaskSet& tasks) {
  std::map<std::uint8_t, BodyTraits::Child> children;
  for (const Kind& kind : tasks.kinds) {
    for (const BodyTraits::Child& child : body_traits(*kind.type).children) {
      children[tasks.kind_of(*child.type)] = child;
    }
  }
  if (children.empty()) {
    return;
  }
  const OnGpu on{ordinal};
  load_kernel(begin_generations_kernel(), ordinal);
  load_kernel(end_round_kernel(), ordinal);
  std::size_t unused = 0;
  std::size_t memory = 0;
  check(cudaMemGetInfo(&unused, &memory), "asking for the GPU's memory");
  for (const auto& [number, child] : children) {
    if (std::ranges::count(empty_, child.key, &SpawnQueue::key) > 0) {
      throw InputError{fmt::format("Two spawned task types are called '{}'. Rename one of them.",
                                   child.type->name)};
    }
    const Kind& kind = tasks.kinds[number];
    const std::size_t stride = sizeof(Ancestry) + (std::size_t{child.type->bytes} + 15) / 16 * 16;
    const std::size_t capacity = memory / generations_in_memory / children.size() / stride;
    spawned_.push_back({number,
                        filling_launch(child.kernels.lean, kind, ordinal),
                        filling_launch(child.kernels.roomy, kind, ordinal),
                        {gpu_memory(ordinal), SpawnQueue::part_count * capacity * stride}});
    empty_.push_back({.entries = spawned_.back().entries.as(),
                      .key = child.key,
                      .stride = static_cast<std::uint32_t>(stride),
                      .capacity = static_cast<std::uint32_t>(capacity)});
  }
  queues_ = {gpu_memory(ordinal), empty_.size() * sizeof(SpawnQueue)};
  clear();
}

void Generations::clear() const {
  if (!empty_.empty()) {
    queues_.write(0, empty_.data(), queues_.bytes());
  }
}

void Generations::equip(LaunchArguments& arguments) const {
  arguments.queues = queues_.as<SpawnQueue>();
  arguments.queue_count = static_cast<std::uint8_t>(spawned_.size());
}

GraphNode Generations::add_loop(cudaGraph_t graph, const GraphNodes& after, LaunchArguments common,
                                bool roomy, BlockLog* log) const {
  GenerationArguments own{.loop = make_condition(graph)};
  std::array<void*, 2> pointers{&common, &own.loop};
  const GraphNode begun = add_kernel(
      graph,
      {.func = const_cast<void*>(begin_generations_kernel()), .kernelParams = pointers.data()},
      after);
  const auto [loop, body] = add_while(graph, own.loop, {begun});

  pointers = {&common, &own};
  GraphNodes before;
  for (own.part = 0; own.part < SpawnQueue::part_count; ++own.part) {
    GraphNodes nodes;
    for (const Spawned& spawned : spawned_) {
      own.queue = static_cast<std::uint8_t>(nodes.size());
      // If the last part is empty, so are the others when this pass ends.
      own.decides = own.queue == 0 && own.part == SpawnQueue::part_count - 1;
      common.kind = spawned.kind;
      common.spawn_part = (own.part + 1) % SpawnQueue::part_count;
      common.launch = log != nullptr ? log->add_generations(spawned.kind) : 0;
      cudaKernelNodeParams launch = roomy ? spawned.roomy : spawned.lean;
      launch.kernelParams = pointers.data();
      nodes.push_back(add_kernel(body, launch, before, common.trigger));
    }
    before = std::move(nodes);
  }
  return loop;
}

}  // namespace cagtp::detail
