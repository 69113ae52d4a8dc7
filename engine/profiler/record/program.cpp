#include "engine/profiler/record/program.hpp"

#include <string_view>
#include <system_error>

#include <fmt/core.h>
#include <poll.h>
#include <spawn.h>
#include <sys/signalfd.h>
#include <sys/wait.h>

#include "engine/base/errors.hpp"

namespace cagtp::trace::detail {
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

}  // namespace

Program::Program(const std::vector<std::string>& command,
                 const std::map<std::string, std::string>& variables) {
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

  sigset_t held;
  sigemptyset(&held);
  for (const int signal : {SIGCHLD, SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGUSR1, SIGUSR2}) {
    sigaddset(&held, signal);
  }
  std::signal(SIGCHLD, SIG_DFL);  // if it is ignored, the exit status is thrown away
  pthread_sigmask(SIG_BLOCK, &held, &earlier_mask_);
  signals_ = Descriptor{::signalfd(-1, &held, SFD_NONBLOCK | SFD_CLOEXEC)};

  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setsigmask(&attributes, &earlier_mask_);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
  std::vector<std::string> words = command;
  const int error = posix_spawnp(&pid_, words.at(0).c_str(), nullptr, &attributes,
                                 pointers_to(words).data(), pointers_to(environment).data());
  posix_spawnattr_destroy(&attributes);
  if (error != 0) {
    pthread_sigmask(SIG_SETMASK, &earlier_mask_, nullptr);
    throw InputError(fmt::format(
        "Cannot start {}: {}. Check its path; a script needs its interpreter before it.", words[0],
        std::generic_category().message(error)));
  }
}

Program::~Program() {
  while (!status_) {
    pollfd watched{.fd = signals_.get(), .events = POLLIN};
    ::poll(&watched, 1, 100);
    update();
  }
  pthread_sigmask(SIG_SETMASK, &earlier_mask_, nullptr);
}

void Program::update() {
  for (signalfd_siginfo signal{}; ::read(signals_.get(), &signal, sizeof signal) > 0;) {
    const auto number = static_cast<int>(signal.ssi_signo);
    if (number == SIGCHLD) {
      continue;
    }
    interrupted_ = interrupted_ || (number != SIGUSR1 && number != SIGUSR2);
    // What the terminal sends has reached the program already.
    if (!status_ && signal.ssi_code != SI_KERNEL) {
      ::kill(pid_, number);
    }
  }
  if (int status = 0; !status_ && ::waitpid(pid_, &status, WNOHANG) == pid_) {
    status_ = status;
  }
}

}  // namespace cagtp::trace::detail
