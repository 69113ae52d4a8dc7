#include <algorithm>

#include "engine/profiler/index/run_index.hpp"

namespace cagtp::trace {

void RunIndex::forget_older_half() {
  place_waiting();
  const Time cut = median_end();
  const std::uint64_t before = records();
  std::uint64_t tasks = 0;
  std::uint64_t lowest_id = std::numeric_limits<std::uint64_t>::max();
  for (WorkerLane& lane : lanes_) {
    tasks += lane.tasks.forget_before(cut);
    lane.summary = {};
    lane.summary.extend(lane.tasks.items());
    for (const TaskRecord& task : lane.tasks.items()) {
      lowest_id = std::min(lowest_id, task.id);
    }
  }
  task_count_ -= tasks;
  tiles_.reset();
  std::erase_if(occupancy_, [cut](const Occupancy& totals) { return totals.to < cut; });
  std::erase_if(dependencies_, [lowest_id](const Dependencies& plan) {
    return plan.first + plan.period * plan.rounds < lowest_id;
  });
  Gap gap{begin_.run, first_, cut, tasks};
  std::erase_if(gaps_, [&](const Gap& earlier) {
    gap.dropped += earlier.to <= cut ? earlier.dropped : 0;
    return earlier.to <= cut;
  });
  if (gap.dropped > 0) {
    gaps_.insert(gaps_.begin(), gap);
  }
  dropped_ += tasks;

  other_records_ = 0;
  for (auto& [key, rows] : tracks_) {
    for (Lane<Span>& row : rows) {
      row.forget_before(cut);
      other_records_ += row.items().size();
    }
  }
  for (auto& [key, steps] : counters_) {
    steps.forget_before(cut);
    other_records_ += steps.samples().size();
  }
  for (const Occupancy& totals : occupancy_) {
    other_records_ += totals.workers.size() + 1;
  }
  for (const Dependencies& plan : dependencies_) {
    other_records_ += plan.links.size() + 1;
  }
  forget_unused_names_and_arguments();
  forgotten_ = {cut, forgotten_.records + before - records()};
}

/// A program may give every range a name of its own. Those that are kept keep their numbers.
void RunIndex::forget_unused_names_and_arguments() {
  std::vector<bool> used(names_.size());
  std::vector<bool> used_lists(arguments_.size() + 1);
  for (const auto& [key, rows] : tracks_) {
    for (const Lane<Span>& row : rows) {
      for (const Span& span : row.items()) {
        used[span.name] = true;
        used_lists[span.arguments] = true;
      }
    }
  }
  arguments_.keep(used_lists);
  std::erase_if(name_numbers_, [&](const auto& entry) {
    if (!used[entry.second]) {
      names_[entry.second] = {};
      free_names_.push_back(entry.second);
    }
    return !used[entry.second];
  });
}

/// Of an even sample of the records.
Time RunIndex::median_end() const {
  const std::uint64_t stride = records() / 1024 + 1;
  std::uint64_t passed = 0;
  std::vector<Time> ends;
  const auto note = [&](Time end, std::uint64_t weight) {
    for (passed += weight; passed >= stride; passed -= stride) {
      ends.push_back(end);
    }
  };
  const auto note_all = [&](const auto& lane) {
    for (const auto& item : lane.items()) {
      note(item.ended, 1);
    }
  };
  std::ranges::for_each(lanes_, note_all, &WorkerLane::tasks);
  for (const auto& [key, rows] : tracks_) {
    std::ranges::for_each(rows, note_all);
  }
  for (const auto& [key, steps] : counters_) {
    for (const Steps::Sample& sample : steps.samples()) {
      note(sample.time, 1);
    }
  }
  for (const Occupancy& totals : occupancy_) {
    note(totals.to, totals.workers.size() + 1);
  }
  std::ranges::sort(ends);
  return (ends.empty() ? last_ : ends[ends.size() / 2]) + 1;
}

}  // namespace cagtp::trace
