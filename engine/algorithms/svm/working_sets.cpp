#include <algorithm>
#include <array>
#include <utility>

#include <fmt/core.h>

#include "engine/algorithms/svm/wave.hpp"
#include "engine/base/units.hpp"

namespace cagtp::svm {
namespace {

constexpr std::size_t least_working_set = 4;

/// Solving a set far beyond the rest of its pair is wasted.
constexpr float gap_left = 0.1F;

task::Box box_at(const Pair& pair, std::size_t variable, double c) {
  return task::box_of(std::cmp_less(variable, pair.positives), c);
}

task::Status status_of(const Pair& pair, double c, std::uint32_t iterations) {
  task::Status status{iterations, -task::far, task::far};
  for (std::size_t v = 0; v < pair.variables.size(); ++v) {
    const task::Variable& own = pair.variables[v];
    const task::Box box = box_at(pair, v, c);
    status.top = own.weight < box.upper ? std::max(status.top, own.residual) : status.top;
    status.bottom = own.weight > box.lower ? std::min(status.bottom, own.residual) : status.bottom;
  }
  return status;
}

/// Fills `renewed` with the variables outside `kept` that violate optimality most: half that can
/// rise and half that can fall, as far as there are any. The worst two are then in the set.
void choose(const Pair& pair, double c, std::span<const std::uint32_t> kept,
            std::span<std::uint32_t> renewed) {
  std::vector<bool> taken(pair.variables.size());
  for (const std::uint32_t v : kept) {
    taken[v] = true;
  }
  std::size_t filled = 0;
  std::vector<std::pair<float, std::uint32_t>> offers;
  const auto fill = [&](bool rising, std::size_t until) {
    offers.clear();
    for (std::uint32_t v = 0; v < taken.size() && filled < until; ++v) {
      const task::Variable& own = pair.variables[v];
      const task::Box box = box_at(pair, v, c);
      if (!taken[v] && (rising ? own.weight < box.upper : own.weight > box.lower)) {
        offers.emplace_back(rising ? -own.residual : own.residual, v);
      }
    }
    const std::size_t count = std::min(until - filled, offers.size());
    std::ranges::nth_element(offers, offers.begin() + static_cast<std::ptrdiff_t>(count));
    for (const auto& offer : std::span{offers}.first(count)) {
      taken[offer.second] = true;
      renewed[filled++] = offer.second;
    }
  };
  fill(true, renewed.size() / 2);
  fill(false, renewed.size());
  fill(true, renewed.size());
  std::ranges::sort(renewed);
}

/// Pairs that go through a round as one plan.
class Team {
 public:
  Team(Workspace& space, Wave& wave, const std::vector<Pair*>& pairs) : space_{space} {
    std::vector<std::uint32_t> samples;
    for (Pair* pair : pairs) {
      const std::size_t half = working_set_of(*pair, space.options) / 2;
      entries_.push_back(
          {pair, half, samples.size(), sets_.size() / 2, wave.kernel_size, wave.packed_size});
      samples.insert(samples.end(), pair->samples.begin(), pair->samples.end());
      sets_.resize(sets_.size() + 4 * half);
      wave.kernel_size += kernel_size(2 * half, pair->samples.size());
      wave.packed_size +=
          space.samples.packed_size(pair->samples.size()) + space.samples.packed_size(2 * half);
    }
    samples_ = {space.device, samples};
    variables_ = {space.device, samples.size()};
    device_sets_ = {space.device, sets_.size()};
    changes_ = {space.device, sets_.size() / 2};
    status_ = {space.device, pairs.size()};
  }

  [[nodiscard]] bool done() const {
    return std::ranges::all_of(entries_, [](const Entry& own) { return own.pair->progress.done; });
  }

  void start(Executor& executor, bool fresh) {
    turn_ = fresh ? 0 : turn_ + 1;
    Work work;
    for (std::size_t e = 0; e < entries_.size(); ++e) {
      if (!entries_[e].pair->progress.done) {
        renew(entries_[e]);
        add_work(work, e);
      }
    }
    device_sets_.write(sets_);
    plan_.clear();
    const Step packed = add_all(plan_, std::move(work.packs));
    const Step computed = add_all(plan_, std::move(work.grams), {.after = {packed}});
    const Step solved = add_solves(plan_, std::move(work.solves), {.after = {computed}});
    add_all(plan_, std::move(work.descents), {.after = {solved}});
    space_.tasks += plan_.tasks();
    executor.start(plan_);
  }

  void set_variables() {
    for (const Entry& own : entries_) {
      own.pair->variables.clear();
      for (int v = 0; std::cmp_less(v, own.pair->samples.size()); ++v) {
        own.pair->variables.push_back(task::Variable::initial(v < own.pair->positives));
      }
      variables_.write(own.pair->variables, own.first);
    }
  }

  void collect() {
    const auto status = status_.read();
    for (std::size_t e = 0; e < entries_.size(); ++e) {
      if (Pair& pair = *entries_[e].pair; !pair.progress.done) {
        variables_.read(pair.variables, entries_[e].first);
        pair.note(status_of(pair, space_.options.c, status[e].iterations), space_.options);
      }
    }
  }

