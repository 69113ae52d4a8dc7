#include "engine/profiler/record/inject/blocks/watched_context.hpp"

#include <bit>
#include <ranges>

#include "engine/profiler/record/inject/agent.hpp"

namespace cagtp::trace::detail {
namespace {

/// Blocks leave these free, so that kernels still get their spans.
constexpr std::uint32_t spare_rows = 1U << 18U;
constexpr std::uint64_t rows_in_a_batch = 1U << 17U;
constexpr Time clock_period = 250'000'000;

int sms_here() {
  CUdevice device = 0;
  int sms = 0;
  check(CAGTP_DRIVER(cuCtxGetDevice)(&device));
  check(CAGTP_DRIVER(cuDeviceGetAttribute)(&sms, CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, device));
  return sms;
}

std::size_t rows_of(const Submission& submission, std::vector<Rows>& pieces) {
  std::size_t count = 0;
  for (const WatchedLaunch& launch : submission.launches) {
    pieces.push_back(launch.rows);
    count += launch.rows.count;
  }
  return count;
}

}  // namespace

WatchedContext::WatchedContext(CUcontext context, Modules& modules)
    : context_(context), sms_(sms_here()), writer_(modules, sms_) {}

std::uint64_t WatchedContext::take_rows(WatchedLaunch& launch, bool captured) {
  launch.exits = launch.function->module->exits;
  if (!launch.function->module->patched) {
    return 0;
  }
  std::optional<Rows> rows;
  if (captured && launch.function->chosen) {
    rows = rows_.take(launch.shape.blocks(), spare_rows);
    if (rows && !allowance_.spend(rows->count, now())) {
      rows_.give_back(*rows);
      rows.reset();
    }
    launch.has_blocks = rows.has_value();
    launch.lost_blocks = !launch.has_blocks;
  }
  launch.rows = rows ? *rows : rows_.take(1).value_or(Rows{});
  return launch.rows.count == 0 ? 0
                                : table_.address(launch.rows) | (rows ? 0 : patch_data::one_row);
}

const void* WatchedContext::directory() const {
  return std::bit_cast<const void*>(table_.directory());
}

const void* WatchedContext::place(WatchedLaunch& launch, bool captured) {
  const std::scoped_lock lock(mutex_);
  const std::uint64_t rows = take_rows(launch, captured);
  if (launch.node != 0) {
    table_.late_entry(launch.grid) = {rows, launch.grid, launch.rows.count};
    return directory();
  }
  const std::uint64_t tag = std::uint64_t{launch.grid} << patch_data::grid_shift;
  return std::bit_cast<const void*>(rows == 0 ? 0 : rows | tag);
}

void WatchedContext::prepare_replay(Submission& submission, bool captured, CUstream stream) {
  std::unique_lock lock(mutex_);
  submission.listing =
      submission.launches.empty() ? std::nullopt : listed_.take(submission.launches.size());
  if (!submission.listing) {
    lock.unlock();
    submission.launches.clear();
    table_.launch_emptying(stream);
    return;
  }
  auto entry = table_.listing(*submission.listing).begin();
  for (WatchedLaunch& launch : submission.launches) {
    const std::uint64_t rows = take_rows(launch, captured);
    *entry++ = {rows, launch.grid, launch.rows.count};
  }
  lock.unlock();
  table_.launch_listing(*submission.listing, stream);
}

/// A stamp holds its stream up for about 3 µs. A kernel of many waves does without after its first
/// launches, since its last wave is likely to be as long as the others.
bool WatchedContext::needs_stamp(const Submission& submission) const {
  constexpr std::uint32_t stamped_launches = 3;
  const std::uint64_t many_warps = std::uint64_t{256} * sms_;
  // A node of a graph may never run, so its exits cannot be waited for.
  if (submission.graph != 0) {
    return true;
  }
  const WatchedLaunch& launch = submission.launches.front();
  return !launch.exits && (!launch.has_blocks || launch.shape.warps() < many_warps ||
                           launch.function->wide_launches++ < stamped_launches);
}

void WatchedContext::submit(Submission submission, CUstream stream) {
  if (!submission.over && needs_stamp(submission)) {
    std::unique_lock lock(mutex_);
    submission.stamp = stamps_.take(1);
    lock.unlock();
    try {
      if (submission.stamp) {
        table_.launch_stamp(submission.stamp->first, stream);
      }
    } catch (const Error&) {
      submission.over = true;
    }
  }
  const std::scoped_lock lock(mutex_);
  submission.submitted = now();
  if (!pending_.empty() && !submission.over && submission.graph == 0) {
    Submission& before = pending_.back();
    const Rows rows = submission.launches.front().rows;
    if (before.correlation + 1 == submission.correlation && before.stream == submission.stream &&
        !before.stamp && !before.launches.front().exits && rows.count != 0) {
      before.next = Rows{rows.first, 1};
      before.next_submitted = submission.submitted;
    }
  }
  pending_.push_back(std::move(submission));
}

void WatchedContext::note_waited(Time time, std::optional<std::uint32_t> stream) {
  const std::scoped_lock lock(mutex_);
  for (Submission& each : pending_ | std::views::reverse) {
    if (each.submitted < time && stream.value_or(each.stream) == each.stream &&
        std::exchange(each.over, true) && stream) {
      break;
    }
  }
}

void WatchedContext::note_destroyed(std::uint32_t stream) {
  const std::scoped_lock lock(mutex_);
  for (Submission& each : pending_) {
    each.handle = each.stream == stream ? std::nullopt : each.handle;
  }
}

bool WatchedContext::is_idle() {
  std::set<CUstream> streams;
  {
    const std::scoped_lock lock(mutex_);
    for (const Submission& each : pending_) {
      if (!each.over && !each.handle) {
        return false;
      }
      if (!each.over && each.handle) {
        streams.insert(*each.handle);
      }
    }
  }
  return std::ranges::all_of(
      streams, [](CUstream stream) { return CAGTP_DRIVER(cuStreamQuery)(stream) == CUDA_SUCCESS; });
}

/// The oldest submissions that may have ended. Nothing behind a running kernel has.
std::vector<WatchedContext::Candidate> WatchedContext::next_batch(
    const std::set<std::uint32_t>& busy, Time before, bool last) {
  std::vector<Candidate> batch;
  std::set<std::uint32_t> skipped = busy;
  std::uint64_t rows = 0;
  const std::scoped_lock lock(mutex_);
  for (auto at = pending_.begin();
       at != pending_.end() && at->submitted < before && rows < rows_in_a_batch; ++at) {
    const Time stamp = at->stamp ? table_.stamp(at->stamp->first) : 0;
    const bool ended = at->over || stamp != 0;
    if (!last && !at->over && ((at->stamp && stamp == 0) || skipped.contains(at->stream))) {
      skipped.insert(at->stream);
      continue;
    }
    batch.push_back({at, stamp, ended, at->next});
    for (const WatchedLaunch& launch : at->launches) {
      rows += launch.rows.count;
    }
  }
  return batch;
}

void WatchedContext::write(const Candidate& candidate, std::span<const BlockRow> rows, Time next) {
  const Submission& submission = *candidate.submission;
  const Time started = rows.empty() ? 0 : static_cast<Time>(rows.front().started);
  Time offset = table_.offset_at(started != 0 ? started : candidate.stamp);
  lead_ = started != 0 ? std::max(lead_, submission.called - started - offset) : lead_;
  offset += lead_;
  const Bound bound = candidate.stamp != 0 ? Bound{candidate.stamp, submission.submitted - offset}
                      : next != 0          ? Bound{next, submission.next_submitted - offset}
                                           : Bound{now() - offset, never};
  writer_.add(submission, rows, bound, offset);
}

void WatchedContext::collect(std::span<const Candidate> batch, std::set<std::uint32_t>& busy,
                             bool last) {
  std::vector<Rows> pieces;
  std::vector<Rows> nexts;
  for (const Candidate& each : batch) {
    rows_of(*each.submission, pieces);
    if (each.next) {
      nexts.push_back(*each.next);
    }
  }
  // Read first, so that the rows before a kernel that has started are whole.
  const std::vector<BlockRow> next_rows = table_.read(nexts);
  const std::vector<BlockRow> all = table_.read(pieces);
  auto next_row = next_rows.begin();
  std::span rest{all};
  std::vector<Rows> freed;
  std::vector<Pending::iterator> done;
  for (const Candidate& each : batch) {
    const Submission& submission = *each.submission;
    pieces.clear();
    const auto rows = rest.first(rows_of(submission, pieces));
    rest = rest.subspan(rows.size());
    const Time next = each.next ? static_cast<Time>(next_row++->started) : 0;
    const bool ended = each.ended || (!submission.stamp && !busy.contains(submission.stream) &&
                                      (each.next ? next != 0 : submission.has_ended(rows)));
    if (!ended && busy.insert(submission.stream).second && last) {
      Agent::get().warn(fmt::format("The kernel {} had not ended with the process.",
                                    submission.launches.front().function->name));
    }
    if (ended || last) {
      write(each, rows, next);
      freed.insert(freed.end(), pieces.begin(), pieces.end());
      done.push_back(each.submission);
    }
  }
  writer_.flush(Agent::get().link);
  std::erase(freed, Rows{});
  table_.clear(freed);

  const std::scoped_lock lock(mutex_);
  for (const Rows rows : freed) {
    rows_.give_back(rows);
  }
  for (const auto submission : done) {
    if (const std::optional<Rows> stamp = submission->stamp) {
      stamps_.give_back(*stamp);
    }
    if (const std::optional<Rows> listing = submission->listing) {
      listed_.give_back(*listing);
    } else if (submission->graph != 0) {
      for (const WatchedLaunch& launch : submission->launches) {
        NodeEntry& entry = table_.late_entry(launch.grid);
        entry =
            (entry.rows & patch_data::address) == table_.address(launch.rows) ? NodeEntry{} : entry;
      }
    }
    pending_.erase(submission);
  }
}

void WatchedContext::collect_all(bool last) {
  const Time began = now();
  std::set<std::uint32_t> busy;
  for (std::vector<Candidate> batch; !(batch = next_batch(busy, began, last)).empty();) {
    collect(batch, busy, last);
  }
  std::unique_lock lock(mutex_);
  const bool idle = pending_.empty();
  lock.unlock();
  if (last) {
    Agent::get().link.send(RunEnd{.clock_error = std::max(table_.clock_error(), lead_)});
  } else if (idle && now() - clock_set_ > clock_period) {
    table_.set_clock();
    clock_set_ = now();
    lead_ = 0;
  }
}

void WatchedContext::collect(bool last) {
  const OwnCalls own;
  if (!failed_ && CAGTP_DRIVER(cuCtxPushCurrent)(context_) == CUDA_SUCCESS) {
    try {
      const OutsideCapture outside;
      collect_all(last);
    } catch (const Error& error) {
      failed_ = true;
      Agent::get().warn(std::string{"Kernels are recorded no further. "} + error.what());
    }
    CUcontext popped = nullptr;
    CAGTP_DRIVER(cuCtxPopCurrent)(&popped);
  }
  if (failed_) {
    const std::scoped_lock lock(mutex_);
    for (const Submission& each : std::exchange(pending_, {})) {
      writer_.count_unknown(each.launches.size());
    }
  }
  writer_.flush(Agent::get().link);
}

}  // namespace cagtp::trace::detail
