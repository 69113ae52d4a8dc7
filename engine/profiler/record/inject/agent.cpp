#include "engine/profiler/record/inject/agent.hpp"

#include <chrono>
#include <csignal>
#include <cstdlib>
#include <ctime>
#include <thread>

#include <fmt/core.h>
#include <pthread.h>
#include <unistd.h>

#include "engine/profiler/detail/operators.hpp"

namespace cagtp::trace::detail {
namespace {

constexpr std::chrono::milliseconds flush_period{25};

std::atomic<Agent*> current{nullptr};
std::mutex making;

/// Keeps the program's signals away from the threads that are made while it lives.
class SignalsHeld {
 public:
  SignalsHeld() {
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &earlier_);
  }
  SignalsHeld(const SignalsHeld&) = delete;
  SignalsHeld& operator=(const SignalsHeld&) = delete;
  ~SignalsHeld() { pthread_sigmask(SIG_SETMASK, &earlier_, nullptr); }

 private:
  sigset_t earlier_{};
};

auto handler_of(int signal) {
  struct sigaction action{};
  sigaction(signal, nullptr, &action);
  return action.sa_handler;
}

}  // namespace

Agent& Agent::get() {
  if (Agent* made = current.load()) {
    return *made;
  }
  const std::scoped_lock lock(making);
  if (current.load() == nullptr) {
    current = new Agent;
  }
  return *current;
}

Agent::Agent() {
  [[maybe_unused]] static const int once =
      pthread_atfork([] { making.lock(); }, [] { making.unlock(); }, on_fork);
  // Only signals that would end the program anyway are taken.
  for (const int signal :
       {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGABRT, SIGSEGV, SIGBUS, SIGFPE, SIGILL}) {
    if (handler_of(signal) == SIG_DFL) {
      std::signal(signal, on_signal);
    }
  }
  keep_flushing([this](bool last) {
    link.flush();
    if (last) {
      end_open_ranges();
      link.flush();
    }
  });
}

void Agent::keep_flushing(std::function<void(bool)> flush) {
  // Handlers run in reverse, so this one comes before those of whatever `flush` has loaded.
  std::atexit(on_exit);
  ++flushers_;
  const SignalsHeld held;
  std::thread{[this, step = std::move(flush)] {
    try {
      for (; !ending_; std::this_thread::sleep_for(flush_period)) {
        step(false);
      }
      step(true);
    } catch (const std::exception& error) {
      warn(error.what());
    }
    --flushers_;
  }}.detach();
}

void Agent::warn(const std::string& text) {
  link.send(Notice{Notice::Level::warning, fmt::format("Process {}: {}", getpid(), text)});
}

void Agent::add(const OpenRanges::Range& range) {
  if (options.blocks && range.name == "CreateDebuggerSession") {
    return;  // the Sanitizer's own
  }
  Arguments arguments;
  if (range.is_operator) {
    arguments.push_back({std::string{category_argument}, std::string{operator_category}});
  }
  if (!range.sizes.empty()) {
    arguments.push_back({"Input Dims", range.sizes});
  }
  link.add(range.span, range.name, arguments);
}

void Agent::end_open_ranges() {
  const std::scoped_lock lock(ranges.mutex);
  const auto end = [this, time = now()](OpenRanges::Range& range) {
    range.span.ended = time;
    add(range);
  };
  for (auto& [place, stack] : std::exchange(ranges.pushed, {})) {
    for (OpenRanges::Range& range : stack) {
      end(range);
    }
  }
  for (auto& [id, range] : std::exchange(ranges.started, {})) {
    end(range);
  }
}

/// The wait is bounded, since the dying thread may hold a lock that a flush needs.
void Agent::wait_for_last_flush(int milliseconds) {
  ending_ = true;
  for (const timespec step{.tv_nsec = 1'000'000}; flushers_ != 0 && milliseconds > 0;
       --milliseconds) {
    nanosleep(&step, nullptr);
  }
}

void Agent::on_exit() {
  if (Agent* agent = current.load(); agent != nullptr && !agent->ending_) {
    agent->wait_for_last_flush(10'000);
  }
}

void Agent::on_signal(int signal) {
  // A later handler that calls its predecessor has decided for itself whether the program ends.
  if (handler_of(signal) != on_signal) {
    return;
  }
  if (Agent* agent = current.load()) {
    agent->wait_for_last_flush(2000);
  }
  std::signal(signal, SIG_DFL);
  std::raise(signal);
}

void Agent::on_fork() {
  if (Agent* parents = current.exchange(nullptr)) {
    parents->link.abandon();
  }
  making.unlock();
}

}  // namespace cagtp::trace::detail
