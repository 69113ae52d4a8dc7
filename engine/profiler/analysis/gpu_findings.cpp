// The findings about ordinary kernels: why the GPU was idle, and why its SMs were.

#include <fmt/core.h>

#include "engine/base/units.hpp"
#include "engine/profiler/analysis/explanation.hpp"
#include "engine/profiler/analysis/parts.hpp"
#include "engine/profiler/analysis/wording.hpp"

namespace cagtp::trace::detail {
namespace {

class GpuWriter {
 public:
  GpuWriter(const RunIndex& run, const Answers& answers, const LaunchGaps& gaps)
      : run_(run),
        answers_(answers),
        gaps_(gaps),
        whole_(answers.repetition ? "the steps' time"
                                  : "the time from the first kernel to the last") {}

  std::vector<WeighedFinding> write() {
    add_stalls();
    add_slow_host();
    add_launches();
    add_waits();
    add_copies();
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

  /// A stall has one cause and one remedy, so it weighs more than as much time in small gaps.
  void add_stalls() {
    constexpr std::size_t most = 2;
    for (const Stall& stall : std::span{gaps_.stalls}.first(std::min(most, gaps_.stalls.size()))) {
      const Time longest = stall.longest.range.length();
      const double of_a_step =
          answers_.repetition ? share(longest, answers_.repetition->median) : 0;
      const std::string where =
          stall.longest.name.empty()
              ? fmt::format("in code that has no range, before it launched {}",
                            short_name(run_.name_of(stall.longest.next)))
              : "in " + short_name(stall.longest.name);
      add(std::max(2 * part(stall.time), std::min(of_a_step, 1.0) / 4),
          fmt::format("The GPU stood idle {} while the host was {}. That is {}.",
                      stall.count == 1
                          ? "for " + time(stall.time)
                          : fmt::format("{} times, for {} each,", units::count(stall.count),
                                        time(stall.time / static_cast<Time>(stall.count))),
                      where, part_text(stall.time)),
          {stall.longest.range, stall.longest.next});
    }
  }

  void add_slow_host() {
    Time rest = gaps_.host;
    for (const Stall& stall : gaps_.stalls) {
      rest -= stall.time;
    }
    const auto& parameters = run_.begin().parameters;
    const bool slowed = parameters.contains("pytorch") || parameters.contains("stacks");
    const std::string remedy =
        slowed ? "That includes the cost of --pytorch or --stacks; record without them to judge it."
               : fmt::format(
                     "Without that and the launch gaps, as in a replayed graph, it could "
                     "be at most {:.2f}× as fast.",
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
      return add(
          least_share,
          fmt::format("Launch gaps took under 1% of {}, so a pool or a graph would not help.",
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

  const RunIndex& run_;
  const Answers& answers_;
  const LaunchGaps& gaps_;
  const char* whole_;
  std::vector<WeighedFinding> found_;
};

}  // namespace

std::vector<WeighedFinding> gpu_findings(const RunIndex& run, const Answers& answers) {
  return answers.launches ? GpuWriter{run, answers, *answers.launches}.write()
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
