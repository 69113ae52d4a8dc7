#include "engine/profiler/analysis/block_spread.hpp"

#include <charconv>
#include <cmath>
#include <map>

#include "engine/profiler/analysis/coverage.hpp"
#include "engine/profiler/analysis/explanation.hpp"
#include "engine/profiler/analysis/parts.hpp"
#include "engine/profiler/detail/operators.hpp"
#include "engine/trace/argument_names.hpp"

namespace cagtp::trace {
namespace {

using detail::elapsed;
using detail::integer_argument;
using detail::text_argument;

/// What a kernel and its blocks have in common.
using LaunchId = std::pair<std::uint64_t, std::int64_t>;

LaunchId launch_id(const RunIndex& run, const Span& span) {
  return {launch_key(span),
          integer_argument(run.arguments()[span.arguments], argument::node).value_or(0)};
}

/// The product of "[2, 66, 1]".
double blocks_in(std::string_view grid) {
  double blocks = grid.empty() ? 0 : 1;
  for (const char *at = grid.data(), *end = at + grid.size(); at < end; ++at) {
    std::uint32_t side = 1;
    at = std::from_chars(at, end, side).ptr;
    blocks *= side;
  }
  return blocks;
}

BlockSpread launch_of(const RunIndex& run, const Span& kernel) {
  const Arguments& arguments = run.arguments()[kernel.arguments];
  BlockSpread spread{.sms = run.device(kernel.device).sms,
                     .duration = elapsed(kernel.started, kernel.ended)};
  const double at_once =
      static_cast<double>(integer_argument(arguments, argument::resident_blocks).value_or(0)) *
      spread.sms;
  spread.waves = at_once > 0 ? blocks_in(text_argument(arguments, argument::grid)) / at_once : 0;
  return spread;
}

/// Gathers the blocks of some kernels, one SM after another.
class SpreadBuilder {
 public:
  explicit SpreadBuilder(const RunIndex& run) : run_(run) {}

  void want(const Span& kernel) {
    sums_.try_emplace(launch_id(run_, kernel), Sums{launch_of(run_, kernel), kernel.ended});
  }

  void gather(std::optional<Range> range, const std::stop_token& stop = {}) {
    std::vector<const Span*> blocks;
    for (const auto& [key, rows] : run_.tracks()) {
      if (key.category != Span::Category::block || stop.stop_requested()) {
        continue;
      }
      blocks.clear();
      for (const Lane<Span>& row : rows) {
        const std::size_t before = blocks.size();
        for (const Span& block : within(run_, row, range)) {
          blocks.push_back(&block);
        }
        std::ranges::inplace_merge(blocks, blocks.begin() + static_cast<std::ptrdiff_t>(before), {},
                                   &Span::started);
      }
      add_sm(blocks);
    }
  }

  [[nodiscard]] BlockSpread spread(const Span& kernel) const {
    const Sums& sums = sums_.at(launch_id(run_, kernel));
    BlockSpread spread = sums.spread;
    spread.sms = std::max(spread.sms, spread.sms_used);
    spread.mean_block = sums.block_time / std::max<Time>(static_cast<Time>(spread.blocks), 1);
    return spread;
  }

 private:
  struct Sums {
    BlockSpread spread;
    Time ended = 0;
    Time block_time = 0;
    std::optional<Time> reached;  // on the SM at hand
  };

  void add_sm(const std::vector<const Span*>& blocks) {
    std::vector<Sums*> present;
    const Span* previous = nullptr;
    Sums* sums = nullptr;
    bool measured = true;
    for (const Span* block : blocks) {
      if (previous == nullptr || previous->correlation != block->correlation ||
          previous->arguments != block->arguments) {
        const auto found = sums_.find(launch_id(run_, *block));
        sums = found != sums_.end() ? &found->second : nullptr;
        measured = text_argument(run_.arguments()[block->arguments], argument::end).empty();
      }
      previous = block;
      if (sums == nullptr) {
        continue;
      }
      if (!sums->reached) {
        present.push_back(sums);
      }
      const Time from = std::max(block->started, sums->reached.value_or(block->started));
      const Time length = elapsed(block->started, block->ended);
      sums->reached = std::max(from, block->ended);
      sums->block_time += length;
      sums->spread.busy += elapsed(from, block->ended);
      sums->spread.longest_block = std::max(sums->spread.longest_block, length);
      ++sums->spread.blocks;
      sums->spread.unmeasured += measured ? 0 : 1;
    }
    for (Sums* each : present) {
      ++each->spread.sms_used;
      const Time reached = std::exchange(each->reached, std::nullopt).value_or(each->ended);
      each->spread.tail = std::max(each->spread.tail, elapsed(reached, each->ended));
    }
  }

