#pragma once

#include <algorithm>
#include <cstdint>
#include <type_traits>

#include "engine/pool/cuda/launch.hpp"
#include "engine/pool/cuda/pacer.cuh"
#include "engine/pool/protocol/attendance.hpp"
#include "engine/pool/protocol/queue_state.hpp"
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
class PoolBlock : public BlockBase<T, worker_threads<Tasks...>> {
 public:
  __device__ PoolBlock(std::uint32_t index, int worker, Owner& owner)
      : BlockBase<T, worker_threads<Tasks...>>{index, worker, owner.loan()}, owner_{owner} {}

  [[nodiscard]] __device__ int processor() const { return owner_.processor(); }

  template <Task Spawned>
  __device__ void spawn(const Spawned& task) {
    Padded<sizeof task> padded{};
    __builtin_memcpy(&padded, &task, sizeof task);
    owner_.spawn(kind_among<Spawned, Tasks...>(), padded, sizeof task, task_writes_host_memory<T>);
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
  alignas(16) std::uint32_t spare_parameters[(largest_task + 3) / 4];
  Sums gathered[(task_reads_sums<Tasks> || ...) ? 32 : 1];
  Launch launch;
  HostWords* host;
  std::uint64_t arrived;
  std::uint64_t asked;  // when it last asked the host whether to give way
  std::uint64_t slice_end;
  std::uint64_t deadline;  // that, or 0 while it is to give way
  std::uint32_t worker;
  std::uint32_t dozing;
  Pacer pacer;
};

/// A worker that is a thread block. It claims a worker number, runs tasks, and decides when to go.
template <class... Tasks>
class GpuTeam {
  using State = TeamState<Tasks...>;

 public:
  // The inbox's rules, in nanoseconds; see HostInbox.
  static constexpr bool keeps_inbox = true;
  static constexpr std::uint32_t inbox_unattended = 8'000;
  static constexpr std::uint32_t inbox_retry = 2'000;
  static constexpr std::uint32_t inbox_neglect = 40'000;
  // How often the keeper and a waiting lane poll before they look at anything else.
  static constexpr std::uint32_t inbox_polls = 8;
  static constexpr std::uint32_t lane_polls = 16;
  // For how many nanoseconds a reading of a job's signals serves, and one of the queue's length.
  static constexpr std::uint32_t signals_life = 32'000;
  static constexpr std::uint32_t demand_life = 24'000;
  // A worker that has waited this long for a task supposes that many others do.
  static constexpr std::uint32_t long_wait = 6'000;
  static constexpr std::uint32_t front_size = 32;

