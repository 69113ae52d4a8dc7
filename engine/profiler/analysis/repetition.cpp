// A step is found from the kernels alone: some kernel recurs, with the same others between.

#include <map>
#include <unordered_set>

#include "engine/profiler/analysis/parts.hpp"

namespace cagtp::trace::detail {
namespace {

constexpr std::size_t fewest_steps = 3;
constexpr std::size_t most_anchors_per_step = 4;

/// The kernels of the GPU and process that ran most, by their starts.
std::vector<const Span*> main_kernels(const RunIndex& run) {
  std::map<std::pair<std::uint16_t, std::uint8_t>, std::vector<const Span*>> gpus;
  for_each_span(run, Span::Category::kernel, {}, [&](const Span& kernel) {
    gpus[{kernel.process, kernel.device}].push_back(&kernel);
  });
  const auto most =
      std::ranges::max_element(gpus, {}, [](const auto& gpu) { return gpu.second.size(); });
  std::vector<const Span*> kernels =
      most != gpus.end() ? std::move(most->second) : std::vector<const Span*>{};
  std::ranges::sort(kernels, {}, &Span::started);
  return kernels;
}

/// Steps that follow each other and hold the same kernels, in whatever order.
struct Stretch {
  std::vector<std::size_t> starts;  // of each step, and of what follows the last

  [[nodiscard]] std::size_t kernels() const { return starts.back() - starts.front(); }
  [[nodiscard]] std::size_t period() const { return starts[1] - starts[0]; }
};

class StepFinder {
 public:
  explicit StepFinder(std::vector<const Span*> kernels) : kernels_(std::move(kernels)) {
    for (std::size_t at = 0; at < kernels_.size(); ++at) {
      std::uint64_t mixed = (kernels_[at]->name + std::uint64_t{1}) * 0x9E37'79B9'7F4A'7C15U;
      mixed = (mixed ^ mixed >> 31U) * 0xBF58'476D'1CE4'E5B9U;
      sums_.push_back(sums_.back() + (mixed ^ mixed >> 29U));
      places_[kernels_[at]->name].push_back(at);
    }
  }

  /// The stretch with most kernels, unless it only tried a kernel out for a later one.
  [[nodiscard]] std::optional<Stretch> find() {
    constexpr int most_tunings = 64;
    std::optional<Stretch> best = longest_from(0);
    for (int tunings = 0; best && tunings < most_tunings; ++tunings) {
      const std::unordered_set<std::uint32_t> names = names_of(*best);
      const std::optional<Stretch> later =
          names.size() <= 3 ? longest_from(best->starts.back()) : std::nullopt;
      if (!later ||
          std::ranges::none_of(names_of(*later), [&](auto name) { return names.contains(name); })) {
        break;
      }
      tuned_.insert(names.begin(), names.end());
      best = later;
    }
    return best;
  }

  /// Takes in the like steps before and after an odd one, such as one that logs or evaluates.
  [[nodiscard]] std::vector<Range> all_steps(const Stretch& stretch) const {
    const std::size_t period = stretch.period();
    const std::uint64_t wanted = sum(stretch.starts[0], stretch.starts[1]);
    const bool distinct = names_of(stretch).size() > 3;
    std::vector<Range> steps;
    std::size_t reached = distinct ? 0 : stretch.starts.front();
    for (const std::size_t at : places_.at(kernels_[stretch.starts[0]]->name)) {
      const std::size_t end = at + period;
      if (at >= reached && end <= kernels_.size() && sum(at, end) == wanted) {
        if (at == reached && !steps.empty()) {
          steps.back().to = kernels_[at]->started;
        }
        steps.push_back({kernels_[at]->started, kernels_[end - 1]->ended});
        reached = end;
      }
    }
    return steps;
  }

