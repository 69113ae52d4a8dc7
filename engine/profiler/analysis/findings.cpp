#include <fmt/core.h>

#include "engine/base/units.hpp"
#include "engine/profiler/analysis/caveats.hpp"
#include "engine/profiler/analysis/parts.hpp"
#include "engine/profiler/analysis/wording.hpp"

namespace cagtp::trace::detail {
namespace {

constexpr std::size_t most_findings = 6;

class Writer {
 public:
  Writer(const Question& question, const Answers& answers)
      : question_(question),
        run_(question.run),
        answers_(answers),
        whole_(answers.repetition     ? "the steps' time"
               : question.scope.range ? "the range"
                                      : "the run") {}

  std::vector<Finding> write() {
    add_faults();
    if (answers_.workers && answers_.path) {
      add_workers(*answers_.workers);
      add_bound(*answers_.path);
    }
    for (auto& [weight, finding] : gpu_findings(question_, answers_)) {
      add(weight, std::move(finding.text), finding.evidence);
    }
    add_idle_gpu();
    add_late_rank();
    add_stragglers();
    add_stalls();
    add_heaviest();

    std::ranges::stable_sort(found_, std::greater{}, &WeighedFinding::first);
    std::vector<Finding> result;
    for (auto& [weight, finding] :
         std::span{found_}.first(std::min(found_.size(), most_findings))) {
      result.push_back(std::move(finding));
    }
    return result;
  }

 private:
  void add(double weight, std::string text, const Evidence& evidence, bool about_path = false) {
    if (weight >= least_share) {
      found_.emplace_back(weight, Finding{std::move(text), evidence, about_path});
    }
  }

  [[nodiscard]] std::string time(Time length) const { return time_text(length, answers_.cycles); }

  void add_faults() {
    std::uint64_t failed = 0;
    const TaskRecord* first = nullptr;
    for (const WorkerLane& lane : run_.lanes()) {
      for (const TaskRecord& task : question_.within(lane.tasks)) {
        if ((task.flags & TaskRecord::failed) != 0 &&
            (failed++ == 0 || task.started < first->started)) {
          first = &task;
        }
      }
    }
    if (first != nullptr) {
      add(3,
          fmt::format("{} {}, {}.",
                      failed == 1 ? "1 task failed:"
                                  : units::count(failed) + " tasks failed. The first was",
                      short_name(run_.kind_name(first->kind)), task_text(*first)),
          question_.evidence(*first));
    }
    if (!run_.gaps().empty()) {
      // Their kernels are there, and the blocks that were kept stand for the others.
      const bool of_blocks = run_.begin().parameters.contains("blocks");
      add(of_blocks ? 2 * least_share : 2,
          fmt::format("The records of {} {} were not kept, so these answers leave them out.",
                      units::count(run_.dropped()), of_blocks ? "blocks" : "tasks"),
          question_.evidence(run_.gaps().front().from, run_.gaps().front().to));
    }
    if (run_.task_count() > 0 && !answers_.workers) {
      add(2,
          fmt::format("Workers' time and the critical path are computed for up to {} tasks. "
                      "Select a shorter range.",
                      units::count(Answers::most_tasks)),
          {answers_.range});
    }
  }

  void add_workers(const WorkersTime& workers) {
    const TimeParts& total = workers.total;
    const Time whole = total.whole();
    const char* who = run_.begin().pool || !run_.device(0).gpu ? "Workers" : "SMs";
    for (std::size_t kind = 0; kind < workers.idle_behind.size(); ++kind) {
      add(share(workers.idle_behind[kind], whole),
          fmt::format("{} were idle for {} of {} while {} ran on the critical path.", who,
                      share_text(workers.idle_behind[kind], whole), whole_,
                      short_name(run_.kind_name(kind))),
          workers.worst_behind[kind], true);
    }
    add(share(total.host, whole),
        fmt::format("{} were starved by the host for {} of {}: it had handed over no more work, or "
                    "had none left.",
                    who, share_text(total.host, whole), whole_),
        workers.longest_starved);
    const auto tasks = static_cast<Time>(std::max<std::uint64_t>(workers.tasks, 1));
    add(share(total.dispatch, whole),
        fmt::format("Dispatch took {} of {}: {} before a mean task of {}.",
                    share_text(total.dispatch, whole), whole_, time(total.dispatch / tasks),
                    time(total.running / tasks)),
        workers.longest_dispatch);
    if (share(total.running, whole) >= 0.8) {
      add(share(total.running, whole),
          fmt::format("{} ran tasks for {} of {}, so only faster tasks can gain much.", who,
                      share_text(total.running, whole), whole_),
          {answers_.range});
    }
  }

