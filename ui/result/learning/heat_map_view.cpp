#include "ui/result/learning/heat_map_view.hpp"

#include <QMouseEvent>
#include <QPainter>
#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include "ui/common/class_legend.hpp"
#include "ui/common/name_set.hpp"
#include "ui/common/text.hpp"
#include "ui/common/theme.hpp"

namespace cagtp::ui {
namespace {

constexpr int gap = 4;
constexpr int swatch = 7;
constexpr int smallestText = 8;  // in pixels
constexpr QSizeF largestCell{72, 44};

QString valueText(double value) {
  return value == std::floor(value) && std::abs(value) < 1e9 ? QString::number(value, 'f', 0)
                                                             : QString::number(value, 'g', 3);
}

QString shareText(double share, int decimals) {
  return std::isfinite(share) ? QString::number(share * 100, 'f', decimals) : QString{"–"};
}

/// Writes the words smaller if they must be, and not at all if that is not enough.
void writeIn(QPainter& painter, const QRectF& box, const QString& words) {
  const QFont usual = painter.font();
  for (QFont font = usual; font.pixelSize() >= smallestText;
       font.setPixelSize(font.pixelSize() - 1)) {
    // The smallest text is narrowed, so that a gap stays between neighbours.
    const double fit = (box.width() - 3) / std::max(1, QFontMetrics{font}.horizontalAdvance(words));
    if (fit >= (font.pixelSize() > smallestText ? 1 : 0.65) &&
        font.pixelSize() <= box.height() + 1) {
      painter.save();
      painter.setFont(font);
      painter.translate(box.center());
      painter.scale(std::min(1.0, fit), 1);
      painter.drawText(box.translated(-box.center()),
                       Qt::AlignCenter | Qt::TextDontClip | Qt::TextSingleLine, words);
      painter.restore();
      return;
    }
  }
  if (const double count = QString{words}.remove(',').toDouble(); count >= 1000) {
    writeIn(painter, box, QString::number(count / 1000, 'f', 0) + 'k');
  }
}

}  // namespace

bool hasDiagonal(const trace::HeatMap& map) {
  return std::ranges::mismatch(map.rows, map.columns).in1 == map.rows.end();
}

Margins::Margins(const trace::HeatMap& map)
    : rows(map.rows.size()),
      columns(map.columns.size()),
      right(std::max(rows.size(), columns.size())) {
  for (std::size_t cell = 0; cell < map.values.size(); ++cell) {
    const std::size_t row = cell / columns.size();
    const std::size_t column = cell % columns.size();
    const double count = std::isfinite(map.values[cell]) ? map.values[cell] : 0;
    rows[row] += count;
    columns[column] += count;
    right[row] += row == column ? count : 0;
  }
}

HeatMapView::HeatMapView() {
  setMouseTracking(true);
  setFocusPolicy(Qt::StrongFocus);
  setMinimumHeight(70);
}

void HeatMapView::setMap(const HeatMapPtr& map, trace::ImagePtr truth) {
  truth_ = std::move(truth);
  const bool whole =
      map && !map->values.empty() && map->values.size() == map->rows.size() * map->columns.size();
  const HeatMapPtr before = std::exchange(map_, whole ? map : nullptr);
  if (before == map_) {
    return;
  }
  if (map_) {
    setAccessibleName(text(map_->title));
    margins_ = Margins{*map_};
    lowest_ = std::numeric_limits<double>::infinity();
    highest_ = -lowest_;
    for (const double value : map_->values) {
      lowest_ = std::isfinite(value) ? std::min(lowest_, value) : lowest_;
      highest_ = std::isfinite(value) ? std::max(highest_, value) : highest_;
    }
    arrange();
  }
  if (!before || !map_ || before->rows != map_->rows || before->columns != map_->columns) {
    choose(std::nullopt);
  }
  update();
}

void HeatMapView::choose(std::optional<QPoint> cell) {
  if (std::exchange(chosen_, cell) != cell) {
    update();
    emit chosenChanged();
  }
}

QSize HeatMapView::shape() const {
  return {static_cast<int>(map_->columns.size()), static_cast<int>(map_->rows.size())};
}

double HeatMapView::value(QPoint cell) const {
  return map_->values[static_cast<std::size_t>(cell.y()) * map_->columns.size() +
                      static_cast<std::size_t>(cell.x())];
}

QString HeatMapView::nameOf(const std::vector<std::string>& names, int index) const {
  return text(names[static_cast<std::size_t>(index)]).simplified();
}

QRectF HeatMapView::cellRect(QPoint cell) const {
  const QSizeF size{grid_.width() / shape().width(), grid_.height() / shape().height()};
  return {grid_.topLeft() + QPointF{cell.x() * size.width(), cell.y() * size.height()}, size};
}

std::optional<QPoint> HeatMapView::cellAt(QPointF point) const {
  if (!map_ || !grid_.contains(point)) {
    return std::nullopt;
  }
  const QSizeF size = cellRect({}).size();
  point -= grid_.topLeft();
  return QPoint{std::min(static_cast<int>(point.x() / size.width()), shape().width() - 1),
                std::min(static_cast<int>(point.y() / size.height()), shape().height() - 1)};
}

QString HeatMapView::describe(QPoint cell) const {
  const double own = value(cell);
  QString amount = std::isfinite(own) ? QString::number(own, 'g', 9) : tr("none yet");
  if (isConfusion()) {
    amount += tr(", which is %1% of the row and %2% of the column")
                  .arg(shareText(own / margins_.rows[static_cast<std::size_t>(cell.y())], 1),
                       shareText(own / margins_.columns[static_cast<std::size_t>(cell.x())], 1));
  }
  return QString{"%1: %2\n%3: %4\n%5: %6"}.arg(
      text(map_->row_label), nameOf(map_->rows, cell.y()), text(map_->column_label),
      nameOf(map_->columns, cell.x()), text(map_->value_label), amount);
}

QString HeatMapView::tipAt(QPointF point) const {
  if (const std::optional<QPoint> cell = cellAt(point)) {
    return describe(*cell);
  }
  if (const auto beside = cellAt({grid_.left(), point.y()}); beside && point.x() < grid_.left()) {
    return nameOf(map_->rows, beside->y());
  }
  const auto below = cellAt({point.x(), grid_.top()});
  return below && point.y() < grid_.top() ? nameOf(map_->columns, below->x()) : QString{};
}

QColor HeatMapView::colorOf(QPoint cell) const {
  const double own = value(cell);
  if (!std::isfinite(own) || (isConfusion() && own <= 0)) {
    return mix(theme().surface, theme().sunken, 0.7);
  }
  if (!isConfusion()) {
    return rampColor(highest_ > lowest_ ? (own - lowest_) / (highest_ - lowest_) : 0.5);
  }
  // The root lets a few errors show in a large class.
  const double share =
      std::sqrt(own / std::max(own, margins_.rows[static_cast<std::size_t>(cell.y())]));
  return mix(theme().surface, cell.x() == cell.y() ? theme().accent : theme().bad,
             0.12 + 0.88 * share);
}

void HeatMapView::arrange() {
  const int usual = QFontInfo{smallFont(*this)}.pixelSize();
  const int linesAround = 3;
  font_ = font();
  font_.setPixelSize(std::clamp(height() / (shape().height() + linesAround) - 2, smallestText,
                                std::max(smallestText, usual)));
  const QFontMetrics metrics{font_};
  int names = metrics.horizontalAdvance(isConfusion() ? tr("user's, %") : text(map_->row_label));
  for (int row = 0; row < shape().height(); ++row) {
    names = std::max(
        names, metrics.horizontalAdvance((isConfusion() ? "00 " : "") + nameOf(map_->rows, row)) +
                   swatch + gap);
  }
  const int right = metrics.horizontalAdvance(isConfusion() ? "100.0" : "0.0000 ") +
                    (isConfusion() ? 2 : 5) * gap;
  // The names take a quarter, and whatever the cells can spare.
  const int spare = width() - right - shape().width() * metrics.horizontalAdvance("000");
  const int left = std::min(names, std::max(width() / 4, spare)) + gap;
  const int line = metrics.height();
  const QSizeF size = QSizeF(width() - left - right, height() - linesAround * line)
                          .boundedTo({largestCell.width() * shape().width(),
                                      largestCell.height() * shape().height()})
                          .expandedTo({1, 1});
  grid_ = {QPointF{left + std::floor((width() - left - right - size.width()) / 2), 2.0 * line},
           size};
}

void HeatMapView::resizeEvent(QResizeEvent*) {
  if (map_) {
    arrange();
  }
}

void HeatMapView::mousePressEvent(QMouseEvent* event) {
  const std::optional<QPoint> cell = cellAt(event->position());
  choose(cell == chosen_ ? std::nullopt : cell);
}

void HeatMapView::mouseMoveEvent(QMouseEvent* event) {
  showTip(this, event->globalPosition().toPoint(), tipAt(event->position()));
}

void HeatMapView::keyPressEvent(QKeyEvent* event) {
  const QPoint move = arrowOf(*event);
  if (!map_ || move.isNull()) {
    QWidget::keyPressEvent(event);
  } else if (const QPoint next = chosen_ ? *chosen_ + move : QPoint{};
             QRect{{}, shape()}.contains(next)) {
    choose(next);
  }
}

void HeatMapView::paintEvent(QPaintEvent*) {
  if (!map_) {
    return;
  }
  QPainter painter{this};
  painter.setFont(font_);
  paintCells(painter);
  painter.setPen(theme().muted);
  paintNames(painter);
  if (isConfusion()) {
    paintAccuracies(painter);
  } else {
    paintScale(painter);
  }
  if (chosen_) {
    painter.setPen(QPen{theme().text, 2});
    painter.drawRect(cellRect(*chosen_));
  }
}

void HeatMapView::paintCells(QPainter& painter) const {
  const double seam = cellRect({}).height() > 5 ? 1 : 0;
  for (int row = 0; row < shape().height(); ++row) {
    for (int column = 0; column < shape().width(); ++column) {
      const QPoint cell{column, row};
      const QRectF box = cellRect(cell).adjusted(0, 0, -seam, -seam);
      const QColor color = colorOf(cell);
      painter.fillRect(box, color);
      if (const double own = value(cell); std::isfinite(own) && (own != 0 || !isConfusion())) {
        painter.setPen(inkOn(color));
        writeIn(painter, box.adjusted(0, 0, 0, 1), valueText(own));
      }
    }
  }
}

void HeatMapView::paintNames(QPainter& painter) const {
  const QFontMetrics metrics = painter.fontMetrics();
  const double line = metrics.height();
  const QSizeF cell = cellRect({}).size();
  int widest = 0;
  for (int column = 0; column < shape().width(); ++column) {
    widest = std::max(widest, metrics.horizontalAdvance(nameOf(map_->columns, column)));
  }
  // Where the columns have no room for their classes' names, the rows give each a number.
  const bool numbered = isConfusion() && widest > cell.width() && hasDiagonal(*map_);
  const auto number = [this](int index) {
    const auto at = static_cast<std::size_t>(index);
    return QString::number(at < map_->classes.size() ? map_->classes[at] : index + 1);
  };
  widest = numbered ? metrics.horizontalAdvance(number(shape().width() - 1)) : widest;
  const int columnStride = static_cast<int>(std::ceil((widest + 1) / cell.width()));
  for (int column = 0; column < shape().width(); column += std::max(1, columnStride)) {
    painter.drawText(QRectF{cellRect({column, 0}).left(), line, cell.width(), line},
                     Qt::AlignCenter | Qt::TextDontClip,
                     numbered ? number(column) : nameOf(map_->columns, column));
  }
  QStringList rows;
  for (int row = 0; row < shape().height(); ++row) {
    rows << nameOf(map_->rows, row);
  }
  const NameSet names{rows};
  const int rowStride = static_cast<int>(std::ceil((font_.pixelSize() - 1) / cell.height()));
  for (int row = 0; row < shape().height(); row += std::max(1, rowStride)) {
    QRectF box{0, cellRect({0, row}).top(), grid_.left() - gap, cell.height()};
    if (const auto at = static_cast<std::size_t>(row); at < map_->classes.size()) {
      painter.fillRect(
          QRectF{box.right() - swatch, box.center().y() - swatch / 2.0, swatch, swatch},
          classColor(map_->classes[at], truth_.get()));
      box.setRight(box.right() - swatch - gap);
    }
    const QString tail = numbered ? ' ' + number(row).rightJustified(2, QChar{0x2007}) : QString{};
    const int room = static_cast<int>(box.width()) - metrics.horizontalAdvance(tail);
    painter.drawText(box, Qt::AlignRight | Qt::AlignVCenter | Qt::TextDontClip,
                     names.fitted(nameOf(map_->rows, row), metrics, room) + tail);
  }
  painter.setPen(theme().text);
  // "producer's" reaches over the grid from the right.
  const double taken = isConfusion() ? metrics.horizontalAdvance(tr("producer's")) -
                                           metrics.horizontalAdvance("100.0")
                                     : 0;
  const QString heading = text(map_->column_label);
  const double end = grid_.right() - taken;
  const double start =
      std::clamp(end - metrics.horizontalAdvance(heading), 0.0, std::max(0.0, grid_.left()));
  painter.drawText(QRectF{start, 0, end - start, line}, Qt::AlignCenter | Qt::TextSingleLine,
                   metrics.elidedText(heading, Qt::ElideRight, qRound(end - start) + 1));
  painter.drawText(QRectF{0, line, grid_.left() - gap, line}, Qt::AlignRight,
                   text(map_->row_label));
  painter.setPen(theme().muted);
}

void HeatMapView::paintAccuracies(QPainter& painter) const {
  const double line = painter.fontMetrics().height();
  const double side = painter.fontMetrics().horizontalAdvance("100.0") + 2 * gap;
  for (int row = 0; row < shape().height(); ++row) {
    const QRectF box = cellRect({0, row});
    writeIn(painter, {grid_.right(), box.top(), side, box.height()},
            shareText(margins_.producers(static_cast<std::size_t>(row)), 1));
  }
  const double cell = cellRect({}).width();
  for (int column = 0; column < shape().width(); ++column) {
    writeIn(painter, {cellRect({column, 0}).left(), grid_.bottom(), cell, line},
            shareText(margins_.users(static_cast<std::size_t>(column)), cell >= side ? 1 : 0));
  }
  painter.drawText(QRectF{0, grid_.bottom(), grid_.left() - gap, line}, Qt::AlignRight,
                   tr("user's, %"));
  painter.drawText(QRectF{0, 0, grid_.right() + side, line}, Qt::AlignRight, tr("producer's"));
  writeIn(painter, {grid_.right(), line, side, line}, "%");
}

void HeatMapView::paintScale(QPainter& painter) const {
  if (lowest_ > highest_) {
    return;
  }
  const QRectF bar{grid_.right() + gap, grid_.top(), 2 * gap, grid_.height() - 1};
  QLinearGradient ramp{bar.bottomLeft(), bar.topLeft()};
  for (const double stop : {0.0, 0.25, 0.5, 0.75, 1.0}) {
    ramp.setColorAt(stop, rampColor(stop));
  }
  painter.fillRect(bar, ramp);
  const QRectF beside{bar.right() + gap, bar.top(), 1.0 * width(), bar.height()};
  painter.drawText(beside, Qt::AlignTop, valueText(highest_));
  painter.drawText(beside, Qt::AlignBottom, valueText(lowest_));
  painter.drawText(QRectF{0, grid_.bottom(), bar.right(), 1.0 * height()}, Qt::AlignRight,
                   text(map_->value_label));
}

}  // namespace cagtp::ui
