#include "engine/profiler/record/program.hpp"

#include <poll.h>
#include <sys/signalfd.h>

namespace cagtp::trace::detail {

Program::HeldSignals::HeldSignals() {
  sigset_t held;
  sigemptyset(&held);
  for (const int signal : {SIGCHLD, SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGUSR1, SIGUSR2}) {
    sigaddset(&held, signal);
  }
  std::signal(SIGCHLD, SIG_DFL);  // if it is ignored, the exit status is thrown away
  pthread_sigmask(SIG_BLOCK, &held, &earlier_mask);
  pending = Descriptor{::signalfd(-1, &held, SFD_NONBLOCK | SFD_CLOEXEC)};
}

Program::HeldSignals::~HeldSignals() { pthread_sigmask(SIG_SETMASK, &earlier_mask, nullptr); }

Program::Program(const std::vector<std::string>& command,
                 const std::map<std::string, std::string>& variables)
    : child_{command, {.variables = variables, .signal_mask = held_.earlier_mask}} {}

Program::~Program() {
  while (!status_) {
    pollfd watched{.fd = signals(), .events = POLLIN};
    ::poll(&watched, 1, 100);
    update();
  }
}

void Program::update() {
  for (signalfd_siginfo signal{}; ::read(signals(), &signal, sizeof signal) > 0;) {
    const auto number = static_cast<int>(signal.ssi_signo);
    if (number == SIGCHLD) {
      continue;
    }
    interrupted_ = interrupted_ || (number != SIGUSR1 && number != SIGUSR2);
    // What the terminal sends has reached the program already.
    if (signal.ssi_code != SI_KERNEL) {
      child_.send(number);
    }
  }
  status_ = child_.poll();
}

}  // namespace cagtp::trace::detail
