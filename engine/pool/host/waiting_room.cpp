#include "engine/pool/host/waiting_room.hpp"

#include <algorithm>
#include <utility>

namespace cagtp::detail {

void inherit_marks(Job& job, const Job& earlier) {
  for (const auto& mark : earlier.marks) {
    const auto same = std::ranges::find(job.marks, mark->line, &StreamMark::line);
    if (same == job.marks.end()) {
      job.marks.push_back(mark);
    } else if ((*same)->made < mark->made) {
      *same = mark;
    }
  }
}

void WaitingRoom::enter(const std::shared_ptr<Job>& job) {
  for (const auto& mark : job->marks) {
    streams_[mark->line].push_back({job, StreamWait{mark}});
    ++job->waits;
  }
  if (job->plan && job->plan->flag != nullptr) {
    auto& turns = flags_[job->plan->flag];
    if (!turns.empty()) {
      inherit_marks(*job, *turns.back());
      ++job->waits;
    }
    turns.push_back(job);
  }
  if (job->copies) {
    ++copying_;
    if (holding_ > 0) {
      kept_back_.push_back(job);
      ++job->waits;
    }
  }
}

WaitingRoom::Jobs WaitingRoom::leave(Job& job) {
  Jobs freed;
  job.marks.clear();
  copying_ -= job.copies ? 1 : 0;
  if (!job.held_streams.empty()) {
    job.held_streams.clear();
    if (--holding_ == 0) {
      freed.swap(kept_back_);
    }
  }
  if (job.plan && job.plan->flag != nullptr) {
    auto& turns = flags_.at(job.plan->flag);
    const bool had_turn = turns.front().get() == &job;
    turns.erase(std::ranges::find(turns, &job, &std::shared_ptr<Job>::get));
    if (turns.empty()) {
      flags_.erase(job.plan->flag);
    } else if (had_turn) {
      freed.push_back(turns.front());
    }
  }
  return freed;
}

WaitingRoom::Jobs WaitingRoom::poll_streams() {
  Jobs freed;
  for (auto& [line, waits] : streams_) {
    for (; !waits.empty() && waits.front().wait.over(); waits.pop_front()) {
      freed.push_back(std::move(waits.front().job));
    }
  }
  std::erase_if(streams_, [](const auto& entry) { return entry.second.empty(); });
  return freed;
}

void WaitingRoom::forget_cancelled() {
  for (auto& [line, waits] : streams_) {
    std::erase_if(waits, [](const ForStream& one) { return one.job->status != Status::pending; });
  }
  std::erase_if(streams_, [](const auto& entry) { return entry.second.empty(); });
}

void WaitingRoom::hold_stream(Job& job, std::shared_ptr<void> until_released) {
  holding_ += job.held_streams.empty() ? 1 : 0;
  job.held_streams.push_back(std::move(until_released));
}

}  // namespace cagtp::detail