  const RunIndex& run_;
  std::map<LaunchId, Sums> sums_;
};

/// Only where it is safe to say: an SM that holds many blocks runs a few of them faster.
std::optional<BlockSpread> predicted(const RunIndex& run, const Span& kernel) {
  constexpr double most_waves = 8;
  const Arguments& arguments = run.arguments()[kernel.arguments];
  BlockSpread spread = launch_of(run, kernel);
  const double blocks = blocks_in(text_argument(arguments, argument::grid));
  const bool one_each = integer_argument(arguments, argument::resident_blocks) == 1;
  if (spread.waves <= 0 || spread.waves > most_waves || (!one_each && blocks > spread.sms)) {
    return std::nullopt;
  }
  const double rounds = std::ceil(blocks / spread.sms);
  spread.blocks = static_cast<std::uint64_t>(blocks);
  spread.sms_used = static_cast<std::uint32_t>(std::min<double>(blocks, spread.sms));
  spread.mean_block = spread.longest_block =
      std::llround(static_cast<double>(spread.duration) / rounds);
  spread.busy = spread.mean_block * static_cast<Time>(spread.blocks);
  spread.tail = rounds > 1 && spread.blocks % spread.sms != 0 ? spread.mean_block : 0;
  return spread;
}

/// By device: the times in which two kernels or more ran.
std::map<std::uint8_t, detail::Coverage> overlaps(std::vector<const Span*> kernels) {
  std::ranges::sort(kernels, {}, &Span::started);
  std::map<std::uint8_t, detail::Coverage> shared;
  std::map<std::uint8_t, Time> reached;
  for (const Span* kernel : kernels) {
    Time& until = reached.try_emplace(kernel->device, kernel->started).first->second;
    shared[kernel->device].add(kernel->started, std::min(until, kernel->ended));
    until = std::max(until, kernel->ended);
  }
  for (auto& [device, coverage] : shared) {
    coverage.close();
  }
  return shared;
}

void add_launch(KernelBlocks& total, const BlockSpread& spread, bool worst) {
  const BlockSpread before = total.sum;
  total.sum = worst ? spread : before;
  total.sum.blocks = before.blocks + spread.blocks;
  total.sum.unmeasured = before.unmeasured + spread.unmeasured;
  for (const auto part : {&BlockSpread::duration, &BlockSpread::busy, &BlockSpread::tail}) {
    total.sum.*part = before.*part + spread.*part;
  }
  ++total.launches;
}

}  // namespace

const Span* kernel_of(const RunIndex& run, const Span& span) {
  if (span.category != Span::Category::block) {
    return span.category == Span::Category::kernel ? &span : nullptr;
  }
  const Span* found = nullptr;
  const Time start = span.started - run.origin();
  detail::for_each_span(run, Span::Category::kernel, Range{start - 1, start + 1},
                        [&](const Span& kernel) {
                          found = launch_id(run, kernel) == launch_id(run, span) ? &kernel : found;
                        });
  return found;
}

std::optional<BlockSpread> spread_of(const RunIndex& run, const Span& kernel) {
  if (!has_blocks(run)) {
    return std::nullopt;
  }
  SpreadBuilder builder{run};
  builder.want(kernel);
  builder.gather(Range{kernel.started - run.origin() - 1, kernel.ended - run.origin() + 1});
  const BlockSpread spread = builder.spread(kernel);
  return spread.blocks != 0 ? std::optional{spread} : std::nullopt;
}

std::vector<KernelBlocks> detail::kernel_blocks(const Question& question) {
  const RunIndex& run = question.run;
  const bool recorded = has_blocks(run);
  if (run.task_count() != 0 || run.begin().pool) {
    return {};
  }
  std::vector<const Span*> kernels;
  Range reach{latest, earliest};
  SpreadBuilder builder{run};
  for_each_span(run, Span::Category::kernel, question.scope.range, [&](const Span& kernel) {
    kernels.push_back(&kernel);
    reach = {std::min(reach.from, kernel.started - run.origin() - 1),
             std::max(reach.to, kernel.ended - run.origin() + 1)};
    if (recorded) {
      builder.want(kernel);
    }
  });
  if (recorded && !kernels.empty()) {
    builder.gather(reach, question.stop);
  }

  const auto shared = overlaps(kernels);
  std::map<std::pair<std::uint32_t, std::string_view>, std::pair<KernelBlocks, Time>> groups;
  for (const Span* kernel : kernels) {
    const std::optional<BlockSpread> spread =
        recorded ? builder.spread(*kernel) : predicted(run, *kernel);
    if (!spread || spread->blocks == 0) {
      continue;
    }
    const Arguments& arguments = run.arguments()[kernel->arguments];
    const std::string_view grid = text_argument(arguments, argument::grid);
    auto& [total, most] = groups[{kernel->name, grid}];
    const auto beside =
        static_cast<double>(shared.at(kernel->device).within(kernel->started, kernel->ended));
    // The host was too late to tell when it ended, so its one wave may have been much shorter.
    const bool only_bounded =
        spread->waves <= 1 && text_argument(arguments, argument::end) == argument::estimated_end;
    const Time waste =
        only_bounded
            ? 0
            : std::llround(static_cast<double>(spread->even_win()) *
                           (1 - beside / static_cast<double>(std::max<Time>(spread->duration, 1))));
    const bool worst = total.launches == 0 || waste > most;
    if (worst) {
      total.name = run.name_of(*kernel);
      total.grid = grid;
      total.worst = question.evidence(*kernel);
      most = waste;
    }
    add_launch(total, *spread, worst);
    total.measured = recorded;
    total.waste += waste;
    total.watching_cost += std::min(
        spread->duration, integer_argument(arguments, argument::watching_cost).value_or(0));
  }
  std::vector<KernelBlocks> result;
  result.reserve(groups.size());
  for (auto& [key, group] : groups) {
    result.push_back(std::move(group.first));
  }
  std::ranges::stable_sort(result, std::greater{}, &KernelBlocks::waste);
  std::vector<Span> worst;
  worst.reserve(result.size());
  for (const KernelBlocks& each : result) {
    worst.push_back(std::get<Span>(each.worst.item));
  }
  for (auto each = result.begin(); KernelOrigin & origin : origins_of(run, worst)) {
    each->operator_name = std::move(origin.operator_name);
    each->line = std::move(origin.line);
    ++each;
  }
  return result;
}

}  // namespace cagtp::trace
