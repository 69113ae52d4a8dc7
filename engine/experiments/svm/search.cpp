#include "engine/experiments/svm/search.hpp"

#include <cmath>
#include <random>

#include <fmt/core.h>

#include "engine/base/units.hpp"
#include "engine/data/detail/words.hpp"
#include "engine/harness/memory_budget.hpp"

namespace cagtp::svm {
namespace {

constexpr std::size_t most_on_an_axis = 32;
constexpr std::size_t most_solves = 2'000'000;

/// Drops samples at random, the same share of each class, until `fits`. A class keeps one.
void thin_out(std::vector<std::vector<std::uint32_t>>& classes, std::uint64_t seed,
              const auto& fits) {
  // The standard fixes this generator's output, but not that of std::shuffle.
  std::mt19937_64 random{seed};
  std::vector<std::size_t> sizes;
  for (auto& samples : classes) {
    sizes.push_back(samples.size());
    for (std::size_t left = samples.size(); left > 1; --left) {
      std::swap(samples[left - 1], samples[random() % left]);
    }
  }
  for (double share = 1; !fits();) {
    share *= 0.99;
    for (std::size_t c = 0; c < classes.size(); ++c) {
      classes[c].resize(static_cast<std::size_t>(std::ceil(share * static_cast<double>(sizes[c]))));
    }
  }
}

}  // namespace

std::vector<double> parse_axis(const std::string& parameter, const std::string& text) {
  // Beside other separators, a comma between digits would be a decimal comma, and stays.
  const bool only_commas = data::detail::trim(text).find_first_of(" ;") == std::string::npos;
  std::string spaced = text + ' ';
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (text[at] == ';' || (text[at] == ',' && (only_commas || spaced[at + 1] == ' '))) {
      spaced[at] = ' ';
    }
  }
  std::vector<std::string_view> words;
  data::detail::split(spaced, words);
  std::vector<double> values;
  for (const std::string_view word : words) {
    values.push_back(data::detail::parse_real(word).value_or(0));
    if (std::isnan(values.back()) || values.back() < 1e-30 || values.back() > 1e12) {
      throw InputError{fmt::format(
          "{} has {}, which is not a number above 0 and up to 1e12. Write it like 0.1, 1, 10.",
          parameter, data::detail::excerpt(word))};
    }
  }
  std::ranges::sort(values);
  values.erase(std::ranges::unique(values).begin(), values.end());
  if (values.empty() || values.size() > most_on_an_axis) {
    throw InputError{fmt::format("{} has {} values. Give from 1 to {}.", parameter, values.size(),
                                 most_on_an_axis)};
  }
  return values;
}

Search::Search(const Device& device, std::span<const float> samples, std::size_t features,
               std::span<const int> labels, const Options& options, Grid grid)
    : device_{device},
      options_{options},
      grid_{std::move(grid)},
      all_{labels.size()},
      samples_{device, samples, features, options.kernel} {
  options_.kernel.gamma = grid_.gammas.back();
  check_range(samples, features, options_.kernel);
  const Classes classes{labels};
  classes_ = classes.labels.size();
  pairs_ = classes_ * (classes_ - 1) / 2;
  const std::size_t cells = grid_.cs.size() * grid_.gammas.size();
  if (cells * grid_.folds * pairs_ > most_solves) {
    throw InputError{fmt::format(
        "The search would solve {} pairs of classes, and can solve {}. Use fewer values or folds.",
        units::count(cells * grid_.folds * pairs_), units::count(most_solves))};
  }
  deal(classes);
  const std::size_t matrix = kernel_size(order_.size(), order_.size());
  matrices_ = std::min(grid_.gammas.size(), options.kernel_bytes / sizeof(float) / matrix);
  const std::size_t variables = matrices_ * grid_.cs.size() * starts_.back();
  allocate_or_refuse(device,
                     matrices_ * matrix * sizeof(float) + variables * sizeof(task::Variable),
                     "The search", [&] {
                       kernel_ = {device, matrices_ * matrix};
                       variables_ = {device, variables};
                     });
  device_order_ = {device, order_};
  device_starts_ = {device, starts_};
  packed_ = {device, samples_.packed_size(order_.size())};
  status_ = {device, cells * grid_.folds * pairs_};
  winners_ = {device, cells * order_.size()};
  reset();
}

