#include "engine/profiler/record/record.hpp"

#include <cerrno>
#include <cstring>
#include <fstream>
#include <list>
#include <random>
#include <system_error>

#include <fmt/format.h>
#include <poll.h>
#include <sys/wait.h>

#include "engine/base/errors.hpp"
#include "engine/base/output_plan.hpp"
#include "engine/profiler/record/pool_traces.hpp"
#include "engine/profiler/record/process.hpp"
#include "engine/profiler/record/program.hpp"
#include "engine/profiler/record/trace_file.hpp"
#include "engine/trace/pool_folder.hpp"
#include "engine/trace/privacy.hpp"

namespace cagtp::trace {
namespace {

constexpr Time round_period = 33'000'000;
/// For the children of a program that was stopped, which are most likely ending too.
constexpr Time grace = 3'000'000'000;

class Observed final : public Sink {
 public:
  Observed(Sink& next, const std::function<void(const Event&)>& observe)
      : next_(next), observe_(observe) {}

  void send(Event event) override {
    observe_(event);
    next_.send(std::move(event));
  }

 private:
  Sink& next_;
  const std::function<void(const Event&)>& observe_;
};

Descriptor listen_at(std::string_view name) {
  Descriptor socket{::socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0)};
  const sockaddr_un address = detail::socket_address(name);
  if (::bind(socket.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0 ||
      ::listen(socket.get(), SOMAXCONN) != 0) {
    throw Error("Cannot open a local socket for the recording: " +
                std::generic_category().message(errno) + ".");
  }
  return socket;
}

/// The processes that have connected and not yet ended.
class Connections {
 public:
  Connections(Descriptor listener, detail::RunWriter& run, detail::PoolTraces& pools, bool partial)
      : listener_(std::move(listener)), run_(run), pools_(pools), partial_(partial) {}

  /// Until a process has something to say, `other` is readable, or the next round is due.
  void wait(int other) const {
    std::vector<pollfd> watched{{other, POLLIN}, {listener_.get(), POLLIN}};
    for (const auto& process : open_) {
      watched.push_back({process.socket(), POLLIN});
    }
    ::poll(watched.data(), watched.size(), round_period / 1'000'000);
  }

  void write_round(bool last) {
    accept();
    detail::Round round{.time = now()};
    open_.remove_if([&](detail::RecordedProcess& process) { return !process.gather(round, last); });
    run_.write(std::move(round));
    pools_.gather(run_);
  }

  [[nodiscard]] const std::list<detail::RecordedProcess>& open() const { return open_; }

 private:
  void accept() {
    while (Descriptor socket{::accept4(listener_.get(), nullptr, nullptr, SOCK_CLOEXEC)}) {
      // Anyone on the machine can reach a socket that has no file.
      ucred peer{};
      socklen_t size = sizeof peer;
      if (::getsockopt(socket.get(), SOL_SOCKET, SO_PEERCRED, &peer, &size) == 0 &&
          (peer.uid == ::geteuid() || peer.uid == 0)) {
        open_.emplace_back(std::move(socket), peer.pid, count_++, run_, partial_);
      }
    }
  }

