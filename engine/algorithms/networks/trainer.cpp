#include <algorithm>
#include <map>

#include <fmt/core.h>

#include "engine/algorithms/networks/layers.hpp"
#include "engine/algorithms/networks/network.hpp"
#include "engine/harness/buffers.hpp"

namespace cagtp::networks {
namespace {

using namespace kernels::scene;

/// With its steps filled in.
Training checked(Training training, const Architecture& architecture, const Windows& windows,
                 std::span<const std::uint16_t> labels) {
  architecture.validate();
  const std::size_t count = count_windows(architecture, windows);
  if (count == 0 || count != labels.size() || count > INT32_MAX) {
    throw InputError{fmt::format("A network cannot be trained on {} windows with {} labels.", count,
                                 labels.size())};
  }
  if (const int highest = std::ranges::max(labels); highest >= architecture.classes) {
    throw InputError{fmt::format("A label is {}, but the network's classes go from 0 to {}.",
                                 highest, architecture.classes - 1)};
  }
  if (training.batch < 1 || training.batch > max_batch) {
    throw InputError{fmt::format("A batch has 1 to {} pixels, not {}.", max_batch, training.batch)};
  }
  if (training.steps > max_steps) {
    throw InputError{
        fmt::format("Training takes at most {} steps, not {}.", max_steps, training.steps)};
  }
  if (training.steps == 0) {
    training.steps = architecture.model == Model::cube_cnn ? 6000 : 3000;
  }
  return training;
}

std::vector<AdamW::Rule> rules_of(const Training& training) {
  std::vector<AdamW::Rule> rules(training.steps);
  for (std::uint32_t step = 0; step < training.steps; ++step) {
    rules[step] = AdamW::Rule::at(step, training.steps, training.rate, training.weight_decay);
  }
  return rules;
}

}  // namespace

struct Trainer::State {
  State(const Device& device, const Architecture& shape, const Windows& windows,
        std::span<const std::uint16_t> given_labels, const Training& given)
      : architecture{shape},
        training{checked(given, shape, windows, given_labels)},
        longest{device.has_gpu() ? 2000U : 50U},
        all_pixels{windows.pixels},
        all_labels(given_labels.begin(), given_labels.end()),
        stored_pixels{device, all_pixels},
        stored_labels{device, all_labels},
        pixels{device, static_cast<std::size_t>(training.batch) * shape.area()},
        labels{device, static_cast<std::size_t>(training.batch)},
        weights{weight_buffer(device, shape)},
        moments{device, 2 * weights.size()},
        progress{device, 1},
        scores{device, labels.size()},
        history{device, training.steps},
        rules{device, rules_of(training)},
        layers{make_layers(device, shape, weights.data(), training.batch, true)} {
    write_spectra(device, spectra, shape.bands, windows.spectra);
    const Spectra batch{spectra.data(), pixels.data(), shape.bands};
    const Head head = layers->forward(step, batch, training.batch);
    Buffer<float> last_parts = gradient_parts(device, shape.layers().back(), head.samples.pieces());
    step.then(head.samples.pieces(),
              SoftmaxLoss{head, labels.data(), scores.data(), layers->last_gradient(),
                          last_parts.data(), progress.data(), training.smoothing});
    gradients = layers->backward(device, step, batch);
    gradients.push_back(std::move(last_parts));
    const AdamW update = adamw(device);
    step.then(update.strips.pieces(), update);
  }

  [[nodiscard]] Batches batches() const {
    return {.all_pixels = stored_pixels.data(),
            .all_labels = stored_labels.data(),
            .pixels = pixels.data(),
            .labels = labels.data(),
            .seed = training.seed,
            .windows = static_cast<std::uint32_t>(all_labels.size()),
            .slots = training.batch,
            .side = architecture.window,
            .flips_and_turns = training.flips_and_turns};
  }

  [[nodiscard]] AdamW adamw(const Device& device) const {
    AdamW update{.weights = weights.data(),
                 .first_moments = moments.data(),
                 .second_moments = moments.data() + weights.size(),
                 .progress = progress.data(),
                 .scores = scores.data(),
                 .history = history.data(),
                 .rules = rules.data(),
                 .batches = batches()};
    int strips = 0;
    for (std::size_t layer = 0; layer < gradients.size(); ++layer) {
      update.layers[layer] = gradient_of(architecture.layers()[layer], gradients[layer]);
      strips += update.layers[layer].strips();
    }
    update.strips = split(strips, tasks_a_batch(device));
    return update;
  }

