#include "engine/pool/host/worker_group.hpp"

#include <algorithm>
#include <array>
#include <deque>
#include <utility>

#include <fmt/core.h>

#include "engine/base/units.hpp"
#include "engine/pool/cuda/launch.hpp"
#include "engine/pool/residency.hpp"
#include "engine/runtime/cuda/api.hpp"
#include "engine/runtime/gpu.hpp"

namespace cagtp {
namespace {

/// More hide no more latency, and each adds to the cost of starting a plan. Workers of one warp
/// need more of them to keep an SM busy.
constexpr int most_modest_workers(int threads) { return threads > 32 ? 8 : 16; }

const void* kernel_of(const TaskSet& tasks, Variant variant) {
  return variant == Variant::device_queue ? tasks.queue_kernel : tasks.slot_kernel;
}

int blocks_that_fit(const void* kernel, int threads, int shared_bytes) {
  int blocks = 0;
  detail::check(cudaOccupancyMaxActiveBlocksPerMultiprocessor(
                    &blocks, kernel, threads, static_cast<std::size_t>(shared_bytes)),
                "asking how many workers fit");
  return blocks;
}

}  // namespace

Residency residency(const Processor& gpu, const TaskSet& tasks, Variant variant) {
  const void* kernel = kernel_of(tasks, variant);
  const int most_shared = detail::load_kernel(kernel, gpu.ordinal);
  const detail::OnGpu on{gpu.ordinal};
  cudaFuncAttributes attributes{};
  detail::check(cudaFuncGetAttributes(&attributes, kernel), "reading a kernel's needs");
  const int threads = tasks.threads();
  const int shared = tasks.shared_bytes();
  Residency found{
      .workers_per_sm = shared > most_shared ? 0 : blocks_that_fit(kernel, threads, shared),
      .threads = threads,
      .registers = attributes.numRegs,
      .shared_bytes = shared + static_cast<int>(attributes.sharedSizeBytes)};
  const auto limit = [&](cudaDeviceAttr name) { return detail::attribute(name, gpu.ordinal); };
  const int reserved = limit(cudaDevAttrReservedSharedMemoryPerBlock);
  if (found.workers_per_sm == limit(cudaDevAttrMaxBlocksPerMultiprocessor)) {
    found.limited_by = "blocks";
  } else if (found.workers_per_sm == limit(cudaDevAttrMaxThreadsPerMultiProcessor) / threads) {
    found.limited_by = "threads";
  } else if (shared > most_shared || (found.workers_per_sm + 1) * (found.shared_bytes + reserved) >
                                         limit(cudaDevAttrMaxSharedMemoryPerMultiprocessor)) {
    found.limited_by = "shared memory";
  } else {
    found.limited_by = "registers";
  }
  const int with_kept = std::min(shared + tasks.kept_bytes(), most_shared);
  found.modest = std::max(std::min({most_modest_workers(threads),
                                    limit(cudaDevAttrMaxThreadsPerMultiProcessor) / 4 * 3 / threads,
                                    limit(cudaDevAttrMaxRegistersPerMultiprocessor) / 4 * 3 /
                                        (threads * found.registers),
                                    blocks_that_fit(kernel, threads, with_kept)}),
                          1);
  return found;
}

namespace detail {
namespace {

using namespace std::chrono_literals;

/// Far below the two seconds after which a display GPU kills a kernel.
constexpr Duration watchdog_slice = 50ms;

class GpuWorkerGroup final : public WorkerGroup {
 public:
  explicit GpuWorkerGroup(const WorkerGroupSetup& setup)
      : ordinal_{setup.processor.ordinal},
        kernel_{kernel_of(setup.tasks, setup.options.variant)},
        threads_{setup.tasks.threads()},
        shared_bytes_{setup.tasks.shared_bytes()},
        blocks_{setup.sms * setup.workers_per_sm},
        host_{setup.words},
        stream_{make_stream(ordinal_)},
        words_{Allocation::zeroed(gpu_memory(ordinal_), sizeof(LaunchWords))},
        sm_entries_{Allocation::zeroed(gpu_memory(ordinal_),
                                       sizeof(SmEntry) * static_cast<std::size_t>(setup.sms))},
        launch_of_{Allocation::zeroed(pinned_memory(ordinal_),
                                      sizeof(std::uint32_t) * static_cast<std::size_t>(blocks_))} {
    const Residency fit = residency(setup.processor, setup.tasks, setup.options.variant);
    if (setup.workers_per_sm > fit.workers_per_sm) {
      throw InputError{fmt::format(
          "{} workers per SM cannot be resident on {}: {} fit, limited by {} (a worker has {} "
          "threads of {} registers, and {} of shared memory).",
          setup.workers_per_sm, setup.processor.name, fit.workers_per_sm, fit.limited_by,
          fit.threads, fit.registers, units::bytes(static_cast<std::uint64_t>(fit.shared_bytes)))};
    }
    const int kept_at = KeptArea::place_after(shared_bytes_);
    if (setup.has_lanes && setup.tasks.kept_bytes() > 0) {
      shared_bytes_ =
          std::min(kept_at + setup.tasks.kept_bytes(), most_shared(setup.workers_per_sm));
    }
    const int kept_bytes =
        shared_bytes_ - kept_at >= KeptArea::overhead ? shared_bytes_ - kept_at : 0;
    if (const int all = attribute(cudaDevAttrMultiProcessorCount, ordinal_); setup.sms < all) {
      keep_to_own_sms(setup.workers_per_sm, all);
    }
    Duration slice = setup.options.time_slice;
    if (slice <= Duration::zero() && setup.processor.watchdog) {
      slice = watchdog_slice;
    }
    launch_ = {.words = words_.as<LaunchWords>(),
               .sm_entries = sm_entries_.as<SmEntry>(),
               .launch_of = launch_of_.as<std::uint32_t>(),
               .sms = static_cast<std::uint32_t>(setup.sms),
               .workers_per_sm = static_cast<std::uint32_t>(setup.workers_per_sm),
               .kept_at = static_cast<std::uint32_t>(kept_at),
               .kept_bytes = static_cast<std::uint32_t>(kept_bytes),
               .idle_ns = static_cast<std::uint64_t>(setup.options.idle_time.count()),
               .slice_ns = static_cast<std::uint64_t>(std::max(slice, Duration::zero()).count()),
               .give_way = request_to_give_way(ordinal_),
               .least_stay_ns = StreamWait::patience};
  }

