// The findings about ordinary kernels: why the GPU was idle, and why its SMs were.

#include <map>

#include <fmt/core.h>

#include "engine/base/units.hpp"
#include "engine/profiler/analysis/coverage.hpp"
#include "engine/profiler/analysis/explanation.hpp"
#include "engine/profiler/analysis/parts.hpp"
#include "engine/profiler/analysis/wording.hpp"
#include "engine/profiler/detail/operators.hpp"
#include "engine/profiler/pageable.hpp"

namespace cagtp::trace::detail {
namespace {

class GpuWriter {
 public:
  GpuWriter(const Question& question, const Answers& answers, const LaunchGaps& gaps)
      : question_(question),
        run_(question.run),
        answers_(answers),
        gaps_(gaps),
        whole_(answers.repetition ? "the steps' time"
                                  : "the time from the first kernel to the last") {}

  std::vector<WeighedFinding> write() {
    add_stalls();
    add_synchronisations();
    add_slow_host();
    add_launches();
    add_waits();
    add_copies();
    add_pageable_copies();
    add_idle_sms();
    return std::move(found_);
  }

 private:
  void add(double weight, std::string text, const Evidence& evidence) {
    found_.push_back({weight, {std::move(text), evidence}});
  }

  [[nodiscard]] std::string time(Time length) const { return time_text(length, answers_.cycles); }
  [[nodiscard]] double part(Time length) const { return share(length, gaps_.span); }
  [[nodiscard]] std::string part_text(Time length) const {
    return fmt::format("{} of {}", share_text(length, gaps_.span), whole_);
  }

  /// The host's span that a gap is named after, or else the work that ends it.
  [[nodiscard]] Span culprit(const IdleGap& gap) const {
    const Time middle = run_.origin() + gap.range.from + gap.before_call.value_or(0) / 2;
    for (const auto& [key, rows] : run_.tracks()) {
      if (on_device(key.category) || key.process != gap.next.process) {
        continue;
      }
      for (const Lane<Span>& row : rows) {
        if (const Span* span = row.nearest(middle, 0);
            span != nullptr && run_.name_of(*span) == gap.name) {
          return *span;
        }
      }
    }
    return gap.next;
  }

  /// An operator such as aten::copy_ says little without the range that it serves.
  [[nodiscard]] std::string range_around(Span span) const {
    if (on_device(span.category) || !is_operator(run_.arguments()[span.arguments])) {
      return "";
    }
    span.category = Span::Category::api;
    const std::string range = origin_of(run_, span).range;
    return range.empty() ? "" : ", within " + short_name(range);
  }

  /// A stall has one cause and one remedy, so it weighs more than as much time in small gaps.
  void add_stalls() {
    constexpr std::size_t most = 2;
    for (const Stall& stall : std::span{gaps_.stalls}.first(std::min(most, gaps_.stalls.size()))) {
      const Time longest = stall.longest.range.length();
      const double of_a_step =
          answers_.repetition ? share(longest, answers_.repetition->median) : 0;
      const Span span = culprit(stall.longest);
      const std::string where =
          stall.longest.name.empty()
              ? fmt::format("in code that has no range, before it launched {}",
                            short_name(run_.name_of(stall.longest.next)))
              : "in " + short_name(stall.longest.name) + range_around(span);
      add(std::max(2 * part(stall.time), std::min(of_a_step, 1.0) / 4),
          fmt::format(
              "The GPU stood idle {} while the host was {}. That is {}.{}",
              stall.count == 1 ? "for " + time(stall.time)
                               : fmt::format("{} times, for {} each,", units::count(stall.count),
                                             time(stall.time / static_cast<Time>(stall.count))),
              where, part_text(stall.time),
              has_blocks(run_) ? " --blocks slows the host, so compare a plain recording." : ""),
          {stall.longest.range, span});
    }
  }

  /// "in aten::item, after a kernel of train.py:28"
  [[nodiscard]] std::string place_of(const Synchronisation& wait) const {
    const std::string name = origin_of(run_, *wait.call).operator_name;
    std::string place = "in " + short_name(name.empty() ? run_.name_of(*wait.call) : name);
    if (wait.kernel != nullptr) {
      const std::string line = line_of(run_, *wait.kernel);
      place += line.empty() ? ", after " + short_name(run_.name_of(*wait.kernel))
                            : ", after a kernel of " + short_name(line);
    }
    return place;
  }

