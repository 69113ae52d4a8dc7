#include "engine/profiler/record/mark_placer.hpp"

#include <algorithm>
#include <cstdlib>

namespace cagtp::trace::detail {
namespace {

using Category = Span::Category;

/// Marks that fill their kernel but for this much give the offset for others.
constexpr Time tight = 20'000;
constexpr Time fit_lasts = 1'000'000'000;

}  // namespace

MarkPlacer::Kernel& MarkPlacer::kernel_of(const RawMark& mark, Time time) {
  const auto [entry, fresh] = kernels_.try_emplace(mark.owner.grid);
  Kernel& kernel = entry->second;
  if (fresh) {
    kernel.first_seen = time;
    kernel.launch = mark.owner.launch;
  }
  kernel.first = std::min(kernel.first, mark.started);
  kernel.last = std::max({kernel.last, mark.started, mark.ended});
  return kernel;
}

/// Marks that are used again name the same kernel, most likely, but no longer its API call.
void MarkPlacer::label(Kernel& kernel) {
  const auto launch = labels_.launches.find(kernel.launch);
  if (kernel.label.kernel.empty() && launch != labels_.launches.end()) {
    kernel.label = launch->second;
    launch->second.correlation = 0;
  }
}

Time MarkPlacer::best_offset(Time time) const {
  return fitted_at_ && time - *fitted_at_ < fit_lasts ? fitted_offset_ : seen_offset_;
}

const std::string& MarkPlacer::name_of(const RawMark& mark) { return labels_.names[mark.name]; }

void MarkPlacer::emit(const RawMark& mark, Time offset, std::uint32_t correlation, Round& round) {
  if (mark.name != 0) {
    round.add({.started = mark.started + offset,
               .ended = mark.ended + offset,
               .bytes = mark.owner.block,
               .correlation = correlation,
               .lane = mark.owner.sm,
               .category = Category::mark,
               .device = device_},
              name_of(mark));
  }
}

/// Returns the kernel's offset, which this fixes.
Time MarkPlacer::emit_waiting(Kernel& kernel, Round& round) {
  label(kernel);
  const Time offset = kernel.offset.value_or(best_offset(round.time));
  kernel.offset = offset;
  for (const RawMark& mark : std::exchange(kernel.waiting, {})) {
    emit(mark, offset, kernel.label.correlation, round);
  }
  return offset;
}

void MarkPlacer::add(BoardNews news, Round& round) {
  seen_offset_ = news.offset;
  round.lost_marks += news.lost;
  for (const RawMark& mark : news.ended) {
    Kernel& kernel = kernel_of(mark, round.time);
    kernel.waiting.push_back(mark);
    kernel.sorted = false;
  }
  for (auto& [grid, kernel] : kernels_) {
    kernel.running = false;
  }
  running_ = std::move(news.running);
  for (const RunningBlock& block : running_) {
    kernel_of(block.open.front(), round.time).running = true;
  }
}

/// The replays of a graph may share a grid id, so a record takes only the marks that it can hold.
void MarkPlacer::fit_marks_to(const Span& record, Kernel& kernel, Round& round) {
  if (!std::exchange(kernel.sorted, true)) {
    std::ranges::sort(kernel.waiting, {}, &RawMark::started);
  }
  const Time first = kernel.waiting.front().started;
  const Time length = record.ended - record.started;
  const Time guess = best_offset(round.time);
  if (guess == fitted_offset_ && record.ended + tight < first + guess) {
    return;  // an earlier replay, whose marks were lost
  }
  const auto end = std::ranges::upper_bound(kernel.waiting, first + length, {}, &RawMark::started);
  const Time last =
      std::ranges::max_element(kernel.waiting.begin(), end, {}, &RawMark::ended)->ended;
  const Time lowest = record.started - first;
  const Time highest = record.ended - last;
  Time offset = lowest + (highest - lowest) / 2;
  if (highest - lowest < tight) {
    fitted_offset_ = offset;
    fitted_at_ = round.time;
  } else {
    offset = std::clamp(guess, lowest, highest);
  }
  if (offset == fitted_offset_ || guess != fitted_offset_) {
    round.clock_error = std::max(round.clock_error, std::abs(highest - lowest) / 2);
  }
  std::for_each(kernel.waiting.begin(), end,
                [&](const RawMark& mark) { emit(mark, offset, record.correlation, round); });
  kernel.waiting.erase(kernel.waiting.begin(), end);
}

void MarkPlacer::fit(Span& kernel, std::uint32_t grid, Round& round) {
  const auto entry = kernels_.find(grid & board::id_mask);
  if (entry == kernels_.end()) {
    return;
  }
  Kernel& marked = entry->second;
  if (kernel.ended == 0) {
    label(marked);
    marked.label.correlation = kernel.correlation;
    marked.recorded = true;
    kernel.started = marked.first + emit_waiting(marked, round);
    return;
  }
  if (marked.offset) {
    marked.label.correlation = kernel.correlation;
    const Time offset = emit_waiting(marked, round);
    const Time length = kernel.ended - kernel.started;
    // The clocks' drift may have made the marks a little longer than their kernel.
    if (const Time marks = marked.last - marked.first; marks <= length + length / 1000 + tight) {
      const Time started =
          std::min(std::max(kernel.started, marked.last + offset - length), marked.first + offset);
      round.clock_error = std::max(round.clock_error, std::abs(started - kernel.started));
      kernel.started = started;
      kernel.ended = started + std::max(length, marks);
    }
  } else if (!marked.waiting.empty()) {
    fit_marks_to(kernel, marked, round);
  }
  if (marked.waiting.empty()) {
    label(marked);
    kernels_.erase(entry);
  } else {
    marked.first = marked.waiting.front().started;
    marked.first_seen = round.time;
  }
}

Doing MarkPlacer::doing(const RunningBlock& block, Time time) {
  const RawMark& inner = block.open.back();
  const Kernel& kernel = kernels_[inner.owner.grid];
  std::string what;
  for (std::size_t depth = 1; depth < block.open.size(); ++depth) {
    what += (depth == 1 ? "" : " › ") + name_of(block.open[depth]);
  }
  Time since = inner.started;
  if (block.last.ended > inner.started) {
    what += (what.empty() ? "after " : ", after ") + name_of(block.last);
    since = block.last.ended;
  }
  return {.kernel = kernel.name(),
          .block = inner.owner.block,
          .sm = inner.owner.sm,
          .what = what.empty() ? "before its first mark" : what,
          .since = std::max<Time>(time - since - kernel.offset.value_or(seen_offset_), 0)};
}

void MarkPlacer::show_running(Round& round) {
  for (auto& [grid, kernel] : kernels_) {
    const Time age = round.time - kernel.first_seen;
    if (!kernel.offset && age < (kernel.running ? long_run : patience)) {
      continue;
    }
    const Time offset = emit_waiting(kernel, round);
    // A span cannot be lengthened once it is written, so a running kernel is drawn in pieces.
    const Time from = std::max(kernel.shown_until, kernel.first + offset);
    if (kernel.running && round.time - from >= long_run / 2) {
      round.add({.started = from,
                 .ended = round.time,
                 .correlation = kernel.label.correlation,
                 .lane = running_lane + device_,
                 .category = Category::range},
                kernel.name());
      kernel.shown_until = round.time;
    }
  }
  for (const RunningBlock& block : running_) {
    const auto kernel = kernels_.find(block.open.front().owner.grid);
    if (kernel != kernels_.end() && kernel->second.offset) {
      round.doing.push_back(doing(block, round.time));
    }
  }
}

void MarkPlacer::close(Round& round) {
  for (const RunningBlock& block : running_) {
    const auto entry = kernels_.find(block.open.front().owner.grid);
    if (entry == kernels_.end()) {
      continue;
    }
    Kernel& kernel = entry->second;
    const Time offset = emit_waiting(kernel, round);
    round.left_doing.push_back(doing(block, round.time));
    for (RawMark mark : block.open) {
      mark.ended = std::max(round.time - offset, kernel.last);
      kernel.last = mark.ended;
      emit(mark, offset, kernel.label.correlation, round);
    }
  }
  for (auto& [grid, kernel] : kernels_) {
    const Time offset = emit_waiting(kernel, round);
    if (!kernel.recorded) {
      round.add({.started = kernel.first + offset,
                 .ended = kernel.last + offset,
                 .correlation = kernel.label.correlation,
                 .lane = running_lane,
                 .category = Category::kernel,
                 .device = device_},
                kernel.name());
    }
  }
  kernels_.clear();
}

}  // namespace cagtp::trace::detail