  struct Majority {
    bool of_kernels;
    bool of_time;
  };
  /// Whether those steps hold half of the work. What was tried out before them does not count.
  [[nodiscard]] Majority majority_in(Range steps) const {
    std::int64_t more_kernels = 0;
    double more_time = 0;
    for (const Span* kernel : kernels_) {
      const bool before = kernel->started < steps.from;
      const int sign = !before && kernel->started < steps.to     ? 1
                       : before && tuned_.contains(kernel->name) ? 0
                                                                 : -1;
      more_kernels += sign;
      more_time += sign * static_cast<double>(elapsed(kernel->started, kernel->ended));
    }
    return {more_kernels >= 0, more_time >= 0};
  }

  [[nodiscard]] const std::vector<const Span*>& kernels() const { return kernels_; }

 private:
  [[nodiscard]] std::uint64_t sum(std::size_t from, std::size_t to) const {
    return sums_[to] - sums_[from];
  }

  [[nodiscard]] std::unordered_set<std::uint32_t> names_of(const Stretch& stretch) const {
    std::unordered_set<std::uint32_t> names;
    for (std::size_t at = stretch.starts[0]; at < stretch.starts[1]; ++at) {
      names.insert(kernels_[at]->name);
    }
    return names;
  }

  [[nodiscard]] std::optional<Stretch> longest_from(std::size_t first) const {
    std::optional<Stretch> best;
    for (std::size_t stride = 1; stride <= most_anchors_per_step; ++stride) {
      for (const auto& [name, places] : places_) {
        Stretch current;
        const auto close = [&] {
          if (current.starts.size() >= fewest_steps &&
              (!best || current.kernels() > best->kernels())) {
            best = current;
          }
        };
        for (auto at =
                 static_cast<std::size_t>(std::ranges::lower_bound(places, first) - places.begin());
             at < places.size(); at += stride) {
          std::vector<std::size_t>& starts = current.starts;
          if (starts.size() >= 2 && sum(starts.back(), places[at]) != sum(starts[0], starts[1])) {
            close();
            starts = {starts.back()};
          }
          starts.push_back(places[at]);
        }
        close();
      }
    }
    return best;
  }

  std::vector<const Span*> kernels_;
  std::vector<std::uint64_t> sums_{0};  // of the hashes of the names before each kernel
  std::map<std::uint32_t, std::vector<std::size_t>> places_;  // by name
  std::unordered_set<std::uint32_t> tuned_;
};

}  // namespace

std::optional<Repetition> repetition(const RunIndex& run) {
  StepFinder finder{main_kernels(run)};
  const std::optional<Stretch> stretch = finder.find();
  if (!stretch) {
    return std::nullopt;
  }
  const std::vector<Range> all = finder.all_steps(*stretch);
  if (all.size() < fewest_steps) {
    return std::nullopt;
  }
  // A loop with less is a small part of the true step.
  const StepFinder::Majority majority = finder.majority_in({all.front().from, all.back().to});
  if (!majority.of_kernels && !majority.of_time) {
    return std::nullopt;
  }
  std::vector<Time> lengths(all.size());
  std::ranges::transform(all, lengths.begin(), &Range::length);
  const auto middle = lengths.begin() + (std::ssize(lengths) - 1) / 2;
  std::ranges::nth_element(lengths, middle);

  // The first ones still load code, compile and allocate.
  constexpr std::size_t most_warm_ups = 3;
  std::size_t first = 0;
  for (std::size_t at = 0; at < std::min(most_warm_ups, all.size() / 2); ++at) {
    const bool slow = all[at + 1].from - all[at].from > *middle + *middle / 2;
    first = slow && at == first ? at + 1 : first;
  }
  const auto& kernels = finder.kernels();
  return Repetition{
      .range = {all[first].from - run.origin(), all.back().to - run.origin()},
      .whole = {kernels.front()->started - run.origin(), kernels.back()->ended - run.origin()},
      .steps = all.size() - first,
      .kernels = stretch->period(),
      .median = *middle,
      .most_of_the_time = majority.of_time};
}

}  // namespace cagtp::trace::detail
