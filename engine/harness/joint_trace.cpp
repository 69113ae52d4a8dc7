#include "engine/harness/joint_trace.hpp"

#include <algorithm>
#include <cerrno>
#include <utility>

#include <fmt/core.h>
#include <unistd.h>

#include "engine/base/launcher.hpp"
#include "engine/base/printable.hpp"
#include "engine/harness/followers.hpp"
#include "engine/trace/categories.hpp"
#include "engine/trace/stream.hpp"

namespace cagtp {
namespace {

constexpr std::size_t most_mpi_calls = 1'000'000;

template <class T, class... Types>
constexpr bool is_any_of = (std::is_same_v<T, Types> || ...);

/// On the leader, hands `take` the events of each rank in turn. One rank's are held at a time.
void gather_events(const Ranks& ranks, const std::vector<trace::Event>& own,
                   const std::function<void(std::uint16_t rank, trace::Event)>& take) {
  std::string frames;
  for (const trace::Event& event : own) {
    frames += trace::encode(event);
  }
  for (std::size_t rank = 0; rank < ranks.size(); ++rank) {
    const std::vector<char> arrived =
        ranks.exchange<char>({std::span{frames}.first(rank == ranks.rank() ? frames.size() : 0)});
    trace::Decoder decoder;
    decoder.feed(trace::stream_header());
    decoder.feed({arrived.data(), arrived.size()});
    while (auto event = decoder.next()) {
      take(static_cast<std::uint16_t>(rank), std::move(*event));
    }
  }
}

/// What a rank says before the run: its process and its devices.
std::vector<trace::Event> introduction(const Ranks& ranks, const Executor& executor) {
  const trace::ProcessInfo process{static_cast<std::uint16_t>(ranks.rank()), getpid(),
                                   program_invocation_short_name, host_name(),
                                   static_cast<std::int32_t>(ranks.rank())};
  return {trace::Lanes{.processes = {process}}, executor.describe()};
}

void move_times(trace::Event& any, const RankClock& clock) {
  const auto move = [&](auto&... times) { ((times = clock.to_leader(times)), ...); };
  std::visit(
      [&]<class T>(T& event) {
        if constexpr (std::is_same_v<T, trace::Tasks>) {
          for (trace::TaskRecord& task : event.records) {
            move(task.submitted, task.started, task.ended);
          }
        } else if constexpr (std::is_same_v<T, trace::Spans>) {
          for (trace::Span& span : event.spans) {
            move(span.started, span.ended);
          }
        } else if constexpr (std::is_same_v<T, trace::Counter>) {
          std::ranges::for_each(event.times, move);
        } else if constexpr (is_any_of<T, trace::Occupancy, trace::Gap>) {
          move(event.from, event.to);
        }
      },
      any);
}

}  // namespace

MpiCalls::MpiCalls() {
  Ranks::observe([this](const char* call, trace::Time started, trace::Time ended) {
    if (spans_.spans.size() == most_mpi_calls) {
      ++lost_;
      return;
    }
    const auto name = std::ranges::find(spans_.names, call) - spans_.names.begin();
    if (name == std::ssize(spans_.names)) {
      spans_.names.emplace_back(call);
    }
    spans_.spans.push_back({.started = started,
                            .ended = ended,
                            .name = static_cast<std::uint32_t>(name),
                            .lane = static_cast<std::uint32_t>(gettid())});
  });
}

trace::Spans MpiCalls::take() { return std::exchange(spans_, {}); }

JointTrace::JointTrace(const Ranks& ranks, const Executor& executor, RecorderOptions options,
                       trace::RunBegin& begin, trace::Sink& sink)
    : ranks_{ranks}, sink_{sink}, processes_{.run = begin.run} {
  if (ranks.alone()) {
    return;
  }
  begin.devices.clear();
  const auto take = [&](std::uint16_t rank, trace::Event event) {
    if (const auto* lanes = std::get_if<trace::Lanes>(&event)) {
      processes_.processes.push_back(lanes->processes.at(0));
      return;
    }
    first_devices_.push_back(begin.devices.size());
    for (trace::RunDevice& device : std::get<trace::RunBegin>(event).devices) {
      device.id += fmt::format(" of rank {}", rank);
      device.process = rank;
      begin.devices.push_back(std::move(device));
    }
    if (begin.devices.size() > UINT8_MAX + 1) {
      throw InputError{"A trace holds up to 256 devices. Trace a run on fewer ranks."};
    }
  };
  followers::order(ranks, {.verb = followers::Verb::trace, .recorder = options}, &executor, [&] {
    clock_.emplace(ranks);
    gather_events(ranks, introduction(ranks, executor), take);
  });
  calls_.emplace();
}

void JointTrace::note_tasks(const trace::Event& event) {
  if (const auto* tasks = std::get_if<trace::Tasks>(&event)) {
    for (const trace::TaskRecord& task : tasks->records) {
      next_task_ = std::max(next_task_, task.id + 1);
    }
  } else if (const auto* plan = std::get_if<trace::Dependencies>(&event)) {
    next_task_ = std::max(next_task_, plan->first + plan->period * plan->rounds);
  }
}

void JointTrace::send(trace::Event event) {
  if (ranks_.alone()) {
    sink_.send(std::move(event));
  } else if (const auto* end = std::get_if<trace::RunEnd>(&event)) {
    end_ = *end;
  } else if (const auto* begin = std::get_if<trace::RunBegin>(&event)) {
    began_ = begin->time;
    sink_.send(std::move(event));
    sink_.send(processes_);
  } else {
    note_tasks(event);
    sink_.send(std::move(event));
  }
}

void JointTrace::pass_on(trace::Event event, std::uint16_t rank, std::uint64_t first_task) {
  if (!began_ || !end_) {
    return;
  }
  const trace::Time began = *began_;
  trace::RunEnd& end = *end_;
  const std::size_t first_device = first_devices_[rank];
  const auto renumber = [&](auto& item) {
    item.process = rank;
    item.device += on_device(item.category) ? first_device : 0;
  };
  const auto adopt = [&]<class T>(T& own) {
    if constexpr (std::is_same_v<T, trace::Tasks>) {
      for (trace::TaskRecord& task : own.records) {
        task.device += first_device;
        task.id += first_task;
      }
    } else if constexpr (std::is_same_v<T, trace::Spans>) {
      std::erase_if(own.spans, [&](const trace::Span& span) {
        return span.category == trace::Span::Category::host &&
               (span.ended < began || span.ended > end.time);
      });
      std::ranges::for_each(own.spans, renumber);
    } else if constexpr (std::is_same_v<T, trace::Lanes>) {
      std::ranges::for_each(own.names, renumber);
    } else if constexpr (std::is_same_v<T, trace::Counter>) {
      own.process = rank;
      own.device += own.device >= 0 ? first_device : 0;
    } else if constexpr (std::is_same_v<T, trace::Occupancy>) {
      if (own.workers.empty()) {
        return false;
      }
      own.from = std::clamp(own.from, began, end.time);
      own.to = std::clamp(own.to, began, end.time);
      for (trace::WorkerLoad& load : own.workers) {
        load.device += first_device;
        load.running_since = 0;
      }
    } else if constexpr (std::is_same_v<T, trace::Dependencies>) {
      own.first += first_task;
    } else if constexpr (std::is_same_v<T, trace::RunEnd>) {
      end.tasks += own.tasks;
      end.unknown_spans += own.unknown_spans;
      end.clock_error = std::max(end.clock_error, own.clock_error);
    }
    if constexpr (is_any_of<T, trace::Tasks, trace::Spans, trace::Lanes, trace::Counter,
                            trace::Occupancy, trace::Dependencies, trace::Gap>) {
      own.run = end.run;
      return true;
    }
    return std::is_same_v<T, trace::Notice>;
  };
  if (std::visit(adopt, event)) {
    note_tasks(event);
    sink_.send(std::move(event));
  }
}

void JointTrace::finish() {
  if (!clock_ || !calls_) {
    return;
  }
  const std::vector<trace::Event> own{calls_->take(),
                                      trace::RunEnd{.unknown_spans = calls_->lost()}};
  calls_.reset();
  RankClock& clock = *clock_;
  followers::order(ranks_, {followers::Verb::end_trace}, nullptr, [&] {
    clock.check();
    std::map<std::uint16_t, std::uint64_t> first_tasks;
    gather_events(ranks_, own, [&](std::uint16_t rank, trace::Event event) {
      pass_on(std::move(event), rank, first_tasks.try_emplace(rank, next_task_).first->second);
    });
  });
  if (end_) {
    sink_.send(*end_);
  }
}

FollowerTrace::FollowerTrace(const Ranks& ranks, Executor& executor, const Device& device,
                             RecorderOptions options)
    : ranks_{ranks},
      executor_{executor},
      recorder_{*this, executor.describe(), device, options},
      clock_{ranks} {
  gather_events(ranks, introduction(ranks, executor), {});
  if (!recorder_.cupti_problem().empty()) {
    events_.emplace_back(trace::Notice{trace::Notice::Level::warning,
                                       fmt::format("Rank {} has task records alone. {}",
                                                   ranks.rank(), recorder_.cupti_problem())});
  }
  executor.record_to(&recorder_);
}

FollowerTrace::~FollowerTrace() {
  try {
    if (recording_) {
      executor_.record_to(nullptr);
    }
  } catch (const Error& error) {
    say(error.what());
  }
}

void FollowerTrace::begin() {
  if (!std::exchange(begun_, true)) {
    executor_.wake();
    recorder_.begin();
  }
}

void FollowerTrace::send(trace::Event event) {
  const std::lock_guard lock{mutex_};
  events_.push_back(std::move(event));
}

void FollowerTrace::hand_over() {
  send(calls_.take());
  recording_ = false;
  executor_.rest();
  executor_.record_to(nullptr);
  recorder_.finish();
  clock_.check();
  for (trace::Event& event : events_) {
    move_times(event, clock_);
    if (auto* end = std::get_if<trace::RunEnd>(&event)) {
      end->clock_error += clock_.error();
      end->unknown_spans += calls_.lost();
    }
  }
  gather_events(ranks_, events_, {});
}

}  // namespace cagtp
