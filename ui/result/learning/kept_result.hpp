#pragma once

#include <map>
#include <memory>
#include <string>

#include "engine/profiler/index/history.hpp"

namespace cagtp::ui {

/// What one pass found, held so that later passes can be put beside it.
class KeptResult {
 public:
  /// The pass must have a run.
  explicit KeptResult(const trace::Pass& pass);

  [[nodiscard]] bool isOf(const trace::Pass& pass) const;
  /// Whether the results are of another dataset, so that nothing can be compared.
  [[nodiscard]] bool isForeignTo(const trace::Results& results) const;
  /// Null if the pass drew none.
  [[nodiscard]] const trace::ImagePtr& map() const { return map_; }

  /// The plot with the series of the kept one that has its title and axes, if there is one.
  [[nodiscard]] trace::PlotPtr beside(const trace::PlotPtr& plot);
  /// The settings that differ, both results' scores, and where their maps disagree. The pass must
  /// have a run.
  [[nodiscard]] std::shared_ptr<const trace::Table> compare(const trace::Pass& latest);

 private:
  std::weak_ptr<const trace::RunIndex> run_;
  trace::RunBegin begin_;
  trace::Results results_;
  trace::ImagePtr map_;

  // Views redraw what has a new address, so what is unchanged is given again.
  std::map<std::string, std::pair<trace::PlotPtr, trace::PlotPtr>> joined_;  // from, and to
  std::vector<std::shared_ptr<const void>> comparedWith_;
  std::shared_ptr<const trace::Table> table_;
};

}  // namespace cagtp::ui
