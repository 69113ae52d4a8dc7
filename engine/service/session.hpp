#pragma once

#include <condition_variable>
#include <deque>
#include <memory>
#include <mutex>
#include <optional>

#include "engine/harness/trial_runner.hpp"
#include "engine/service/origin_sink.hpp"
#include "engine/trace/protocol/requests.hpp"

namespace cagtp::service {

/// Answers the requests of one client, as `cagtp serve` does. One thread calls `accept`, and
/// another `serve`.
class Session {
 public:
  Session(const Registry& registry, trace::Sink& sink) : registry_{registry}, sink_{sink} {}

  /// Acts on `set` and `stop` at once, and queues the others.
  void accept(const trace::Request& request);

  /// Makes `serve` return soon.
  void close();

  /// Repeats a stop that may have come just too early; call it a few times per second.
  void insist();

  /// Serves requests until closed. False if it ended because the device is no longer usable.
  bool serve();

 private:
  void answer(const trace::Request& request);
  void loop(const trace::Request& request);
  /// Throws Cancelled if the loop has been stopped.
  std::optional<trace::Request> take_change();
  void pass(const trace::Settings& settings, Repeats repeats);
  void repeat_pass(const trace::Settings& settings);
  TrialRunner& trial_for(const trace::Settings& settings);
  /// Without a dataset, names the input that the experiment will generate, if any.
  void preview(const std::shared_ptr<const Dataset>& dataset, const trace::Settings& settings);
  std::shared_ptr<const Dataset> dataset_of(const trace::Settings& settings);
  /// Throws InputError if it is a table.
  std::shared_ptr<const Dataset> scene_of(const trace::Settings& settings);
  void synthesize(const trace::Settings& settings);
  void stop_all();

  const Registry& registry_;
  OriginSink sink_;
  Interrupt interrupt_;
  Datasets datasets_;
  std::weak_ptr<const Dataset> previewed_;
  std::unique_ptr<TrialRunner> trial_;
  RunIds latest_{0, 0};
  RecorderOptions live_{.records_per_second = 1'000'000};

  std::mutex mutex_;  // guards the rest
  std::condition_variable changed_;
  std::deque<trace::Request> waiting_;
  std::optional<trace::Request> change_;  // the latest `set` that the loop has yet to take
  bool looping_ = false;
  bool drafting_ = false;
  bool stopped_ = false;  // the request being served
  bool closed_ = false;
};

}  // namespace cagtp::service
