#include <map>

#include "engine/base/text.hpp"
#include "engine/profiler/analysis/coverage.hpp"
#include "engine/profiler/analysis/parts.hpp"
#include "engine/profiler/collectives.hpp"

namespace cagtp::trace::detail {
namespace {

/// The number in "cuda:3", or else the device's place in its run.
std::int32_t ordinal_of(const RunIndex& run, std::uint8_t device) {
  const std::string id = run.device(device).id;
  const std::string_view rest = std::string_view{id}.substr(id.find(':') + 1);
  return parse<std::int32_t>(rest.substr(0, rest.find(' '))).value_or(device);
}

}  // namespace

std::map<std::uint16_t, Rank> ranks_of(const RunIndex& run) {
  std::map<std::uint16_t, Rank> ranks;
  for (const ProcessInfo& process : run.processes().all()) {
    ranks[process.number] = {process.rank, process.rank >= 0};
  }
  // Those that ran kernels are numbered first, so that a launcher or a loader takes no number.
  std::int32_t next = 0;
  for (const auto& [process, rank] : ranks) {
    next = std::max(next, rank.number + 1);
  }
  for (const bool kernels_only : {true, false}) {
    for (const auto& [key, rows] : run.tracks()) {
      if (!kernels_only || key.category == Span::Category::kernel) {
        Rank& rank = ranks[key.process];
        rank.number = rank.number < 0 ? next++ : rank.number;
      }
    }
  }
  return ranks;
}

std::vector<GpuTime> gpu_times(const Question& question) {
  struct Sums {
    GpuTime time;
    Coverage all, compute, communication;
  };
  const RunIndex& run = question.run;
  std::vector<std::optional<bool>> communicates(run.span_names().size());
  std::map<std::pair<std::uint16_t, std::uint8_t>, Sums> gpus;
  Time from = latest;
  Time to = earliest;
  for (const auto& [key, rows] : run.tracks()) {
    if (key.category != Span::Category::kernel) {
      continue;
    }
    Sums& sums = gpus[{key.process, key.device}];
    for (const Lane<Span>& row : rows) {
      for (const Span& kernel : question.within(row)) {
        std::optional<bool>& known = communicates[kernel.name];
        if (!known) {
          known = is_communication(kernel.category, run.name_of(kernel));
        }
        (*known ? sums.communication : sums.compute).add(kernel.started, kernel.ended);
        sums.all.add(kernel.started, kernel.ended);
        ++sums.time.kernels;
        sums.time.kernel_time = plus(sums.time.kernel_time, elapsed(kernel.started, kernel.ended));
        from = std::min(from, kernel.started);
        to = std::max(to, kernel.ended);
      }
    }
  }
  if (question.scope.range) {
    from = std::max(from, question.from);
    to = std::min(to, question.to);
  }

  std::vector<GpuTime> result;
  std::map<std::uint16_t, Rank> ranks = ranks_of(run);
  for (auto& [key, sums] : gpus) {
    const auto length = [&](Coverage& coverage) {
      coverage.close();
      return from < to ? coverage.within(from, to) : 0;
    };
    GpuTime& gpu = result.emplace_back(sums.time);
    const ProcessInfo* process = run.processes().find(key.first);
    gpu.rank = ranks[key.first];
    gpu.host = process != nullptr ? process->host : "";
    gpu.device = ordinal_of(run, key.second);
    gpu.busy = length(sums.all);
    gpu.compute = length(sums.compute);
    gpu.communication = length(sums.communication);
    gpu.idle = elapsed(from, to) - gpu.busy;
  }
  std::ranges::stable_sort(
      result, {}, [](const GpuTime& gpu) { return std::pair{gpu.rank.number, gpu.device}; });
  return result;
}

}  // namespace cagtp::trace::detail
