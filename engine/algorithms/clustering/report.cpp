#include "engine/algorithms/clustering/report.hpp"

#include <algorithm>
#include <numeric>

#include <fmt/core.h>

#include "engine/algorithms/learning/options.hpp"
#include "engine/algorithms/learning/scores.hpp"
#include "engine/data/table.hpp"
#include "engine/datasets/labels.hpp"
#include "engine/datasets/scene_preview.hpp"

namespace cagtp::clustering {
namespace {

/// A cluster that is matched to no class is no true class: it loses its empty row, and its column
/// goes last, so that the diagonal stays.
trace::HeatMap with_rows_for_classes(const trace::HeatMap& square) {
  const std::size_t size = square.rows.size();
  std::vector<std::size_t> order(size);
  std::iota(order.begin(), order.end(), 0);
  const auto clusters = std::ranges::stable_partition(order, [&](std::size_t row) {
    const double* first = &square.values[row * size];
    return std::accumulate(first, first + size, 0.0) > 0;
  });
  trace::HeatMap map{.role = square.role,
                     .title = square.title,
                     .row_label = square.row_label,
                     .column_label = "Cluster, by its matched class",
                     .value_label = square.value_label,
                     .note = square.note};
  for (const std::size_t index : order) {
    map.columns.push_back(square.columns[index]);
    if (!square.classes.empty()) {
      map.classes.push_back(square.classes[index]);
    }
    if (map.rows.size() < size - clusters.size()) {
      map.rows.push_back(square.rows[index]);
      for (const std::size_t column : order) {
        map.values.push_back(square.values[index * size + column]);
      }
    }
  }
  return map;
}

}  // namespace

bool names_csv(const std::string& path) { return plain_name(path).ends_with(".csv"); }

std::vector<FileInfo> ClusterReport::outputs() {
  return learning::outputs_with_maps(
      {{".csv", "Clusters as CSV", FileInfo::Role::labels},
       {".npy", "Clusters as a NumPy array", FileInfo::Role::labels}});
}

Agreement ClusterReport::agreement_of(const Labels& labels) const {
  Agreement agreement{k_};
  for (std::size_t p = 0; p < labels.size() && p < points_.classes.size(); ++p) {
    agreement.add(labels[p], points_.classes[p]);
  }
  return agreement;
}

ClusterReport::Named ClusterReport::named(const Labels& labels, const Labels& matched_by) const {
  const Dataset& dataset = *setup_.dataset;
  const Agreement agreement = agreement_of(matched_by);
  const auto ids = agreement.match();
  Named result;
  result.groups.reserve(labels.size());
  for (const std::uint8_t label : labels) {
    result.groups.push_back(ids[label]);
  }
  for (const learning::ClassId id : ids) {
    if (!agreement.is_class(id)) {
      result.names[id] = fmt::format("Cluster {}", id);
    } else if (dataset.table) {
      result.names[id] = fmt::format("Cluster {} ≈ {}", id, dataset.table->classes[id - 1U]);
    }
  }
  return result;
}

void ClusterReport::send_map(const Labels& labels, const Labels& matched_by, std::uint32_t run,
                             trace::Time time, const std::string& caption) const {
  const Dataset& dataset = *setup_.dataset;
  if (!dataset.table) {
    const auto [groups, names] = named(labels, matched_by);
    trace::Image image = picture_of(learning::map_of(points_, groups, dataset, names), dataset);
    image.run = run;
    image.time = time;
    image.caption = caption;
    setup_.sink.send(std::move(image));
  }
}

void ClusterReport::send_points(const Labels& labels, const std::string& caption) {
  const Dataset& dataset = *setup_.dataset;
  auto [groups, names] = named(labels, labels);
  learning::ClassNames classes = learning::class_names(dataset);
  names.insert(classes.begin(), classes.end());
  std::vector<learning::ClassId> drawn;
  for (std::size_t at = 0; at < drawn_.size() && !groups.empty(); ++at) {
    drawn.push_back(groups[drawn_[at]]);
  }
  setup_.sink.send(scatter().event(caption, drawn_.empty() ? groups : drawn, names));

  learning::Scores scores;
  for (std::size_t p = 0; p < groups.size() && p < points_.classes.size(); ++p) {
    scores.add(points_.classes[p], groups[p]);
  }
  if (scores.total() > 0) {
    classes.insert(names.begin(), names.end());
    setup_.sink.send(with_rows_for_classes(scores.confusion(classes, dataset)));
  }
}

std::optional<double> ClusterReport::nmi() const {
  const Agreement agreement = agreement_of(kept_);
  return agreement.empty() ? std::nullopt : std::optional{agreement.nmi()};
}

data::GroundTruth ClusterReport::class_map() const {
  if (kept_.empty()) {
    throw InputError{"There are no clusters yet. Run the experiment as far as its K-means."};
  }
  auto [groups, names] = named(kept_, kept_);
  if (const auto& table = setup_.dataset->table) {
    data::GroundTruth column{table->rows + table->omitted.size(), 1, {}, std::move(names)};
    column.classes.resize(column.rows);
    for (std::size_t p = 0; const std::uint32_t row : data::rows_in_file(*table)) {
      column.classes[row] = groups[p++];
    }
    return column;
  }
  return learning::map_of(points_, groups, *setup_.dataset, names);
}

bool ClusterReport::save(const std::string& path) const {
  const auto& table = setup_.dataset->table;
  if (!table || !names_csv(path)) {
    return false;
  }
  std::vector<learning::ClassId> groups = class_map().classes;
  std::erase(groups, 0);
  learning::write_text(path, learning::labels_csv(*table, groups, {}, "cluster"));
  return true;
}

}  // namespace cagtp::clustering
