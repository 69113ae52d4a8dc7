#include "engine/algorithms/learning/scores.hpp"

#include <cmath>
#include <set>

#include <fmt/core.h>

#include "engine/base/csv_cell.hpp"
#include "engine/base/units.hpp"
#include "engine/datasets/labels.hpp"
#include "engine/datasets/scene_preview.hpp"

namespace cagtp::learning {
namespace {

constexpr std::size_t most_drawn = 255;  // classes in a confusion matrix

double ratio(std::uint64_t part, std::uint64_t whole) {
  return whole == 0 ? NAN : static_cast<double>(part) / static_cast<double>(whole);
}

}  // namespace

std::string percent(double fraction) {
  return std::isnan(fraction) ? "–" : fmt::format("{:.2f}%", 100 * fraction);
}

void Scores::add(ClassId truth, ClassId predicted) {
  if (truth != 0) {
    ++cells_[{truth, predicted}];
    ++classes_[truth].labelled;
    ++classes_[predicted].predicted;
    ++total_;
  }
}

std::uint64_t Scores::count(ClassId truth, ClassId predicted) const {
  const auto cell = cells_.find({truth, predicted});
  return cell == cells_.end() ? 0 : cell->second;
}

double Scores::overall() const {
  std::uint64_t right = 0;
  for (const auto& [id, totals] : classes_) {
    right += count(id, id);
  }
  return ratio(right, total_);
}

double Scores::average() const {
  double sum = 0;
  std::uint64_t present = 0;
  for (const auto& [id, totals] : classes_) {
    if (totals.labelled > 0) {
      sum += producers(id);
      ++present;
    }
  }
  return sum * ratio(1, present);
}

double Scores::kappa() const {
  double chance = 0;
  for (const auto& [id, totals] : classes_) {
    chance += ratio(totals.labelled, total_) * ratio(totals.predicted, total_);
  }
  return chance < 1 ? (overall() - chance) / (1 - chance) : 1;
}

double Scores::producers(ClassId id) const {
  return ratio(count(id, id), classes_.contains(id) ? classes_.at(id).labelled : 0);
}

double Scores::users(ClassId id) const {
  return ratio(count(id, id), classes_.contains(id) ? classes_.at(id).predicted : 0);
}

double Scores::f1(ClassId id) const {
  const Totals totals = classes_.contains(id) ? classes_.at(id) : Totals{};
  return ratio(2 * count(id, id), totals.labelled + totals.predicted);
}

double Scores::mean_f1() const {
  double sum = 0;
  for (const auto& [id, totals] : classes_) {
    sum += f1(id);
  }
  return sum * ratio(1, classes_.size());
}

std::vector<ClassId> Scores::tested_classes() const {
  std::vector<ClassId> ids;
  for (const auto& [id, totals] : classes_) {
    if (totals.labelled > 0) {
      ids.push_back(id);
    }
  }
  return ids;
}

std::map<std::string, double> Scores::metrics() const {
  if (total_ == 0) {
    return {};
  }
  return {{"accuracy", overall()},
          {"average_accuracy", average()},
          {"kappa", kappa()},
          {"mean_f1", mean_f1()}};
}

trace::HeatMap Scores::confusion(const ClassNames& names, const Dataset& dataset) const {
  trace::HeatMap map{
      .role = trace::HeatMap::Role::confusion,
      .title = "Confusion matrix",
      .row_label = "True class",
      .column_label = "Predicted class",
      .value_label = dataset.table ? "Samples" : "Pixels",
      .note = fmt::format("{} of {} are right.", percent(overall()), units::count(total_))};
  std::set<ClassId> ids;
  for (const auto& [id, totals] : classes_) {
    if (ids.size() < most_drawn) {
      ids.insert(id);
    }
  }
  if (ids.size() < classes_.size()) {
    map.note += fmt::format(" The first {} of {} classes are drawn.", ids.size(), classes_.size());
  }
  const auto values = dataset.table ? std::vector<std::uint8_t>{} : picture_values(ids, dataset);
  for (const ClassId truth : ids) {
    map.rows.push_back(name_in(names, truth));
    if (!values.empty()) {
      map.classes.push_back(values[truth]);
    }
    for (const ClassId predicted : ids) {
      map.values.push_back(static_cast<double>(count(truth, predicted)));
    }
  }
  map.columns = map.rows;
  return map;
}

trace::Table Scores::table(const ClassNames& names) const {
  trace::Table table{.title = "Accuracy by class",
                     .columns = {"Class", "Tested", "Producer's accuracy", "User's accuracy", "F1"},
                     .note = fmt::format("Overall accuracy {}, average accuracy {}, kappa {:.4f}.",
                                         percent(overall()), percent(average()), kappa())};
  for (const auto& [id, totals] : classes_) {
    table.rows.push_back({name_in(names, id), units::count(totals.labelled), percent(producers(id)),
                          percent(users(id)), percent(f1(id))});
  }
  return table;
}

std::string Scores::csv(const ClassNames& names, const std::map<std::string, double>& more) const {
  std::string text = "score,id,class,value\n";
  const auto add = [&](const std::string& score, const std::string& of, double value) {
    text += fmt::format("{},{},{}\n", csv_cell(score), of,
                        std::isnan(value) ? "" : fmt::format("{}", value));
  };
  auto totals = metrics();
  totals.insert(more.begin(), more.end());
  for (const auto& [score, value] : totals) {
    add(score, ",", value);
  }
  for (const auto& [id, own] : classes_) {
    const std::string of = fmt::format("{},{}", id, csv_cell(name_in(names, id)));
    add("tested", of, static_cast<double>(own.labelled));
    add("producers_accuracy", of, producers(id));
    add("users_accuracy", of, users(id));
    add("f1", of, f1(id));
  }
  for (const auto& [cell, samples] : cells_) {
    add(fmt::format("predicted_as_{}", cell.second),
        fmt::format("{},{}", cell.first, csv_cell(name_in(names, cell.first))),
        static_cast<double>(samples));
  }
  return text;
}

}  // namespace cagtp::learning