  void add_bound(const CriticalPath& path) {
    if (path.tasks.empty()) {
      return;
    }
    const bool by_chain = path.chain_bound >= path.work_bound;
    add(0.3,
        fmt::format("With these tasks, {} cannot be shorter than {}, {} of its {}: that is {}.",
                    whole_, time(path.lower_bound()),
                    share_text(path.lower_bound(), answers_.range.length()),
                    time(answers_.range.length()),
                    !by_chain       ? "their work shared evenly"
                    : path.inferred ? "their longest chain, as inferred"
                                    : "their longest chain"),
        question_.evidence(path.tasks.front().started, path.tasks.back().ended), true);
  }

  void add_idle_gpu() {
    if (answers_.gpus.size() < 2 || run_.begin().pool) {
      return;
    }
    const auto [least, most] = std::ranges::minmax_element(answers_.gpus, {}, &GpuTime::busy);
    const Time whole = most->busy + most->idle;
    const auto name = [&, ranks = least->rank.number != most->rank.number](const GpuTime& gpu) {
      return fmt::format("GPU {}{}", gpu.device, ranks ? " of " + rank_text(gpu.rank) : "");
    };
    if (least->busy < most->busy / 2 && share(most->busy - least->busy, whole) >= least_share) {
      add(1.2,
          fmt::format("{} was mostly idle: it was {} busy, while {} was {} busy.", name(*least),
                      share_text(least->busy, whole), name(*most), share_text(most->busy, whole)),
          {answers_.range});
    }
  }

  /// It outweighs the idle time and the gaps of the other ranks, which follow from it.
  void add_late_rank() {
    struct Lateness {
      Time mean_wait = 0;
      std::uint64_t times = 0;
      const Collective* worst = nullptr;
    };
    std::map<std::int32_t, Lateness> ranks;
    // Of many, the first only shows which rank took longest to start, and begins what is judged.
    constexpr std::size_t many = 8;
    const std::span all{answers_.collectives.matched};
    const bool steady = all.size() >= many;
    const std::span judged = all.subspan(steady ? 1 : 0);
    const Time whole = steady ? all.back().evidence.range.to - all.front().evidence.range.to
                              : answers_.range.length();
    for (const Collective& collective : judged) {
      Lateness& late = ranks[collective.last.number];
      for (const auto& [rank, wait] : collective.waits) {
        late.mean_wait = plus(late.mean_wait, wait / (std::ssize(collective.waits) - 1));
      }
      ++late.times;
      if (late.worst == nullptr ||
          collective.evidence.range.length() > late.worst->evidence.range.length()) {
        late.worst = &collective;
      }
    }
    const auto found = std::ranges::max_element(
        ranks, {}, [](const auto& entry) { return entry.second.mean_wait; });
    if (found == ranks.end()) {
      return;
    }
    const Lateness& late = found->second;
    // Where the ranks take turns at being last, none is to blame.
    Time waits = 0;
    for (const auto& [rank, each] : ranks) {
      waits = plus(waits, each.mean_wait);
    }
    const bool stands_out =
        share(late.mean_wait, waits) * static_cast<double>(late.worst->waits.size()) >= 1.5;
    add(stands_out && share(late.mean_wait, whole) >= least_share ? 1.5 : 0,
        fmt::format(
            "The straggler is {}: it came last to {} of {} collectives, and each other rank "
            "waited for it for {} in all, {} of {}.",
            rank_text(late.worst->last), units::count(late.times), units::count(judged.size()),
            time(late.mean_wait), share_text(late.mean_wait, whole),
            steady ? "that stretch" : whole_),
        late.worst->evidence);
  }