  /// By all threads. False if the pool has no worker number for this block, or it is too late.
  __device__ static bool arrive(const Launch& launch, const SharedState& shared) {
    State& own = state();
    if (rank() == 0) {
      own.launch = launch;
      own.host = shared.host;
      own.dozing = 1;
      own.pacer.reset();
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

  /// The device queue's states, where a function finds them without an argument.
  [[nodiscard]] __device__ static QueueSharedState& queue_shared() {
    __shared__ QueueSharedState copy;
    return copy;
  }
  [[nodiscard]] __device__ static QueueState& queue_state() {
    __shared__ QueueState own;
    return own;
  }

  [[nodiscard]] __device__ static std::uint32_t worker() { return state().worker; }
  [[nodiscard]] __device__ static std::uint32_t rank() { return threadIdx.x; }
  [[nodiscard]] __device__ static constexpr std::uint32_t size() {
    return worker_threads<Tasks...>;
  }
  __device__ static void sync() { __syncthreads(); }
  __device__ static bool all(bool vote) { return __syncthreads_and(vote ? 1 : 0) != 0; }
  /// The front is the leader's warp. The second thread leads the next warp, if there is one.
  [[nodiscard]] __device__ static bool in_front() { return rank() < front_size; }
  [[nodiscard]] __device__ static bool is_second() { return rank() == front_size % size(); }
  /// All wait for the front, but none for the second warp.
  __device__ static void follow_front() {
    __syncwarp();
    if constexpr (size() > front_size) {
      // NOLINTNEXTLINE(bugprone-branch-clone): it takes all asm statements for the same
      if (in_front()) {
        asm volatile("bar.arrive 2, %0; bar.arrive 3, 64;" ::"n"(size() - front_size) : "memory");
      } else if (rank() < 2 * front_size) {
        asm volatile("bar.sync 3, 64;" ::: "memory");
      } else {
        asm volatile("bar.sync 2, %0;" ::"n"(size() - front_size) : "memory");
      }
    }
  }
  // These three serve any one warp as they do the front.
  __device__ static void sync_front() { __syncwarp(); }
  __device__ static bool any_in_front(bool vote) {
    sync_front();
    return __any_sync(all_lanes, vote ? 1 : 0) != 0;
  }
  template <class Word>
  __device__ static Word from_leader(Word value) {
    sync_front();
    return static_cast<Word>(__shfl_sync(all_lanes, static_cast<std::uint32_t>(value), 0));
  }
  [[nodiscard]] __device__ static std::uint64_t now() { return global_timer(); }
  [[nodiscard]] __device__ static void* parameters() { return state().parameters; }
  [[nodiscard]] __device__ static void* spare_parameters() { return state().spare_parameters; }
  [[nodiscard]] __device__ static Sums* gathered() { return state().gathered; }

  [[nodiscard]] __device__ static std::byte* kept() {
    return dynamic_shared() + state().launch.kept_at;
  }
  [[nodiscard]] __device__ static std::uint32_t kept_bytes() { return state().launch.kept_bytes; }
  __device__ static void forget_kept() {
    if (((task_kept_bytes<Tasks> > 0) || ...) && kept_bytes() > 0) {
      KeptArea::forget(kept());
    }
  }

  /// By all threads, past every cache that another processor's writes could have left stale. The
  /// last threads load first, which leaves the leader free.
  __device__ static void fetch(void* to, const void* from, std::uint32_t bytes) {
    __builtin_assume(__isGlobal(from));
#pragma unroll 1
    for (std::uint32_t word = size() - 1 - rank(); word * 4 < bytes; word += size()) {
      static_cast<std::uint32_t*>(to)[word] = load(static_cast<const std::uint32_t*>(from)[word]);
    }
  }

  /// By the front: a fetch that goes on while a task runs, and needs no register meanwhile. It may
  /// come from L1, which the worker's fence has emptied since the host wrote it.
  __device__ static void prefetch(void* to, const void* from, std::uint32_t bytes) {
#pragma unroll 1
    for (std::uint32_t word = rank(); word * 4 < bytes; word += front_size) {
      start_copy<std::uint32_t>(static_cast<std::uint32_t*>(to) + word,
                                static_cast<const std::uint32_t*>(from) + word);
    }
  }
  /// The same for a node, of which each thread holds a word until `take`. A chain's nodes usually
  /// lie in order, so it also asks L1 for a later one.
  __device__ static std::uint32_t request(const Node* node) {
    static_assert(sizeof(Node) == front_size * sizeof(std::uint32_t));
    const std::uint32_t* own = reinterpret_cast<const std::uint32_t*>(node) + rank();
    std::uint32_t word = 0;
    asm volatile("ld.global.ca.u32 %0, [%1]; prefetch.global.L1 [%1 + %2];"
                 : "=r"(word)
                 : "l"(own), "n"(Node::read_ahead * sizeof(Node)));
    return word;
  }
  __device__ static void take(Node& node, const Node* /*from*/, std::uint32_t word) {
    reinterpret_cast<std::uint32_t*>(&node)[rank()] = word;
  }
  /// A node is a word for each thread, so these need no loop.
  __device__ static void prefetch(Node& to, const Node* from) {
    start_copy<std::uint32_t>(reinterpret_cast<std::uint32_t*>(&to) + rank(),
                              reinterpret_cast<const std::uint32_t*>(from) + rank());
  }
  __device__ static void receive(Node& to, const Node& prefetched) {
    await_prefetch();
    take(to, &prefetched, reinterpret_cast<const std::uint32_t*>(&prefetched)[rank()]);
  }
  __device__ static void await_prefetch() {
    close_copies();
    await_copies<0>();
  }
  /// By the front: waits for a prefetch, and moves it on. Each thread moves what it has fetched.
  __device__ static void receive(void* to, const void* prefetched, std::uint32_t bytes) {
    await_prefetch();
#pragma unroll 1
    for (std::uint32_t word = rank(); word * 4 < bytes; word += front_size) {
      static_cast<std::uint32_t*>(to)[word] = static_cast<const std::uint32_t*>(prefetched)[word];
    }
  }

  /// By four threads, with a part of a slot each.
  __device__ static void unpack(const Part& part, Message& message) {
    auto* words = reinterpret_cast<std::uint32_t*>(&message);
    words[std::size_t{3} * rank()] = part.a;
    words[3 * rank() + 1] = part.b;
    words[3 * rank() + 2] = part.c;
    reinterpret_cast<std::uint16_t*>(words + 12)[rank()] =
        static_cast<std::uint16_t>(part.tag >> 16U);
  }

  /// By the front, in one trip over PCIe. Returns how many messages there are from that ticket on,
  /// counting up to 2, and copies the first.
  __device__ static std::uint32_t read_feed(const Ring<Slot>& feed, std::uint32_t ticket,
                                            Message& message) {
    const std::uint32_t own = ticket + rank() / 4;
    Part part{};
    const bool valid = rank() < 5 && load_part(feed.cells[feed.place(own)].parts[rank() % 4],
                                               feed.sequence(own), part);
    const unsigned seen = __ballot_sync(all_lanes, valid ? 1 : 0);
    if ((seen & 15U) != 15U) {
      return 0;
    }
    if (rank() < 4) {
      unpack(part, message);
    }
    return seen == 15U ? 1 : 2;
  }

  __device__ static void pause_for_answer() { state().pacer.pause(); }
  __device__ static void note_misses(std::uint32_t misses) { state().pacer.learn(misses); }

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

  static constexpr unsigned all_lanes = 0xffffffffU;
  static constexpr std::size_t largest_copied = 128;
  static constexpr int few_registers = 64;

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
      // A small descriptor is read once, where the body would read it again after every store. With
      // few registers the copy would only be spilled.
      constexpr bool is_copied = sizeof(T) <= largest_copied && task_registers<T> > few_registers;
      const std::conditional_t<is_copied, T, const T&> own = *static_cast<const T*>(task);
      run_task(own, block, [&](bool after_prologue) {
        return owner.template await_dependencies<task_reads_sums<T>>(block, after_prologue);
      });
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
