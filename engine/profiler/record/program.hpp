#pragma once

#include <csignal>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include <sys/types.h>

#include "engine/profiler/record/descriptor.hpp"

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
  [[nodiscard]] int signals() const { return signals_.get(); }
  void update();

  /// As `waitpid` gives it, once the program has ended.
  [[nodiscard]] std::optional<int> status() const { return status_; }
  [[nodiscard]] bool interrupted() const { return interrupted_; }

 private:
  sigset_t earlier_mask_{};
  Descriptor signals_;
  pid_t pid_ = 0;
  std::optional<int> status_;
  bool interrupted_ = false;
};

}  // namespace cagtp::trace::detail