  void add_stragglers() {
    const auto excess = [](const Distribution& distribution) {
      const bool work = !distribution.category || distribution.category == Span::Category::kernel ||
                        distribution.category == Span::Category::mark;
      return work && distribution.stragglers > 0 ? distribution.longest - distribution.median : 0;
    };
    const auto worst = std::ranges::max_element(answers_.distributions, {}, excess);
    if (worst != answers_.distributions.end() && !worst->worst.empty()) {
      add((worst->category == Span::Category::kernel ? 1 : 2) *
              share(excess(*worst), answers_.range.length()),
          fmt::format("{} has {} {}: the worst took {}, against a median of {}.",
                      short_name(worst->name), units::count(worst->stragglers),
                      worst->stragglers == 1 ? "straggler" : "stragglers", time(worst->longest),
                      time(worst->median)),
          worst->worst.front());
    }
  }

  void add_stalls() {
    for (const auto& [key, rows] : run_.tracks()) {
      Time stalled = 0;
      Evidence longest;
      for (std::size_t row = 0; key.category == Span::Category::stage && row < rows.size(); ++row) {
        for (const Span& span : question_.within(rows[row])) {
          if (is_stall(span.category, run_.name_of(span))) {
            stalled +=
                elapsed(std::max(span.started, question_.from), std::min(span.ended, question_.to));
            longest = span.ended - span.started > longest.range.length() ? question_.evidence(span)
                                                                         : longest;
          }
        }
      }
      if (stalled > 0) {
        const std::string name = run_.lane_name(key);
        add(share(stalled, answers_.range.length()),
            fmt::format("The stage {} was stalled for {} of {}.",
                        name.empty() ? std::to_string(key.lane) : short_name(name),
                        share_text(stalled, answers_.range.length()), whole_),
            longest);
      }
    }
  }

  /// Of the kinds, or else of the kernels, if there are several.
  void add_heaviest() {
    const std::vector<Distribution>& all = answers_.distributions;
    if (all.size() < 2 || all[1].category != all[0].category ||
        all[0].category.value_or(Span::Category::kernel) != Span::Category::kernel) {
      return;
    }
    Time total = 0;
    for (const Distribution& other : all) {
      total = plus(total, other.category == all[0].category ? other.total : 0);
    }
    if (!all[0].category || !blocks_were_watched(answers_)) {
      return add(std::max(least_share, share(all[0].total, total) / 4),
                 fmt::format("{} takes {} of all {} time, in {} of them.", short_name(all[0].name),
                             share_text(all[0].total, total), category_key(all[0].category),
                             units::count(all[0].count)),
                 all[0].longest_one);
    }
    const auto first = std::ranges::find_if(all, [](const Distribution& each) {
      return each.category == Span::Category::kernel && each.median >= shortest_watched;
    });
    if (first != all.end()) {
      add(std::max(least_share, share(first->total, total) / 4),
          fmt::format("Of the kernels of {} or more, {} takes longest: {}, in {} of them. Shorter "
                      "ones are left out, since --blocks lengthens their spans.",
                      time(shortest_watched), short_name(first->name), time(first->total),
                      units::count(first->count)),
          first->longest_one);
    }
  }

  const Question& question_;
  const RunIndex& run_;
  const Answers& answers_;
  const char* whole_;
  std::vector<WeighedFinding> found_;
};

}  // namespace

std::vector<Finding> findings(const Question& question, const Answers& answers) {
  return question.stop.stop_requested() ? std::vector<Finding>{}
                                        : Writer{question, answers}.write();
}

}  // namespace cagtp::trace::detail