void Search::deal(const Classes& classes) {
  const std::size_t folds = grid_.folds;
  if (const std::size_t least = sizeof(float) * kernel_size(classes_, classes_);
      least > options_.kernel_bytes) {
    throw InputError{fmt::format("The search needs {} of kernel memory.", units::bytes(least))};
  }
  auto members = classes.samples;
  thin_out(members, grid_.seed, [&] {
    std::vector<std::size_t> training;
    std::size_t count = 0;
    for (const auto& own : members) {
      training.push_back(own.size() - own.size() / folds);
      count += own.size();
    }
    std::ranges::sort(training, std::greater{});
    return training[0] + training[1] <= task::Solve::most &&
           sizeof(float) * kernel_size(count, count) <= options_.kernel_bytes;
  });

  // Like cards, so that neither a class nor a fold is more than one sample off its share.
  std::vector<std::vector<std::uint32_t>> hands(folds * classes_);
  std::size_t dealt = 0;
  for (std::size_t c = 0; c < classes_; ++c) {
    for (const std::uint32_t sample : members[c]) {
      hands[dealt++ % folds * classes_ + c].push_back(sample);
    }
  }
  if (dealt < folds) {
    throw InputError{fmt::format("folds is {}, but there are only {} samples.", folds, dealt)};
  }
  std::vector<std::uint32_t> hand_starts{0};
  for (std::size_t hand = 0; hand < hands.size(); ++hand) {
    order_.insert(order_.end(), hands[hand].begin(), hands[hand].end());
    class_of_.resize(order_.size(), static_cast<std::uint8_t>(hand % classes_));
    hand_starts.push_back(static_cast<std::uint32_t>(order_.size()));
  }
  for (std::size_t fold = 0; fold <= folds; ++fold) {
    fold_starts_.push_back(hand_starts[fold * classes_]);
  }

  std::vector<std::uint32_t> columns;
  const auto add_class = [&](std::size_t c, std::size_t but_fold) {
    for (std::size_t hand = c; hand < hands.size(); hand += classes_) {
      for (auto at = hand_starts[hand]; at < hand_starts[hand + 1] && hand / classes_ != but_fold;
           ++at) {
        columns.push_back(at);
      }
    }
  };
  starts_ = {0};
  for (std::size_t fold = 0; fold < folds; ++fold) {
    for (std::size_t a = 0; a < classes_; ++a) {
      for (std::size_t b = a + 1; b < classes_; ++b) {
        add_class(a, fold);
        positives_.push_back(static_cast<int>(columns.size() - starts_.back()));
        add_class(b, fold);
        starts_.push_back(static_cast<std::uint32_t>(columns.size()));
      }
    }
  }
  columns_ = {device_, columns};
}

void Search::reset() {
  done_ = 0;
  accuracies_.assign(grid_.cs.size() * grid_.gammas.size(), NAN);
  unfinished_ = tasks_ = 0;
}

Step Search::add_gamma(Plan& plan, std::size_t gamma, const BatchOptions& options) const {
  const task::Packed packed = samples_.packed(packed_.data(), order_.size());
  float* const kernel =
      kernel_.data() + gamma % matrices_ * kernel_size(order_.size(), order_.size());
  Kernel function = options_.kernel;
  function.gamma = grid_.gammas[gamma];
  const Step computed =
      add_all<task::Gram>(plan, {{packed, packed, kernel, function_of(function)}}, options);

  std::vector<task::Solve> solves;
  std::vector<task::Score> scores;
  // A higher C takes longer, so it starts first.
  for (std::size_t c = grid_.cs.size(); c-- > 0;) {
    const std::size_t cell = gamma * grid_.cs.size() + c;
    task::Variable* const variables =
        variables_.data() + (gamma % matrices_ * grid_.cs.size() + c) * starts_.back();
    task::Status* const status = status_.data() + cell * positives_.size();
    for (std::size_t p = 0; p < positives_.size(); ++p) {
      solves.push_back({.kernel = kernel,
                        .columns = columns_.data() + starts_[p],
                        .variables = variables + starts_[p],
                        .changes = nullptr,
                        .status = status + p,
                        .c = grid_.cs[c],
                        .tolerance = static_cast<float>(options_.tolerance),
                        .iterations = std::min(options_.max_iterations, most_iterations),
                        .stride = packed.stride(),
                        .members = static_cast<int>(starts_[p + 1] - starts_[p]),
                        .positives = positives_[p],
                        .fresh = true});
    }
    for (std::size_t fold = 0; fold < grid_.folds; ++fold) {
      scores.push_back({.kernel = kernel,
                        .starts = device_starts_.data() + fold * pairs_,
                        .columns = columns_.data(),
                        .variables = variables,
                        .status = status + fold * pairs_,
                        .winners = winners_.data() + cell * order_.size(),
                        .stride = packed.stride(),
                        .classes = static_cast<int>(classes_),
                        .begin = static_cast<int>(fold_starts_[fold]),
                        .end = static_cast<int>(fold_starts_[fold + 1])});
    }
  }
  const Step solved = add_solves(plan, std::move(solves), {.after = {computed}});
  return add_all(plan, std::move(scores), {.after = {solved}});
}

