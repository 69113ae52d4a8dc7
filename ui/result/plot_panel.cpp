#include "ui/result/plot_panel.hpp"

#include <QBoxLayout>
#include <QEvent>
#include <algorithm>
#include <utility>

#include "ui/common/text.hpp"
#include "ui/common/theme.hpp"
#include "ui/common/widgets.hpp"
#include "ui/result/chart.hpp"

namespace cagtp::ui {
namespace {

// Lower than this, a panel has no room for a label under the horizontal axis.
constexpr int roomyHeight = 200;

/// "iteration", but "SMO iterations".
QString midSentence(const QString& label) {
  return label.size() > 1 && label[1].isLower() ? label[0].toLower() + label.mid(1) : label;
}

}  // namespace

PlotPanel::PlotPanel() : axes_(new ElidedLabel(2)), chart_(new Chart), legend_(new Legend(2)) {
  axes_->setFont(smallFont(*this));
  auto* column = new QVBoxLayout(this);
  column->setContentsMargins({});
  column->setSpacing(1);
  column->addWidget(axes_);
  column->addWidget(chart_, 1);
  column->addWidget(legend_);
}

void PlotPanel::setPlot(const trace::PlotPtr& plot) {
  if (std::exchange(plot_, plot) != plot) {
    draw();
  }
}

bool PlotPanel::event(QEvent* event) {
  if (event->type() == QEvent::Resize || event->type() == QEvent::PaletteChange) {
    draw();
  }
  return QWidget::event(event);
}

void PlotPanel::draw() {
  if (!plot_) {
    return;
  }
  const trace::Plot& plot = *plot_;
  const bool roomy = height() >= roomyHeight;
  Chart::Look look{.xLabel = roomy};
  std::vector<Legend::Entry> entries;
  for (const trace::Series& series : plot.series) {
    auto entry = std::ranges::find(entries, text(series.name), &Legend::Entry::name);
    if (entry == entries.end()) {
      const QColor color = modeColor(series.name, static_cast<int>(entries.size()));
      entry = entries.insert(entry, {text(series.name), color});
    }
    look.colors.push_back(entry->fill);
  }
  if (std::ranges::any_of(plot.series, &trace::Series::predicted)) {
    entries.push_back({tr("dashed: predicted"), theme().surface, theme().muted});
  }
  legend_->setEntries(entries.size() > 1 ? std::move(entries) : std::vector<Legend::Entry>{});
  legend_->setMostLines(roomy ? 3 : 1);
  axes_->setLine(roomy ? text(plot.y_label)
                       : tr("%1, by %2").arg(text(plot.y_label), midSentence(text(plot.x_label))));
  chart_->draw(plot, look);
}

}  // namespace cagtp::ui
