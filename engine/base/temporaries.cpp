#include "engine/base/temporaries.hpp"

#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <mutex>
#include <set>
#include <thread>

#include <pthread.h>
#include <semaphore.h>
#include <unistd.h>

namespace cagtp::temporaries {
namespace {

namespace fs = std::filesystem;

struct Noted {
  std::mutex mutex;
  std::set<fs::path> paths;
};

/// Never destroyed, since a signal may come while the process exits.
Noted& noted() {
  static auto* const all = new Noted;
  return *all;
}

/// Another thread may still be adding files to a folder.
void erase(const fs::path& path) {
  std::error_code error = std::make_error_code(std::errc::directory_not_empty);
  for (int tries = 0; error && tries < 8; ++tries) {
    fs::remove_all(path, error);
  }
}

/// The lock is kept, so that no other is made or takes a lasting name afterwards.
void erase_all_for_good() {
  noted().mutex.lock();
  for (const fs::path& path : noted().paths) {
    erase(path);
  }
}

// A handler may neither lock nor allocate, so it only wakes a thread.
sem_t signalled;
std::atomic<int> ending_signal{0};
std::atomic<pid_t> watched_process{0};

void end_by(int signal) {
  std::signal(signal, SIG_DFL);
  ::kill(::getpid(), signal);
}

void on_ending_signal(int signal) {
  // A fork has the handler, but not the thread.
  if (::getpid() != watched_process) {
    end_by(signal);
    return;
  }
  ending_signal = signal;
  ::sem_post(&signalled);
}

}  // namespace

fs::path add(const std::function<fs::path()>& make) {
  const std::scoped_lock lock{noted().mutex};
  return *noted().paths.insert(make()).first;
}

int keep_as(const fs::path& temporary, const fs::path& name) {
  const std::scoped_lock lock{noted().mutex};
  if (std::rename(temporary.c_str(), name.c_str()) != 0) {
    return errno;
  }
  noted().paths.erase(temporary);
  return 0;
}

// NOLINTNEXTLINE(bugprone-exception-escape): `add` has made the list already.
void remove(const fs::path& temporary) noexcept {
  const std::scoped_lock lock{noted().mutex};
  erase(temporary);
  noted().paths.erase(temporary);
}

void exit(int status) {
  erase_all_for_good();
  std::_Exit(status);
}

void remove_on_signals() {
  if (watched_process.exchange(::getpid()) == ::getpid()) {
    return;
  }
  ::sem_init(&signalled, 0, 0);
  // The thread takes no signal itself, so the others can still hold one back for a signalfd.
  sigset_t all;
  sigset_t earlier;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &earlier);
  std::thread{[] {
    while (::sem_wait(&signalled) != 0) {
    }
    erase_all_for_good();
    end_by(ending_signal);
  }}.detach();
  pthread_sigmask(SIG_SETMASK, &earlier, nullptr);
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
    struct sigaction action{};
    if (::sigaction(signal, nullptr, &action) == 0 && action.sa_handler == SIG_DFL) {
      std::signal(signal, on_ending_signal);
    }
  }
}

}  // namespace cagtp::temporaries