bool Search::advance(Executor& executor, std::size_t gammas) {
  const std::size_t count = std::min(gammas, grid_.gammas.size() - done_);
  Plan plan;
  const Step packed = add_all<task::Pack>(
      plan, {samples_.pack(device_order_.data(), samples_.packed(packed_.data(), order_.size()))});
  std::vector<Step> freed(matrices_, packed);
  for (std::size_t gamma = done_; gamma < done_ + count; ++gamma) {
    freed[gamma % matrices_] = add_gamma(plan, gamma, {.after = {freed[gamma % matrices_]}});
  }
  executor.run(plan);
  tasks_ += plan.tasks();
  for (std::size_t left = count; left > 0; --left) {
    score(done_++);
  }
  return done_ < grid_.gammas.size();
}

void Search::score(std::size_t gamma) {
  const std::size_t cs = grid_.cs.size();
  std::vector<std::uint8_t> winners(cs * order_.size());
  winners_.read(winners, gamma * winners.size());
  for (std::size_t c = 0; c < cs; ++c) {
    double right = 0;
    for (std::size_t s = 0; s < order_.size(); ++s) {
      right += winners[c * order_.size() + s] == class_of_[s] ? 1 : 0;
    }
    accuracies_[c * grid_.gammas.size() + gamma] = right / static_cast<double>(order_.size());
  }
  std::vector<task::Status> status(cs * positives_.size());
  status_.read(status, gamma * status.size());
  for (const task::Status& own : status) {
    unfinished_ += own.gap() >= static_cast<float>(options_.tolerance) ? 1 : 0;
  }
}

std::size_t Search::best_cell() const {
  const auto best = std::ranges::max_element(
      accuracies_, {}, [](double accuracy) { return std::isnan(accuracy) ? -1 : accuracy; });
  return static_cast<std::size_t>(best - accuracies_.begin());
}

Options Search::best() const {
  Options best = options_;
  best.c = grid_.cs[best_cell() / grid_.gammas.size()];
  best.kernel.gamma = grid_.gammas[best_cell() % grid_.gammas.size()];
  return best;
}

std::span<const std::uint32_t> Search::held_out(std::size_t fold) const {
  return std::span{order_}.subspan(fold_starts_[fold], fold_starts_[fold + 1] - fold_starts_[fold]);
}

trace::HeatMap Search::heat_map() const {
  const bool linear = options_.kernel.type == Kernel::Type::linear;
  trace::HeatMap map{.title = "Search over C and gamma",
                     .row_label = "C",
                     .column_label = "gamma",
                     .value_label = "Cross-validated accuracy (%)"};
  for (const double c : grid_.cs) {
    map.rows.push_back(fmt::format("{:.4g}", c));
  }
  for (const double gamma : grid_.gammas) {
    map.columns.push_back(linear ? "unused" : fmt::format("{:.4g}", gamma));
  }
  for (const double accuracy : accuracies_) {
    map.values.push_back(100 * accuracy);
  }
  map.note =
      fmt::format("{} folds of {} training samples", grid_.folds, units::count(order_.size()));
  map.note += order_.size() < all_
                  ? fmt::format(", drawn from {} so that they fit.", units::count(all_))
                  : ".";
  if (done_ > 0) {
    map.note += fmt::format(
        " The best has C = {}{}, with {:.2f}%.", map.rows[best_cell() / map.columns.size()],
        linear ? "" : " and gamma = " + map.columns[best_cell() % map.columns.size()],
        100 * best_accuracy());
  }
  if (unfinished_ > 0) {
    map.note +=
        fmt::format(" {} solutions stopped short, after {} iterations.", units::count(unfinished_),
                    units::count(std::min(options_.max_iterations, most_iterations)));
  }
  return map;
}

}  // namespace cagtp::svm
