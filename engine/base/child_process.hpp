#pragma once

#include <csignal>
#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include <sys/types.h>

namespace cagtp {

/// What is left empty is inherited.
struct ChildOptions {
  /// Set on top of our environment.
  std::map<std::string, std::string> variables = {};
  /// Where it starts. Relative paths of its streams begin there too.
  std::filesystem::path folder = {};
  std::filesystem::path input = {};
  std::filesystem::path output = {};
  std::filesystem::path errors = {};  // may be the same as `output`
  std::optional<sigset_t> signal_mask = {};
  /// Ends the message if it cannot be started.
  std::string remedy = "Check its path; a script needs its interpreter before it.";
};

/// A program that runs beside this one. A status is as `waitpid` gives it.
class ChildProcess {
 public:
  /// Looks for the command's first word on PATH. Throws InputError if it cannot be started.
  explicit ChildProcess(std::vector<std::string> command, const ChildOptions& options = {});
  ChildProcess(const ChildProcess&) = delete;
  ChildProcess& operator=(const ChildProcess&) = delete;
  ~ChildProcess() { wait(); }

  /// Its status, if it has ended.
  std::optional<int> poll();
  int wait();

  /// Does nothing once its end has been seen, since its id may then be another's.
  void send(int signal) const;

 private:
  void reap(int flags);

  pid_t id_ = 0;
  std::optional<int> status_;
};

}  // namespace cagtp
