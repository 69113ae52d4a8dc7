#pragma once

#include <cstdint>

#include "engine/pool/cuda/team.cuh"
#include "engine/pool/protocol/queue_worker.hpp"
#include "engine/pool/protocol/slot_task.hpp"

/// The resident kernels. Each holds the code of all its pool's task types.
namespace cagtp::detail {

/// By the first warp: waits until the slot holds that sequence number, and copies its message.
/// Four lanes load a part each, so one poll is one PCIe read. False if the kernel retires instead.
template <class Team>
__device__ bool receive(const Slot& slot, std::uint32_t sequence, Message& message) {
  constexpr unsigned all_lanes = 0xffffffffU;
  const unsigned lane = threadIdx.x;
  const std::uint64_t began = Team::now();
  std::uint64_t now = began;
  for (std::uint32_t misses = 0;; ++misses) {
    Part part{};
    const bool whole =
        __all_sync(all_lanes, lane >= 4 || load_part(slot.parts[lane], sequence, part)) != 0;
    int leaves = 0;
    if (lane == 0) {
      if (Team::must_leave(now)) {
        Team::all_leave();
        leaves = 1;
      } else {
        // Worker 0 gets the first task after a pause, so it never naps.
        leaves = (whole ? !Team::wake_up() : Team::idle(now - began, Team::worker() != 0)) ? 1 : 0;
      }
    }
    if (__shfl_sync(all_lanes, leaves, 0) != 0) {
      return false;
    }
    if (whole) {
      if (lane < 4) {
        Team::unpack(part, message);
        system_acquire_fence();
      }
      if (lane == 0) {
        Team::note_misses(misses);
      }
      return true;
    }
    now = Team::now();
  }
}

template <class... Tasks>
__global__ void __launch_bounds__(worker_threads<Tasks...>, workers_to_fit<Tasks...>)
    slot_kernel(const __grid_constant__ Launch launch,
                const __grid_constant__ SlotSharedState shared) {
  using Team = GpuTeam<Tasks...>;
  __shared__ SlotState state;
  __shared__ bool received;
  Team team;
  if (Team::arrive(launch, shared.common)) {
    const bool leads = Team::rank() == 0;
    const Message& message = state.message;
    SlotTask task{shared, team, state};
    std::uint32_t served = shared.served[Team::worker()];
    if (leads) {
      state.reported = state.failed = 0;
    }
    for (;; ++served) {
      if (Team::rank() < 32) {
        __syncwarp();
        const Slot& slot =
            shared.slots[Team::worker() * shared.depth + (served & (shared.depth - 1))];
        const bool got = receive<Team>(slot, slot_sequence(served, shared.depth), state.message);
        if (leads) {
          received = got;
        }
      }
      Team::sync();
      if (!received) {
        break;
      }
      const void* descriptor = &message.payload;
      if ((message.flags & Message::remote) != 0) {
        const auto remote = message.payload.remote;
        Team::fetch(Team::parameters(), remote.first, remote.bytes);
        Team::sync();
        descriptor = Team::parameters();
      }
      const bool stamps = leads && (message.flags & Message::traced) != 0;
      const std::uint64_t started = stamps ? task.announce(served) : 0;
      const bool writes_host_memory = Team::run(message.kind, descriptor, message.index, task);
      Team::sync();
      if (leads) {
        task.finish(served, started, stamps ? Team::now() : 0, writes_host_memory);
        if (Team::worker() == 0) {  // which gets the tasks that come one at a time
          Team::pause_for_answer();
        }
      }
    }
    if (leads) {
      shared.served[Team::worker()] = served;
    }
  }
  Team::depart(launch);
}

template <class... Tasks>
__global__ void __launch_bounds__(worker_threads<Tasks...>, workers_to_fit<Tasks...>)
    queue_kernel(const __grid_constant__ Launch launch,
                 const __grid_constant__ QueueSharedState shared) {
  using Team = GpuTeam<Tasks...>;
  Team team;
  if (Team::rank() == 0) {
    Team::queue_shared() = shared;
  }
  if (Team::arrive(launch, shared.common)) {
    QueueWorker{shared, team, Team::queue_state()}.serve();
  }
  Team::depart(launch);
}

}  // namespace cagtp::detail
