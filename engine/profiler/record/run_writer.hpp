#pragma once

#include <cstdint>
#include <functional>
#include <future>
#include <set>
#include <string>
#include <tuple>
#include <vector>

#include "engine/profiler/record/machine.hpp"
#include "engine/profiler/record/round.hpp"
#include "engine/trace/events.hpp"

namespace cagtp::trace::detail {

/// Writes the rounds of a recording as one run.
class RunWriter {
 public:
  /// `draft` gets the events that wait, after a RunBegin that has no GPUs.
  ///
  /// A run cannot gain devices, and a later process may see other GPUs than the first. So the run
  /// has all that `list_gpus` gives, which is called while the program starts.
  RunWriter(RunBegin begin, Sink& sink, std::function<void(const Event&)> draft,
            std::function<std::vector<RunDevice>()> list_gpus = machine_gpus)
      : begin_(std::move(begin)),
        sink_(sink),
        draft_(std::move(draft)),
        machine_(std::async(std::launch::async, std::move(list_gpus))) {}

  /// The run's number for a GPU whose id is its UUID. Processes may number their GPUs differently.
  std::uint8_t device_number(const RunDevice& gpu);
  [[nodiscard]] bool has_several_gpus() const { return uuids_.size() > 1; }

  /// The run begins only once its GPUs are known, so rounds wait for that unless they grow large.
  void write(Round round);
  /// An event of another run. This one then waits no longer.
  void send_of_pool(Event event);
  [[nodiscard]] bool has_captured() const { return captured_; }
  void finish(Time time);

 private:
  std::size_t add_gpu(const RunDevice& gpu);
  void add_machine(const RunDevice* among);
  void begin();
  void send(Event event);
  void name_lanes(Round& round);
  void write_doing(const Round& round);

  RunBegin begin_;
  Sink& sink_;
  std::function<void(const Event&)> draft_;
  std::future<std::vector<RunDevice>> machine_;
  bool begun_ = false;
  std::vector<Event> waiting_;
  std::size_t waiting_spans_ = 0;
  std::vector<std::string> uuids_;
  std::set<std::tuple<Span::Category, std::uint8_t, std::uint32_t, std::uint16_t>> named_;
  RunEnd end_{.run = begin_.run};
  Time last_round_ = begin_.time;
  Time last_table_ = 0;  // 0 while none is shown
  std::vector<Doing> left_doing_;
  std::uint64_t lost_marks_ = 0;
  std::uint64_t lost_blocks_ = 0;
  bool captured_ = false;
};

}  // namespace cagtp::trace::detail
