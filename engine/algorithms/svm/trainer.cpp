#include <algorithm>
#include <utility>

#include "engine/algorithms/svm/wave.hpp"
#include "engine/harness/memory_budget.hpp"

namespace cagtp::svm {

struct Trainer::State {
  State(const Device& device, std::span<const float> values, std::size_t width,
        std::span<const int> labels, const Options& options)
      : classes{labels},
        samples{values.begin(), values.end()},
        features{width},
        space{device, options, {device, values, width, options.kernel}} {
    check_range(values, width, options.kernel);
    make_pairs();
    make_waves();
    std::size_t kernel = 0;
    std::size_t packed = 0;
    for (const auto& own : waves) {
      kernel = std::max(kernel, own->kernel_size);
      packed = std::max(packed, own->packed_size);
    }
    allocate_or_refuse(device, sizeof(float) * (kernel + packed), "The kernel memory", [&] {
      space.kernel = {device, kernel};
      space.packed = {device, packed};
    });
  }

  [[nodiscard]] bool fits(std::size_t values) const {
    return values <= space.options.kernel_bytes / sizeof(float);
  }

  void make_pairs() {
    const Options& options = space.options;
    for (std::size_t a = 0; a < classes.labels.size(); ++a) {
      for (std::size_t b = a + 1; b < classes.labels.size(); ++b) {
        Pair pair{classes.samples[a], static_cast<int>(classes.samples[a].size())};
        pair.samples.insert(pair.samples.end(), classes.samples[b].begin(),
                            classes.samples[b].end());
        const std::size_t count = pair.samples.size();
        const bool whole = options.always_working_sets
                               ? count <= working_set_of(pair, options)
                               : count <= task::Solve::most && fits(kernel_size(count, count));
        pair.progress = {classes.labels[a], classes.labels[b], count, !whole};
        pairs.push_back(std::move(pair));
      }
    }
  }

  void make_waves() {
    std::vector<Pair*> whole;
    std::vector<Pair*> large;
    std::size_t apart = 0;
    for (Pair& pair : pairs) {
      const std::size_t count = pair.samples.size();
      (pair.progress.working_sets ? large : whole).push_back(&pair);
      apart += pair.progress.working_sets ? 0 : kernel_size(count, count);
    }
    // Pairs that have a class in common have its block of the kernel matrix in common.
    const std::size_t together = kernel_size(samples.size() / features, samples.size() / features);
    if (fits(together) && together < apart) {
      std::vector<std::uint32_t> all;
      for (const auto& own : classes.samples) {
        all.insert(all.end(), own.begin(), own.end());
      }
      waves.push_back(whole_pairs(space, whole, all));
    } else {
      for (const auto& some : in_waves(whole)) {
        waves.push_back(whole_pairs(space, some, {}));
      }
    }
    for (const auto& some : in_waves(large)) {
      waves.push_back(working_sets(space, some));
    }
  }

  /// A wave lasts as long as its slowest pair, so pairs of like size go together.
  [[nodiscard]] std::vector<std::vector<Pair*>> in_waves(std::vector<Pair*> all) const {
    std::ranges::stable_sort(all, std::greater{}, [](Pair* pair) { return pair->samples.size(); });
    std::vector<std::vector<Pair*>> groups;
    std::size_t used = 0;
    for (Pair* pair : all) {
      const std::size_t count = pair->samples.size();
      const std::size_t rows =
          pair->progress.working_sets ? working_set_of(*pair, space.options) : count;
      const std::size_t size = kernel_size(rows, count) + space.samples.packed_size(count);
      if (groups.empty() || !fits(used + size)) {
        groups.emplace_back();
        used = 0;
      }
      groups.back().push_back(pair);
      used += size;
    }
    return groups;
  }

  /// Of each sample: whether any pair gives it a weight.
  [[nodiscard]] std::vector<bool> supporting() const {
    std::vector<bool> marks(samples.size() / features);
    for (const Pair& pair : pairs) {
      for (std::size_t m = 0; m < pair.variables.size(); ++m) {
        if (pair.variables[m].weight != 0) {
          marks[pair.samples[m]] = true;
        }
      }
    }
    return marks;
  }

