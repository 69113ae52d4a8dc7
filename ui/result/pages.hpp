#pragma once

#include <QStringList>
#include <variant>
#include <vector>

#include "ui/result/learning/heat_map_view.hpp"

/// Which pages a pass has.
namespace cagtp::ui {

class KeptResult;

using TablePtr = std::shared_ptr<const trace::Table>;
using ScatterPtr = std::shared_ptr<const trace::Scatter>;

inline constexpr auto spectrumTitle = "Spectrum";

/// One thing that a run found. A run itself stands for its time by layer.
struct Page {
  QString title;  // unique among a panel's pages
  QString note;
  std::variant<trace::PlotPtr, ScatterPtr, HeatMapPtr, TablePtr, trace::RunPtr> content;

  [[nodiscard]] bool isPlot() const { return std::holds_alternative<trace::PlotPtr>(content); }
};

/// A column for each mode that ran: its times, its tasks and the experiment's metrics.
TablePtr figuresTable(const trace::Comparison& comparison);

/// `figures` and `kept` may be null. The comparison with `kept` comes last.
std::vector<Page> pagesOf(const trace::Pass& pass, const TablePtr& figures, KeptResult* kept);

/// The titles, with the page that says most first.
QStringList byInterest(std::vector<Page> pages, bool besidePictures, bool compares);

}  // namespace cagtp::ui
