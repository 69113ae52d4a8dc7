#include <algorithm>
#include <atomic>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <iostream>
#include <mutex>
#include <sstream>
#include <thread>
#include <vector>

#include <termios.h>
#include <unistd.h>

#include "engine/base/launcher.hpp"
#include "engine/base/temporaries.hpp"
#include "engine/harness/followers.hpp"
#include "engine/service/commands.hpp"
#include "engine/service/received_files.hpp"
#include "engine/service/results_stream.hpp"
#include "engine/service/session.hpp"
#include "engine/service/team.hpp"
#include "engine/trace/protocol/link.hpp"
#include "engine/trace/stream.hpp"

namespace cagtp::service {
namespace {

using namespace std::chrono_literals;
namespace link = trace::link;

constexpr std::size_t longest_request = std::size_t{1} << 20U;

/// The other end of standard input and output.
class Client final : public trace::Sink {
 public:
  Client() { write(trace::stream_header()); }

  void send(trace::Event event) override {
    write(trace::encode(event) + (patience_ > 0 ? link::line_end() : ""));
  }

  /// A link can die without closing, and a loop would then hold the GPU for good.
  [[nodiscard]] bool has_gone_silent() const {
    const trace::Time patience = patience_;
    return patience > 0 && trace::now() - heard_ > patience;
  }

  /// Returns at the end of the input, or where it cannot be followed any further.
  void read_requests(Session& session) {
    std::vector<char> line(longest_request + 1);
    while (std::cin.getline(line.data(), static_cast<std::streamsize>(line.size()))) {
      heard_ = trace::now();
      const std::string_view text{line.data()};
      if (!text.starts_with('@')) {
        pass_on(text, session);
      } else if (!follow(text)) {
        refuse(0, "A line that begins with @ is not @alive or @file, or is past their limits.");
        return;
      }
    }
    if (!std::cin.eof()) {
      refuse(0, "A request is longer than 1 MiB.");
    }
  }

 private:
  /// If nobody reads any more, the program ends.
  void write(const std::string& bytes) {
    const std::lock_guard lock{mutex_};
    if (std::fwrite(bytes.data(), 1, bytes.size(), results_stream()) != bytes.size() ||
        std::fflush(results_stream()) != 0) {
      temporaries::exit(1);
    }
  }

  void refuse(std::uint64_t request, const std::string& message) {
    send(trace::Done{request, trace::Done::Status::bad_input, message});
  }

  void pass_on(std::string_view text, Session& session) {
    trace::Request request;
    try {
      if (text.find_first_not_of(" \t\r") != std::string_view::npos) {
        request = trace::decode_request(text);
        if (request.verb != trace::Request::Verb::stop) {
          files_.resolve(request.settings);
        }
        session.accept(request);
      }
    } catch (const InputError& error) {
      refuse(request.id, error.what());
    }
  }

  /// A line of engine/trace/protocol/link.hpp.
  bool follow(std::string_view text) {
    std::istringstream words{std::string{text}};
    std::string word;
    std::uint64_t number = 0;
    std::size_t name = 0;
    std::size_t data = 0;
    if (words >> word >> number && word == link::alive) {
      patience_ = static_cast<trace::Time>(std::min<std::uint64_t>(number, 86'400)) * 1'000'000'000;
      return true;
    }
    if (word != link::file || !(words >> name >> data) || name > link::max_name_bytes ||
        data > link::max_piece_bytes) {
      return false;
    }
    std::string bytes(name + data, '\0');
    if (std::cin.read(bytes.data(), std::ssize(bytes))) {
      files_.append(number, bytes.substr(0, name), std::string_view{bytes}.substr(name));
    }
    return true;
  }

  std::mutex mutex_;
  ReceivedFiles files_;
  std::atomic<trace::Time> heard_{0};
  std::atomic<trace::Time> patience_{0};
};

[[noreturn]] void serve_client(const Registry& registry) {
  const int output = fileno(results_stream());
  if (termios terminal{}; tcgetattr(output, &terminal) == 0) {
    // mpirun and srun --unbuffered give a job a terminal for its output alone.
    if (isatty(STDIN_FILENO) != 0 || (std::getenv("SLURM_STEP_ID") == nullptr && !launch_of())) {
      throw InputError{
          "serve writes a binary event stream for cagtp-studio. Try `cagtp run` instead."};
    }
    cfmakeraw(&terminal);
    tcsetattr(output, TCSANOW, &terminal);
  }
  // It must not end the program before that has removed the files that it was sent.
  std::signal(SIGPIPE, SIG_IGN);
  std::cin.tie(nullptr);
  Client client;
  Session session{registry, client};
  // It ends without destructors: the driver then removes any kernel, even one that is stuck.
  std::thread{[&] {
    if (!session.serve()) {
      temporaries::exit(1);
    }
    followers::dismiss();
    temporaries::exit(0);
  }}.detach();
  std::thread{[&] {
    for (int tick = 1;; ++tick) {
      std::this_thread::sleep_for(100ms);
      session.insist();
      if (tick % 5 == 0) {
        client.send(trace::Heartbeat{});
      }
    }
  }}.detach();
  // A thread that never sends, since a dead link blocks those that do.
  std::thread{[&] {
    while (!client.has_gone_silent()) {
      std::this_thread::sleep_for(100ms);
    }
    temporaries::exit(1);
  }}.detach();
  client.read_requests(session);
  std::thread{[&] { session.close(); }}.detach();
  std::this_thread::sleep_for(2s);
  temporaries::exit(0);
}

}  // namespace

int serve_command(const Registry& registry) {
  return lead_or_follow(registry, "serve", [&]() -> int { serve_client(registry); });
}

}  // namespace cagtp::service