  ~GpuWorkerGroup() override {
    try {
      const OnGpu on{ordinal_};
      cudaStreamSynchronize(stream_.get());
      stream_.reset();
    } catch (const Error&) {
      return;  // the driver has gone, and the kernel with it
    }
  }

  void start(const AnySharedState& shared) override {
    unbooked_ = ++launch_.number;
    enqueue(launch_, shared, {});
    // Under CUDA_LAUNCH_BLOCKING or a kernel profiler the host cannot feed a running kernel. Each
    // launch then serves what is already there, and should not linger.
    launch_.blocks_host = !present();
  }

  bool present() override { return load(host_.exited) != launch_.number; }
  bool started() override { return load(host_.started) == current(); }
  bool all_take_tasks() override { return launch_.blocks_host || started(); }

  bool takes_tasks(std::uint32_t worker) override {
    return launch_.blocks_host || load(launch_of_.as<std::uint32_t>()[worker]) == current();
  }

  bool must_give_way() override {
    const std::uint32_t number = current();
    if (number != timed_ && load(host_.begun) == number) {
      timed_ = number;
      timed_since_ = trace::now();
    }
    if (number != timed_ || !is_given(launch_.give_way)) {
      return false;
    }
    forget_ended_bookings();
    const bool stays =
        !booked_.empty() && booked_.front().first == number && !is_given(booked_.front().second);
    return !stays && trace::now() - timed_since_ > StreamWait::patience;
  }

  [[nodiscard]] bool can_book() const override {
    return !launch_.blocks_host && launch_.slice_ns == 0;
  }

  std::function<void()> book(const AnySharedState& shared, const StreamMarks& after,
                             Signal until) override {
    dismiss();
    forget_ended_bookings();
    booked_.emplace_back(++launch_.number, until);
    Launch launch = launch_;
    launch.idle_ns = UINT64_MAX;
    launch.give_way = until;
    launch.least_stay_ns = 0;
    return [=, this] { enqueue(launch, shared, after); };
  }