  /// The steps within what is judged, or 0 if none are known.
  [[nodiscard]] std::uint64_t step_count() const {
    if (answers_.repetition) {
      return answers_.repetition->steps;
    }
    const std::uint64_t stated = stated_steps(answers_.distributions);
    return stated > 0 || question_.scope.range ? stated
                                               : repetition(run_).value_or(Repetition{}).steps;
  }

  /// Like a stall, they have one cause and one remedy.
  void add_synchronisations() {
    constexpr std::uint64_t many = 10;
    if (part(gaps_.busy) >= 0.5) {
      return;
    }
    const std::vector<Synchronisation> all = synchronisations(question_);
    Time idle = 0;
    for (const Synchronisation& each : all) {
      idle += each.idle;
    }
    if (all.size() < many || 2 * part(idle) < least_share) {
      return;
    }
    const std::uint64_t known = step_count();
    const std::uint64_t steps = std::max<std::uint64_t>(known, 1);
    const std::uint64_t per_step = (all.size() + steps / 2) / steps;
    if (per_step < many) {
      return;
    }
    // Names are costly to shorten, so an even sample stands for a long run.
    constexpr std::size_t most_named = 2000;
    std::map<std::string, std::vector<const Synchronisation*>> places;
    const std::size_t named = std::min(all.size(), most_named);
    for (std::size_t at = 0; at < named; ++at) {
      const Synchronisation& each = all[at * all.size() / named];
      places[place_of(each)].push_back(&each);
    }
    const auto& [place, there] = *std::ranges::max_element(
        places, {}, [](const auto& entry) { return entry.second.size(); });
    const Synchronisation& typical = *there[there.size() / 2];
    const char* per = known > 0 ? " per step" : "";
    add(2 * part(idle),
        fmt::format("The host synchronised with the GPU {} times{}{}. After those calls the GPU "
                    "stood idle for {}{}, {}. Read results back less often, or all at once.",
                    units::count(per_step), per,
                    there.size() > named / 2 ? ", mostly " + place : "",
                    time(idle / static_cast<Time>(steps)), per, part_text(idle)),
        question_.evidence(typical.call->started, typical.call->ended + typical.idle,
                           *typical.call));
  }

  void add_slow_host() {
    Time rest = gaps_.host;
    for (const Stall& stall : gaps_.stalls) {
      rest -= stall.time;
    }
    const auto& parameters = run_.begin().parameters;
    const bool slowed = parameters.contains("pytorch") || parameters.contains("stacks");
    const std::string remedy =
        slowed ? "Recording slows the host's calls, above all with --pytorch or --stacks, so the "
                 "share is less without it."
               : fmt::format(
                     "Without that and the launch gaps, as in a replayed graph, it could "
                     "be at most {:.2f}× as fast. Recording slows the host's calls, so the share "
                     "and the gain are less without it.",
                     gaps_.speedup(rest));
    const auto longest = std::ranges::find_if(gaps_.idle, [](const IdleGap& gap) {
      return gap.cause == IdleGap::Cause::host && gap.range.length() < LaunchGaps::shortest_stall;
    });
    add(part(rest),
        fmt::format("The host did not keep up: for {}, {}, the GPU was idle between calls. {}",
                    time(rest), part_text(rest), remedy),
        longest != gaps_.idle.end() ? Evidence{longest->range, longest->next} : gaps_.longest);
  }

  void add_launches() {
    if (gaps_.gaps == 0) {
      return;
    }
    const Time own = gaps_.launching - gaps_.overhead;
    if (part(own) < 0.01) {
      return add(least_share,
                 fmt::format(
                     "Launch gaps took under 1% of {}, so closing them would gain next to nothing.",
                     whole_),
                 gaps_.longest);
    }
    add(std::max(least_share, part(own)),
        fmt::format(
            "Launch gaps took {}, {}{}. By closing them, a pool or a graph could be at most "
            "{:.2f}× as fast, with the same host code.",
            time(own), part_text(own),
            gaps_.overhead != 0 ? fmt::format(", without an estimated {} that recording added",
                                              time(gaps_.overhead))
                                : "",
            gaps_.speedup()),
        gaps_.longest);
  }

