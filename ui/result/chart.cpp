#include "ui/result/chart.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <set>
#include <utility>

#include <qcustomplot.h>

#include "ui/common/text.hpp"
#include "ui/common/theme.hpp"
#include "ui/common/widgets.hpp"

namespace cagtp::ui {
namespace {

constexpr int mostMarkedPoints = 16;
constexpr int tickWidth = 56;
constexpr double tipReach = 24;

template <class Ticker>
class ReadableTicker : public Ticker {
 public:
  explicit ReadableTicker(const QCPAxis& axis) : axis_(axis) {}

  /// A tick whose label would run into the one before goes without.
  void generate(const QCPRange& range, const QLocale& locale, QChar format, int precision,
                QVector<double>& ticks, QVector<double>* subTicks,
                QVector<QString>* labels) override {
    Ticker::generate(range, locale, format, precision, ticks, subTicks, labels);
    const QFontMetrics metrics{axis_.tickLabelFont()};
    const bool across = axis_.orientation() == Qt::Horizontal;
    double free = std::numeric_limits<double>::lowest();
    for (qsizetype at = 0; labels != nullptr && at < labels->size(); ++at) {
      const double middle = axis_.coordToPixel(ticks[at]) * (across ? 1 : -1);
      const double half =
          (across ? metrics.horizontalAdvance((*labels)[at] + ' ') : metrics.ascent()) / 2.0;
      if (middle - half < free) {
        (*labels)[at].clear();
      } else {
        free = middle + half;
      }
    }
  }

 protected:
  QString getTickLabel(double tick, const QLocale&, QChar, int) override {
    return numberText(tick);
  }