  /// Each step draws the next one's batch, so the host draws the first.
  void draw_first_batch() {
    std::vector<std::uint32_t> drawn_pixels(pixels.size());
    std::vector<std::uint16_t> drawn_labels(labels.size());
    Batches on_host = batches();
    on_host.all_pixels = all_pixels.data();
    on_host.all_labels = all_labels.data();
    on_host.pixels = drawn_pixels.data();
    on_host.labels = drawn_labels.data();
    for (int slot = 0; slot < training.batch; ++slot) {
      on_host.draw(0, slot, 0, 1);
    }
    pixels.write(drawn_pixels);
    labels.write(drawn_labels);
  }

  const Plan& plan(std::uint32_t steps) {
    const auto [entry, added] = plans.try_emplace(steps, step.plan);
    if (added) {
      entry->second.repeat(steps);
    }
    return entry->second;
  }

  Architecture architecture;
  Training training;
  std::uint32_t longest;  // steps in one run of the plan, which must end within a wait's time-out
  std::vector<std::uint32_t> all_pixels;
  std::vector<std::uint16_t> all_labels;
  Buffer<float> spectra;
  Buffer<std::uint32_t> stored_pixels;
  Buffer<std::uint16_t> stored_labels;
  Buffer<std::uint32_t> pixels;
  Buffer<std::uint16_t> labels;
  Buffer<float> weights;
  Buffer<float> moments;
  Buffer<Progress> progress;
  Buffer<Score> scores;
  Buffer<Score> history;
  Buffer<AdamW::Rule> rules;
  std::unique_ptr<Layers> layers;
  std::vector<Buffer<float>> gradients;
  Chain step;
  std::map<std::uint32_t, Plan> plans;
  std::uint32_t done = 0;
};

Trainer::Trainer(const Device& device, const Architecture& architecture, const Windows& windows,
                 std::span<const std::uint16_t> labels, const Training& training)
    : state_{std::make_unique<State>(device, architecture, windows, labels, training)} {
  reset();
}

Trainer::~Trainer() = default;

void Trainer::reset() { reset(initial_weights(state_->architecture, state_->training.seed)); }

void Trainer::reset(std::span<const float> weights) {
  write_weights(state_->weights, state_->architecture, weights);
  state_->moments.write(std::vector<float>(state_->moments.size()));
  state_->progress.write(std::vector<Progress>(1));
  state_->done = 0;
  state_->draw_first_batch();
}

void Trainer::prepare(Executor& executor, std::uint32_t steps) {
  steps = std::min(steps, this->steps());
  for (const std::uint32_t rounds : {std::min(steps, state_->longest), steps % state_->longest}) {
    if (rounds > 0) {
      executor.prepare(state_->plan(rounds));
    }
  }
}

void Trainer::train(Executor& executor, std::uint32_t steps) {
  State& state = *state_;
  const std::uint32_t end = state.done + std::min(steps, this->steps() - state.done);
  while (state.done < end) {
    const std::uint32_t rounds = std::min(end - state.done, state.longest);
    try {
      executor.run(state.plan(rounds));
    } catch (const Cancelled&) {
      state.done = state.progress.at(0).done;
      throw;
    }
    state.done += rounds;
  }
}

std::uint32_t Trainer::steps() const { return state_->training.steps; }
std::uint32_t Trainer::steps_done() const { return state_->done; }

std::uint32_t Trainer::steps_an_epoch() const {
  const std::size_t batch = state_->labels.size();
  return static_cast<std::uint32_t>((state_->all_labels.size() + batch - 1) / batch);
}

std::size_t Trainer::tasks_a_step() const { return state_->step.plan.tasks(); }

std::vector<StepScore> Trainer::history(std::uint32_t first) const {
  first = std::min(first, state_->done);
  const std::vector<Score> stored = part_of(state_->history, first, state_->done - first);
  std::vector<StepScore> scores(stored.size());
  std::ranges::transform(stored, scores.begin(),
                         [](Score score) { return StepScore{score.loss, score.accuracy}; });
  return scores;
}

std::vector<float> Trainer::weights() const {
  return part_of(state_->weights, 0, state_->architecture.weight_count());
}

std::vector<float> Trainer::gradient() const {
  std::vector<float> sums(state_->weights.size());
  const auto layers = state_->architecture.layers();
  for (std::size_t layer = 0; layer < layers.size(); ++layer) {
    const auto parts = state_->gradients[layer].read();
    const std::size_t size = (layers[layer].size() + 3) / 4 * 4;
    for (std::size_t i = 0; i < parts.size(); ++i) {
      sums[layers[layer].first + i % size] += parts[i];
    }
  }
  sums.resize(state_->architecture.weight_count());
  return sums;
}

}  // namespace cagtp::networks
