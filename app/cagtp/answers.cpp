#include "app/cagtp/answers.hpp"

#include <nlohmann/json.hpp>

#include "engine/base/errors.hpp"
#include "engine/profiler/analysis/difference.hpp"
#include "engine/profiler/analysis/wording.hpp"
#include "engine/profiler/detail/lane_names.hpp"
#include "engine/service/terminal.hpp"

namespace cagtp::app {

using namespace service;

namespace {

using Run = TraceAnswers::Run;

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
          {"work_bound_ns", path.work_bound}, {"lower_bound_ns", path.lower_bound()}};
}

Json to_json(const trace::LaunchGaps& launches) {
  return {{"span_ns", launches.span},
          {"busy_ns", launches.busy},
          {"launching_ns", launches.launching},
          {"host_ns", launches.host},
          {"gaps", launches.gaps},
          {"speedup", launches.speedup()},
          {"speedup_with_host", launches.speedup_with_host()}};
}

Json to_json(const trace::Difference::Side& side) {
  return {{"count", side.count}, {"total_ns", side.total}, {"p50_ns", side.median}};
}

Json answers_json(const Run& run) {
  const trace::Answers& answers = run.answers;
  Json names = Json::array();
  for (const trace::Distribution& each : answers.distributions) {
    names.push_back(to_json(each));
  }
  Json findings = Json::array();
  for (const trace::Finding& finding : answers.findings) {
    findings.push_back({{"text", finding.text}, {"evidence", to_json(finding.evidence)}});
  }
  return {{"dependencies", answers.inferred ? "inferred" : "recorded"},
          {"findings", findings},
          {"durations", names},
          {"workers", answers.workers ? to_json(*answers.workers) : Json()},
          {"critical_path", answers.path ? to_json(*answers.path, run) : Json()},
          {"launch_gaps", answers.launches ? to_json(*answers.launches) : Json()}};
}

Json difference_json(const std::pair<const Run*, const Run*>& pair) {
  Json json{{"run", pair.first->begin.run}, {"baseline_run", pair.second->begin.run}};
  const auto difference = trace::difference(pair.first->answers, pair.second->answers);
  if (!difference) {
    json["problem"] = trace::incomparable_note;
    return json;
  }
  json.update({{"duration_ns", difference->duration},
               {"baseline_duration_ns", difference->baseline_duration},
               {"durations", Json::array()}});
  for (const trace::Difference::Row& row : difference->rows) {
    json["durations"].push_back({{"category", trace::category_key(row.category)},
                                 {"name", row.name},
                                 {"run", to_json(row.run)},
                                 {"baseline", to_json(row.baseline)},
                                 {"change_ns", row.change()}});
  }
  return json;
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
      open->second.add(value);
      if constexpr (std::is_same_v<T, trace::RunEnd>) {
        runs_[value.run].answers = trace::analyse(open->second);
        open_.erase(open);
      }
    }
  };
  std::visit(handle, event);
}

void TraceAnswers::finish() {
  for (auto& [run, index] : std::exchange(open_, {})) {
    index.place_waiting();
    runs_[run].answers = trace::analyse(index);
  }
}

void TraceAnswers::compare_with(TraceAnswers baseline, const std::string& file) {
  if (baseline.runs_.empty()) {
    throw InputError(file + " holds no run to compare with. Record it again.");
  }
  baselines_ = std::move(baseline.runs_);
  baseline_file_ = file;
}

void TraceAnswers::add_to(Json& stats) const {
  if (brief_) {
    return;
  }
  for (Json& run : stats["runs"]) {
    if (const auto found = runs_.find(run["run"].get<std::uint32_t>()); found != runs_.end()) {
      run.update(answers_json(found->second));
    }
  }
  Json& differences = stats["differences"] = Json::array();
  for (const auto& pair : pairs()) {
    differences.push_back(difference_json(pair));
  }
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
