#include "engine/harness/modes.hpp"

#include <algorithm>
#include <charconv>
#include <sstream>
#include <utility>

#include <fmt/format.h>

#include "engine/launches/executors.hpp"
#include "engine/launches/launches.hpp"
#include "engine/pool/pool_executor.hpp"
#include "engine/pool/residency.hpp"
#include "engine/runtime/recorder.hpp"

namespace cagtp {
namespace {

const char* summary_of(Variant variant) {
  constexpr std::array<const char*, variants.size()> summaries{
      "A scheduler thread takes tasks from an input queue and fills one slot per worker.",
      "No queue and no scheduler thread: the caller writes into a free slot.",
      "Two slots per worker, used in turn: the next task is waiting when this one ends.",
      "The workers are split into groups, each with its own queue and task kinds.",
      "Workers take, release and spawn tasks on the device, without the host."};
  return summaries.at(static_cast<std::size_t>(variant));
}

const char* summary_of(Standard mode, bool gpu) {
  if (mode == Standard::streams) {
    return gpu ? "One launch per task, over several streams." : "One new thread per task.";
  }
  if (mode == Standard::grid) {
    return gpu ? "One launch per batch, with one block per task." : "One parallel loop per batch.";
  }
  return "One launch per batch, as a CUDA graph.";
}

/// Stands in for the executor of the `library` mode, whose experiment makes the calls itself.
class LibraryCalls final : public Executor {
 public:
  explicit LibraryCalls(const Device& device)
      : device_{describe_processor(device.processors().front())} {}

  void prepare(const Plan& /*plan*/) override {}
  void start(const Plan& /*plan*/) override { throw Error{"The library mode runs no plans."}; }
  void finish() override {}
  std::optional<Completion> next_completion(int /*queue*/) override { return std::nullopt; }
  void cancel() override {}
  void wake() override {}
  void rest() override {}
  void record_to(Recorder* /*recorder*/) override {}
  [[nodiscard]] trace::RunBegin describe() const override {
    return {.mode = library_mode, .devices = {device_}};
  }

