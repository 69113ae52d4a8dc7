#include "ui/result/learning/kept_result.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "ui/common/metric_text.hpp"
#include "ui/common/text.hpp"
#include "ui/result/learning/heat_map_view.hpp"
#include "ui/result/scene/scene_layers.hpp"

namespace cagtp::ui {
namespace {

using Rows = std::vector<std::vector<std::string>>;

struct Score {
  enum class Unit : std::uint8_t { number, share, seconds };
  std::string name;
  double value = 0;
  Unit unit = Unit::number;
};

struct Scores {
  std::vector<Score> totals;
  std::vector<Score> byClass;
};

HeatMapPtr confusionOf(const trace::Results& results) {
  const auto found = std::ranges::find_if(results.heat_maps, [](const HeatMapPtr& map) {
    return map->role == trace::HeatMap::Role::confusion && hasDiagonal(*map) &&
           map->values.size() == map->rows.size() * map->columns.size();
  });
  return found == results.heat_maps.end() ? nullptr : *found;
}

/// Step and Stop leave a confusion matrix but no metrics, so the accuracies come from the matrix.
Scores accuraciesOf(const trace::HeatMap& confusion) {
  const Margins margins{confusion};
  const double total = std::reduce(margins.rows.begin(), margins.rows.end());
  const double overall = std::reduce(margins.right.begin(), margins.right.end()) / total;
  Scores scores;
  double chance = 0;
  double summed = 0;
  for (std::size_t row = 0; row < margins.rows.size(); ++row) {
    if (margins.rows[row] > 0) {
      chance += margins.rows[row] * margins.columns[row] / total / total;
      summed += margins.producers(row);
      scores.byClass.push_back({confusion.rows[row], margins.producers(row), Score::Unit::share});
    }
  }
  scores.totals = {
      {"Overall accuracy", overall, Score::Unit::share},
      {"Average accuracy", summed / static_cast<double>(scores.byClass.size()), Score::Unit::share},
      {"Kappa", chance < 1 ? (overall - chance) / (1 - chance) : 1}};
  return scores;
}

Scores scoresOf(const trace::Results& results, const trace::RunBegin& begin) {
  const HeatMapPtr confusion = confusionOf(results);
  Scores scores = confusion ? accuraciesOf(*confusion) : Scores{};
  for (const auto& mode :
       results.comparison ? results.comparison->modes : std::vector<trace::ModeResult>{}) {
    if (mode.mode == begin.mode && mode.repeats > 0) {
      scores.totals.push_back({"Time", mode.seconds, Score::Unit::seconds});
      for (const auto& [name, value] : mode.metrics) {
        const trace::MetricInfo metric = metricOf(*results.comparison, name);
        const bool share = metric.unit == trace::MetricInfo::share;
        if (std::ranges::count(scores.totals, metric.label, &Score::name) == 0) {
          scores.totals.push_back({share || metric.unit.empty()
                                       ? metric.label
                                       : metric.label + " (" + metric.unit + ")",
                                   value, share ? Score::Unit::share : Score::Unit::number});
        }
      }
    }
  }
  return scores;
}

std::string valueText(const Score& score) {
  return score.unit == Score::Unit::seconds ? units::duration(score.value)
         : score.unit == Score::Unit::share
             ? QString::number(score.value * 100, 'f', 2).toStdString() + '%'
             : QString::number(score.value, 'g', 4).toStdString();
}

std::string changeText(const Score& kept, const Score& latest) {
  const double change = latest.value - kept.value;
  const QString sign = change < 0 ? "−" : "+";
  return (change == 0 ? QString{}
          : kept.unit == Score::Unit::seconds
              ? QString::number(latest.value / kept.value, 'g', 3) + "×"
          : kept.unit == Score::Unit::share ? sign + QString::number(std::abs(change) * 100, 'f', 2)
                                            : sign + QString::number(std::abs(change), 'g', 3))
      .toStdString();
}

void addScores(Rows& rows, const std::vector<Score>& kept, const std::vector<Score>& latest) {
  for (const Score& score : kept) {
    const auto other = std::ranges::find(latest, score.name, &Score::name);
    const bool both = other != latest.end();
    rows.push_back({score.name, valueText(score), both ? valueText(*other) : "",
                    both ? changeText(score, *other) : ""});
  }
  for (const Score& score : latest) {
    if (std::ranges::find(kept, score.name, &Score::name) == kept.end()) {
      rows.push_back({score.name, "", valueText(score), ""});
    }
  }
}

void addSettings(Rows& rows, const trace::RunBegin& kept, const trace::RunBegin& latest) {
  const auto add = [&](const std::string& name, const std::string& was, const std::string& is) {
    if (was != is) {
      rows.push_back({name, was, is, ""});
    }
  };
  const auto device = [](const trace::RunBegin& run) {
    return run.devices.empty() ? std::string{} : run.devices.front().id;
  };
  add("experiment", kept.experiment, latest.experiment);
  add("device", device(kept), device(latest));
  add("mode", kept.mode, latest.mode);
  for (const auto& [name, value] : kept.parameters) {
    if (const auto other = latest.parameters.find(name); other != latest.parameters.end()) {
      add(name, value, other->second);
    }
  }
}

/// Counts the scored pixels that only one of the maps has right, and says how far they differ.
std::string addPixels(Rows& rows, const ScenePictures& pictures, bool sameSplit) {
  std::uint64_t differing = 0;
  std::uint64_t onlyKept = 0;
  std::uint64_t onlyLatest = 0;
  const std::vector<std::uint8_t>& kept = pictures.kept->pixels;
  const std::vector<std::uint8_t>& latest = pictures.map->pixels;
  for (std::size_t pixel = 0; pixel < latest.size(); ++pixel) {
    if (kept[pixel] != latest[pixel]) {
      ++differing;
      const bool scored = pictures.isScored(pixel);
      onlyKept += scored && kept[pixel] == pictures.truth->pixels[pixel] ? 1 : 0;
      onlyLatest += scored && latest[pixel] == pictures.truth->pixels[pixel] ? 1 : 0;
    }
  }
  if (pictures.truth && sameSplit) {
    rows.push_back(
        {"Pixels right only here", units::count(onlyKept), units::count(onlyLatest), ""});
  }
  return "The maps differ in " + units::count(differing) + " of " + units::count(latest.size()) +
         " pixels.";
}

}  // namespace

KeptResult::KeptResult(const trace::Pass& pass)
    : run_(pass.runs.front()),
      begin_(pass.runs.front()->begin()),
      results_(pass.results),
      map_(pass.maps.empty() ? nullptr : pass.maps.back()) {}

bool KeptResult::isOf(const trace::Pass& pass) const {
  return !pass.runs.empty() && pass.runs.front() == run_.lock();
}

bool KeptResult::isForeignTo(const trace::Results& results) const {
  const auto name = [](const trace::Results& of) { return of.dataset ? of.dataset->name : ""; };
  return name(results) != name(results_);
}

trace::PlotPtr KeptResult::beside(const trace::PlotPtr& plot) {
  const auto kept = std::ranges::find_if(results_.plots, [&](const trace::PlotPtr& other) {
    return other != plot && other->title == plot->title && other->x_label == plot->x_label &&
           other->y_label == plot->y_label;
  });
  if (kept == results_.plots.end()) {
    return plot;
  }
  auto& [from, to] = joined_[plot->title];
  if (std::exchange(from, plot) != plot) {
    trace::Plot both = *plot;
    for (trace::Series series : (*kept)->series) {
      series.name += " (kept)";
      both.series.push_back(std::move(series));
    }
    to = std::make_shared<const trace::Plot>(std::move(both));
  }
  return to;
}

std::shared_ptr<const trace::Table> KeptResult::compare(const trace::Pass& latest) {
  const trace::Results& results = latest.results;
  const trace::ImagePtr map = latest.maps.empty() ? nullptr : latest.maps.back();
  const std::vector<std::shared_ptr<const void>> sources{latest.runs.front(), map,
                                                         results.truth,       results.split,
                                                         results.comparison,  confusionOf(results)};
  if (std::exchange(comparedWith_, sources) == sources) {
    return table_;
  }
  const trace::RunBegin& begin = latest.runs.front()->begin();
  trace::Table table{.title = "Kept and latest", .columns = {"", "Kept", "Latest", "Change"}};
  addSettings(table.rows, begin_, begin);
  // A metric may have a parameter's name, as "iterations" has.
  if (!table.rows.empty()) {
    table.rows.push_back({"Results"});
  }
  const Scores was = scoresOf(results_, begin_);
  const Scores is = scoresOf(results, begin);
  addScores(table.rows, was.totals, is.totals);

  const bool sameSplit = results.split && results_.split
                             ? results.split->pixels == results_.split->pixels
                             : results.split == results_.split;
  const ScenePictures pictures =
      ScenePictures{.map = map, .truth = results.truth, .split = results.split, .kept = map_}
          .congruent();
  if (pictures.map && pictures.kept) {
    table.note = addPixels(table.rows, pictures, sameSplit);
  }
  if (!sameSplit) {
    table.note = "The splits differ, so the scores are of different test pixels. " + table.note;
  }
  if (!was.byClass.empty() || !is.byClass.empty()) {
    table.rows.push_back({"Producer's accuracy"});
    addScores(table.rows, was.byClass, is.byClass);
  }
  table_ = std::make_shared<const trace::Table>(std::move(table));
  return table_;
}

}  // namespace cagtp::ui