  Descriptor listener_;
  detail::RunWriter& run_;
  detail::PoolTraces& pools_;
  bool partial_;
  std::list<detail::RecordedProcess> open_;
  std::uint32_t count_ = 0;
};

/// Python runs a sitecustomize.py that it finds on its path.
std::string python_path_with(const std::filesystem::path& folder) {
  std::ofstream{folder / "sitecustomize.py"} <<
#include "sitecustomize.inc"
      ;
  const char* earlier = std::getenv("PYTHONPATH");
  return folder.string() + (earlier != nullptr && *earlier != 0 ? std::string{':'} + earlier : "");
}

/// The flags are in the trace, since they say what tracing has cost.
void note_options(const RecordOptions& options, RunBegin& begin) {
  for (const auto& [name, set] : {std::pair{"blocks", options.blocks},
                                  {"counters", options.counter_interval != 0},
                                  {"pytorch", options.pytorch},
                                  {"stacks", options.stacks}}) {
    if (set) {
      begin.parameters[name] = "yes";
    }
  }
}

Notice nothing_captured(const RecordOptions& options) {
  const std::string cause =
      options.trigger == RecordOptions::Trigger::range ? "had no NVTX range named " + options.range
      : options.trigger == RecordOptions::Trigger::profiler ? "did not call cudaProfilerStart"
                                                            : "did not use CUDA";
  return {Notice::Level::warning, fmt::format("Nothing was captured: the program {}{}.", cause,
                                              options.delay != 0 ? " after the delay" : "")};
}

Notice farewell(const std::string& name, int status) {
  if (WIFSIGNALED(status)) {
    return {Notice::Level::warning,
            fmt::format("{} was ended by signal {} ({}). What it had done until then is kept.",
                        name, WTERMSIG(status), strsignal(WTERMSIG(status)))};
  }
  return {status == 0 ? Notice::Level::info : Notice::Level::warning,
          fmt::format("{} ended with status {}.", name, WEXITSTATUS(status))};
}

}  // namespace

int record(const Recording& recording, const std::function<void(const Event&)>& observe) {
  const RecordOptions& options = recording.options;
  options.check();
  // Any word of the command may name a file that the program reads.
  OutputPlan{{recording.command.begin(), recording.command.end()}}.add_trace(recording.output);
  detail::TraceFile file{recording.output};
  std::random_device random;
  const std::string socket_name = fmt::format("cagtp-record-{:08x}{:08x}", random(), random());
  Descriptor listener = listen_at(socket_name);

  const std::string name = std::filesystem::path{recording.command.at(0)}.filename();
  RunBegin begin{.run = 1,
                 .time = now(),
                 .experiment = name,
                 .mode = "recorded",
                 .parameters = {{"command", fmt::format("{}", fmt::join(recording.command, " "))}}};
  if (!recording.with_data) {
    redact_command(begin);
  }
  note_options(options, begin);
  detail::PoolTraces pools;
  std::map<std::string, std::string> variables = options.to_environment(begin.time);
  variables.insert({{"CUDA_INJECTION64_PATH", recording.library},
                    {"NVTX_INJECTION64_PATH", recording.library},
                    {board::library_variable, recording.library},
                    {detail::socket_variable, socket_name},
                    {pool_folder_variable, pools.folder()}});
  std::optional<TemporaryFolder> python;
  if (options.pytorch || options.stacks) {
    variables["PYTHONPATH"] = python_path_with(python.emplace("python").path());
  }
  detail::Program program{recording.command, variables};
  // A failure from here on closes the socket before it waits for the program, which might be
  // writing.
  Descriptor listening = std::move(listener);
  file.start();
  Observed output{file, observe};
  detail::RunWriter run{std::move(begin), output, [&](const Event& event) { file.draft(event); }};
  Connections processes{std::move(listening), run, pools, options.is_partial()};

  std::optional<int> status;
  while (!status) {
    processes.wait(program.signals());
    program.update();
    status = program.status();
    processes.write_round(false);
  }

  const Time ended = now();
  for (bool told = false; !processes.open().empty();) {
    const bool late = now() - ended > grace;
    if (late && (program.interrupted() || WIFSIGNALED(*status))) {
      break;
    }
    if (late && !std::exchange(told, true)) {
      output.send(Notice{Notice::Level::warning,
                         fmt::format("{} has ended, but its process {} goes on and is still being "
                                     "recorded. Ctrl+C ends the recording.",
                                     name, processes.open().front().pid())});
    }
    processes.wait(program.signals());
    program.update();
    processes.write_round(false);
  }
  processes.write_round(true);
  if (options.is_partial() && !run.has_captured()) {
    output.send(nothing_captured(options));
  }
  output.send(farewell(name, *status));
  run.finish(now());
  file.close();
  return WIFSIGNALED(*status) ? 128 + WTERMSIG(*status) : WEXITSTATUS(*status);
}

}  // namespace cagtp::trace
