#include "engine/pool/host/worker_group.hpp"

#include <algorithm>
#include <atomic>
#include <cstring>
#include <thread>
#include <vector>

#include "engine/pool/protocol/attendance.hpp"
#include "engine/pool/protocol/queue_worker.hpp"
#include "engine/pool/protocol/slot_task.hpp"
#include "engine/runtime/backoff.hpp"
#include "engine/runtime/errors.hpp"

namespace cagtp::detail {
namespace {

/// What the threads of a CPU worker group share.
struct GroupState {
  const TaskSet& tasks;
  EventCount& host_events;
  std::uint64_t slice_ns;  // 0 for no limit
  EventCount worker_events;
  std::uint32_t awake = 0;
  std::atomic<bool> dismissed{false};
  std::atomic<std::uint32_t> present{0};
};

template <class Worker>
class WorkerCore final : public Core {
 public:
  WorkerCore(std::uint32_t index, int worker, void* scratch, const TaskSet& tasks, Worker& owner)
      : Core{index, worker, owner.processor(), scratch, owner.loan()},
        tasks_{tasks},
        owner_{owner} {}

 private:
  bool await_dependencies(bool after_prologue) override {
    return owner_.template await_dependencies<true>(*this, after_prologue);
  }
  void on_spawn(const TaskType& type, const void* task) override {
    Padded<max_task_bytes> padded{};
    std::memcpy(&padded, task, type.bytes);
    owner_.spawn(tasks_.kind_of(type), padded, type.bytes, false);
  }
  void on_fail(const char* reason, std::int64_t value) override { owner_.fail(reason, value); }

  const TaskSet& tasks_;
  Worker& owner_;
};

/// A worker of one thread. The GPU's team, in cuda/team.cuh, has the same members.
class CpuTeam {
 public:
  // Looking at the feed costs a CPU nothing, so nobody keeps the inbox and everybody looks.
  static constexpr bool keeps_inbox = false;
  static constexpr std::uint32_t inbox_unattended = 0;
  static constexpr std::uint32_t inbox_retry = 0;
  static constexpr std::uint32_t inbox_neglect = 0;
  static constexpr std::uint32_t inbox_polls = 1;
  static constexpr std::uint32_t lane_polls = 1;
  static constexpr std::uint32_t signals_life = 0;
  static constexpr std::uint32_t demand_life = 0;
  static constexpr std::uint32_t long_wait = 0;
  static constexpr std::uint32_t front_size = 1;

  CpuTeam(GroupState& group, std::uint32_t worker)
      : group_{group},
        worker_{worker},
        deadline_{group.slice_ns > 0 ? now() + group.slice_ns : UINT64_MAX},
        scratch_(static_cast<std::size_t>(group.tasks.shared_bytes()) / sizeof(Part) + 1),
        kept_(static_cast<std::size_t>(group.tasks.kept_bytes()) / sizeof(Part) + 1) {}

  [[nodiscard]] std::uint32_t worker() const { return worker_; }
  static std::uint32_t rank() { return 0; }
  static std::uint32_t size() { return 1; }
  static void sync() {}
  static bool all(bool vote) { return vote; }
  static bool in_front() { return true; }
  static bool is_second() { return true; }
  static void follow_front() {}
  static void sync_front() {}
  static bool any_in_front(bool vote) { return vote; }
  template <class Word>
  static Word from_leader(Word value) {
    return value;
  }
  static std::uint64_t now() { return static_cast<std::uint64_t>(trace::now()); }

  static void fetch(void* to, const void* from, std::size_t bytes) { std::memcpy(to, from, bytes); }
  static void prefetch(void* to, const void* from, std::size_t bytes) {
    std::copy_n(static_cast<const std::byte*>(from), bytes, static_cast<std::byte*>(to));
  }
  static std::uint32_t request(const Node* /*node*/) { return 0; }
  static void take(Node& node, const Node* from, std::uint32_t /*word*/) { node = *from; }
  static void prefetch(Node& to, const Node* from) { to = *from; }
  static void receive(Node& to, const Node& prefetched) { to = prefetched; }
  static void await_prefetch() {}
  static void receive(void* to, const void* from, std::size_t bytes) { fetch(to, from, bytes); }
  static std::uint32_t read_feed(const Ring<Slot>& feed, std::uint32_t ticket, Message& message) {
    Message second{};
    return !feed.read(ticket, message) ? 0 : (feed.read(ticket + 1, second) ? 2 : 1);
  }

  QueueSharedState& queue_shared() { return queue_shared_; }
  QueueState& queue_state() { return queue_state_; }
  void* parameters() { return parameters_; }
  void* spare_parameters() { return spare_parameters_; }
  Sums* gathered() { return &gathered_; }
  std::byte* kept() { return reinterpret_cast<std::byte*>(kept_.data()); }
  [[nodiscard]] std::uint32_t kept_bytes() const {
    return static_cast<std::uint32_t>(kept_.size() * sizeof(Part));
  }
  void forget_kept() { KeptArea::forget(kept()); }

