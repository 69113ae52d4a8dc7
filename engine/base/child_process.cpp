#include "engine/base/child_process.hpp"

#include <cerrno>
#include <string_view>
#include <system_error>

#include <fcntl.h>
#include <fmt/core.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include "engine/base/errors.hpp"

namespace cagtp {
namespace {

std::vector<char*> pointers_to(std::vector<std::string>& words) {
  std::vector<char*> pointers;
  pointers.reserve(words.size() + 1);
  for (std::string& word : words) {
    pointers.push_back(word.data());
  }
  pointers.push_back(nullptr);
  return pointers;
}

std::vector<std::string> environment_with(const std::map<std::string, std::string>& variables) {
  std::vector<std::string> environment;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view text = *entry;
    if (!variables.contains(std::string(text.substr(0, text.find('='))))) {
      environment.emplace_back(text);
    }
  }
  for (const auto& [name, value] : variables) {
    environment.push_back(fmt::format("{}={}", name, value));
  }
  return environment;
}

void add_files(posix_spawn_file_actions_t& actions, const ChildOptions& options) {
  if (!options.folder.empty()) {
    posix_spawn_file_actions_addchdir_np(&actions, options.folder.c_str());
  }
  const auto redirect = [&](int stream, const std::filesystem::path& path, int flags) {
    if (!path.empty()) {
      posix_spawn_file_actions_addopen(&actions, stream, path.c_str(), flags, 0600);
    }
  };
  constexpr int replace = O_WRONLY | O_CREAT | O_TRUNC;
  redirect(STDIN_FILENO, options.input, O_RDONLY);
  redirect(STDOUT_FILENO, options.output, replace);
  if (!options.errors.empty() && options.errors == options.output) {
    posix_spawn_file_actions_adddup2(&actions, STDOUT_FILENO, STDERR_FILENO);
  } else {
    redirect(STDERR_FILENO, options.errors, replace);
  }
}

}  // namespace

ChildProcess::ChildProcess(std::vector<std::string> command, const ChildOptions& options) {
  const std::string& program = command.at(0);
  std::vector<std::string> environment = environment_with(options.variables);
  const std::vector<char*> words = pointers_to(command);
  const std::vector<char*> variables = pointers_to(environment);

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  add_files(actions, options);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  if (options.signal_mask) {
    posix_spawnattr_setsigmask(&attributes, &*options.signal_mask);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
  }
  const int error =
      posix_spawnp(&id_, program.c_str(), &actions, &attributes, words.data(), variables.data());
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0) {
    throw InputError{fmt::format("Cannot start {}: {}. {}", program,
                                 std::generic_category().message(error), options.remedy)};
  }
}

std::optional<int> ChildProcess::poll() {
  reap(WNOHANG);
  return status_;
}

int ChildProcess::wait() {
  while (!status_) {
    reap(0);
  }
  return *status_;
}

void ChildProcess::send(int signal) const {
  if (!status_) {
    ::kill(id_, signal);
  }
}

void ChildProcess::reap(int flags) {
  if (status_) {
    return;
  }
  // Where SIGCHLD is ignored the system throws the status away, and -1 stands for it.
  int status = -1;
  const pid_t found = ::waitpid(id_, &status, flags);
  if (found == id_ || (found < 0 && errno != EINTR)) {
    status_ = status;
  }
}

}  // namespace cagtp