  void add_waits() {
    const auto wait = std::ranges::find(gaps_.idle, IdleGap::Cause::wait, &IdleGap::cause);
    add(part(gaps_.waiting) * 1.1,
        fmt::format(
            "For {}, {}, the devices were idle for longer than a launch takes. Work may have "
            "waited for an event, another process or {}.",
            time(gaps_.waiting), part_text(gaps_.waiting),
            has_blocks(run_) ? "a copy, which --blocks cannot see" : "a call that the trace lacks"),
        {wait != gaps_.idle.end() ? wait->range : answers_.range});
  }

  /// The kernels of several GPUs may overlap, so this is a lower bound.
  void add_copies() {
    Time copying = gaps_.busy;
    for (const GpuTime& gpu : answers_.gpus) {
      copying -= std::min(copying, gpu.busy);
    }
    const auto largest =
        std::ranges::find(answers_.distributions, Span::Category::copy, &Distribution::category);
    if (largest != answers_.distributions.end()) {
      add(part(copying),
          fmt::format(
              "For at least {}, {}, copies ran and no kernel did. The largest in all is {}.",
              time(copying), part_text(copying), short_name(largest->name)),
          largest->longest_one);
    }
  }

  /// Those before the first kernel and after the last are outside the time that is judged.
  void add_pageable_copies() {
    const auto [first, last] = kernel_extent(run_).value_or(std::pair<Time, Time>{});
    const Time from = std::max(question_.from, run_.origin() + first);
    const Time to = std::min(question_.to, run_.origin() + last);
    Coverage copying;
    std::map<Pageable, std::uint64_t> counts;
    const Span* longest = nullptr;
    for_each_span(run_, Span::Category::copy, question_.scope.range, [&](const Span& copy) {
      const Pageable side = pageable_side(run_.name_of(copy), run_.arguments()[copy.arguments]);
      if (side == Pageable::no || copy.ended <= from || copy.started >= to) {
        return;
      }
      ++counts[side];
      copying.add(std::max(copy.started, from), std::min(copy.ended, to));
      if (longest == nullptr ||
          elapsed(copy.started, copy.ended) > elapsed(longest->started, longest->ended)) {
        longest = &copy;
      }
    });
    if (longest == nullptr) {
      return;
    }
    copying.close();
    const Time length = copying.within(from, to);
    const char* way = counts.size() > 1                   ? "from or to"
                      : counts.contains(Pageable::source) ? "from"
                                                          : "to";
    const std::uint64_t count = counts[Pageable::source] + counts[Pageable::destination];
    add(part(length),
        fmt::format("{} {} {} pageable memory took {}, {}. {}", units::count(count),
                    count == 1 ? "copy" : "copies", way, time(length), part_text(length),
                    pageable_note),
        question_.evidence(*longest));
  }

  void add_idle_sms() {
    constexpr std::size_t most = 2;
    for (const KernelBlocks& kernel :
         std::span{answers_.blocks}.first(std::min(most, answers_.blocks.size()))) {
      const auto launches = static_cast<Time>(kernel.launches);
      BlockSpread mean = kernel.sum;
      mean.blocks /= kernel.launches;
      mean.duration /= launches;
      mean.tail /= launches;
      const bool inferred = kernel.sum.unmeasured != 0;
      add(part(kernel.waste),
          fmt::format(
              "{} leaves SMs idle for {} of its time{}: {} An even spread would win at most {}.",
              short_name(kernel.name), share_text(kernel.sum.even_win(), kernel.sum.duration),
              !kernel.measured ? ", going by its launch"
              : inferred       ? ", as inferred"
                               : "",
              spread_text(mean), part_text(kernel.waste)),
          kernel.worst);
    }
  }

  const Question& question_;
  const RunIndex& run_;
  const Answers& answers_;
  const LaunchGaps& gaps_;
  const char* whole_;
  std::vector<WeighedFinding> found_;
};

}  // namespace

std::vector<WeighedFinding> gpu_findings(const Question& question, const Answers& answers) {
  return answers.launches ? GpuWriter{question, answers, *answers.launches}.write()
                          : std::vector<WeighedFinding>{};
}

Finding repetition_finding(const Repetition& steps) {
  return {fmt::format("These findings judge {} steps of {} {} each, which take a median of {}. The "
                      "{} before them and the {} after them are left out.",
                      units::count(steps.steps), units::count(steps.kernels),
                      steps.kernels == 1 ? "kernel" : "kernels", time_text(steps.median, false),
                      time_text(steps.range.from - steps.whole.from, false),
                      time_text(elapsed(steps.range.to, steps.whole.to), false)),
          {steps.range}};
}

}  // namespace cagtp::trace::detail
