#pragma once

#include <csignal>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "engine/base/child_process.hpp"
#include "engine/base/descriptor.hpp"

namespace cagtp::trace::detail {

/// A child process, to which the signals that would end this one are passed on. Make it before any
/// thread, since threads inherit the mask that holds those signals back.
class Program {
 public:
  /// With our environment and `variables`. Throws InputError if it cannot be started.
  Program(const std::vector<std::string>& command,
          const std::map<std::string, std::string>& variables);
  Program(const Program&) = delete;
  Program& operator=(const Program&) = delete;
  /// Waits for it: a recorder that has failed must not take the program with it.
  ~Program();

  /// Readable when `update` has something to do.
  [[nodiscard]] int signals() const { return held_.pending.get(); }
  void update();

  /// As `waitpid` gives it, once the program has ended.
  [[nodiscard]] std::optional<int> status() const { return status_; }
  [[nodiscard]] bool interrupted() const { return interrupted_; }

 private:
  struct HeldSignals {
    HeldSignals();
    ~HeldSignals();
    sigset_t earlier_mask{};
    Descriptor pending;
  };

  HeldSignals held_;
  ChildProcess child_;
  std::optional<int> status_;
  bool interrupted_ = false;
};

}  // namespace cagtp::trace::detail
