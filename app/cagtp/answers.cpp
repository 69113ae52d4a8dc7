#include "app/cagtp/answers.hpp"

#include <nlohmann/json.hpp>

#include "app/cagtp/json_writer.hpp"
#include "engine/base/errors.hpp"
#include "engine/profiler/analysis/caveats.hpp"
#include "engine/profiler/analysis/difference.hpp"
#include "engine/profiler/analysis/wording.hpp"
#include "engine/profiler/detail/lane_names.hpp"
#include "engine/profiler/detail/times.hpp"
#include "engine/service/terminal.hpp"

namespace cagtp::app {

using namespace service;

namespace {

using Run = TraceAnswers::Run;

constexpr std::size_t most_idle_gaps = 20;

Json to_json(const trace::Evidence& evidence) {
  Json json{{"from_ns", evidence.range.from}, {"to_ns", evidence.range.to}};
  if (const auto* task = std::get_if<trace::TaskRecord>(&evidence.item)) {
    json.update({{"task", task->id}, {"sm", task->sm}, {"worker", task->worker}});
  }
  return json;
}

Json to_json(const trace::Distribution& each) {
  Json worst = Json::array();
  for (const trace::Evidence& evidence : each.worst) {
    worst.push_back(to_json(evidence));
  }
  return {{"category", trace::category_key(each.category)},
          {"name", each.name},
          {"count", each.count},
          {"total_ns", each.total},
          {"min_ns", each.shortest},
          {"p50_ns", each.median},
          {"p90_ns", each.p90},
          {"p99_ns", each.p99},
          {"max_ns", each.longest},
          {"histogram", each.histogram},
          {"stragglers",
           {{"over_ns", each.straggler_limit}, {"count", each.stragglers}, {"worst", worst}}}};
}

Json with_parts(Json json, const trace::TimeParts& parts) {
  for (const trace::PartName& name : trace::part_names) {
    json[std::string{name.key} + "_ns"] = parts.*name.part;
  }
  return json;
}

Json to_json(const trace::WorkersTime& workers) {
  Json json = with_parts(
      {{"count", workers.each.size() + workers.unused}, {"whole_ns", workers.total.whole()}},
      workers.total);
  Json& each = json["each"] = Json::array();
  for (const trace::WorkerTime& one : workers.each) {
    each.push_back(
        with_parts({{"device", one.device}, {"sm", one.sm}, {"worker", one.worker}}, one.parts));
  }
  return json;
}

Json to_json(const trace::CriticalPath& path, const Run& run) {
  std::map<std::string, trace::Time> by_kind;
  for (std::size_t kind = 0; kind < path.running_by_kind.size(); ++kind) {
    if (path.running_by_kind[kind] > 0) {
      by_kind[trace::detail::kind_name(run.begin, kind)] += path.running_by_kind[kind];
    }
  }
  return {{"tasks", path.tasks.size()},       {"running_ns", path.running},
          {"between_ns", path.between},       {"running_ns_by_kind", by_kind},
          {"inferred", path.inferred},        {"chain_bound_ns", path.chain_bound},
          {"work_bound_ns", path.work_bound}, {"lower_bound_ns", path.lower_bound()},
          {"cut_short", path.cut_short}};
}

Json to_json(const trace::LaunchGaps& launches) {
  return {{"span_ns", launches.span},
          {"busy_ns", launches.busy},
          {"launching_ns", launches.launching},
          {"host_ns", launches.host},
          {"waiting_ns", launches.waiting},
          {"gaps", launches.gaps},
          {"overhead_ns", launches.overhead},
          {"speedup", launches.speedup()},
          {"speedup_with_host", launches.speedup_with_host()}};
}

Json to_json(const trace::Difference::Side& side) {
  return {{"count", side.count}, {"total_ns", side.total}, {"p50_ns", side.median}};
}

Json to_json(const trace::Finding& finding) {
  return {{"text", finding.text}, {"evidence", to_json(finding.evidence)}};
}

Json to_json(const trace::IdleGap& gap) {
  return {{"from_ns", gap.range.from},
          {"to_ns", gap.range.to},
          {"cause", trace::cause_key(gap.cause)},
          {"name", gap.name},
          {"device", gap.next.device}};
}

Json to_json(const trace::Repetition& steps) {
  return {{"from_ns", steps.range.from},
          {"to_ns", steps.range.to},
          {"count", steps.steps},
          {"kernels", steps.kernels},
          {"p50_ns", steps.median}};
}

Json to_json(const trace::KernelBlocks& kernel) {
  const trace::BlockSpread& sum = kernel.sum;
  return {{"name", kernel.name},
          {"grid", kernel.grid},
          {"kernels", kernel.launches},
          {"measured", kernel.measured},
          {"blocks", sum.blocks},
          {"inferred_ends", sum.unmeasured},
          {"kernel_ns", sum.duration},
          {"sms", sum.sms},
          {"sms_used", sum.sms_used},
          {"waves", sum.waves},
          {"tail_ns", sum.tail},
          {"idle_sm_ns", sum.idle()},
          {"imbalance", sum.imbalance()},
          {"even_spread_wins_ns", kernel.waste},
          {"estimated_cost_ns", kernel.watching_cost},
          {"operator", kernel.operator_name},
          {"line", kernel.line}};
}

Json to_json(const trace::CounterMeans::Row& row, const trace::CounterMeans& all) {
  Json means = Json::array();
  for (std::size_t at = 0; at < all.columns.size(); ++at) {
    if (const std::optional<double> mean = row.means[at]) {
      means.push_back(
          {{"counter", all.columns[at].name}, {"unit", all.columns[at].unit}, {"mean", *mean}});
    }
  }
  return {{"category", trace::category_key(row.category)},
          {"name", row.name},
          {"total_ns", row.time},
          {"means", means}};
}

Json to_json(const trace::GpuTime& gpu) {
  return {{"rank", gpu.rank.number},
          {"rank_stated", gpu.rank.stated},
          {"host", gpu.host},
          {"device", gpu.device},
          {"kernels", gpu.kernels},
          {"kernel_ns", gpu.kernel_time},
          {"busy_ns", gpu.busy},
          {"compute_ns", gpu.compute},
          {"communication_ns", gpu.communication},
          {"exposed_communication_ns", gpu.exposed()},
          {"idle_ns", gpu.idle}};
}

Json to_json(const trace::KernelsOf& each) {
  return {{"name", each.name}, {"kernels", each.kernels}, {"kernel_ns", each.time}};
}

Json to_json(const trace::Collective& collective) {
  Json waits = Json::array();
  for (const auto& [rank, wait] : collective.waits) {
    waits.push_back({{"rank", rank}, {"wait_ns", wait}});
  }
  return {{"name", collective.name},
          {"from_ns", collective.evidence.range.from},
          {"to_ns", collective.evidence.range.to},
          {"last_rank", collective.last.number},
          {"waits", waits}};
}

Json to_json(const trace::Difference::Row& row) {
  Json json{{"category", trace::category_key(row.category)},
            {"name", row.name},
            {"run", to_json(row.run)},
            {"baseline", to_json(row.baseline)},
            {"change_ns", row.change()}};
  if (!row.baseline_name.empty()) {
    json["baseline_name"] = row.baseline_name;
  }
  return json;
}

void write_list(JsonWriter& out, std::string_view key, const auto& all) {
  out.list(key, all, [&](const auto& each) { out.item(to_json(each)); });
}

void write_difference(const Run& run, const Run& baseline, JsonWriter& out) {
  out.members({{"run", run.begin.run}, {"baseline_run", baseline.begin.run}});
  const auto difference = trace::difference(run.answers, baseline.answers);
  if (!difference) {
    out.members({{"problem", trace::incomparable_note}});
    return;
  }
  const std::optional<double>& growth = difference->growth;
  out.members({{"duration_ns", difference->duration},
               {"baseline_duration_ns", difference->baseline_duration},
               {"kernel_ns", difference->kernel_time},
               {"baseline_kernel_ns", difference->baseline_kernel_time},
               {"steps", difference->steps},
               {"baseline_steps", difference->baseline_steps},
               {"steps_inferred", difference->steps_inferred},
               {"growth_percent", growth ? Json(100 * *growth) : Json()}});
  write_list(out, "durations", difference->rows);
}

}  // namespace

void TraceAnswers::add(const trace::Event& event) {
  const auto handle = [this]<class T>(const T& value) {
    if constexpr (std::is_same_v<T, trace::RunBegin>) {
      if (runs_.try_emplace(value.run, Run{value}).second && !brief_) {
        open_.emplace(value.run, value);
      }
    } else if constexpr (requires(trace::RunIndex& index) { index.add(value); } &&
                         !std::is_same_v<T, trace::Tiles>) {
      const auto open = open_.find(value.run);
      if (open == open_.end()) {
        return;
      }
      if constexpr (std::is_same_v<T, trace::Spans>) {
        open->second.add(trace::for_analysis(value));
      } else {
        open->second.add(value);
      }
      if constexpr (std::is_same_v<T, trace::RunEnd>) {
        runs_[value.run].answers = trace::analyse(open->second, scope_);
        open_.erase(open);
      }
    }
  };
  std::visit(handle, event);
}

void TraceAnswers::finish() {
  for (auto& [run, index] : std::exchange(open_, {})) {
    index.place_waiting();
    runs_[run].answers = trace::analyse(index, scope_);
  }
}

void TraceAnswers::compare_with(TraceAnswers baseline, const std::string& file) {
  if (baseline.runs_.empty()) {
    throw InputError(file + " holds no run to compare with. Record it again.");
  }
  baselines_ = std::move(baseline.runs_);
  baseline_file_ = file;
}

std::optional<double> TraceAnswers::growth() const {
  std::optional<double> most;
  for (const auto& [run, baseline] : pairs()) {
    most = std::max(
        most,
        trace::difference(run->answers, baseline->answers).value_or(trace::Difference{}).growth);
  }
  return most;
}

void TraceAnswers::write_run(std::uint32_t run, JsonWriter& out) const {
  const auto found = runs_.find(run);
  if (brief_ || found == runs_.end()) {
    return;
  }
  const trace::Answers& answers = found->second.answers;
  out.members({{"dependencies", answers.inferred ? "inferred" : "recorded"}});
  write_list(out, "findings", answers.findings);
  Json notes = Json::array();
  if (trace::blocks_were_watched(answers)) {
    notes.push_back(trace::watched_note);
  }
  if (std::ranges::any_of(answers.counters.rows, trace::is_too_short)) {
    notes.push_back(trace::too_short_note);
  }
  out.members({{"notes", notes}});
  write_list(out, "durations", answers.distributions);
  out.members({{"workers", answers.workers ? to_json(*answers.workers) : Json()},
               {"critical_path", answers.path ? to_json(*answers.path, found->second) : Json()},
               {"launch_gaps", answers.launches ? to_json(*answers.launches) : Json()},
               {"steps", answers.repetition ? to_json(*answers.repetition) : Json()},
               {"kernel_ns_without_operator", answers.launchers.time_without_operator},
               {"kernels_without_operator", answers.launchers.without_operator},
               {"unmatched_collective_calls", answers.collectives.unmatched}});
  const auto idle =
      answers.launches ? std::span{answers.launches->idle} : std::span<const trace::IdleGap>{};
  write_list(out, "idle", idle.first(std::min(idle.size(), most_idle_gaps)));
  write_list(out, "blocks_by_kernel", answers.blocks);
  out.list("counter_means", answers.counters.rows,
           [&](const auto& row) { out.item(to_json(row, answers.counters)); });
  write_list(out, "operators", answers.launchers.operators);
  write_list(out, "ranges", answers.launchers.ranges);
  write_list(out, "collectives", answers.collectives.matched);
}

void TraceAnswers::write_totals(JsonWriter& out) const {
  if (brief_) {
    return;
  }
  using Gpu = trace::GpuTime;
  std::map<std::tuple<std::int32_t, std::int32_t, std::string>, Gpu> gpus;
  for (const auto& [number, run] : runs_) {
    for (const Gpu& gpu : run.answers.gpus) {
      const auto [entry, fresh] = gpus.try_emplace({gpu.rank.number, gpu.device, gpu.host}, gpu);
      if (!fresh) {
        entry->second.kernels += gpu.kernels;
        for (const auto part :
             {&Gpu::kernel_time, &Gpu::busy, &Gpu::compute, &Gpu::communication, &Gpu::idle}) {
          entry->second.*part = trace::detail::plus(entry->second.*part, gpu.*part);
        }
      }
    }
  }
  out.list("gpus", gpus, [&](const auto& entry) { out.item(to_json(entry.second)); });
  out.list("differences", pairs(), [&](const auto& pair) {
    out.object([&] { write_difference(*pair.first, *pair.second, out); });
  });
}

std::vector<std::pair<const Run*, const Run*>> TraceAnswers::pairs() const {
  std::map<std::string, const Run*> by_mode;
  for (const auto& [number, baseline] : baselines_) {
    by_mode.try_emplace(baseline.begin.mode, &baseline);
  }
  std::vector<std::pair<const Run*, const Run*>> pairs;
  const Run* first = nullptr;
  for (const auto& [number, run] : runs_) {
    if (const auto same = by_mode.find(run.begin.mode); same != by_mode.end()) {
      pairs.emplace_back(&run, same->second);
    } else if (baselines_.empty() && first != nullptr && first->begin.pass == run.begin.pass) {
      pairs.emplace_back(first, &run);
    } else {
      first = &run;
    }
  }
  if (pairs.empty() && !runs_.empty() && !baselines_.empty()) {
    pairs.emplace_back(&runs_.begin()->second, &baselines_.begin()->second);
  }
  return pairs;
}

}  // namespace cagtp::app
