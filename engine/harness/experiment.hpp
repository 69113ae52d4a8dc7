#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "engine/datasets/dataset.hpp"
#include "engine/harness/interrupt.hpp"
#include "engine/harness/parameters.hpp"
#include "engine/pool/options.hpp"
#include "engine/runtime/executor.hpp"
#include "engine/runtime/task_set.hpp"

namespace cagtp::trace {
struct Request;
}

namespace cagtp {

using Metrics = std::map<std::string, double>;

/// What a run is for, which decides how the work is cut into pieces.
enum class Purpose : std::uint8_t {
  check,  // as `time`, but leaving all that `check` needs
  time,   // as few pieces as can be
  watch,  // with pauses early on, so that the result is seen to form
  step,   // an iteration or a phase a piece
};

/// What `check` holds a result against.
enum class Checking : std::uint8_t { reference, other_modes, nothing };

struct Outcome {
  /// For `tasks`: only a traced run can count them.
  static constexpr std::uint64_t uncounted = UINT64_MAX;

  std::uint64_t tasks = 0;
  Metrics metrics = {};
  std::string problem = {};  // empty if the result agrees with the reference
};

struct Experiment;

/// What an experiment is made from. It all outlives the instance.
struct Setup {
  const Device& device;
  const Parameters& parameters;
  const Dataset* dataset;  // null unless the experiment takes one
  trace::Sink& sink;
  Interrupt& interrupt;
  const Experiment& experiment;
};

/// An experiment with its input on the device. It hands plans to an executor and never knows which.
class Instance {
 public:
  virtual ~Instance() = default;

  /// Before the clock starts: goes back to the beginning, and prepares what it may beforehand.
  virtual void reset(Executor& executor, Purpose purpose) = 0;

  /// Runs the next piece to its end. False after the last.
  virtual bool advance(Executor& executor) = 0;

  /// Seconds since `reset` in which it paused on purpose, which are no part of its time.
  [[nodiscard]] virtual double paused_seconds() const { return 0; }

  /// The `library` mode's `reset` and its one piece, for an experiment whose info names a library.
  /// The second returns when the results are where `check` looks for them.
  virtual void reset_library(Executor& /*executor*/, Purpose /*purpose*/) {}
  virtual void run_library() {}

  /// After a piece that is watched or stepped: notes the result so far. It is inside the trace, so
  /// it leaves slow work to `publish`.
  virtual void snapshot() {}

  /// Sends the maps and plots of the snapshots so far.
  virtual void publish(std::uint32_t /*run*/) {}

  /// After a whole run for Purpose::check: compares the result with an independent reference.
  virtual Outcome check() = 0;
  [[nodiscard]] virtual Checking checking() const { return Checking::reference; }

  /// Whether any run can be checked, so that a long first run need not be made twice.
  [[nodiscard]] virtual bool always_checkable() const { return false; }

  /// The model's seconds for one run, from constants that it measures on this executor.
  virtual std::optional<double> predict(Executor& /*executor*/) { return std::nullopt; }

  /// Measurements that span modes, made once before the runs. Returns metrics by mode.
  virtual std::map<std::string, Metrics> survey(const std::vector<std::string>& /*modes*/) {
    return {};
  }

  /// After `check`: the class of each pixel, for an experiment that takes a dataset.
  [[nodiscard]] virtual data::GroundTruth class_map() const { return {}; }

  /// Writes the result so far, as the name's ending asks among `ExperimentInfo::outputs`. False if
  /// that is the class map, which the caller then writes.
  virtual bool save(const std::string& /*path*/) { return false; }
};

/// The pool that suits an experiment, where its parameters leave that open.
struct PoolShape {
  int workers_per_sm = 1;  // or as many as fit; 0 for the library's choice
  std::vector<Partition> partitions = {};
  std::optional<int> in_device_queue = {};  // in place of workers_per_sm
};

/// Hardware that one experiment simulates on the host. It is offered as a device.
struct Simulator {
  std::string id;
  std::string name;
  std::string hardware;     // its kind, in a word
  std::string unavailable;  // why this build cannot simulate it; empty if it can
  std::vector<trace::Fact> facts;
  std::map<std::string, std::string> defaults;  // of the parameters that differ on it
  std::string verdict;                          // what a right result shows
  /// Sends what the design would take of a chip. The dataset is null if none has been chosen.
  void (*synthesize)(const Setup& setup);

  /// Throws InputError if it is unavailable.
  [[nodiscard]] Device device() const;
};

struct Experiment {
  trace::ExperimentInfo info;
  std::function<TaskSet(const Parameters& parameters)> tasks;
  std::function<PoolShape(const Parameters& parameters, int sms)> shape = {};  // or the default
  std::function<std::unique_ptr<Instance>(const Setup& setup)> make;
  std::string cpu_library = "Eigen";  // as `info.library`, on the CPU
  bool advises = false;               // by default, its verdict tries the pool's settings
  std::optional<Simulator> simulator = {};
  bool spans_modes = false;  // its point is to compare all modes, so that is its default
  bool in_strips = false;    // it reads a scene through `read_rows`, so a large one stays on disk
  /// What a rank other than 0 holds (followers.hpp); null if one process does all.
  std::unique_ptr<Instance> (*part)(const Setup& setup) = nullptr;
  /// Answers the requests `draft` and `refine`; null if it cannot.
  void (*draft)(const Setup& setup, const trace::Request& request) = nullptr;
  std::map<std::string, std::string> defaults_without_gpu = {};

  /// `info`, with the defaults that hold on this machine. It may look for GPUs.
  [[nodiscard]] trace::ExperimentInfo info_here() const;
};

}  // namespace cagtp
