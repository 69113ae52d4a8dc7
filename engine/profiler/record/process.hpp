#pragma once

#include <cstdint>
#include <deque>
#include <list>
#include <map>
#include <memory>
#include <set>
#include <thread>
#include <tuple>
#include <vector>

#include "engine/profiler/record/capture_filter.hpp"
#include "engine/profiler/record/mark_placer.hpp"
#include "engine/profiler/record/run_writer.hpp"
#include "engine/trace/stream.hpp"

namespace cagtp::trace::detail {

/// The recorder's end of one process's wire.
class RecordedProcess {
 public:
  /// `number` counts the processes from 0. Of a `partial` one, only what it captures is kept.
  RecordedProcess(Descriptor socket, int pid, std::uint32_t number, RunWriter& run,
                  bool partial = false);

  [[nodiscard]] int socket() const { return socket_.get(); }
  [[nodiscard]] int pid() const { return pid_; }

  /// Adds what has arrived. Returns false if the process has ended, or if this is the `last` call.
  bool gather(Round& round, bool last);

 private:
  struct Board {
    Board(SharedBoard shared, std::uint8_t device, MarkLabels& labels);
    BoardReader reader;
    MarkPlacer placer;
    std::jthread poller;
  };

  bool receive_into(Round& round, bool last);
  void take(Event event, std::vector<Spans>& batches, Round& round);
  void name_if_backward(std::uint32_t thread, Round& round) const;
  void add(const Spans& batch, Round& round);
  void add(Span span, const std::string& name, Round& round);
  void name_stream(const LaneName& stream, Round& round);
  [[nodiscard]] bool is_overtaken(const Span& span) const;
  void add_unfinished(Round& round);
  void note_launch(const Span& span, const std::string& kernel);
  std::uint8_t device_of(std::uint8_t ordinal);

  Descriptor socket_;
  int pid_;
  ProcessInfo info_;
  bool described_ = false;
  RunWriter& run_;
  std::unique_ptr<CaptureFilter> filter_;
  Decoder decoder_;
  std::map<std::uint8_t, std::uint8_t> devices_;  // the run's numbers, by ordinal
  /// They last until the process ends.
  std::vector<std::tuple<Span, std::string, Arguments>> unfinished_;
  bool ending_ = false;
  /// The correlation of the latest work to have ended, by ordinal and stream.
  std::map<std::pair<std::uint8_t, std::uint32_t>, std::uint32_t> last_ended_;
  std::set<std::uint32_t> threads_;  // that have called CUDA
  MarkLabels labels_;
  std::deque<std::uint32_t> launch_order_;
  std::list<Board> boards_;
};

}  // namespace cagtp::trace::detail
