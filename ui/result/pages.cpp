#include "ui/result/pages.hpp"

#include <algorithm>
#include <set>

#include "ui/common/metric_text.hpp"
#include "ui/common/text.hpp"
#include "ui/result/learning/kept_result.hpp"

namespace cagtp::ui {

TablePtr figuresTable(const trace::Comparison& comparison) {
  std::vector<trace::ModeResult> modes = comparison.modes;
  std::erase_if(modes, [](const trace::ModeResult& mode) { return !mode.unavailable.empty(); });
  trace::Table table{.title = "Figures", .columns = {""}};
  std::set<std::string> metrics;
  bool predicts = false;
  for (const trace::ModeResult& mode : modes) {
    table.columns.push_back(mode.mode);
    predicts = predicts || mode.predicted_seconds > 0;
    for (const auto& [name, value] : mode.metrics) {
      metrics.insert(name);
    }
  }
  using Mode = const trace::ModeResult&;
  const auto add = [&](const std::string& name, const auto& cellOf) {
    std::vector<std::string>& row = table.rows.emplace_back(1, name);
    std::ranges::transform(modes, std::back_inserter(row), cellOf);
  };
  const auto time = [](double seconds) { return seconds > 0 ? units::duration(seconds) : ""; };
  add("Time", [&](Mode mode) { return time(mode.seconds); });
  add("Fastest", [&](Mode mode) { return time(mode.fastest); });
  add("Slowest", [&](Mode mode) { return time(mode.slowest); });
  if (predicts) {
    add("Predicted", [&](Mode mode) { return time(mode.predicted_seconds); });
  }
  add("Result", [](Mode mode) { return mode.verified ? "checked" : "wrong"; });
  add("Repeats", [](Mode mode) { return units::count(mode.repeats); });
  add("Tasks", [](Mode mode) { return units::count(mode.tasks); });
  add("Time per task", [&](Mode mode) {
    return time(mode.tasks > 0 ? mode.seconds / static_cast<double>(mode.tasks) : 0);
  });
  for (const std::string& name : metrics) {
    const trace::MetricInfo metric = metricOf(comparison, name);
    add(metric.label, [&](Mode mode) {
      const auto found = mode.metrics.find(name);
      return found == mode.metrics.end() ? "" : metricText(metric, found->second).toStdString();
    });
  }
  return std::make_shared<const trace::Table>(std::move(table));
}

std::vector<Page> pagesOf(const trace::Pass& pass, const TablePtr& figures, KeptResult* kept) {
  const trace::Results& results = pass.results;
  std::vector<Page> pages;
  const auto add = [&](QString title, const QString& note, auto content) {
    title = title.isEmpty() ? QObject::tr("Untitled") : title.simplified();
    while (std::ranges::find(pages, title, &Page::title) != pages.end()) {
      title += "′";
    }
    pages.push_back({title, note, std::move(content)});
  };
  const auto addTitled = [&](const auto& found) {
    add(text(found->title), text(found->note), found);
  };
  for (const TablePtr& table : results.tables) {
    if (table->of_dataset) {
      addTitled(table);
    }
  }
  if (results.scatter) {
    add(QObject::tr("Scatter"), {}, results.scatter);
  }
  for (const trace::PlotPtr& plot : results.plots) {
    addTitled(kept != nullptr && plot->title != spectrumTitle ? kept->beside(plot) : plot);
  }
  std::ranges::for_each(results.heat_maps, addTitled);
  for (const TablePtr& table : results.tables) {
    if (!table->of_dataset) {
      addTitled(table);
    }
  }
  if (!pass.runs.empty() && !pass.runs.front()->begin().cycles &&
      (results.split || results.confidence)) {
    const trace::RunPtr& run = pass.runs.front();
    add(QObject::tr("Time by layer"),
        QObject::tr("How long any task of a layer ran in mode %1, and on how much of the device.")
                .arg(text(run->begin().mode)) +
            (run->dropped() > 0 ? QObject::tr(" It leaves out %1 whose records were not kept.")
                                      .arg(countText(run->dropped(), "task"))
                                : QString{}),
        run);
  }
  if (figures) {
    addTitled(figures);
  }
  if (kept != nullptr && !pass.runs.empty()) {
    addTitled(kept->compare(pass));
  }
  return pages;
}

/// The titles, with the page that says most first.
QStringList byInterest(std::vector<Page> pages, bool besidePictures, bool compares) {
  const QString comparison = compares ? pages.back().title : QString{};
  std::ranges::stable_sort(pages, {}, [&](const Page& page) {
    const auto* scatter = std::get_if<ScatterPtr>(&page.content);
    const auto* table = std::get_if<TablePtr>(&page.content);
    const auto* heatMap = std::get_if<HeatMapPtr>(&page.content);
    // A search is there only because the user asked for it.
    if (heatMap != nullptr && (*heatMap)->role != trace::HeatMap::Role::confusion) {
      return 1;
    }
    if (page.title == comparison) {
      return 0;
    }
    if (scatter != nullptr) {
      return (*scatter)->groups.empty() ? 8 : besidePictures ? 5 : 2;
    }
    if (table != nullptr) {
      return (*table)->of_dataset ? 7 : 6;
    }
    return heatMap != nullptr ? 4 : page.isPlot() && page.title != spectrumTitle ? 3 : 9;
  });
  // Two plots say less than a plot and a page of another kind.
  if (pages.size() > 2 && pages[0].isPlot()) {
    std::stable_partition(pages.begin() + 1, pages.end(), [](const Page& page) {
      return std::holds_alternative<HeatMapPtr>(page.content);
    });
  }
  QStringList titles;
  for (const Page& page : pages) {
    titles << page.title;
  }
  return titles;
}

}  // namespace cagtp::ui
