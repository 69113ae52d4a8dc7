#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "engine/algorithms/clustering/agreement.hpp"
#include "engine/algorithms/clustering/points.hpp"
#include "engine/datasets/scatter.hpp"
#include "engine/harness/experiment.hpp"

namespace cagtp::clustering {

/// Shows, scores and saves the clusters of a table or a scene. Each cluster goes by the id of the
/// class that it is matched to, or else by an id that no class has.
class ClusterReport {
 public:
  using Labels = std::vector<std::uint8_t>;

  /// What `save` and `class_map` can write.
  static std::vector<FileInfo> outputs();

  /// Both outlive the report.
  ClusterReport(const Setup& setup, const Points& points, int k)
      : setup_{setup}, points_{points}, k_{static_cast<std::size_t>(k)} {}

  /// Before the clock starts: does the slow part of the views, if the run is to show any.
  void prepare(Purpose purpose) {
    if (points_.count > 0 && (purpose == Purpose::watch || purpose == Purpose::step)) {
      scatter();
    }
  }

  /// For points that lack their values: the scatter plot shows `sample`, which is those rows.
  void draw_only(std::vector<std::uint32_t> rows, const Points& sample) {
    drawn_ = std::move(rows);
    scatter_.emplace(sample, *setup_.dataset);
  }

  /// Sends the map of a scene, with the ids that `matched_by` would have.
  void send_map(const Labels& labels, const Labels& matched_by, std::uint32_t run, trace::Time time,
                const std::string& caption) const;
  /// Sends the scatter plot and the confusion matrix. With no labels, the points have no colour.
  void send_points(const Labels& labels, const std::string& caption);

  /// Makes these the labels that are scored and saved.
  void keep(Labels labels) { kept_ = std::move(labels); }

  /// Nothing if no point has a label.
  [[nodiscard]] std::optional<double> nmi() const;
  /// Of a table, it is one column wide.
  [[nodiscard]] data::GroundTruth class_map() const;
  /// As Instance::save.
  [[nodiscard]] bool save(const std::string& path) const;

 private:
  struct Named {
    std::vector<learning::ClassId> groups;  // of each point
    learning::ClassNames names;
  };

  const learning::ScatterPlot& scatter() {
    return scatter_ ? *scatter_ : scatter_.emplace(points_, *setup_.dataset);
  }
  [[nodiscard]] Agreement agreement_of(const Labels& labels) const;
  [[nodiscard]] Named named(const Labels& labels, const Labels& matched_by) const;

  const Setup& setup_;
  const Points& points_;
  std::size_t k_;
  Labels kept_;
  std::vector<std::uint32_t> drawn_;  // empty for all
  std::optional<learning::ScatterPlot> scatter_;
};

/// Whether the name ends in .csv, in any letter case.
bool names_csv(const std::string& path);

}  // namespace cagtp::clustering
