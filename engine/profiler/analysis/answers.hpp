#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>
#include <stop_token>
#include <string>
#include <vector>

#include "engine/profiler/analysis/block_spread.hpp"
#include "engine/profiler/analysis/scope.hpp"

/// What a run's records say about where its time went. Times count from the run's origin, except
/// inside tasks and spans, which are the index's own.
namespace cagtp::trace {

/// The durations of the tasks of one kind, or of the spans of one name and category.
/// Percentiles are by nearest rank.
struct Distribution {
  static constexpr std::size_t bins = 24;
  static constexpr std::size_t most_listed = 5;

  std::optional<Span::Category> category;  // none for tasks
  std::uint8_t kind = 0;
  std::string name;
  std::uint64_t count = 0;
  Time total = 0;
  Time waited = 0;  // tasks only: from free to run until started
  Time shortest = 0;
  Time median = 0;
  Time p90 = 0;
  Time p99 = 0;
  Time longest = 0;
  Evidence longest_one;
  /// Bin i begins at `edge(i)`. Edges rise by a constant factor from `shortest` to `longest`.
  std::array<std::uint32_t, bins> histogram{};
  /// A straggler takes over twice the median, and over three interquartile ranges beyond the upper
  /// quartile.
  Time straggler_limit = 0;
  std::uint64_t stragglers = 0;
  std::vector<Evidence> worst;  // stragglers, the longest first

  [[nodiscard]] double edge(std::size_t bin) const;
};

/// Every instant of a worker falls into exactly one part.
struct TimeParts {
  Time running = 0;
  Time dependency = 0;  // idle while some task waited for one that had not ended
  Time host = 0;        // idle otherwise: the host had handed over nothing that it could take
  Time dispatch = 0;    // its next task was free to run, and had not started
  Time unrecorded = 0;  // records were dropped, so nothing is known

  [[nodiscard]] Time whole() const { return running + dependency + host + dispatch + unrecorded; }
  void add(const TimeParts& other, Time times = 1);
};

struct WorkerTime {
  std::uint8_t device = 0;
  std::uint16_t sm = 0;  // on which it began
  std::uint16_t worker = 0;
  TimeParts parts;
};

struct WorkersTime {
  std::vector<WorkerTime> each;
  std::uint64_t unused = 0;  // further workers, which ran nothing
  TimeParts total;           // of both
  std::uint64_t tasks = 0;
  /// By kind: the time that workers were idle while a task of it ran on the critical path.
  std::vector<Time> idle_behind;
  std::vector<Evidence> worst_behind;
  Evidence longest_starved;
  Evidence longest_dispatch;
};

/// The tasks that led to the run's last one, each of them the last that the next waited for.
struct CriticalPath {
  std::vector<TaskRecord> tasks;
  Time running = 0;
  Time between = 0;
  std::vector<Time> running_by_kind;
  bool inferred = false;   // some step of it comes from times, not from recorded dependencies
  bool cut_short = false;  // it begins at a spawned task, whose parent no record names
  /// With these durations, no schedule beats the longest chain or the work shared evenly.
  Time chain_bound = 0;
  Time work_bound = 0;

  [[nodiscard]] Time lower_bound() const { return std::max(chain_bound, work_bound); }
};

/// A time in which a GPU ran neither a kernel nor a copy.
struct IdleGap {
  enum class Cause : std::uint8_t { launch, host, wait };  // as in LaunchGaps; the largest part
  Range range;
  Cause cause = Cause::launch;
  std::string name;  // of what the host was doing, or else of the work that came next
  std::optional<Span> previous;
  Span next;
  std::optional<Time> before_call;  // the part that had passed when the call for `next` began
};

/// The long gaps that the host caused by doing one thing.
struct Stall {
  std::uint64_t count = 0;
  Time time = 0;
  IdleGap longest;
};

/// The step that a program repeats.
struct Repetition {
  Range range;  // of the steps, without slow first ones
  Range whole;  // of all its GPU's kernels
  std::uint64_t steps = 0;
  std::uint64_t kernels = 0;  // in each
  Time median = 0;
  bool most_of_the_time = false;  // of the kernels, so that the steps can stand for the run
};

/// From the first kernel's start to the last one's end. The four parts add up to `span`.
struct LaunchGaps {
  /// Work that starts later than this after its call and the work before it was held up by
  /// something other than its launch.
  static constexpr Time longest_launch = 50'000;
  static constexpr Time shortest_stall = 500'000;
  static constexpr std::size_t most_listed = 1000;

