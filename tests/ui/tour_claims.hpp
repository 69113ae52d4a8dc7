#pragma once

#include <QMap>
#include <QString>
#include <algorithm>
#include <functional>
#include <set>

#include "engine/profiler/index/history.hpp"

/// What each stop of the tour tells its reader to see, as a check of its recording.
namespace cagtp::testing {

inline double secondsOf(const trace::Pass& pass, std::size_t run) {
  const auto& modes = pass.results.comparison->modes;
  return std::ranges::find(modes, pass.runs.at(run)->begin().mode, &trace::ModeResult::mode)
      ->seconds;
}

inline trace::Time lastTaskEnd(const trace::RunIndex& run) {
  trace::Time last = 0;
  for (const trace::WorkerLane& lane : run.lanes()) {
    last = std::max(last, lane.tasks.items().back().ended - run.origin());
  }
  return last;
}

/// In the timed runs, and on the timeline too.
inline bool endsFirst(const trace::Pass& pass, std::size_t run) {
  return secondsOf(pass, run) < secondsOf(pass, 1 - run) &&
         lastTaskEnd(*pass.runs[run]) < lastTaskEnd(*pass.runs[1 - run]);
}

inline std::size_t smsOf(const trace::RunIndex& run) {
  std::set<int> sms;
  for (const trace::WorkerLane& lane : run.lanes()) {
    sms.insert(lane.sm);
  }
  for (const auto& [key, rows] : run.tracks()) {
    if (trace::on_sm(key.category)) {
      sms.insert(static_cast<int>(key.lane));
    }
  }
  return sms.size();
}

/// The share of the tasks that were in a slot before their worker's last one had ended.
inline double preloadedShare(const trace::RunIndex& run) {
  double preloaded = 0;
  for (const trace::WorkerLane& lane : run.lanes()) {
    const auto tasks = lane.tasks.items();
    for (std::size_t next = 1; next < tasks.size(); ++next) {
      preloaded += tasks[next].filled() < tasks[next - 1].ended ? 1 : 0;
    }
  }
  return preloaded / static_cast<double>(run.task_count() - run.lanes().size());
}

/// The share of the run in which a kernel runs, and so the most for any SM.
inline double busyShare(const trace::RunIndex& run) {
  double kernels = 0;
  for (const auto& [key, rows] : run.tracks()) {
    for (const trace::Lane<trace::Span>& row : rows) {
      kernels +=
          key.category == trace::Span::Category::kernel ? static_cast<double>(row.busy()) : 0;
    }
  }
  return kernels / static_cast<double>(run.last());
}

inline bool workersKeepToOneKind(const trace::RunIndex& run) {
  return std::ranges::all_of(run.lanes(), [](const trace::WorkerLane& lane) {
    const auto tasks = lane.tasks.items();
    return std::ranges::count(tasks, tasks.front().kind, &trace::TaskRecord::kind) ==
           std::ssize(tasks);
  });
}

/// False for a stop that has no check.
inline bool claimHolds(const QString& stop, const trace::Pass& pass) {
  const trace::RunIndex& own = *pass.runs.front();
  const trace::RunIndex& other = *pass.runs.back();
  const auto says = [&](const char* words) {
    return pass.results.comparison->reason.find(words) != std::string::npos;
  };
  const bool small = own.task_count() == 24 && smsOf(own) <= 4;
  const QMap<QString, std::function<bool()>> claims{
      {"sms", [&] { return smsOf(own) > 100 && smsOf(other) == smsOf(own); }},
      {"direct", [&] { return small && endsFirst(pass, 0); }},
      {"queue", [&] { return small && endsFirst(pass, 1); }},
      {"double-slot",
       [&] {
         return small && endsFirst(pass, 0) && preloadedShare(own) > 0.8 &&
                preloadedShare(other) < 0.2 && says("already in its slot");
       }},
      {"device-queue", [&] { return small && endsFirst(pass, 0); }},
      {"partitioned",
       [&] { return small && workersKeepToOneKind(own) && !workersKeepToOneKind(other); }},
      {"loss", [&] { return endsFirst(pass, 1); }},
      {"mixed", [&] { return endsFirst(pass, 0) && pass.results.comparison->speedup > 2; }},
      {"kept",
       [&] {
         return small && own.kinds().front().kept == 20 && other.kinds().front().kept == 0 &&
                secondsOf(pass, 0) > secondsOf(pass, 1);
       }},
      {"cholesky", [&] { return own.tiles() != nullptr && other.begin().mode == "library"; }},
      {"own",
       [&] {
         return std::ranges::any_of(own.lanes().front().tasks.items(),
                                    [](const auto& task) {
                                      return (task.flags & trace::TaskRecord::spawned) != 0;
                                    }) &&
                other.task_count() == own.task_count();
       }},
      {"pytorch", [&] { return !own.begin().pool && smsOf(own) > 100 && busyShare(own) < 0.5; }},
      {"kmeans", [&] { return pass.maps.size() > 1 && pass.results.scene; }},
      {"classify", [&] {
         const auto& metrics = pass.results.comparison->modes.front().metrics;
         return pass.maps.size() > 1 && metrics.at("nearest_training_pixel") > 0.9;
       }}};
  return claims.contains(stop) && claims[stop]();
}

}  // namespace cagtp::testing
