#include "engine/algorithms/svm/reference.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include <fmt/core.h>

#include "engine/base/units.hpp"

namespace cagtp::svm {
namespace {

constexpr std::size_t most_operations = 100'000'000;
constexpr std::size_t least_checked = 32;

/// What single precision may lose of a kernel value, as a share of its scale.
constexpr double rounding = 1e-5;

/// Of the margin. A decision value that rounding has moved further is wrong, whatever the excuse.
constexpr double most_doubt = 0.1;
constexpr auto precision_remedy =
    " Single precision cannot hold this model's sums. Set scale to standard or range, or lower c.";

/// The decision values of one sample.
class Duels {
 public:
  Duels(const Model& model, std::span<const float> sample)
      : classes_{model.labels.size()}, sums_(classes_ * classes_), squares_(sums_.size()) {
    for (std::size_t own = 0, v = 0; own < classes_; ++own) {
      for (const std::size_t end = v + model.counts[own]; v < end; ++v) {
        const auto [value, scale] =
            kernel(model.kernel, sample, &model.vectors[v * model.features]);
        for (std::size_t place = 0; place + 1 < classes_; ++place) {
          const double coefficient = model.coefficients[v * (classes_ - 1) + place];
          const std::size_t cell = cell_of(own, place < own ? place : place + 1);
          sums_[cell] += coefficient * value;
          squares_[cell] += coefficient * scale * coefficient * scale;
        }
      }
    }
    auto rho = model.rho.begin();
    for (std::size_t a = 0; a < classes_; ++a) {
      for (std::size_t b = a + 1; b < classes_; ++b) {
        sums_[cell_of(a, b)] -= *rho++;
      }
    }
  }

  /// Positive where `own` beats `other`.
  [[nodiscard]] double margin(std::size_t own, std::size_t other) const {
    return own < other ? sums_[cell_of(own, other)] : -sums_[cell_of(own, other)];
  }
  [[nodiscard]] double doubt(std::size_t own, std::size_t other) const {
    return std::min(most_doubt, rounding * (1 + std::sqrt(squares_[cell_of(own, other)])));
  }
  /// Empty unless rounding may explain a wrong value.
  [[nodiscard]] const char* remedy(std::size_t own, std::size_t other) const {
    return doubt(own, other) < most_doubt ? "" : precision_remedy;
  }

 private:
  [[nodiscard]] std::size_t cell_of(std::size_t a, std::size_t b) const {
    return std::min(a, b) * classes_ + std::max(a, b);
  }

  /// The value, and the size of the terms that it is made from.
  static std::pair<double, double> kernel(const Kernel& kernel, std::span<const float> u,
                                          const float* v) {
    double sum = 0;
    double size = 0;
    if (kernel.type == Kernel::Type::rbf) {
      for (std::size_t f = 0; f < u.size(); ++f) {
        sum += (double{u[f]} - v[f]) * (double{u[f]} - v[f]);
      }
      return {std::exp(-kernel.gamma * sum), 1};
    }
    for (std::size_t f = 0; f < u.size(); ++f) {
      sum += double{u[f]} * v[f];
      size += std::abs(double{u[f]} * v[f]);
    }
    if (kernel.type == Kernel::Type::linear) {
      return {sum, size};
    }
    return {std::pow(kernel.gamma * sum + kernel.coef0, kernel.degree),
            std::pow(std::abs(kernel.gamma) * size + std::abs(kernel.coef0), kernel.degree)};
  }

