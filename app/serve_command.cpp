#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <iostream>
#include <mutex>
#include <thread>
#include <vector>

#include <unistd.h>

#include "app/commands.hpp"
#include "engine/experiments/session.hpp"
#include "engine/trace/stream.hpp"

namespace cagtp::app {
namespace {

using namespace std::chrono_literals;

constexpr std::size_t longest_request = std::size_t{1} << 20U;

/// Standard output as the event stream. If nobody reads it any more, the program ends.
class StreamSink final : public trace::Sink {
 public:
  StreamSink() { write(trace::stream_header()); }
  void send(trace::Event event) override { write(trace::encode(event)); }

 private:
  void write(const std::string& bytes) {
    const std::lock_guard lock{mutex_};
    if (std::fwrite(bytes.data(), 1, bytes.size(), stdout) != bytes.size() ||
        std::fflush(stdout) != 0) {
      std::_Exit(1);
    }
  }

  std::mutex mutex_;
};

void read_requests(experiments::Session& session, trace::Sink& sink) {
  const auto refuse = [&](const std::string& message) {
    sink.send(trace::Done{0, trace::Done::Status::bad_input, message});
  };
  std::vector<char> line(longest_request + 1);
  while (std::cin.getline(line.data(), static_cast<std::streamsize>(line.size()))) {
    const std::string_view text{line.data()};
    try {
      if (text.find_first_not_of(" \t\r") != std::string_view::npos) {
        session.accept(trace::decode_request(text));
      }
    } catch (const InputError& error) {
      refuse(error.what());
    }
  }
  if (!std::cin.eof()) {
    refuse("A request is longer than 1 MiB.");
  }
}

}  // namespace

/// Ends with _Exit: the driver then removes any kernel, even one that is stuck in a task.
int serve_command() {
  if (isatty(STDOUT_FILENO) != 0) {
    throw InputError{
        "serve writes a binary event stream for cagtp-studio. Try `cagtp run` instead."};
  }
  std::cin.tie(nullptr);
  StreamSink sink;
  experiments::Session session{sink};
  std::thread{[&] { std::_Exit(session.serve() ? 0 : 1); }}.detach();
  std::thread{[&] {
    for (int tick = 1;; ++tick) {
      std::this_thread::sleep_for(100ms);
      session.insist();
      if (tick % 5 == 0) {
        sink.send(trace::Heartbeat{});
      }
    }
  }}.detach();
  read_requests(session, sink);
  std::thread{[&] { session.close(); }}.detach();
  std::this_thread::sleep_for(2s);
  std::_Exit(0);
}

}  // namespace cagtp::app
