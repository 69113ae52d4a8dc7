#pragma once

#include <deque>
#include <utility>

#include "engine/pool/pool_base.hpp"
#include "engine/runtime/executor.hpp"
#include "engine/trace/events.hpp"

namespace cagtp {

/// A pool as one of the modes that an experiment can run in.
class PoolExecutor final : public Executor {
 public:
  PoolExecutor(const Device& device, TaskSet tasks, const PoolOptions& options)
      : pool_{device, std::move(tasks), options}, drops_handles_{!has_scheduler(options.variant)} {}

  void prepare(const Plan& plan) override { pool_.prepare(plan); }
  void start(const Plan& plan) override {
    while (drops_handles_ && !started_.empty() && started_.front().status() == Status::done) {
      started_.pop_front();
    }
    started_.push_back(pool_.submit(plan));
  }

  void finish() override {
    try {
      for (const Handle& handle : started_) {
        pool_.wait(handle);
      }
    } catch (const Timeout&) {
      throw;
    } catch (const Error&) {
      started_.clear();
      pool_.wait_all();
      throw;
    }
    started_.clear();
  }

  std::optional<Completion> next_completion(int queue) override {
    return pool_.next_completion(queue);
  }
  void cancel() override { pool_.cancel_all(); }
  void wake() override { pool_.wake(); }
  void rest() override { pool_.rest(); }
  void record_to(Recorder* recorder) override { pool_.record_to(recorder); }
  [[nodiscard]] trace::RunBegin describe() const override { return pool_.describe(); }

 private:
  PoolBase pool_;
  /// The next submission then reuses memory that is in the cache, unless another thread had it
  /// last.
  bool drops_handles_;
  std::deque<Handle> started_;
};

}  // namespace cagtp
