#include "engine/datasets/map_statistics.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "engine/data/ground_scale.hpp"
#include "engine/datasets/split.hpp"

namespace cagtp::learning {
namespace {

/// The classes in a window that slides.
class Votes {
 public:
  void add(ClassId id) {
    if (id != 0 && counts_[id]++ == 0) {
      present_.push_back(id);
    }
  }

  void remove(ClassId id) {
    if (id != 0 && --counts_[id] == 0) {
      std::erase(present_, id);
    }
  }

  [[nodiscard]] ClassId winner(ClassId own) const {
    ClassId best = own;
    for (const ClassId id : present_) {
      if (counts_[id] > counts_[best] ||
          (counts_[id] == counts_[best] && best != own && id < best)) {
        best = id;
      }
    }
    return best;
  }

 private:
  std::vector<std::uint32_t> counts_ = std::vector<std::uint32_t>(UINT16_MAX + 1);
  std::vector<ClassId> present_;
};

}  // namespace

std::vector<ClassId> majority_filtered(std::span<const ClassId> classes, std::size_t columns,
                                       std::size_t side) {
  const std::size_t rows = classes.size() / columns;
  const std::size_t reach = side / 2;
  std::vector<ClassId> filtered(classes.size());
  Votes votes;
  for (std::size_t row = 0; row < rows; ++row) {
    const std::size_t top = row - std::min(row, reach);
    const std::size_t bottom = std::min(rows, row + reach + 1);
    // The window's right edge runs on until the window is empty again.
    for (std::size_t edge = 0; edge < columns + side; ++edge) {
      for (std::size_t at = top * columns; at < bottom * columns; at += columns) {
        votes.add(edge < columns ? classes[at + edge] : 0);
        votes.remove(edge >= side ? classes[at + edge - side] : 0);
      }
      if (edge >= reach && edge - reach < columns) {
        const std::size_t pixel = row * columns + edge - reach;
        filtered[pixel] = classes[pixel] != 0 ? votes.winner(classes[pixel]) : 0;
      }
    }
  }
  return filtered;
}

std::map<ClassId, Area> areas_of(std::span<const ClassId> classes, const data::Scene& scene) {
  const data::GroundScale ground{data::Grid::of(scene)};
  const data::GroundScale::Size middle = ground.pixel_size(scene.rows / 2);
  std::vector<Area> by_id(UINT16_MAX + 1);
  for (std::size_t row = 0; row < scene.rows; ++row) {
    const double area =
        middle.stated || middle.area == 0 ? middle.area : ground.pixel_size(row).area;
    for (const ClassId id : classes.subspan(row * scene.columns, scene.columns)) {
      ++by_id[id].pixels;
      by_id[id].square_metres += area;
    }
  }
  std::map<ClassId, Area> areas;
  for (std::size_t id = 1; id < by_id.size(); ++id) {
    if (by_id[id].pixels > 0) {
      areas[static_cast<ClassId>(id)] = by_id[id];
    }
  }
  return areas;
}

MeanAndDeviation spread_of(std::span<const double> values) {
  const auto count = static_cast<double>(values.size());
  const double mean = std::reduce(values.begin(), values.end()) / count;
  double squares = 0;
  for (const double value : values) {
    squares += (value - mean) * (value - mean);
  }
  return {mean, std::sqrt(squares / (count - 1))};
}

double PairedTest::chi_squared() const {
  const auto differing = static_cast<double>(only_first + only_second);
  const double gap = std::abs(static_cast<double>(only_first) - static_cast<double>(only_second));
  return differing > 0 ? (gap - 1) * (gap - 1) / differing : 0;
}

double PairedTest::p_value() const {
  const auto n = static_cast<double>(only_first + only_second);
  const std::uint64_t fewer = std::min(only_first, only_second);
  const auto k = static_cast<double>(fewer);
  // The tail's terms, as multiples of its largest.
  double sum = 1;
  double term = 1;
  for (std::uint64_t i = fewer; i > 0 && term > 1e-18 * sum; --i) {
    term *= static_cast<double>(i) / (n - static_cast<double>(i) + 1);
    sum += term;
  }
  const double largest =
      std::lgamma(n + 1) - std::lgamma(k + 1) - std::lgamma(n - k + 1) - n * std::log(2.0);
  return std::min(1.0, 2 * sum * std::exp(largest));
}

PairedTest paired_test(const ScoredMap& first, const ScoredMap& second) {
  PairedTest test;
  for (std::size_t p = 0; p < std::min(first.map.uses.size(), second.map.uses.size()); ++p) {
    const ClassId label = first.labels.classes[p];
    const ClassId one = first.map.map.classes[p];
    const ClassId other = second.map.map.classes[p];
    if (first.map.uses[p] == testing && second.map.uses[p] == testing && one != 0 && other != 0 &&
        label != 0 && label == second.labels.classes[p]) {
      ++test.pixels;
      test.both += one == label && other == label ? 1 : 0;
      test.only_first += one == label && other != label ? 1 : 0;
      test.only_second += one != label && other == label ? 1 : 0;
    }
  }
  return test;
}

}  // namespace cagtp::learning
