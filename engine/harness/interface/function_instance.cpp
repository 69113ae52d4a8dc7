#include "engine/harness/interface/function_instance.hpp"

#include <future>
#include <thread>

#include <fmt/core.h>

#include "engine/base/printable.hpp"
#include "engine/harness/interface/buffer_copies.hpp"
#include "engine/harness/interface/declarations.hpp"

namespace cagtp::detail {
namespace {

class FunctionInstance final : public Instance, DeclaringTrial {
 public:
  FunctionInstance(const Definition& definition, const Setup& setup)
      : setup_{setup}, gpus_{gpus_of(setup.device)} {
    std::future<void> ready = ready_.get_future();
    thread_ = std::jthread{[this, function = definition.function] { call(function); }};
    ready.get();
  }
  FunctionInstance(const FunctionInstance&) = delete;
  FunctionInstance& operator=(const FunctionInstance&) = delete;
  ~FunctionInstance() override { over_.set_value(); }

  void reset(Executor& executor, Purpose purpose) override {
    reset_library(executor, purpose);
    if (hooks_.prepare) {
      hooks_.prepare(executor);
    }
  }

  bool advance(Executor& executor) override {
    work_(executor);
    executor.finish();
    has_result_ = true;
    return false;
  }

  void reset_library(Executor& executor, Purpose purpose) override {
    has_result_ = false;
    // A mode must not pass its check on what an earlier one has left.
    if (!hooks_.reset || purpose == Purpose::check) {
      beginning_.restore();
    }
    if (hooks_.reset) {
      hooks_.reset();
      await_streams(gpus_, {});
    }
    if (purpose == Purpose::check) {
      checked_mode_ = executor.describe().mode;
    }
  }

  void run_library() override {
    hooks_.library();
    has_result_ = true;
  }

  void publish(std::uint32_t /*run*/) override { report(); }

  Outcome check() override {
    metrics_.clear();
    std::string problem = hooks_.check ? hooks_.check().problem : compare_with_first_mode();
    report();
    return {Outcome::uncounted, metrics_, std::move(problem)};
  }

  [[nodiscard]] Checking checking() const override {
    return hooks_.check        ? Checking::reference
           : compared_.empty() ? Checking::nothing
                               : Checking::other_modes;
  }

  bool save(const std::string& path) override {
    if (!has_result_) {
      throw InputError{"There is no result to save: the last run did not end. Run it again."};
    }
    hooks_.save(path);
    return true;
  }

 private:
  void describe(Description description) override {
    if (!description.title.empty() && description.title != info().title) {
      refuse_late("trial.describe()");
    }
  }

  std::string value_of(ParameterInfo given) override {
    if (std::ranges::count(info().parameters, given) == 0) {
      refuse_late(fmt::format("The parameter '{}'", given.name));
    }
    return setup_.parameters.text(given.name);
  }

  const Matrix& matrix() override {
    if (!info().takes_dataset()) {
      throw InputError{"trial.matrix() is called after trial.device(). Call it before."};
    }
    if (setup_.dataset == nullptr || !setup_.dataset->matrix) {
      throw InputError{fmt::format(
          "{} needs a matrix. Give it with --input FILE.mtx, or in the window with Open Dataset.",
          info().name)};
    }
    return *setup_.dataset->matrix;
  }

  const Device& device() override { return setup_.device; }

  void run(const Plan& plan, RunHooks hooks) override {
    hooks.prepare = [&plan](Executor& executor) { executor.prepare(plan); };
    run([&plan](Executor& executor) { executor.start(plan); }, std::move(hooks));
  }

  void run(std::function<void(Executor&)> work, RunHooks hooks) override {
    if (waited_) {
      throw InputError{"trial.run() was called twice, and only the first call was measured."};
    }
    require_both("library", !info().library.empty(), "library", hooks.library != nullptr);
    require_both("outputs", !info().outputs.empty(), "save", hooks.save != nullptr);
    work_ = std::move(work);
    hooks_ = std::move(hooks);
    await_streams(gpus_, {});
    beginning_ = BufferCopies{watch_->made()};
    for (const Output& output : hooks_.outputs) {
      compared_.push_back(named_.emplace_back(std::make_shared<const BufferView>(output.view)));
    }
    if (hooks_.outputs.empty() && !beginning_.empty()) {
      compared_ = watch_->made();
    }
    waited_ = true;
    ready_.set_value();
    over_.get_future().wait();
    work_ = {};
    hooks_ = {};
    if (!has_result_) {
      throw LeaveFunction{};
    }
  }

