#include "ui/result/plot_panel.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include <qcustomplot.h>

#include "ui/common/text.hpp"
#include "ui/common/theme.hpp"
#include "ui/common/widgets.hpp"

namespace cagtp::ui {
namespace {

// Lower than this, a panel has no room for a note or for a label under the horizontal axis.
constexpr int roomyHeight = 260;
constexpr int mostMarkedPoints = 16;
constexpr int tickWidth = 56;
constexpr double tipReach = 24;

QString numberText(double value) {
  const char* prefixes[] = {"", " k", " M", " G", " T"};
  std::size_t step = 0;
  for (; std::abs(value) >= (step == 0 ? 1e4 : 1e3) && step + 1 < std::size(prefixes); ++step) {
    value /= 1000;
  }
  return QString::number(value, 'g', 5) + prefixes[step];
}

template <class Ticker>
class ReadableTicker : public Ticker {
 protected:
  QString getTickLabel(double tick, const QLocale&, QChar, int) override {
    return numberText(tick);
  }
};

void styleAxis(QCPAxis* axis, bool logarithmic, int ticks, const QFont& font) {
  axis->setScaleType(logarithmic ? QCPAxis::stLogarithmic : QCPAxis::stLinear);
  axis->rescale();
  // A range that short may hold no power of ten at all.
  if (logarithmic && axis->range().upper > 20 * axis->range().lower) {
    axis->setTicker(QSharedPointer<ReadableTicker<QCPAxisTickerLog>>::create());
  } else {
    axis->setTicker(QSharedPointer<ReadableTicker<QCPAxisTicker>>::create());
  }
  axis->ticker()->setTickCount(ticks);
  // Otherwise the "e" of a label would be set as a power of ten.
  axis->setNumberFormat("g");
  axis->setLabelFont(font);
  axis->setTickLabelFont(font);
  axis->setLabelColor(theme().muted);
  axis->setTickLabelColor(theme().muted);
  axis->setLabelPadding(2);
  axis->setTickLabelPadding(3);
  axis->setPadding(1);
  axis->setBasePen(QPen{theme().line});
  axis->setTickPen(QPen{theme().line});
  axis->setSubTickPen(logarithmic ? QPen{theme().line} : QPen{Qt::NoPen});
  axis->grid()->setPen(QPen{theme().sunken});
  axis->grid()->setZeroLinePen(QPen{theme().line});
}

/// A sweep has a few whole sizes, which make better ticks than the powers of ten between them.
void tickAtSizes(QCPAxis* axis, const trace::Plot& plot, std::size_t mostTicks) {
  std::set<double> sizes;
  for (const trace::Series& series : plot.series) {
    for (const double x : series.x) {
      if (x < 1 || x >= 1e6 || x != std::floor(x)) {
        return;
      }
      sizes.insert(x);
    }
  }
  if (!plot.log_x || sizes.size() < 2 || sizes.size() > mostMarkedPoints) {
    return;
  }
  const double gap = std::pow(*sizes.rbegin() / *sizes.begin(), 1 / static_cast<double>(mostTicks));
  const auto ticker = QSharedPointer<QCPAxisTickerText>::create();
  double free = 0;
  for (const double size : sizes) {
    if (size >= free) {
      ticker->addTick(size, countText(static_cast<std::uint64_t>(size)));
      free = size * gap;
    }
  }
  axis->setTicker(ticker);
}

void addSeries(QCustomPlot& chart, const trace::Plot& plot, const trace::Series& series,
               const QColor& color) {
  QCPGraph* graph = chart.addGraph();
  graph->setName(text(series.name) + (series.predicted ? ", predicted" : ""));
  for (std::size_t index = 0; index < std::min(series.x.size(), series.y.size()); ++index) {
    const double x = series.x[index];
    const double y = series.y[index];
    if (std::isfinite(x) && std::isfinite(y) && (!plot.log_x || x > 0) && (!plot.log_y || y > 0)) {
      graph->addData(x, y);
    }
  }
  graph->setPen(
      QPen{color, series.predicted ? 1.2 : 1.6, series.predicted ? Qt::DashLine : Qt::SolidLine});
  if (!series.predicted && graph->dataCount() <= mostMarkedPoints) {
    graph->setScatterStyle({QCPScatterStyle::ssDisc, 4});
  }
}

}  // namespace

PlotPanel::PlotPanel()
    : tabs_(new QTabBar),
      axes_(new ElidedLabel),
      chart_(new QCustomPlot),
      legend_(new Legend(2)),
      note_(plainLabel({}, "muted")) {
  tabs_->setExpanding(false);
  tabs_->setElideMode(Qt::ElideRight);
  tabs_->setAccessibleName(tr("Plot"));
  tabs_->setAutoHide(true);
  axes_->setFont(smallFont(*this));
  axes_->setContentsMargins(0, 3, 0, 0);
  note_->setFont(smallFont(*this));
  chart_->setMinimumHeight(60);
  chart_->axisRect()->setMinimumMargins({4, 6, 20, 4});

  auto* column = new QVBoxLayout(this);
  column->setContentsMargins({});
  column->setSpacing(1);
  column->addWidget(tabs_);
  column->addWidget(axes_);
  column->addWidget(chart_, 1);
  column->addWidget(legend_);
  column->addWidget(note_);

  connect(tabs_, &QTabBar::currentChanged, this, &PlotPanel::showCurrent);
  connect(chart_, &QCustomPlot::mouseMove, this,
          [this](const QMouseEvent* event) { showValue(event->pos()); });
}

void PlotPanel::setPlots(const std::vector<trace::PlotPtr>& plots) {
  if (plots == plots_) {
    return;
  }
  const QSignalBlocker quiet{tabs_};
  while (std::cmp_greater(tabs_->count(), plots.size())) {
    tabs_->removeTab(tabs_->count() - 1);
  }
  int index = 0;
  for (const trace::PlotPtr& plot : plots) {
    if (index == tabs_->count()) {
      tabs_->addTab({});
    }
    tabs_->setTabText(index, text(plot->title).replace('&', "&&"));
    tabs_->setTabToolTip(index, plainTip(text(plot->title + ". " + plot->note)));
    if (std::ranges::find(plots_, plot) == plots_.end() && std::exchange(raiseNext_, false)) {
      tabs_->setCurrentIndex(index);
    }
    ++index;
  }
  plots_ = plots;
  showCurrent();
}

bool PlotPanel::event(QEvent* event) {
  if (event->type() == QEvent::Resize || event->type() == QEvent::PaletteChange) {
    draw();
  }
  return QWidget::event(event);
}

void PlotPanel::showCurrent() {
  const int index = tabs_->currentIndex();
  const trace::PlotPtr current = index < 0 ? nullptr : plots_[static_cast<std::size_t>(index)];
  if (std::exchange(drawn_, current) != current) {
    draw();
  }
}

void PlotPanel::draw() {
  if (!drawn_) {
    return;
  }
  const trace::Plot& plot = *drawn_;
  chart_->clearGraphs();
  chart_->setBackground(QBrush{theme().surface});
  chart_->setBufferDevicePixelRatio(devicePixelRatioF());

  std::vector<Legend::Entry> entries;
  for (const trace::Series& series : plot.series) {
    auto entry = std::ranges::find(entries, text(series.name), &Legend::Entry::name);
    if (entry == entries.end()) {
      const QColor color = modeColor(series.name, static_cast<int>(entries.size()));
      entry = entries.insert(entry, {text(series.name), color});
    }
    addSeries(*chart_, plot, series, entry->fill);
  }
  if (std::ranges::any_of(plot.series, &trace::Series::predicted)) {
    entries.push_back({tr("dashed: predicted"), theme().surface, theme().muted});
  }
  legend_->setEntries(entries.size() > 1 ? std::move(entries) : std::vector<Legend::Entry>{});
  note_->setText(text(plot.note));

  const bool roomy = height() >= roomyHeight;
  note_->setVisible(roomy && !plot.note.empty());
  legend_->setMostLines(roomy ? 3 : 1);
  axes_->setLine(roomy ? text(plot.title + "  ·  " + plot.y_label)
                       : tr("%1, by %2").arg(text(plot.y_label), text(plot.x_label)));
  chart_->xAxis->setLabel(roomy ? text(plot.x_label) : QString{});
  styleAxis(chart_->xAxis, plot.log_x, 5, smallFont(*this));
  tickAtSizes(chart_->xAxis, plot, static_cast<std::size_t>(std::max(2, width() / tickWidth)));
  styleAxis(chart_->yAxis, plot.log_y, std::clamp(height() / 60, 2, 6), smallFont(*this));
  chart_->xAxis->scaleRange(1.03);
  chart_->yAxis->scaleRange(1.1);
  chart_->replot(QCustomPlot::rpQueuedReplot);
}

void PlotPanel::showValue(const QPoint& position) {
  QString tip;
  double nearest = tipReach;
  for (int index = 0; drawn_ && index < chart_->graphCount(); ++index) {
    const QCPGraph* graph = chart_->graph(index);
    for (int point = 0; point < graph->dataCount(); ++point) {
      const double distance = QLineF{graph->dataPixelPosition(point), position}.length();
      if (distance < nearest) {
        nearest = distance;
        tip = QString{"%1\n%2: %3\n%4: %5"}.arg(
            graph->name(), text(drawn_->x_label), numberText(graph->dataMainKey(point)),
            text(drawn_->y_label), numberText(graph->dataMainValue(point)));
      }
    }
  }
  showTip(chart_, chart_->mapToGlobal(position), tip);
}

}  // namespace cagtp::ui