 private:
  const QCPAxis& axis_;
};

void styleAxis(QCPAxis* axis, int ticks, const QFont& font) {
  const bool logarithmic = axis->scaleType() == QCPAxis::stLogarithmic;
  // A range that short may hold no power of ten at all.
  if (logarithmic && axis->range().upper > 20 * axis->range().lower) {
    axis->setTicker(QSharedPointer<ReadableTicker<QCPAxisTickerLog>>::create(*axis));
  } else {
    axis->setTicker(QSharedPointer<ReadableTicker<QCPAxisTicker>>::create(*axis));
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

QCPGraph* addSeries(QCustomPlot& chart, const trace::Plot& plot, const trace::Series& series) {
  QCPGraph* graph = chart.addGraph();
  graph->setName(text(series.name) + (series.predicted ? ", predicted" : ""));
  QVector<QCPGraphData> points;
  for (std::size_t index = 0; index < std::min(series.x.size(), series.y.size()); ++index) {
    const double x = series.x[index];
    const double y = series.y[index];
    // A NaN breaks the line, which would otherwise pass for values that were never measured.
    const bool drawable = std::isnan(y) || (std::isfinite(y) && (!plot.log_y || y > 0));
    if (drawable && std::isfinite(x) && (!plot.log_x || x > 0)) {
      points.emplace_back(x, y);
    }
  }
  graph->data()->set(points);
  return graph;
}

void styleAsLine(QCPGraph& graph, const QColor& color, bool predicted) {
  graph.setPen(QPen{color, predicted ? 1.2 : 1.6, predicted ? Qt::DashLine : Qt::SolidLine});
  const auto missing = [&](int at) {
    return at < 0 || at >= graph.dataCount() || std::isnan(graph.dataMainValue(at));
  };
  // No line shows a point between two gaps.
  bool lone = false;
  for (int at = 0; at < graph.dataCount(); ++at) {
    lone = lone || (!missing(at) && missing(at - 1) && missing(at + 1));
  }
  if (!predicted && (lone || graph.dataCount() <= mostMarkedPoints)) {
    graph.setScatterStyle({QCPScatterStyle::ssDisc, 4});
  }
}

/// The more room a point has, the larger it is. A rim is slow to draw, so small ones seldom get
/// one.
void styleAsPoints(QCPGraph& graph, const QColor& color, double areaPerPoint) {
  const double size = std::clamp(std::sqrt(areaPerPoint) / 2.8, 2.2, 7.0);
  graph.setLineStyle(QCPGraph::lsNone);
  graph.setAdaptiveSampling(false);
  const bool faint = std::abs(qGray(color.rgb()) - qGray(theme().surface.rgb())) < 40;
  graph.setPen(size > 4 || faint ? QPen{mix(color, theme().text, 0.35), 0.6} : QPen{Qt::NoPen});
  graph.setScatterStyle({QCPScatterStyle::ssCircle, graph.pen(), color, size});
}

}  // namespace

QString numberText(double value) {
  const char* prefixes[] = {"", " k", " M", " G", " T"};
  std::size_t step = 0;
  for (; std::abs(value) >= (step == 0 ? 1e4 : 1e3) && step + 1 < std::size(prefixes); ++step) {
    value /= 1000;
  }
  return QString::number(value, 'g', 5) + prefixes[step];
}

Chart::Chart() : chart_(new QCustomPlot) {
  chart_->setMinimumSize(120, 60);
  chart_->axisRect()->setMinimumMargins({4, 6, 20, 4});
  chart_->setInteractions(QCP::iRangeDrag | QCP::iRangeZoom);
  auto* column = new QVBoxLayout(this);
  column->setContentsMargins({});
  column->addWidget(chart_);

  // Ticks are chosen before the layout, when the axes still have their earlier lengths.
  connect(chart_, &QCustomPlot::afterReplot, this, [this] {
    if (std::exchange(axesSize_, chart_->axisRect()->size()) != chart_->axisRect()->size()) {
      chart_->replot(QCustomPlot::rpQueuedReplot);
    }
  });
  connect(chart_, &QCustomPlot::mouseMove, this, [this](const QMouseEvent* event) {
    zoomed_ = zoomed_ || event->buttons() != Qt::NoButton;
    showValue(event->pos());
  });
  connect(chart_, &QCustomPlot::mouseWheel, this, [this] { zoomed_ = true; });
  connect(chart_, &QCustomPlot::mouseDoubleClick, this, [this] {
    fit();
    chart_->replot(QCustomPlot::rpQueuedReplot);
  });
}

void Chart::draw(const trace::Plot& plot, const Look& look) {
  chart_->clearGraphs();
  chart_->setBackground(QBrush{theme().surface});
  chart_->setBufferDevicePixelRatio(devicePixelRatioF());
  double points = 1;
  for (const trace::Series& series : plot.series) {
    points += static_cast<double>(series.x.size());
  }
  for (std::size_t index = 0; index < plot.series.size(); ++index) {
    QCPGraph& graph = *addSeries(*chart_, plot, plot.series[index]);
    if (look.points) {
      styleAsPoints(graph, look.colors[index], width() * (height() / points));
    } else {
      styleAsLine(graph, look.colors[index], plot.series[index].predicted);
    }
  }

  const bool same =
      title_ == text(plot.title) && xLabel_ == text(plot.x_label) && yLabel_ == text(plot.y_label);
  title_ = text(plot.title);
  xLabel_ = text(plot.x_label);
  yLabel_ = text(plot.y_label);
  chart_->xAxis->setLabel(look.xLabel ? xLabel_ : QString{});
  chart_->yAxis->setLabel(look.yLabel ? yLabel_ : QString{});
  chart_->xAxis->setScaleType(plot.log_x ? QCPAxis::stLogarithmic : QCPAxis::stLinear);
  chart_->yAxis->setScaleType(plot.log_y ? QCPAxis::stLogarithmic : QCPAxis::stLinear);
  if (!same || !zoomed_) {
    fit();
  }
  styleAxis(chart_->xAxis, 5, smallFont(*this));
  tickAtSizes(chart_->xAxis, plot, static_cast<std::size_t>(std::max(2, width() / tickWidth)));
  styleAxis(chart_->yAxis, std::clamp(height() / 45, 2, 6), smallFont(*this));
  chart_->replot(QCustomPlot::rpQueuedReplot);
}

void Chart::fit() {
  zoomed_ = false;
  chart_->rescaleAxes();
  chart_->xAxis->scaleRange(1.03);
  chart_->yAxis->scaleRange(1.1);
}

void Chart::showValue(const QPoint& position) {
  QString tip;
  double nearest = tipReach;
  for (int index = 0; index < chart_->graphCount(); ++index) {
    const QCPGraph* graph = chart_->graph(index);
    for (int point = 0; point < graph->dataCount(); ++point) {
      const double distance = QLineF{graph->dataPixelPosition(point), position}.length();
      if (distance < nearest) {
        nearest = distance;
        tip = QString{"%1\n%2: %3\n%4: %5"}.arg(graph->name(), xLabel_,
                                                numberText(graph->dataMainKey(point)), yLabel_,
                                                numberText(graph->dataMainValue(point)));
      }
    }
  }
  showTip(chart_, chart_->mapToGlobal(position), tip);
}

}  // namespace cagtp::ui
