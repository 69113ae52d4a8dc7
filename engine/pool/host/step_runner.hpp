#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <mutex>
#include <thread>
#include <utility>

namespace cagtp::detail {

/// Calls functions in order on one thread, which it starts when the first one comes. Host steps run
/// here, so a slow one does not hold up the scheduler.
class StepRunner {
 public:
  void post(std::function<void()> function) {
    const std::lock_guard lock{mutex_};
    waiting_.push_back(std::move(function));
    if (!thread_.joinable()) {
      thread_ = std::jthread{[this](const std::stop_token& stop) { serve(stop); }};
    }
    posted_.notify_one();
  }

 private:
  void serve(const std::stop_token& stop) {
    std::unique_lock lock{mutex_};
    while (posted_.wait(lock, stop, [&] { return !waiting_.empty(); })) {
      const auto function = std::move(waiting_.front());
      waiting_.pop_front();
      lock.unlock();
      function();
      lock.lock();
    }
  }

  std::mutex mutex_;
  std::condition_variable_any posted_;
  std::deque<std::function<void()>> waiting_;
  std::jthread thread_;
};

}  // namespace cagtp::detail