  void metric(const std::string& name, double value) override { metrics_[name] = value; }

  void show(Plot plot) override {
    for (const trace::Series& series : plot.series) {
      if (series.x.size() != series.y.size()) {
        throw InputError{fmt::format("In the plot '{}', '{}' has {} values of x but {} of y.",
                                     plot.title, series.name, series.x.size(), series.y.size())};
      }
    }
    setup_.sink.send(std::move(plot));
  }

  void show(Table table) override {
    for (auto& row : table.rows) {
      table.columns.resize(std::max(table.columns.size(), row.size()));
    }
    for (auto& row : table.rows) {
      row.resize(table.columns.size());
    }
    setup_.sink.send(std::move(table));
  }

  void note(const std::string& text) override {
    setup_.sink.send(trace::Notice{trace::Notice::Level::info, text});
  }

  [[nodiscard]] const trace::ExperimentInfo& info() const { return setup_.experiment.info; }

  [[noreturn]] static void refuse_late(const std::string& what) {
    throw InputError{
        what +
        " comes too late, or depends on other values. Declare everything at the top of the "
        "function, before it reads any file or calls trial.matrix() or trial.device()."};
  }

  static void require_both(const char* field, bool described, const char* hook, bool given) {
    if (described != given) {
      throw InputError{fmt::format(
          "`.{}` in trial.describe() and `.{}` in trial.run() go together, and one is missing.",
          field, hook)};
    }
  }

  void call(void (*function)(Trial&)) {
    const BufferWatch watch;
    watch_ = &watch;
    try {
      try {
        function(*this);
      } catch (const LeaveFunction&) {
        return;
      }
      if (!waited_) {
        throw InputError{fmt::format("{} returned without calling trial.run().", info().name)};
      }
    } catch (const std::exception& error) {
      waited_ ? say(error.what()) : ready_.set_exception(std::current_exception());
    } catch (...) {
      const Error error{"The experiment threw something that is not a std::exception."};
      waited_ ? say(error.what()) : ready_.set_exception(std::make_exception_ptr(error));
    }
  }

  void report() const {
    if (hooks_.report && has_result_) {
      hooks_.report();
    }
  }

  std::string compare_with_first_mode() {
    if (first_mode_.empty()) {
      first_mode_ = checked_mode_;
      first_outputs_ = BufferCopies{compared_};
      return {};
    }
    const std::string difference = first_outputs_.difference();
    if (difference.empty()) {
      return {};
    }
    return fmt::format("Against {}, {} {} in {}.{}", first_mode_,
                       named_.empty() ? "Buffer" : "output", difference, checked_mode_,
                       named_.empty() ? " Buffers count in the order of their making. If that one "
                                        "is scratch, name the results in `.outputs`."
                                      : "");
  }

  const Setup setup_;
  GpuSet gpus_;
  std::function<void(Executor&)> work_;
  RunHooks hooks_;
  Metrics metrics_;
  bool has_result_ = false;

  const BufferWatch* watch_ = nullptr;  // of the function's thread
  BufferCopies beginning_;
  std::vector<std::shared_ptr<const BufferView>> named_;
  std::vector<std::weak_ptr<const BufferView>> compared_;
  BufferCopies first_outputs_;
  std::string first_mode_;
  std::string checked_mode_;

  bool waited_ = false;
  std::promise<void> ready_;
  std::promise<void> over_;
  std::jthread thread_;  // last, so it is joined while all else lives
};

}  // namespace

std::unique_ptr<Instance> call_function(const Definition& definition, const Setup& setup) {
  return std::make_unique<FunctionInstance>(definition, setup);
}

}  // namespace cagtp::detail