  Time span = 0;
  Time busy = 0;       // a kernel or a copy ran on some device
  Time launching = 0;  // idle, with the call for the next one begun or not recorded
  Time host = 0;       // idle before that call began
  Time waiting = 0;    // idle for longer than a launch takes
  std::uint64_t gaps = 0;
  Evidence longest;
  Time overhead = 0;          // the part of `launching` that recording is estimated to have added
  std::vector<Stall> stalls;  // parts of `host`, the largest first

  /// These three take each GPU by itself.
  std::vector<IdleGap> idle;  // the longest first
  std::uint64_t idle_count = 0;
  Time idle_time = 0;

  /// The most that a pool could win by closing the launch gaps and so much of `host`.
  [[nodiscard]] double speedup(Time of_host = 0) const;
  [[nodiscard]] double speedup_with_host() const { return speedup(host); }
};

/// Processes that the trace gives no rank are numbered in their order.
struct Rank {
  std::int32_t number = -1;
  bool stated = false;
};

/// One process's use of one GPU, from the first kernel of any GPU to the last. All but
/// `kernel_time` count overlapping kernels once.
struct GpuTime {
  Rank rank;
  std::string host;
  std::int32_t device = 0;  // as its process numbers it
  std::uint64_t kernels = 0;
  Time kernel_time = 0;
  Time busy = 0;
  Time compute = 0;
  Time communication = 0;
  Time idle = 0;

  /// Communication during which nothing was computed.
  [[nodiscard]] Time exposed() const { return busy - compute; }
};

struct KernelsOf {
  std::string name;
  std::uint64_t kernels = 0;
  Time time = 0;
};

/// Kernels by what lay around their calls, the longest first.
struct Launchers {
  std::vector<KernelsOf> operators;  // the innermost one
  std::vector<KernelsOf> ranges;     // every one
  std::uint64_t without_operator = 0;
  Time time_without_operator = 0;
};

struct Collective {
  std::string name;
  Rank last;
  std::vector<std::pair<std::int32_t, Time>> waits;  // of each rank, for the last
  Evidence evidence;                                 // from the first's arrival to the last's
};

struct Collectives {
  std::vector<Collective> matched;  // in the order of time
  std::uint64_t unmatched = 0;      // calls
};

/// The hardware's counters, each over the times in which a kernel or a kind of task ran. They are
/// those of the whole GPU.
struct CounterMeans {
  struct Column {
    std::string name;
    std::string unit;
    bool operator==(const Column&) const = default;
  };
  struct Row {
    std::optional<Span::Category> category;  // none for tasks
    std::string name;
    Time time = 0;
    std::vector<std::optional<double>> means;  // by column
  };
  std::vector<Column> columns;
  std::vector<Row> rows;
};

/// All the steps of a program together, without its start-up, for comparing it with another.
struct StepWork {
  std::uint64_t steps = 0;
  bool stated = false;  // by PyTorch's ranges ProfilerStep#N; else inferred from the kernels
  Time length = 0;
  std::vector<Distribution> distributions = {};
};

struct Finding {
  std::string text;
  Evidence evidence;
  bool about_path = false;
};

struct Answers {
  /// Workers' time and the critical path take about 50 bytes per task while they are computed.
  static constexpr std::uint64_t most_tasks = 32'000'000;

  Range range;
  bool cycles = false;
  bool inferred = false;  // the run has no recorded dependencies, so times stand in for them
  std::vector<Distribution> distributions;  // tasks, kernels, then other spans; each by total
  std::optional<WorkersTime> workers;       // these two need from 1 to `most_tasks` tasks
  std::optional<CriticalPath> path;
  std::optional<LaunchGaps> launches;  // of a run that has kernels and is not a pool's
  std::vector<GpuTime> gpus;           // by rank and device
  Launchers launchers;
  Collectives collectives;
  std::vector<KernelBlocks> blocks;  // those that waste most first
  CounterMeans counters;
  /// If a program did much besides repeating a step, `launches` and `findings` judge the steps
  /// alone.
  std::optional<Repetition> repetition;
  std::optional<StepWork> step_work;
  std::vector<Finding> findings;  // the weightiest first
};

/// Durations count whole for whatever reaches into the scope's range. A unit narrows the tasks'
/// distributions and the workers' time. After a stop request, the result is incomplete.
Answers analyse(const RunIndex& run, const Scope& scope = {}, const std::stop_token& stop = {});

/// The spans without the arguments that `analyse` does not read, for an index that serves it alone.
Spans for_analysis(const Spans& spans);

/// How long a run took. A pool's kernel stays for a while after that, which is nobody's loss.
Time length_of(const RunIndex& run);

}  // namespace cagtp::trace