  std::optional<std::pair<std::uint64_t, std::uint64_t>> take_residency() override {
    if (present() || std::exchange(told_of_, launch_.number) == launch_.number) {
      return std::nullopt;
    }
    return std::pair{load(host_.began_at), load(host_.exited_at)};
  }

  void dismiss() override { store(host_.stop, unbooked_); }
  void notify() override {}

  void check() override {
    const OnGpu on{ordinal_};
    if (const auto status = cudaStreamQuery(stream_.get()); status != cudaErrorNotReady) {
      explain(status, "running the pool's tasks");
    }
  }

  void settle() override {
    const OnGpu on{ordinal_};
    explain(cudaStreamSynchronize(stream_.get()), "retiring the kernel");
  }

 private:
  static bool is_given(Signal signal) { return !is_past(signal.value, load(*signal.word)); }

  /// The launch that is running, or is the next to.
  [[nodiscard]] std::uint32_t current() const { return load(host_.exited) + 1; }

  void forget_ended_bookings() {
    while (!booked_.empty() && is_past(current(), booked_.front().first)) {
      booked_.pop_front();
    }
  }

  void enqueue(Launch launch, AnySharedState shared, const StreamMarks& after) const {
    const OnGpu on{ordinal_};
    for (const auto& mark : after) {
      mark->delay(stream_.get());
    }
    std::array<void*, 2> arguments{&launch,
                                   std::visit([](auto& own) -> void* { return &own; }, shared)};
    explain(cudaLaunchKernel(kernel_, dim3(static_cast<unsigned>(blocks_)),
                             dim3(static_cast<unsigned>(threads_)), arguments.data(),
                             static_cast<std::size_t>(shared_bytes_), stream_.get()),
            "starting the pool's kernel");
  }

  void explain(cudaError_t status, const char* doing) const {
    if (status != cudaSuccess && load(host_.starved) != 0) {
      throw DeviceError{
          "The pool's tasks sent the host more than it could take while the launch was blocking "
          "(CUDA_LAUNCH_BLOCKING, or a kernel profiler). Run without that."};
    }
    detail::check(status, doing);
  }

  /// The most dynamic shared memory with which that many workers fit.
  [[nodiscard]] int most_shared(int workers_per_sm) const {
    const OnGpu on{ordinal_};
    int enough = shared_bytes_;
    for (int too_much = load_kernel(kernel_, ordinal_) + 1; too_much - enough > 1;) {
      const int middle = (enough + too_much) / 2;
      (blocks_that_fit(kernel_, threads_, middle) >= workers_per_sm ? enough : too_much) = middle;
    }
    return enough;
  }

  /// Asks for so much shared memory that an SM holds exactly its workers and little else. Blocks
  /// are spread before they are stacked, so stacking takes a full grid; the extra blocks leave at
  /// once.
  void keep_to_own_sms(int workers_per_sm, int all_sms) {
    shared_bytes_ = most_shared(workers_per_sm);
    if (workers_per_sm > 1) {
      blocks_ = all_sms * workers_per_sm;
    }
  }

  KeepMemory keep_memory_;
  int ordinal_;
  const void* kernel_;
  int threads_;
  int shared_bytes_;
  int blocks_;
  HostWords& host_;
  Stream stream_;
  Allocation words_;
  Allocation sm_entries_;
  Allocation launch_of_;
  Launch launch_{};             // the latest
  std::uint32_t unbooked_ = 0;  // the latest launch that stays for no signal
  std::deque<std::pair<std::uint32_t, Signal>> booked_;
  std::uint32_t timed_ = 0;  // the launch that was first seen running at `timed_since_`
  trace::Time timed_since_ = 0;
  std::uint32_t told_of_ = 0;
};

}  // namespace

std::unique_ptr<WorkerGroup> make_gpu_worker_group(const WorkerGroupSetup& setup) {
  return std::make_unique<GpuWorkerGroup>(setup);
}

}  // namespace detail
}  // namespace cagtp