 private:
  trace::RunDevice device_;
};

PoolOptions pool_options(Variant variant, const Device& device, const TaskSet& tasks,
                         const Parameters& parameters, const PoolShape& shape) {
  PoolOptions options{
      .variant = variant,
      .policy = *std::ranges::find(policies, std::string_view{parameters.text("policy")},
                                   [](Policy policy) { return name_of(policy); }),
      .workers_per_sm = static_cast<int>(parameters.integer("workers-per-sm")),
      .sms = static_cast<int>(parameters.integer("sms")),
      .time_slice = std::chrono::duration_cast<Duration>(
          std::chrono::duration<double, std::milli>{parameters.real("time-slice-ms")}),
      .queue_capacity = static_cast<std::size_t>(parameters.integer("queue-capacity"))};
  if (parameters.text("follows") == "nothing") {
    options.follows = no_stream;
  }
  if (const std::string& lockstep = parameters.text("lockstep"); lockstep != "auto") {
    options.lockstep = lockstep == "on";
  }
  if (options.workers_per_sm == 0) {
    options.workers_per_sm = variant == Variant::device_queue
                                 ? shape.in_device_queue.value_or(shape.workers_per_sm)
                                 : shape.workers_per_sm;
    for (const auto& processor : device.processors()) {
      if (processor.gpu && options.workers_per_sm > 0) {
        options.workers_per_sm = std::clamp(residency(processor, tasks, variant).workers_per_sm, 1,
                                            options.workers_per_sm);
      }
    }
  }
  const auto given = parse_partitions(parameters.text("partitions"));
  if (variant == Variant::partitioned) {
    options.partitions = given.empty() ? shape.partitions : given;
  }
  return options;
}

trace::Condition in_mode(Variant variant) {
  return {.subject = trace::Condition::Subject::mode, .values = {std::string{name_of(variant)}}};
}

}  // namespace

std::vector<trace::ModeInfo> modes_of(const Device& device, const Experiment* experiment) {
  std::vector<trace::ModeInfo> modes;
  modes.reserve(variants.size() + standards.size() + 1);
  for (const Variant variant : variants) {
    modes.push_back({std::string{name_of(variant)}, true, summary_of(variant)});
  }
  for (const Standard mode : standards) {
    modes.push_back({std::string{name_of(mode)}, false, summary_of(mode, device.has_gpu()),
                     unavailable(mode, device)});
  }
  const bool lacks_library = experiment != nullptr && experiment->info.library.empty();
  modes.push_back({library_mode, false,
                   device.has_gpu() ? "cuBLAS, cuFFT, cuSOLVER or cuSPARSE, where they do the job."
                                    : "Eigen, where it does the job.",
                   lacks_library ? "No library does this experiment's work."
                                 : unavailable(Standard::grid, device)});
  for (auto& mode : modes) {
    if (!mode.pool && device.simulated()) {
      mode.unavailable = "A simulator's time says nothing of the hardware, so nothing is compared.";
    }
  }
  return modes;
}

trace::ModeInfo find_mode(const Device& device, const std::string& name,
                          const Experiment* experiment) {
  std::vector<std::string> names;
  for (auto& mode : modes_of(device, experiment)) {
    if (mode.name == plain_name(name)) {
      return mode;
    }
    names.push_back(mode.name);
  }
  throw InputError{
      fmt::format("There is no mode '{}'. Choose among: {}.", name, fmt::join(names, ", "))};
}

trace::ModeInfo require_mode(const Device& device, const std::string& name,
                             const Experiment& experiment) {
  trace::ModeInfo mode = find_mode(device, name, &experiment);
  if (!mode.unavailable.empty()) {
    throw InputError{
        fmt::format("{} is unavailable on {}. {}", mode.name, device.id(), mode.unavailable)};
  }
  return mode;
}

std::optional<Variant> variant_named(const std::string& mode) {
  for (const Variant variant : variants) {
    if (name_of(variant) == mode) {
      return variant;
    }
  }
  return std::nullopt;
}

std::vector<ParameterInfo> pool_parameters() {
  std::vector<std::string> policy_names;
  policy_names.reserve(policies.size());
  for (const Policy policy : policies) {
    policy_names.emplace_back(name_of(policy));
  }
  std::vector list{
      automatic(integer_parameter(
          "workers-per-sm", "Workers per SM", 0, {0, 64},
          "Resident thread blocks on each SM of a GPU; 0 lets the experiment choose.")),
      automatic(integer_parameter("sms", "SMs", 0, {0, 4096},
                                  "SMs (on a CPU, workers) that the pool uses; 0 for all.")),
      choice_parameter("policy", "Slot policy", policy_names,
                       "Which worker gets a task: the least loaded, each in turn, or the same one "
                       "in every round."),
      only(in_mode(Variant::partitioned),
           text_parameter(
               "partitions", "Partitions",
               "For partitioned: the SMs of each group, with its task kinds after a colon, as "
               "in 100:assign,32:update. Empty lets the experiment choose.")),
      only(in_mode(Variant::device_queue),
           choice_parameter(
               "lockstep", "Lockstep", {"auto", "on", "off"},
               "For device-queue: each worker walks its own lane through a plan, and does not "
               "queue for its tasks. Auto does so on a GPU.")),
      only(in_mode(Variant::device_queue),
           integer_parameter("queue-capacity", "Queue capacity",
                             static_cast<std::int64_t>(PoolOptions{}.queue_capacity), {16, 1 << 22},
                             "For device-queue: the tasks that can wait on the device. More go "
                             "through the host, which is slow.")),
      choice_parameter("follows", "Ordered after", {"nothing", "default-stream"},
                       "The CUDA work that submissions wait for. Experiments have none; a pool of "
                       "the library follows the default stream, and pays for asking it."),
      automatic(real_parameter(
          "time-slice-ms", "Time slice", 0, {0, 60'000}, "ms",
          "How often the resident kernel gives way; 0 only where a watchdog needs it.")),
      choice_parameter("advice", "Advice", {"auto", "on", "off"},
                       "Whether the verdict also times each variant with each number of workers "
                       "per SM, and names the best. Auto leaves that to the experiment.")};
  for (auto& info : list) {
    info.pool = true;
    info.group = "Pool";
  }
  list.push_back(choice_parameter(
      "programmatic", "Programmatic launch", {"auto", "off"},
      "For grid and graph, from Hopper on: auto lets a launch start before the last has ended, "
      "wherever a few timed runs show that this helps."));
  list.back().pool = true;
  list.back().group = "Launches";
  return list;
}

std::unique_ptr<Executor> open_mode(const std::string& mode, const Device& device, TaskSet tasks,
                                    const Parameters& parameters, const PoolShape& shape) {
  if (const auto variant = variant_named(mode)) {
    const PoolOptions options = pool_options(*variant, device, tasks, parameters, shape);
    auto pool = std::make_unique<PoolExecutor>(device, std::move(tasks), options);
    pool->rest();
    return pool;
  }
  if (mode == library_mode) {
    return std::make_unique<LibraryCalls>(device);
  }
  return open_executor(mode, device, std::move(tasks), {.follows = no_stream});
}

std::unique_ptr<Executor> open_pool(const Device& device, TaskSet tasks,
                                    const Parameters& parameters) {
  return open_mode(std::string{name_of(PoolOptions{}.variant)}, device, std::move(tasks),
                   parameters, {});
}

const std::string& representative_mode(const std::vector<std::string>& modes) {
  const auto found = std::ranges::find(modes, std::string_view{trace::default_mode});
  return found != modes.end() ? *found : modes.front();
}

std::vector<Partition> parse_partitions(const std::string& text) {
  std::vector<Partition> partitions;
  std::istringstream groups{plain_name(text)};
  for (std::string group; std::getline(groups, group, ',');) {
    const auto colon = std::min(group.find(':'), group.size());
    const std::string count = plain_name(group.substr(0, colon));
    Partition& partition = partitions.emplace_back();
    const auto parsed = std::from_chars(count.data(), count.data() + count.size(), partition.sms);
    if (parsed.ec != std::errc{} || parsed.ptr != count.data() + count.size()) {
      throw InputError{
          fmt::format("partitions: '{}' does not begin with a number of SMs. Write it like "
                      "100:assign,32:update.",
                      group)};
    }
    std::istringstream kinds{group.substr(std::min(colon + 1, group.size()))};
    for (std::string kind; std::getline(kinds, kind, '+');) {
      partition.kinds.push_back(plain_name(kind));
    }
  }
  return partitions;
}

}  // namespace cagtp
