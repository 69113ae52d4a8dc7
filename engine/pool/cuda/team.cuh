#pragma once

#include <algorithm>
#include <cstdint>
#include <type_traits>

#include "engine/pool/cuda/launch.hpp"
#include "engine/pool/protocol/attendance.hpp"
#include "engine/pool/protocol/queue_shared_state.hpp"
#include "engine/runtime/cuda/block.cuh"

namespace cagtp::detail {

template <class... Tasks>
inline constexpr int worker_threads = std::max({task_threads<Tasks>...});

/// Tells the compiler the tasks' register budget, as the number of workers that should fit an SM.
/// Left to itself it either spills a heavy task or spends registers freely on a light one.
template <class... Tasks>
inline constexpr int workers_to_fit =
    blocks_within(worker_threads<Tasks...>, std::max({task_registers<Tasks>...}));

/// The place of T among Tasks.
template <class T, class First, class... Rest>
__host__ __device__ constexpr std::uint8_t kind_among() {
  if constexpr (std::is_same_v<T, First>) {
    return 0;
  } else {
    static_assert(sizeof...(Rest) > 0, "a task can spawn only the types listed in its Pool<...>");
    return 1 + kind_among<T, Rest...>();
  }
}

/// What a task sees of a pool's worker.
template <class T, class Owner, class... Tasks>
class PoolBlock : public BlockBase<task_threads<T>, worker_threads<Tasks...>> {
 public:
  __device__ PoolBlock(std::uint32_t index, int worker, Owner& owner)
      : BlockBase<task_threads<T>, worker_threads<Tasks...>>{index, worker}, owner_{owner} {}

  [[nodiscard]] __device__ int processor() const { return owner_.processor(); }

  template <Task Child>
  __device__ void spawn(const Child& task) {
    owner_.spawn(kind_among<Child, Tasks...>(), &task, sizeof task, task_writes_host_memory<T>);
  }
  __device__ void fail(const char* reason, std::int64_t value = no_value) {
    owner_.fail(reason, value);
  }

 private:
  Owner& owner_;
};

/// What the threads of a block share about their launch.
template <class... Tasks>
struct TeamState {
  static constexpr std::uint32_t no_worker = UINT32_MAX;
  static constexpr std::size_t largest_task = std::max({sizeof(Tasks)...});

  alignas(16) std::uint32_t parameters[(largest_task + 3) / 4];
  Launch launch;
  HostWords* host;
  std::uint64_t arrived;
  std::uint64_t asked;  // when it last asked the host whether to give way
  std::uint64_t slice_end;
  std::uint64_t deadline;  // that, or 0 while it is to give way
  std::uint32_t worker;
  std::uint32_t dozing;
};

/// A worker that is a thread block. It claims a worker number, runs tasks, and decides when to go.
template <class... Tasks>
class GpuTeam {
  using State = TeamState<Tasks...>;

 public:
  // The inbox's rules, in nanoseconds; see HostInbox.
  static constexpr bool keeps_inbox = true;
  static constexpr std::uint32_t inbox_idle = 20'000;
  static constexpr std::uint32_t inbox_retry = 2'000;
  static constexpr std::uint32_t inbox_neglect = 40'000;

  /// By all threads. False if the pool has no worker number for this block, or it is too late.
  __device__ static bool arrive(const Launch& launch, const SharedState& shared) {
    State& own = state();
    if (rank() == 0) {
      own.launch = launch;
      own.host = shared.host;
      own.dozing = 1;
      own.arrived = own.asked = now();
      own.deadline = own.slice_end =
          launch.slice_ns > 0 ? own.arrived + launch.slice_ns : UINT64_MAX;
      own.worker = claim_number(launch);
      if (own.worker != State::no_worker && !report_arrival(shared)) {
        own.worker = State::no_worker;
      }
    }
    sync();
    return own.worker != State::no_worker;
  }

  /// By all threads, last of all.
  __device__ static void depart(const Launch& launch) {
    if (rank() != 0) {
      return;
    }
    system_fence();
    if (fetch_add(launch.words->left, 1) + 1 == gridDim.x) {
      system_acquire_fence();
      store(state().host->began_at, load(launch.words->began_at));
      store(state().host->exited_at, now());
      *launch.words = {};
      for (std::uint32_t sm = 0; sm < launch.sms; ++sm) {
        launch.sm_entries[sm] = {};
      }
      system_fence();
      store(state().host->exited, launch.number);
    }
  }

