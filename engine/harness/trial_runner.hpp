#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "engine/harness/run_config.hpp"
#include "engine/harness/run_shape.hpp"
#include "engine/runtime/recorder.hpp"

namespace cagtp {

/// How long to go on repeating: `most` times, but after `least` only while the time lasts.
struct Repeats {
  int least = 1;
  int most = 9;
  double seconds = 3;
  bool warm = true;  // if not, a mode's first run counts however short it is
};

struct RunIds {
  std::uint32_t run;
  std::uint32_t pass;
};

/// One experiment with one input on one device, run in any of its modes.
///
/// The comparison is fair by construction: one instance serves all modes, repeats are interleaved
/// and untraced, and each executor has left the device before the next one runs.
class TrialRunner {
 public:
  TrialRunner(RunConfig config, std::shared_ptr<const Dataset> dataset, trace::Sink& sink,
              Interrupt& interrupt);

  [[nodiscard]] const RunConfig& config() const { return config_; }
  /// False too if a file that a parameter names has changed on disk.
  [[nodiscard]] bool has(const RunConfig& config, const Dataset* dataset) const;

  /// Makes the experiment's measurements across these modes, if it has any and has not yet.
  void survey(const std::vector<std::string>& modes);

  /// Times the modes in turn, each after a checked warm-up if it has had none.
  void measure(const std::vector<std::string>& modes, Repeats repeats);
  /// One more timed run of a mode, with every task recorded and sent to `sink`. Returns seconds.
  double time_traced(const std::string& name, trace::Sink& sink);
  /// Traces each of these timed modes once, unless it has a shape or any of them is slow.
  void take_shapes(const std::vector<std::string>& modes);
  [[nodiscard]] const std::map<std::string, RunShape>& shapes() const { return shapes_; }

  /// Adds a mode that has been opened with other settings. `name` is the mode's, a space, and more.
  void add_mode(const std::string& name, std::unique_ptr<Executor> executor);
  /// Closes it, and forgets its times.
  void remove_mode(const std::string& name) { modes_.erase(name); }

  void forget_times();
  /// Counts the latest traced run as the mode's time, if it could be checked. Returns whether so.
  bool keep_traced_time(const std::string& name);

  /// One traced run, for the views. It does not count among the times.
  void trace(const std::string& name, RunIds ids, RecorderOptions options);
  /// One traced piece, going on from the last if nothing else has run since.
  void step(const std::string& name, RunIds ids, RecorderOptions options);

  [[nodiscard]] bool timed(const std::string& mode) const;
  /// Of a mode that has been timed or is unavailable.
  [[nodiscard]] trace::ModeResult result(const std::string& name) const;
  [[nodiscard]] Checking checking() const { return instance_->checking(); }
  [[nodiscard]] data::GroundTruth class_map() const { return instance_->class_map(); }
  /// Writes the latest run's result, or what a stopped or stepped one has reached, in the format
  /// that the name's ending asks for. Throws InputError.
  void save(const std::string& path);

 private:
  struct Mode {
    std::unique_ptr<Executor> executor;
    bool library = false;
    bool added = false;
    std::vector<double> seconds;
    std::optional<Outcome> outcome;
    std::optional<double> predicted;
    double latest_seconds = 0;  // of any run
    double traced_seconds = 0;
    std::string tuning;
    double tuning_ratio = 0;
  };

  Mode& open(const std::string& mode);
  void rest_all();
  void reset(Mode& mode, Purpose purpose);
  bool advance(Mode& mode);
  double run(Mode& mode, Purpose purpose, Recorder* recorder);
  void tune(Mode& mode);
  void warm_up(Mode& mode, bool counts);
  void check(Mode& mode);
  std::uint64_t count_tasks(Mode& mode);
  void record(Executor& executor, trace::Sink& sink, RunIds ids, RecorderOptions options,
              const std::function<void(Recorder&)>& body);

  RunConfig config_;
  std::string parameter_stamps_;
  std::shared_ptr<const Dataset> dataset_;
  trace::Sink& sink_;
  Interrupt& interrupt_;
  std::unique_ptr<Instance> instance_;
  std::map<std::string, Mode> modes_;  // after the instance, so executors close before its buffers
  std::optional<std::map<std::string, Metrics>> surveyed_;
  std::map<std::string, RunShape> shapes_;
  bool begun_ = false;  // any run
  bool stepping_ = false;
  bool told_about_cupti_ = false;
};

double median(std::vector<double> values);

}  // namespace cagtp