  static void pause_for_answer() {}
  static void note_misses(std::uint32_t /*misses*/) {}

  void tell_host() { group_.host_events.notify(); }
  void tell_workers() { group_.worker_events.notify(); }
  static void yield() { std::this_thread::yield(); }
  void wait_for_host(std::uint64_t /*since*/) {
    tell_host();
    yield();
  }

  void listen() { seen_ = group_.worker_events.count(); }
  [[nodiscard]] bool must_leave(std::uint64_t time) const { return time > deadline_; }

  // No stream waits for a CPU's workers to leave.
  static bool ask_host() { return false; }
  static void hear_requests() {}

  bool all_leave() {
    const bool retired = Attendance{group_.awake, dozing_}.doze([] { return true; });
    tell_workers();
    return retired;
  }

  bool wake_up() {
    backoff_.reset();
    return Attendance{group_.awake, dozing_}.wake_up();
  }

  bool idle(std::uint64_t /*for_ns*/, bool /*naps*/) {
    if (group_.dismissed && all_leave()) {
      return true;
    }
    backoff_.pause(group_.worker_events, seen_);
    return false;
  }

  template <class Worker>
  bool run(std::uint8_t kind, const void* task, std::uint32_t index, Worker& owner) {
    WorkerCore<Worker> core{index, static_cast<int>(worker_), scratch_.data(), group_.tasks, owner};
    CpuBody::run(group_.tasks.kinds[kind], task, core);
    return false;
  }

 private:
  GroupState& group_;
  std::uint32_t worker_;
  std::uint64_t deadline_;
  std::uint32_t dozing_ = 0;
  std::uint32_t seen_ = 0;
  Backoff backoff_{Backoff::For::thread};
  std::vector<Part> scratch_;
  std::vector<Part> kept_;
  alignas(16) std::byte parameters_[max_task_bytes] = {};
  alignas(16) std::byte spare_parameters_[max_task_bytes] = {};
  Sums gathered_{};
  QueueSharedState queue_shared_{};
  QueueState queue_state_{};
};

void serve(const SlotSharedState& shared, CpuTeam& team) {
  SlotState state{};
  SlotTask task{shared, team, state};
  const Message& message = state.message;
  std::uint32_t served = shared.served[team.worker()];
  while (true) {
    team.listen();
    const Slot& slot = shared.slots[team.worker() * shared.depth + served % shared.depth];
    if (!slot.read(state.message, slot_sequence(served, shared.depth))) {
      if (team.idle(0, false)) {
        break;
      }
      continue;
    }
    if (!team.wake_up()) {
      break;
    }
    const bool traced = (message.flags & Message::traced) != 0;
    const void* descriptor = &message.payload;
    if ((message.flags & Message::remote) != 0) {
      const auto remote = message.payload.remote;
      CpuTeam::fetch(team.parameters(), remote.first, remote.bytes);
      descriptor = team.parameters();
    }
    const std::uint64_t started = traced ? task.announce(served) : 0;
    team.run(message.kind, descriptor, message.index, task);
    task.finish(served++, started, traced ? CpuTeam::now() : 0, false);
  }
  shared.served[team.worker()] = served;
}

void serve(const QueueSharedState& shared, CpuTeam& team) {
  team.queue_shared() = shared;
  QueueWorker{shared, team, team.queue_state()}.serve();
}

class CpuWorkerGroup final : public WorkerGroup {
 public:
  explicit CpuWorkerGroup(const WorkerGroupSetup& setup)
      : group_{setup.tasks, setup.host_events,
               static_cast<std::uint64_t>(
                   std::max(setup.options.time_slice, Duration::zero()).count())},
        workers_{static_cast<std::uint32_t>(setup.sms)} {
    setup.tasks.require_cpu_bodies();
  }

  ~CpuWorkerGroup() override {
    dismiss();
    threads_.clear();
  }

  void start(const AnySharedState& shared) override {
    threads_.clear();
    shared_ = shared;
    group_.dismissed = false;
    group_.awake = workers_;
    group_.present = workers_;
    for (std::uint32_t worker = 0; worker < workers_; ++worker) {
      threads_.emplace_back([this, worker] {
        CpuTeam team{group_, worker};
        std::visit(
            [&](const auto& own) {
              store(own.common.sm_of[worker], worker);
              serve(own, team);
            },
            shared_);
        --group_.present;
        group_.host_events.notify();
      });
    }
  }

  bool present() override { return group_.present > 0; }
  bool started() override { return present(); }
  void dismiss() override {
    group_.dismissed = true;
    notify();
  }
  void notify() override { group_.worker_events.notify(); }
  void settle() override { threads_.clear(); }
  void check() override {}

 private:
  GroupState group_;
  std::uint32_t workers_;
  AnySharedState shared_;
  std::vector<std::jthread> threads_;
};

}  // namespace

std::unique_ptr<WorkerGroup> make_cpu_worker_group(const WorkerGroupSetup& setup) {
  return std::make_unique<CpuWorkerGroup>(setup);
}

}  // namespace cagtp::detail
