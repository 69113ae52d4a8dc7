#include "engine/datasets/scatter.hpp"

#include <algorithm>
#include <random>

#include <fmt/core.h>

#include "engine/data/table.hpp"
#include "engine/datasets/pca.hpp"

namespace cagtp::learning {
namespace {

/// The axes of a picture need few samples, and fewer keep a wide table's decomposition small.
constexpr std::size_t most_fitted = 2000;
constexpr std::size_t largest_decomposition = 300;

/// Drawn at random, since every nth row may belong to one class.
std::vector<std::uint32_t> some_of(std::size_t count, std::size_t most) {
  std::mt19937_64 random;
  std::vector<std::uint32_t> rows;
  for (std::uint32_t row = 0; row < count; ++row) {
    if (random() % (count - row) < most - rows.size()) {
      rows.push_back(row);
    }
  }
  return rows;
}

std::string feature_name(const Samples& samples, const Dataset& dataset, std::size_t feature) {
  const std::size_t column = samples.columns[feature];
  if (dataset.table && column < dataset.table->column_names.size()) {
    return dataset.table->column_names[column];
  }
  return fmt::format("{} {}", dataset.table ? "Feature" : "Band", column + 1);
}

}  // namespace

ScatterPlot::ScatterPlot(const Samples& samples, const Dataset& dataset)
    : shown_{some_of(samples.count, trace::Scatter::most)} {
  if (samples.features <= 2) {
    const bool flat = samples.features == 1;
    plain_.x_label = feature_name(samples, dataset, 0);
    plain_.y_label = flat ? "Sample" : feature_name(samples, dataset, 1);
    for (const std::uint32_t s : shown_) {
      plain_.x.push_back(samples.row(s)[0]);
      plain_.y.push_back(flat ? s + 1.0 : double{samples.row(s)[1]});
    }
  } else {
    const bool wide = samples.features > largest_decomposition;
    const Pca pca =
        fit_pca(samples, 2, some_of(samples.count, wide ? largest_decomposition : most_fitted));
    const auto label = [&](std::size_t c) {
      return fmt::format("Component {} ({:.0f}% of the variance)", c + 1,
                         pca.total_variance > 0 ? 100 * pca.variances[c] / pca.total_variance : 0);
    };
    plain_.x_label = label(0);
    plain_.y_label = label(1);
    for (const std::uint32_t s : shown_) {
      plain_.x.push_back(pca.project(samples.row(s), 0));
      plain_.y.push_back(pca.project(samples.row(s), 1));
    }
  }
  if (!samples.classes.empty()) {
    for (const std::uint32_t s : shown_) {
      plain_.truth.push_back(samples.classes[s]);
    }
    const ClassNames names = class_names(dataset);
    plain_.truth_names.insert(names.begin(), names.end());
  }
}

trace::Scatter ScatterPlot::event(std::string caption, std::span<const ClassId> groups,
                                  const ClassNames& names) const {
  trace::Scatter scatter = plain_;
  scatter.caption = std::move(caption);
  if (!groups.empty()) {
    for (const std::uint32_t s : shown_) {
      scatter.groups.push_back(groups[s]);
    }
    scatter.group_names.insert(names.begin(), names.end());
  }
  return scatter;
}

}  // namespace cagtp::learning
