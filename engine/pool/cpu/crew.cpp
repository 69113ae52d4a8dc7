#include "engine/pool/host/crew.hpp"

#include <atomic>
#include <cstring>
#include <thread>
#include <vector>

#include "engine/pool/protocol/queue_worker.hpp"
#include "engine/pool/protocol/slot_task.hpp"
#include "engine/runtime/errors.hpp"

namespace cagtp::detail {
namespace {

/// What the threads of a CPU crew share.
struct Shared {
  const TaskSet& tasks;
  Bell& host_bell;
  Bell worker_bell;
  std::atomic<bool> dismissed{false};
  std::atomic<std::uint32_t> present{0};
};

template <class Worker>
class WorkerCore final : public Core {
 public:
  WorkerCore(std::uint32_t index, int worker, void* scratch, const TaskSet& tasks, Worker& owner)
      : Core{index, worker, owner.processor(), scratch}, tasks_{tasks}, owner_{owner} {}

 private:
  void on_spawn(const TaskType& type, const void* task) override {
    owner_.spawn(tasks_.kind_of(type), task, type.bytes, false);
  }
  void on_fail(const char* reason, std::int64_t value) override { owner_.fail(reason, value); }

  const TaskSet& tasks_;
  Worker& owner_;
};

/// A worker of one thread. The GPU's team, in cuda/team.cuh, has the same members.
class CpuTeam {
 public:
  // Looking at the feed costs a CPU nothing, so nobody keeps the door and everybody looks.
  static constexpr bool keeps_door = false;
  static constexpr std::uint32_t door_idle = 0;
  static constexpr std::uint32_t door_retry = 0;
  static constexpr std::uint32_t door_neglect = 0;

  CpuTeam(Shared& shared, std::uint32_t worker)
      : shared_{shared},
        worker_{worker},
        scratch_(static_cast<std::size_t>(shared.tasks.shared_bytes()) / sizeof(Part) + 1) {}

  [[nodiscard]] std::uint32_t worker() const { return worker_; }
  static std::uint32_t rank() { return 0; }
  static std::uint32_t size() { return 1; }
  static void sync() {}
  static bool all(bool vote) { return vote; }
  static bool in_front() { return true; }
  static bool is_rear() { return true; }
  static void sync_front() {}
  using NodeOnItsWay = const Node*;
  static NodeOnItsWay request(const Node* node) { return node; }
  static void receive(Node& node, NodeOnItsWay from) { node = *from; }
  static std::uint64_t now() { return static_cast<std::uint64_t>(trace::now()); }
  static void fetch(void* to, const void* from, std::size_t bytes) { std::memcpy(to, from, bytes); }
  void fetch_parameters(const void* from, std::size_t bytes) { fetch(parameters_, from, bytes); }
  void* parameters() { return parameters_; }

  void tell_host() { shared_.host_bell.ring(); }
  void tell_workers() { shared_.worker_bell.ring(); }
  static void yield() { std::this_thread::yield(); }
  void wait_for_host(std::uint64_t /*since*/) {
    tell_host();
    yield();
  }

  void listen() { rings_ = shared_.worker_bell.rings(); }
  static bool must_leave(std::uint64_t /*now*/) { return false; }
  static bool all_leave() { return true; }
  bool wake_up() {
    patience_.reset();
    return true;
  }
  bool idle(std::uint64_t /*for_ns*/, bool /*naps*/) {
    if (shared_.dismissed) {
      return true;
    }
    patience_.pause(shared_.worker_bell, rings_);
    return false;
  }

  template <class Worker>
  bool run(std::uint8_t kind, const void* task, std::uint32_t index, Worker& owner) {
    WorkerCore<Worker> core{index, static_cast<int>(worker_), scratch_.data(), shared_.tasks,
                            owner};
    run_on_cpu(shared_.tasks.kinds[kind], task, core);
    return false;
  }

 private:
  Shared& shared_;
  std::uint32_t worker_;
  std::uint32_t rings_ = 0;
  Patience patience_{Patience::For::thread};
  std::vector<Part> scratch_;
  alignas(16) std::byte parameters_[max_task_bytes] = {};
};

void serve(const SlotBoard& board, CpuTeam& team) {
  SlotState state{};
  SlotTask task{board, team, state};
  const Message& message = state.message;
  std::uint32_t served = board.served[team.worker()];
  while (true) {
    team.listen();
    const Slot& slot = board.slots[team.worker() * board.depth + served % board.depth];
    if (!slot.read(state.message, slot_sequence(served, board.depth))) {
      if (team.idle(0, false)) {
        break;
      }
      continue;
    }
    team.wake_up();
    const bool traced = (message.flags & Message::traced) != 0;
    const void* descriptor = &message.payload;
    if ((message.flags & Message::remote) != 0) {
      const auto remote = message.payload.remote;
      CpuTeam::fetch(team.parameters(), remote.first, remote.bytes);
      descriptor = team.parameters();
    }
    const std::uint64_t started = traced ? CpuTeam::now() : 0;
    team.run(message.kind, descriptor, message.index, task);
    task.finish(served++, started, traced ? CpuTeam::now() : 0, false);
  }
  board.served[team.worker()] = served;
}

void serve(const QueueBoard& board, CpuTeam& team) {
  QueueState state{};
  QueueWorker{board, team, state}.serve();
}

class CpuCrew final : public Crew {
 public:
  explicit CpuCrew(const CrewSetup& setup)
      : shared_{setup.tasks, setup.host_bell}, workers_{static_cast<std::uint32_t>(setup.sms)} {
    setup.tasks.require_cpu_bodies();
  }

  ~CpuCrew() override {
    dismiss();
    threads_.clear();
  }

  void start(const AnyBoard& board) override {
    threads_.clear();
    board_ = board;
    shared_.dismissed = false;
    for (std::uint32_t worker = 0; worker < workers_; ++worker) {
      ++shared_.present;
      threads_.emplace_back([this, worker] {
        CpuTeam team{shared_, worker};
        std::visit(
            [&](const auto& own) {
              store(own.common.sm_of[worker], worker);
              serve(own, team);
            },
            board_);
        --shared_.present;
        shared_.host_bell.ring();
      });
    }
  }

  bool present() override { return shared_.present > 0; }
  bool seated() override { return present(); }
  void dismiss() override {
    shared_.dismissed = true;
    notify();
  }
  void notify() override { shared_.worker_bell.ring(); }
  void settle() override { threads_.clear(); }
  void check() override {}

 private:
  Shared shared_;
  std::uint32_t workers_;
  AnyBoard board_;
  std::vector<std::jthread> threads_;
};

}  // namespace

std::unique_ptr<Crew> make_cpu_crew(const CrewSetup& setup) {
  return std::make_unique<CpuCrew>(setup);
}

}  // namespace cagtp::detail