  [[nodiscard]] __device__ static std::uint32_t worker() { return state().worker; }
  [[nodiscard]] __device__ static std::uint32_t rank() { return threadIdx.x; }
  [[nodiscard]] __device__ static constexpr std::uint32_t size() {
    return worker_threads<Tasks...>;
  }
  __device__ static void sync() { __syncthreads(); }
  __device__ static bool all(bool vote) { return __syncthreads_and(vote ? 1 : 0) != 0; }
  /// The front is the leader's warp. The rear thread is in another, if there is one.
  [[nodiscard]] __device__ static bool in_front() { return rank() < 32; }
  [[nodiscard]] __device__ static bool is_rear() { return rank() == size() - 32; }
  __device__ static void sync_front() { __syncwarp(); }
  [[nodiscard]] __device__ static std::uint64_t now() { return global_timer(); }
  [[nodiscard]] __device__ static void* parameters() { return state().parameters; }

  /// By all threads, past every cache that another processor's writes could have left stale. The
  /// last threads load first, which leaves the leader free.
  __device__ static void fetch(void* to, const void* from, std::uint32_t bytes) {
    __builtin_assume(__isGlobal(from));
#pragma unroll 1
    for (std::uint32_t word = size() - 1 - rank(); word * 4 < bytes; word += size()) {
      static_cast<std::uint32_t*>(to)[word] = load(static_cast<const std::uint32_t*>(from)[word]);
    }
  }

  /// By the front alone, with all its loads in flight together.
  __device__ static void fetch_parameters(const void* from, std::uint32_t bytes) {
    __builtin_assume(__isGlobal(from));
    constexpr std::uint32_t each = (State::largest_task + 127) / 128;
    std::uint32_t words[each];
#pragma unroll
    for (std::uint32_t i = 0; i < each; ++i) {
      const std::uint32_t word = 32 * i + rank();
      words[i] = word * 4 < bytes ? load(static_cast<const std::uint32_t*>(from)[word]) : 0;
    }
#pragma unroll
    for (std::uint32_t i = 0; i < each; ++i) {
      if (const std::uint32_t word = 32 * i + rank(); word * 4 < bytes) {
        state().parameters[word] = words[i];
      }
    }
  }

  /// A fetch in two halves: each thread of the front holds a word between them.
  using NodeOnItsWay = std::uint32_t;
  __device__ static NodeOnItsWay request(const Node* node) {
    static_assert(sizeof(Node) == 32 * sizeof(NodeOnItsWay));
    __builtin_assume(__isGlobal(node));
    return in_front() ? load(reinterpret_cast<const std::uint32_t*>(node)[rank()]) : 0;
  }
  __device__ static void receive(Node& node, NodeOnItsWay word) {
    if (in_front()) {
      reinterpret_cast<std::uint32_t*>(&node)[rank()] = word;
    }
  }

  // Nobody sleeps on a GPU, so there is nobody to tell.
  __device__ static void tell_host() {}
  __device__ static void tell_workers() {}
  __device__ static void listen() {}
  __device__ static void yield() { __nanosleep(100); }

  __device__ static void wait_for_host(std::uint64_t since) {
    if (state().launch.blocks_host && now() - since > 1'000'000'000) {
      store(state().host->starved, 1);
      system_fence();
      __trap();
    }
    __nanosleep(1000);
  }

  /// Whether the time slice is over, or the kernel is to give way.
  [[nodiscard]] __device__ static bool must_leave(std::uint64_t time) {
    return time > state().deadline;
  }

  /// Asks now and then whether to give way, and passes the answer on to the other workers.
  __device__ static bool ask_host() {
    State& own = state();
    if (const std::uint64_t time = now(); time - own.asked >= ask_interval_ns) {
      own.asked = time;
      const bool asked = host_asks(time);
      store(own.launch.words->give_way, asked ? 1 : 0);
      own.deadline = asked ? 0 : own.slice_end;
    }
    return own.deadline == 0;
  }

  __device__ static void hear_requests() {
    state().deadline = load(state().launch.words->give_way) != 0 ? 0 : state().slice_end;
  }

  /// Dozes, and says whether all workers do. A block whose SM is held by another kernel is waited
  /// for only a while, unless the host can hand its tasks to no other.
  __device__ static bool all_leave() {
    return attendance().doze([] {
      return all_started() || (!state().launch.blocks_host && now() - state().arrived > late_ns);
    });
  }

  /// Before doing work. False if the kernel has retired meanwhile.
  __device__ static bool wake_up() { return attendance().wake_up(); }

