#include "engine/algorithms/svm/samples.hpp"

#include <cmath>
#include <map>
#include <numeric>

#include <fmt/core.h>

#include "engine/base/units.hpp"

namespace cagtp::svm {
namespace {

static_assert(max_classes == task::max_classes);

std::vector<float> centre_of(std::span<const float> values, std::size_t features,
                             const Kernel& kernel) {
  const std::size_t count = std::max<std::size_t>(values.size() / features, 1);
  std::vector<double> sums(features);
  for (std::size_t at = 0; at < values.size() && kernel.type != Kernel::Type::polynomial;
       at += features) {
    for (std::size_t f = 0; f < features; ++f) {
      sums[f] += values[at + f];
    }
  }
  std::vector<float> centre(features);
  std::ranges::transform(sums, centre.begin(), [&](double sum) {
    return static_cast<float>(sum / static_cast<double>(count));
  });
  return centre;
}

}  // namespace

task::Function function_of(const Kernel& kernel) {
  if (kernel.type == Kernel::Type::linear) {
    return {1, 0, 1};
  }
  return {static_cast<float>(kernel.gamma), static_cast<float>(kernel.coef0),
          kernel.type == Kernel::Type::rbf ? 0 : kernel.degree};
}

DeviceSamples::DeviceSamples(const Device& device, std::span<const float> values,
                             std::size_t features, const Kernel& kernel)
    : values_{device, values.size()},
      mean_{centre_of(values, features, kernel)},
      centre_{device, mean_} {
  values_.write(values);
}

// A pair's coefficients add up to 0, so with m the centre and w = Σ coefficient × (vector − m),
// Σ coefficient × vector·x = w·(x − m) + w·m.
std::vector<double> DeviceSamples::rho_shifts(const Model& model) const {
  if (model.kernel.type != Kernel::Type::linear) {
    return std::vector<double>(model.rho.size());
  }
  return pair_sums(model, [&](std::size_t vector) {
    double product = 0;
    for (std::size_t f = 0; f < model.features; ++f) {
      product += (double{model.vectors[vector * model.features + f]} - mean_[f]) * mean_[f];
    }
    return product;
  });
}

std::vector<double> pair_sums(const Model& model, const std::function<double(std::size_t)>& value) {
  const std::size_t classes = model.labels.size();
  std::vector<double> sums(model.rho.size());
  for (std::size_t own = 0, v = 0; own < classes; ++own) {
    for (const std::size_t end = v + model.counts[own]; v < end; ++v) {
      const double factor = value(v);
      for (std::size_t place = 0; place + 1 < classes; ++place) {
        const std::size_t a = std::min(own, place);
        const std::size_t b = place < own ? own : place + 1;
        sums[a * (2 * classes - a - 1) / 2 + b - a - 1] +=
            factor * model.coefficients[v * (classes - 1) + place];
      }
    }
  }
  return sums;
}

Classes::Classes(std::span<const int> of_samples) {
  std::map<int, std::vector<std::uint32_t>> by_label;
  for (std::uint32_t s = 0; s < of_samples.size(); ++s) {
    by_label[of_samples[s]].push_back(s);
  }
  if (by_label.size() < 2) {
    throw InputError{
        fmt::format("An SVM needs two classes, and the training samples have {}. Check the labels.",
                    by_label.empty() ? "none" : "only one")};
  }
  if (by_label.size() > max_classes) {
    throw InputError{fmt::format(
        "The training samples have {} classes, and an SVM takes up to {}. Check that the label "
        "column holds classes and not measurements.",
        units::count(by_label.size()), max_classes)};
  }
  for (auto& [label, own] : by_label) {
    labels.push_back(label);
    samples.push_back(std::move(own));
  }
}

void check_range(std::span<const float> samples, std::size_t features, const Kernel& kernel) {
  const task::Function function = function_of(kernel);
  double longest = 0;
  for (std::size_t at = 0; at < samples.size() && function.degree > 0; at += features) {
    const auto sample = samples.subspan(at, features);
    longest =
        std::max(longest, std::inner_product(sample.begin(), sample.end(), sample.begin(), 0.0));
  }
  const double largest =
      std::pow(function.gamma * longest + std::abs(function.coef0), function.degree);
  if (!(largest < 1e30)) {
    throw InputError{fmt::format(
        "Kernel values would reach {:.3g}, which is too large for single precision. Set scale to "
        "standard or range, or lower gamma or the degree.",
        largest)};
  }
}

Step add_solves(Plan& plan, std::vector<task::Solve> solves, const BatchOptions& options) {
  std::ranges::stable_sort(solves, std::greater{}, &task::Solve::members);
  return plan.generate(solves.size(), [&](std::size_t i) { return solves[i]; }, options);
}

}  // namespace cagtp::svm