  std::size_t classes_;
  std::vector<double> sums_;
  std::vector<double> squares_;
};

std::size_t spacing(const Model& model, std::size_t samples) {
  const std::size_t classes = model.labels.size();
  const std::size_t each =
      model.support_vectors() * (model.features + 2 * classes + 20) + classes * classes;
  return samples / std::max(least_checked, most_operations / each) + 1;
}

std::size_t class_of(const Model& model, int label) {
  return static_cast<std::size_t>(std::ranges::find(model.labels, label) - model.labels.begin());
}

/// Alpha, which is the coefficient without its sign.
double alpha_of(const Model& model, std::size_t vector, std::size_t own, std::size_t other) {
  const std::size_t first = vector * (model.labels.size() - 1);
  return own < other ? model.coefficients[first + other - 1] : -model.coefficients[first + other];
}

std::string verify_constraints(const Model& model, double c) {
  const std::size_t classes = model.labels.size();
  std::vector<double> totals(classes * classes);
  for (std::size_t own = 0, v = 0; own < classes; ++own) {
    for (const std::size_t end = v + model.counts[own]; v < end; ++v) {
      for (std::size_t other = 0; other < classes; ++other) {
        const double alpha = other == own ? 0 : alpha_of(model, v, own, other);
        if (std::isnan(alpha) || alpha < 0 || alpha > c) {
          return fmt::format("Support vector {} has alpha {}, outside 0 to C.", v + 1, alpha);
        }
        totals[own * classes + other] += alpha;
      }
    }
  }
  for (std::size_t a = 0; a < classes; ++a) {
    for (std::size_t b = 0; b < a; ++b) {
      const double first = totals[a * classes + b];
      const double second = totals[b * classes + a];
      if (std::abs(first - second) > 1e-8 * (first + second)) {
        return fmt::format("The alphas of classes {} and {} add up to {} and {}, not to the same.",
                           model.labels[a], model.labels[b], first, second);
      }
    }
  }
  return {};
}

}  // namespace

std::string verify_training(const Trainer& trainer, std::span<const float> samples,
                            std::span<const int> labels, const Options& options) {
  const Model model = trainer.model();
  if (std::string problem = verify_constraints(model, options.c); !problem.empty()) {
    return problem;
  }
  const std::size_t classes = model.labels.size();
  const std::vector<PairProgress> pairs = trainer.progress();
  if (const auto unfinished = std::ranges::count_if(
          pairs,
          [&](const PairProgress& pair) {
            return pair.iterations >= options.max_iterations && pair.gap >= options.tolerance;
          });
      unfinished > 0) {
    return fmt::format(
        "{} of {} pairs of classes stopped at {} iterations, short of the tolerance. Scale the "
        "features, lower c, or allow more iterations.",
        unfinished, pairs.size(), units::count(options.max_iterations));
  }
  std::vector<std::size_t> vector_of(labels.size(), SIZE_MAX);
  for (std::size_t v = 0; const std::uint32_t sample : trainer.support()) {
    vector_of[sample] = v++;
  }
  for (std::size_t s = 0, step = spacing(model, labels.size()); s < labels.size(); s += step) {
    const Duels duels{model, samples.subspan(s * model.features, model.features)};
    const std::size_t own = class_of(model, labels[s]);
    for (std::size_t other = 0; other < classes; ++other) {
      if (other == own) {
        continue;
      }
      const double alpha = vector_of[s] == SIZE_MAX ? 0 : alpha_of(model, vector_of[s], own, other);
      const double margin = duels.margin(own, other);
      const double slack = options.tolerance / 2 + duels.doubt(own, other);
      if (std::isnan(margin) || (alpha < options.c && margin < 1 - slack) ||
          (alpha > 0 && margin > 1 + slack)) {
        return fmt::format(
            "Training sample {} has alpha {:.6g} and margin {:.6g} against class {}, which is not "
            "optimal.{}",
            s + 1, alpha, margin, model.labels[other], duels.remedy(own, other));
      }
    }
  }
  return {};
}

std::string verify_prediction(const Model& model, std::span<const float> samples,
                              std::span<const int> predicted) {
  const std::size_t classes = model.labels.size();
  for (std::size_t s = 0, step = spacing(model, predicted.size()); s < predicted.size();
       s += step) {
    const Duels duels{model, samples.subspan(s * model.features, model.features)};
    // The chosen class gets every vote that is in doubt.
    const std::size_t chosen = class_of(model, predicted[s]);
    std::vector<int> votes(classes);
    for (std::size_t own = 0; own < classes; ++own) {
      for (std::size_t other = 0; other < classes; ++other) {
        const double doubt = duels.doubt(own, other);
        votes[own] +=
            own != other && duels.margin(own, other) > (own == chosen ? -doubt : doubt) ? 1 : 0;
      }
    }
    if (const auto winner = std::ranges::max_element(votes) - votes.begin();
        static_cast<std::size_t>(winner) != chosen) {
      return fmt::format(
          "Sample {} got class {}, but the model gives {} in double precision.{}", s + 1,
          predicted[s], model.labels[static_cast<std::size_t>(winner)],
          chosen < classes ? duels.remedy(chosen, static_cast<std::size_t>(winner)) : "");
    }
  }
  return {};
}

}  // namespace cagtp::svm