 private:
  struct Entry {
    Pair* pair;
    std::size_t half;       // of its working set
    std::size_t first;      // in `samples_` and `variables_`
    std::size_t set_at;     // in `changes_`, and in each half of `sets_`
    std::size_t kernel_at;  // in the workspace
    std::size_t packed_at;
  };
  struct Work {
    std::vector<task::Pack> packs;
    std::vector<task::Gram> grams;
    std::vector<task::Solve> solves;
    std::vector<task::Descend> descents;
  };

  /// The first turn fills the whole set. Later ones keep the newer half, and its kernel rows.
  void renew(const Entry& own) {
    const std::span set{&sets_[own.set_at], 2 * own.half};
    const std::array halves{set.first(own.half), set.last(own.half)};
    if (turn_ == 0) {
      choose(*own.pair, space_.options.c, {}, halves[1]);
    }
    choose(*own.pair, space_.options.c, halves[1 - turn_ % 2], halves[turn_ % 2]);
    std::ranges::transform(set, &sets_[sets_.size() / 2 + own.set_at],
                           [&](std::uint32_t v) { return own.pair->samples[v]; });
  }

  void add_work(Work& work, std::size_t e) const {
    const Entry& own = entries_[e];
    const Options& options = space_.options;
    const DeviceSamples& samples = space_.samples;
    const PairProgress& progress = own.pair->progress;
    const std::size_t count = own.pair->samples.size();
    const std::size_t renewed_at = turn_ % 2 * own.half;
    float* const kernel = space_.kernel.data() + own.kernel_at;
    const task::Packed all = samples.packed(space_.packed.data() + own.packed_at, count);
    const task::Packed renewed =
        samples.packed(all.values + all.size(), turn_ == 0 ? 2 * own.half : own.half);
    if (turn_ == 0) {
      work.packs.push_back(samples.pack(samples_.data() + own.first, all));
    }
    work.packs.push_back(
        samples.pack(device_sets_.data() + sets_.size() / 2 + own.set_at + renewed_at, renewed));
    work.grams.push_back(
        {renewed, all, kernel + kernel_size(renewed_at, count), function_of(options.kernel)});
    const task::Solve& solve = work.solves.emplace_back(task::Solve{
        .kernel = kernel,
        .columns = device_sets_.data() + own.set_at,
        .variables = variables_.data() + own.first,
        .changes = changes_.data() + own.set_at,
        .status = status_.data() + e,
        .c = options.c,
        .tolerance = std::max(static_cast<float>(options.tolerance),
                              gap_left * static_cast<float>(progress.gap)),
        .iterations =
            std::min(Trainer::longest_piece, options.max_iterations - progress.iterations),
        .stride = all.stride(),
        .members = static_cast<int>(2 * own.half),
        .positives = own.pair->positives,
        .fresh = false});
    work.descents.push_back({kernel, solve.changes, solve.variables, solve.members, all.count});
  }

  Workspace& space_;
  std::vector<Entry> entries_;
  std::vector<std::uint32_t> sets_;  // the variables of each set, and then their samples
  std::size_t turn_ = 0;
  Buffer<std::uint32_t> samples_;
  Buffer<task::Variable> variables_;
  Buffer<std::uint32_t> device_sets_;
  Buffer<double> changes_;
  Buffer<task::Status> status_;
  Plan plan_;
};

/// The CPU chooses the second team's sets while the device works on the first's.
class WorkingSets final : public Wave {
 public:
  WorkingSets(Workspace& space, const std::vector<Pair*>& pairs) {
    std::array<std::vector<Pair*>, 2> sides;
    for (std::size_t p = 0; p < pairs.size(); ++p) {
      sides.at(p % 2).push_back(pairs[p]);
    }
    for (const auto& side : sides) {
      teams_.emplace_back(space, *this, side);
    }
  }

  bool advance(Executor& executor, std::uint32_t /*iterations*/, bool fresh) override {
    for (Team& team : teams_) {
      if (fresh) {
        team.set_variables();
      }
      if (!team.done()) {
        team.start(executor, fresh);
      }
    }
    executor.finish();
    for (Team& team : teams_) {
      team.collect();
    }
    return !std::ranges::all_of(teams_, &Team::done);
  }

 private:
  std::vector<Team> teams_;
};

}  // namespace

std::size_t working_set_of(const Pair& pair, const Options& options) {
  const std::size_t row_bytes = sizeof(float) * kernel_size(1, pair.samples.size());
  if (options.kernel_bytes / row_bytes < least_working_set) {
    throw InputError{fmt::format(
        "A pair of classes with {} samples needs {} of kernel memory, and has {}. Allow more.",
        units::count(pair.samples.size()), units::bytes(least_working_set * row_bytes),
        units::bytes(options.kernel_bytes))};
  }
  return std::min(
      std::clamp<std::size_t>(options.working_set, least_working_set, task::Solve::most),
      options.kernel_bytes / row_bytes);
}

std::unique_ptr<Wave> working_sets(Workspace& space, const std::vector<Pair*>& pairs) {
  return std::make_unique<WorkingSets>(space, pairs);
}

}  // namespace cagtp::svm
