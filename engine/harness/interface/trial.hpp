#pragma once

#include <algorithm>
#include <concepts>
#include <functional>
#include <limits>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "engine/data/matrix.hpp"
#include "engine/harness/parameters.hpp"
#include "engine/runtime/executor.hpp"
#include "engine/runtime/task_set.hpp"
#include "engine/trace/events.hpp"

namespace cagtp {

using data::Matrix;
using trace::Plot;
using trace::Table;

/// What a check finds: true or an empty text if the result is right; else false, or what is wrong.
struct Check {
  Check(bool right) : problem{right ? "" : "The experiment's check returned false."} {}
  Check(std::string what) : problem{std::move(what)} {}
  Check(const char* what) : problem{what} {}

  std::string problem;
};

/// A Buffer that holds results.
struct Output {
  template <class T>
  Output(const Buffer<T>& buffer) : view{detail::BufferView::of<T>(buffer.allocation())} {}

  detail::BufferView view;
};

/// What surrounds each run. All may be left out, and only `library` is timed.
struct RunHooks {
  /// Goes back to the beginning. Without it, every Buffer gets back what it held at `Trial::run`.
  std::function<void()> reset = {};
  /// Without it, the modes' outputs are compared with each other.
  std::function<Check()> check = {};
  /// What is compared then. By default it is every Buffer.
  std::vector<Output> outputs = {};
  /// After a checked or traced run: the place for `Trial::metric` and `Trial::show`.
  std::function<void()> report = {};
  /// Writes the result to a file that has one of the described endings.
  std::function<void(const std::string& path)> save = {};
  /// For the form of `run` that takes a function: the place for `Executor::prepare`.
  std::function<void(Executor&)> prepare = {};
  /// Does the same work by the described library, and returns when that has ended.
  std::function<void()> library = {};
};

struct Description {
  std::string title = {};  // by default, the name
  std::string summary = {};
  std::string look_for = {};  // what to watch in the views
  std::string group = "Your experiment";
  std::string library = {};      // the name of what `RunHooks::library` calls
  std::string cpu_library = {};  // the same on the CPU, if that differs
  std::vector<FileInfo> outputs = {};
  std::vector<MetricInfo> metrics = {};
  int workers_per_sm = 0;  // of its pools, or as many as fit; 0 for the default
  /// Of parameters, by name, on a machine that has no GPU.
  std::map<std::string, std::string> defaults_without_gpu = {};
};

namespace detail {

/// Within what a double holds exactly.
template <class T>
Range whole_range() {
  const double most = std::integral<T> ? 0x1p53 : std::numeric_limits<double>::max();
  return {std::max(-most, static_cast<double>(std::numeric_limits<T>::lowest())),
          std::min(most, static_cast<double>(std::numeric_limits<T>::max()))};
}

}  // namespace detail

/// What an experiment's function is given. The function declares its parameters, makes its input
/// on the device, and calls `run` once.
///
/// It is first called with the defaults, to learn what it declares, and left by an exception at
/// `matrix` or `device`. So those two come after all other declarations, and in that order.
class Trial {
 public:
  virtual void describe(Description description) = 0;

  /// Its value, from `--set NAME=VALUE` or the window's form.
  template <class T>
    requires std::is_arithmetic_v<T>
  T parameter(const std::string& name, T preset, const std::string& help,
              Range range = detail::whole_range<T>()) {
    if constexpr (std::same_as<T, bool>) {
      return choice(name, {preset ? "on" : "off", preset ? "off" : "on"}, help) == "on";
    } else {
      return static_cast<T>(number(name, widened(preset), help, range, std::integral<T>));
    }
  }
  virtual std::string parameter(const std::string& name, const std::string& preset,
                                const std::string& help) = 0;
  /// The first is the default.
  virtual std::string choice(const std::string& name, std::vector<std::string> choices,
                             const std::string& help) = 0;
  /// The path of a file to read, or empty. `--input` gives the one that is called "input".
  virtual std::string file(const std::string& name, const std::string& help) = 0;

  /// What `--input` holds. Throws InputError if none was given.
  virtual const Matrix& matrix() = 0;
  virtual const Device& device() = 0;

  /// Runs the plan in every mode that is asked for, as often as the timing needs. It returns when
  /// the trial is over, and the buffers then hold the last run's results.
  virtual void run(const Plan& plan, RunHooks hooks = {}) = 0;
  /// The same for work that the host steers. A run lasts until all that `work` starts has ended.
  virtual void run(std::function<void(Executor&)> work, RunHooks hooks = {}) = 0;

  virtual void metric(const std::string& name, double value) = 0;
  /// Each replaces the earlier one of its title.
  virtual void show(Plot plot) = 0;
  virtual void show(Table table) = 0;
  /// Tells the user of something that was assumed or passed over.
  virtual void note(const std::string& text) = 0;

 protected:
  ~Trial() = default;

 private:
  /// 0.1F becomes 0.1.
  static double widened(float value);
  static double widened(auto value) { return static_cast<double>(value); }

  virtual double number(const std::string& name, double preset, const std::string& help,
                        Range range, bool whole) = 0;
};

/// An experiment that is written as a function.
struct Definition {
  const char* name;
  void (*function)(Trial& trial);
  TaskSet (*tasks)();
};

/// Whether the two differ by at most `tolerance` times the larger of 1 and `expected`.
bool near(double value, double expected, double tolerance = 1e-6);

}  // namespace cagtp