  Classes classes;
  std::vector<float> samples;
  std::size_t features;
  Workspace space;
  std::vector<Pair> pairs;
  std::vector<std::unique_ptr<Wave>> waves;
  std::size_t wave = 0;  // of the next piece
  bool fresh = true;
};

Trainer::Trainer(const Device& device, std::span<const float> samples, std::size_t features,
                 std::span<const int> labels, const Options& options) {
  if (features == 0 || samples.size() != labels.size() * features) {
    throw InputError{"An SVM needs at least one feature, and a label for every sample."};
  }
  state_ = std::make_unique<State>(device, samples, features, labels, options);
}

Trainer::~Trainer() = default;

void Trainer::reset() {
  state_->wave = 0;
  state_->fresh = true;
  state_->space.tasks = 0;
  for (Pair& pair : state_->pairs) {
    const PairProgress& was = pair.progress;
    pair.progress = {was.first, was.second, was.samples, was.working_sets};
    pair.variables.clear();
    pair.rho = 0;
  }
}

bool Trainer::advance(Executor& executor, std::uint32_t iterations) {
  State& own = *state_;
  if (own.wave < own.waves.size()) {
    own.fresh = !own.waves[own.wave]->advance(
        executor, std::clamp<std::uint32_t>(iterations, 1, longest_piece), own.fresh);
    own.wave += own.fresh ? 1 : 0;
  }
  return own.wave < own.waves.size();
}

std::vector<std::uint32_t> Trainer::support() const {
  const std::vector<bool> marks = state_->supporting();
  std::vector<std::uint32_t> support;
  for (const auto& samples : state_->classes.samples) {
    std::ranges::copy_if(samples, std::back_inserter(support), [&](auto s) { return marks[s]; });
  }
  return support;
}

Model Trainer::model() const {
  const State& own = *state_;
  const std::size_t classes = own.classes.labels.size();
  Model model{own.space.options.kernel, own.features, own.classes.labels};
  const std::vector<bool> marks = own.supporting();
  model.vectors.reserve(static_cast<std::size_t>(std::ranges::count(marks, true)) * own.features);
  std::vector<std::size_t> vector_of(marks.size());
  for (const auto& samples : own.classes.samples) {
    std::uint32_t& count = model.counts.emplace_back(0);
    for (const std::uint32_t s : samples) {
      if (marks[s]) {
        vector_of[s] = model.support_vectors();
        const float* const sample = &own.samples[s * own.features];
        model.vectors.insert(model.vectors.end(), sample, sample + own.features);
        ++count;
      }
    }
  }
  model.coefficients.resize(model.support_vectors() * (classes - 1));
  auto pair = own.pairs.begin();
  for (std::size_t a = 0; a < classes; ++a) {
    for (std::size_t b = a + 1; b < classes; ++b, ++pair) {
      model.rho.push_back(pair->rho);
      for (std::size_t m = 0; m < pair->variables.size(); ++m) {
        if (const double weight = pair->variables[m].weight; weight != 0) {
          const std::size_t other = std::cmp_less(m, pair->positives) ? b - 1 : a;
          model.coefficients[vector_of[pair->samples[m]] * (classes - 1) + other] = weight;
        }
      }
    }
  }
  std::ranges::transform(model.rho, own.space.samples.rho_shifts(model), model.rho.begin(),
                         std::plus{});
  return model;
}

std::vector<PairProgress> Trainer::progress() const {
  std::vector<PairProgress> all;
  std::ranges::transform(state_->pairs, std::back_inserter(all), &Pair::progress);
  return all;
}

std::uint64_t Trainer::tasks() const { return state_->space.tasks; }

std::size_t Trainer::kernel_bytes() const { return state_->space.kernel.size() * sizeof(float); }

}  // namespace cagtp::svm
