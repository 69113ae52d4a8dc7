#include <algorithm>
#include <cmath>

#include "engine/algorithms/svm/samples.hpp"
#include "engine/harness/buffers.hpp"

namespace cagtp::svm {
namespace {

/// A CPU gains nothing from longer chunks, and its memory is the host's.
constexpr std::size_t cpu_chunk_bytes = std::size_t{32} << 20U;

/// The kernel by whose rule the samples are centred. A linear model may be centred only if each
/// pair's coefficients add up to 0, as those of a trained one do.
Kernel centring_kernel(const Model& model) {
  double largest = 0;
  for (const double coefficient : model.coefficients) {
    largest = std::max(largest, std::abs(coefficient));
  }
  const bool balanced =
      std::ranges::all_of(pair_sums(model, [](std::size_t) { return 1.0; }),
                          [&](double sum) { return std::abs(sum) <= 1e-9 * largest; });
  return model.kernel.type != Kernel::Type::linear || balanced ? model.kernel
                                                               : Kernel{Kernel::Type::polynomial};
}

std::vector<double> centred_rho(const Model& model, const DeviceSamples& vectors) {
  std::vector<double> rho = vectors.rho_shifts(model);
  std::ranges::transform(model.rho, rho, rho.begin(), std::minus{});
  return rho;
}

}  // namespace

struct Predictor::State {
  State(const Device& on, const Model& model, std::size_t kernel_bytes)
      : device{on},
        function{function_of(model.kernel)},
        features{model.features},
        labels{model.labels},
        count{model.support_vectors()},
        vectors{on, model.vectors, model.features, centring_kernel(model)},
        packed_vectors{on, vectors.packed_size(count)},
        rho{on, centred_rho(model, vectors)} {
    make_shares(model);
    const std::size_t bytes = on.has_gpu() ? kernel_bytes : std::min(kernel_bytes, cpu_chunk_bytes);
    const std::size_t a_sample =
        sizeof(float) * (count + features) + sizeof(double) * sums_a_sample();
    chunk = std::clamp<std::size_t>(bytes / a_sample / 32, 1, 1U << 15U) * 32;
  }

  [[nodiscard]] std::size_t sums_a_sample() const { return labels.size() * (labels.size() - 1); }

  void make_shares(const Model& model) {
    constexpr std::size_t width = task::Share::width;
    const std::size_t others = labels.size() - 1;
    const std::size_t groups = (others + width - 1) / width;
    std::vector<float> values(groups * count * width);
    for (std::size_t v = 0; v < count; ++v) {
      for (std::size_t other = 0; other < others; ++other) {
        values[(other / width * count + v) * width + other % width] =
            static_cast<float>(model.coefficients[v * others + other]);
      }
    }
    coefficients = {device, values};
    std::vector<task::Share> all;
    for (std::size_t own = 0, first = 0; own < labels.size(); first += model.counts[own++]) {
      for (std::size_t group = 0; group < groups; ++group) {
        all.push_back({coefficients.data() + (group * count + first) * width,
                       static_cast<int>(first), static_cast<int>(model.counts[own]),
                       static_cast<int>(own * others + group * width),
                       static_cast<int>(std::min(width, others - group * width))});
      }
    }
    std::ranges::stable_sort(all, std::greater{}, &task::Share::vectors);
    shares = {device, all};
  }

  /// Chunks use the same memory, so each follows the last.
  void make_plan(const float* samples, std::size_t total) {
    const std::size_t longest = std::min(chunk, total);
    ensure_size(device, packed, vectors.packed_size(longest));
    ensure_size(device, kernel, kernel_size(count, longest));
    ensure_size(device, sums, kernel_size(sums_a_sample(), longest));
    ensure_size(device, verdicts, total);
    planned = total;
    plan.clear();
    const task::Packed rows = vectors.packed(packed_vectors.data(), count);
    BatchOptions next;
    for (std::size_t at = 0; at < total; at += chunk) {
      const task::Packed columns = vectors.packed(packed.data(), std::min(chunk, total - at));
      if (count > 0) {
        std::vector packs{vectors.pack(nullptr, columns, samples + at * features)};
        if (at == 0) {
          packs.push_back(vectors.pack(nullptr, rows));
        }
        next.after = {add_all(plan, std::move(packs), next)};
        next.after = {add_all<task::Gram>(plan, {{rows, columns, kernel.data(), function}}, next)};
      }
      const task::Weigh weigh{kernel.data(), shares.data(), sums.data(), columns.count};
      next.after = {
          plan.add(shares.size() * static_cast<std::size_t>(weigh.tasks_a_share()), weigh, next)};
      const task::Vote vote{sums.data(), rho.data(), verdicts.data() + at, columns.count,
                            static_cast<int>(labels.size())};
      next.after = {plan.add(static_cast<std::size_t>(vote.tasks()), vote, next)};
    }
  }

  Device device;
  task::Function function;
  std::size_t features;
  std::vector<int> labels;
  std::size_t count;      // of support vectors
  std::size_t chunk = 0;  // samples whose kernel values are in memory together
  DeviceSamples vectors;
  Buffer<float> packed_vectors;
  Buffer<double> rho;
  Buffer<float> coefficients;
  Buffer<task::Share> shares;

  Buffer<float> strip;
  Buffer<float> packed;
  Buffer<float> kernel;
  Buffer<double> sums;
  Buffer<task::Verdict> verdicts;
  Plan plan;
  std::size_t planned = 0;  // samples
  std::uint64_t tasks = 0;
};

Predictor::Predictor(const Device& device, const Model& model, std::size_t kernel_bytes)
    : state_{std::make_unique<State>(device, model, kernel_bytes)} {}

Predictor::~Predictor() = default;

Prediction Predictor::predict(Executor& executor, std::span<const float> samples) {
  if (samples.empty()) {
    return {};
  }
  State& own = *state_;
  ensure_size(own.device, own.strip, samples.size());
  own.strip.write(samples);
  executor.run(plan(own.strip.data(), samples.size() / own.features));
  own.tasks += own.plan.tasks();
  return result();
}

const Plan& Predictor::plan(const float* samples, std::size_t count) {
  state_->make_plan(samples, count);
  return state_->plan;
}

Prediction Predictor::result() const {
  Prediction prediction;
  for (const task::Verdict& verdict : part_of(state_->verdicts, 0, state_->planned)) {
    prediction.labels.push_back(state_->labels[static_cast<std::size_t>(verdict.winner)]);
    prediction.confidence.push_back(verdict.confidence);
  }
  return prediction;
}

std::uint64_t Predictor::tasks() const { return state_->tasks; }

}  // namespace cagtp::svm
