#pragma once

#include <atomic>
#include <mutex>

#include "engine/runtime/executor.hpp"

namespace cagtp {

/// Lets one thread end what another is running.
class Interrupt {
 public:
  /// While it lives, `raise` cancels that executor's work.
  class Watch {
   public:
    Watch(Interrupt& interrupt, Executor& executor) : interrupt_{interrupt} {
      interrupt_.check();
      interrupt_.watch(&executor);
    }
    Watch(const Watch&) = delete;
    Watch& operator=(const Watch&) = delete;
    ~Watch() { interrupt_.watch(nullptr); }

   private:
    Interrupt& interrupt_;
  };

  /// Work that starts just after this is missed, so call it again until the other thread answers.
  void raise() {
    raised_ = true;
    const std::lock_guard lock{mutex_};
    try {
      if (executor_ != nullptr) {
        executor_->cancel();
      }
    } catch (const Error&) {
      executor_ = nullptr;  // its own thread gets the same error from its wait
    }
  }

  void clear() { raised_ = false; }
  [[nodiscard]] bool raised() const { return raised_; }

  void check() const {
    if (raised_) {
      throw Cancelled{};
    }
  }

 private:
  void watch(Executor* executor) {
    const std::lock_guard lock{mutex_};
    executor_ = executor;
  }

  std::atomic<bool> raised_{false};
  std::mutex mutex_;
  Executor* executor_ = nullptr;
};

}  // namespace cagtp