  /// Between two polls, after `for_ns` without work. True once the kernel retires.
  __device__ static bool idle(std::uint64_t for_ns, bool naps) {
    if (for_ns < alert_ns) {
      return false;
    }
    if (naps) {
      __nanosleep(nap_ns);
    } else if ((for_ns >> 11U) % 8 != 0) {
      return false;  // the loads below would delay the next poll, so most turns skip them
    }
    const Launch& launch = state().launch;
    if ((worker() + 1 == launch.sms * launch.workers_per_sm || !all_started()) &&
        (load(state().host->stop) == launch.number || host_asks(now()))) {
      store(launch.words->hurry, 1);
    }
    const bool drowsy = state().dozing != 0 || for_ns > launch.idle_ns || launch.blocks_host;
    return (drowsy || load(launch.words->hurry) != 0) && all_leave();
  }

  /// By all threads. Returns whether that kind writes host memory.
  template <class Owner>
  __device__ static bool run(std::uint8_t kind, const void* task, std::uint32_t index,
                             Owner& owner) {
    return (run_if<Tasks>(kind, task, index, owner) || ...);
  }

 private:
  /// A worker polls flat out for this long. After that, one that polls the host may nap
  /// between polls, which leaves PCIe to the workers that are in use.
  static constexpr std::uint64_t alert_ns = 50'000;
  static constexpr std::uint32_t nap_ns = 2'000;

  static constexpr std::uint64_t ask_interval_ns = 100'000;
  static constexpr std::uint64_t late_ns = 1'000'000;

  __device__ static State& state() {
    __shared__ State own;
    return own;
  }

  __device__ static Attendance attendance() {
    return {state().launch.words->awake, state().dozing};
  }

  __device__ static bool all_started() {
    const Launch& launch = state().launch;
    return load(launch.words->started) == launch.sms * launch.workers_per_sm;
  }

  __device__ static bool host_asks(std::uint64_t time) {
    const Launch& launch = state().launch;
    return time - state().arrived >= launch.least_stay_ns &&
           !is_past(launch.give_way.value, load(*launch.give_way.word));
  }

  /// False if the others have retired without this worker.
  __device__ static bool report_arrival(const SharedState& shared) {
    const State& own = state();
    const bool in_time = wake_up();
    if (in_time) {
      store(shared.sm_of[own.worker], sm_label());
      system_fence();
      store(own.launch.launch_of[own.worker], own.launch.number);
    }
    const std::uint32_t before = fetch_add(own.launch.words->started, 1);
    if (before == 0) {
      store(own.launch.words->began_at, own.arrived);
      store(shared.host->begun, own.launch.number);
    }
    if (before + 1 == shared.workers) {
      store(shared.host->started, own.launch.number);
    }
    return in_time;
  }

  template <class T, class Owner>
  __device__ static bool run_if(std::uint8_t kind, const void* task, std::uint32_t index,
                                Owner& owner) {
    if (kind != kind_among<T, Tasks...>()) {
      return false;
    }
    if (task_threads<T> == size() || rank() < task_threads<T>) {
      PoolBlock<T, Owner, Tasks...> block{index, static_cast<int>(worker()), owner};
      static_cast<const T*>(task)->run(block);
    }
    return task_writes_host_memory<T>;
  }

  /// Workers are numbered SM by SM, so that a range of workers is a group of SMs. A block takes
  /// a number of its own SM. If blocks were not spread evenly, those left over fill whatever is
  /// free.
  __device__ static std::uint32_t claim_number(const Launch& launch) {
    const std::uint32_t workers = launch.sms * launch.workers_per_sm;
    const std::uint32_t label = sm_label();
    const auto claim_on = [&](std::uint32_t sm) {
      const std::uint32_t place = fetch_add(launch.sm_entries[sm].taken, 1);
      return place < launch.workers_per_sm ? sm * launch.workers_per_sm + place : State::no_worker;
    };
    for (std::uint32_t step = 0; step < launch.sms; ++step) {
      const std::uint32_t sm = (label + step) % launch.sms;
      const std::uint32_t owner = compare_and_swap(launch.sm_entries[sm].owner, 0, label + 1);
      if (owner == 0 || owner == label + 1) {
        if (const std::uint32_t number = claim_on(sm); number != State::no_worker) {
          return number;
        }
        break;
      }
    }
    const std::uint64_t began = now();
    while (load(launch.words->started) < workers && now() - began < 200'000) {
    }
    for (std::uint32_t sm = 0; sm < launch.sms && load(launch.words->started) < workers; ++sm) {
      if (const std::uint32_t number = claim_on(sm); number != State::no_worker) {
        return number;
      }
    }
    return State::no_worker;
  }
};

}  // namespace cagtp::detail
