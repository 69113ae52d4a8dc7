#include "ui/pool/occupancy/sm_grid.hpp"

#include <QMouseEvent>
#include <QPainter>
#include <algorithm>
#include <map>

#include "ui/common/run_text.hpp"
#include "ui/common/text.hpp"
#include "ui/common/theme.hpp"
#include "ui/common/widgets.hpp"

namespace cagtp::ui {
namespace {

using State = trace::Mark::State;

constexpr QSize largestCell{240, 200};
constexpr int namedWidth = 110;
constexpr std::size_t mostWorkersInRow = 8;
constexpr std::size_t mostWorkersInTip = 12;

int rowsFor(int count, int columns) { return (count + columns - 1) / columns; }

/// The `index`th of `count` parts of a length, in whole pixels, with a gap where there is room.
std::pair<int, int> part(int start, int length, std::size_t index, std::size_t count, int gap) {
  const int parts = static_cast<int>(count);
  gap = length / parts >= 3 * gap ? gap : std::min(gap, length / parts >= 3 ? 1 : 0);
  const int from = (length + gap) * static_cast<int>(index) / parts;
  const int to = (length + gap) * (static_cast<int>(index) + 1) / parts;
  return {start + from, std::max(1, to - from - gap)};
}

QString stateText(State state) {
  static const QString names[] = {"idle", "ready", "finished", "running"};
  return names[static_cast<std::size_t>(state)];
}

QString runningText(const trace::RunIndex& run, const trace::Mark& mark) {
  return (mark.overdue ? SmGrid::tr("%1 still running after %2") : SmGrid::tr("%1 running for %2"))
      .arg(text(run.kind_name(mark.kind)), durationText(run, mark.age.value_or(0)));
}

}  // namespace

std::pair<QColor, QColor> markColors(State state, const QColor& kind) {
  switch (state) {
    case State::running:
      return {kind, kind};
    case State::ready:
      return {mix(theme().surface, kind, 0.25), kind};
    case State::finished:
      return {theme().muted, theme().muted};
    default:
      return {mix(theme().sunken, theme().line, 0.45), mix(theme().sunken, theme().line, 0.45)};
  }
}

SmGrid::SmGrid(const Session& session, Cursor& cursor) : session_(session), cursor_(cursor) {
  setMinimumSize(200, 70);
  setAccessibleName(tr("Occupancy"));
  setFocusPolicy(Qt::TabFocus);
  setTipAt(this, [this](QPoint point) {
    const std::size_t index = indexAt(point);
    return index < cells_.size() ? describe(index) : QString{};
  });
  connect(&cursor, &Cursor::selectionChanged, this, qOverload<>(&QWidget::update));
}

void SmGrid::setCells(trace::RunPtr run, std::vector<trace::Cell> cells, bool instant,
                      Kinds kinds) {
  kinds_ = std::move(kinds);
  run_ = std::move(run);
  cells_ = std::move(cells);
  instant_ = instant;
  update();
}

std::pair<QString, QColor> SmGrid::kindOf(const trace::Mark& mark) const {
  return mark.kind < kinds_.size() ? kinds_[mark.kind]
                                   : std::pair{text(run_->kind_name(mark.kind)),
                                               kindColor(session_.colorIndex(*run_, mark.kind))};
}

QString SmGrid::describe(std::size_t index) const {
  const trace::Cell& cell = cells_.at(index);
  const bool gpu = run_->device(cell.device).gpu;
  const QString name = cell.sm ? unitText(*run_, cell.device, *cell.sm) : tr("This one");
  if (cell.marks.empty()) {
    return tr("%1 ran no task of this run.").arg(name);
  }
  QStringList lines{name};
  for (std::size_t worker = 0; worker < std::min(cell.workers(), mostWorkersInTip); ++worker) {
    QStringList states;
    for (std::size_t slot = 0; slot < (instant_ ? cell.slots_per_worker : 1); ++slot) {
      const trace::Mark& mark = cell.marks[worker * cell.slots_per_worker + slot];
      const QString kind = kindOf(mark).first;
      states << (mark.age ? runningText(*run_, mark) +
                                (instant_ ? "" : tr("; %1 busy").arg(percentText(mark.share)))
                 : mark.state == State::idle ? stateText(mark.state)
                 : instant_                  ? kind + ' ' + stateText(mark.state)
                            : tr("%1 busy, mostly with %2").arg(percentText(mark.share), kind));
    }
    const QString owner = run_->begin().pool ? tr("worker %1 of %2: ") : tr("lane %1 of %2: ");
    lines << (gpu ? owner.arg(worker + 1).arg(cell.workers()) : QString{}) + states.join(", ");
  }
  if (cell.workers() > mostWorkersInTip) {
    lines << tr("and %1 more").arg(cell.workers() - mostWorkersInTip);
  }
  return lines.join('\n');
}

void SmGrid::keyPressEvent(QKeyEvent* event) {
  const QPoint move = arrowOf(*event);
  if (move.isNull()) {
    return QWidget::keyPressEvent(event);
  }
  const auto selected = std::ranges::find_if(cells_, [this](const trace::Cell& cell) {
    return cell.sm && cursor_.selectedUnit() == UnitPick{cell.device, *cell.sm};
  });
  const bool first = selected == cells_.end();
  const std::ptrdiff_t step = first ? 1 : move.x() + move.y() * arrange().columns;
  for (std::ptrdiff_t index = first ? 0 : selected - cells_.begin() + step;
       index >= 0 && index < std::ssize(cells_); index += step) {
    if (const trace::Cell& cell = cells_[static_cast<std::size_t>(index)]; cell.sm) {
      return cursor_.select(UnitPick{cell.device, *cell.sm});
    }
  }
}

void SmGrid::paintEvent(QPaintEvent*) {
  QPainter painter{this};
  if (cells_.empty()) {
    paintHint(painter, rect(),
              run_                   ? tasklessText(*run_)
              : session_.showsFile() ? tr("This file holds no run yet.")
                                     : tr("Run or Loop shows here what each worker is doing."));
    return;
  }
  painter.setFont(smallFont(*this));
  const Places places = arrange();
  painter.setPen(theme().muted);
  for (const auto& [place, device] : places.headings) {
    painter.drawText(
        place, Qt::AlignVCenter | Qt::TextSingleLine,
        painter.fontMetrics().elidedText(deviceText(*run_, device), Qt::ElideRight, place.width()));
  }
  for (std::size_t index = 0; index < cells_.size(); ++index) {
    paintCell(painter, cells_[index], places.cells[index]);
  }
}

void SmGrid::mousePressEvent(QMouseEvent* event) {
  const std::size_t index = indexAt(event->pos());
  const std::optional<std::uint16_t> sm = index < cells_.size() ? cells_[index].sm : std::nullopt;
  cursor_.select(sm ? Selection{UnitPick{cells_[index].device, *sm}} : Selection{});
}

SmGrid::Places SmGrid::arrange() const {
  std::map<std::uint8_t, int> groups;
  for (const trace::Cell& cell : cells_) {
    ++groups[cell.device];
  }
  const int heading = groups.size() > 1 ? QFontMetrics{smallFont(*this)}.height() + 2 : 0;
  const int room = height() - heading * static_cast<int>(groups.size());

  // The number of columns that gives the largest cells of a pleasing shape.
  int columns = 1;
  QSize pitch{1, 1};
  int bestScore = 0;
  for (int candidate = 1; candidate <= static_cast<int>(cells_.size()); ++candidate) {
    int rows = 0;
    for (const auto& [device, count] : groups) {
      rows += rowsFor(count, candidate);
    }
    const QSize size = QSize{width() / candidate, room / std::max(rows, 1)}.boundedTo(largestCell);
    const int score = std::min(size.width() * 4, size.height() * 5);
    if (score > bestScore) {
      std::tie(columns, pitch, bestScore) = std::tuple{candidate, size, score};
    }
  }

  Places places{.columns = columns};
  const int gap = std::clamp(pitch.height() / 9, 1, 6);
  const int left = (width() - columns * pitch.width() + gap) / 2;
  int top = 0;
  for (const auto& [device, count] : groups) {
    if (heading > 0) {
      places.headings.emplace_back(QRect{left, top, width() - left, heading}, device);
    }
    top += heading;
    for (int index = 0; index < count; ++index) {
      places.cells.emplace_back(
          QPoint{left + index % columns * pitch.width(), top + index / columns * pitch.height()},
          pitch - QSize{gap, gap});
    }
    top += rowsFor(count, columns) * pitch.height();
  }
  return places;
}

std::size_t SmGrid::indexAt(QPoint point) const {
  const std::vector<QRect> places = arrange().cells;
  const auto found =
      std::ranges::find_if(places, [&](const QRect& place) { return place.contains(point); });
  return static_cast<std::size_t>(found - places.begin());
}

void SmGrid::paintCell(QPainter& painter, const trace::Cell& cell, const QRect& place) const {
  const bool used = !cell.marks.empty();
  painter.setPen(QPen{theme().line, 1, used ? Qt::SolidLine : Qt::DotLine});
  painter.drawRect(place.adjusted(0, 0, -1, -1));

  const int padding = place.height() >= 50 ? 5 : place.height() >= 16 ? 2 : 1;
  QRect inside = place.adjusted(padding, padding, -padding, -padding);
  const QFontMetrics metrics = painter.fontMetrics();
  if (cell.sm && place.height() >= 2.6 * metrics.height()) {
    const QString name = unitText(*run_, cell.device, *cell.sm);
    const QString load = !used ? tr("unused")
                         : instant_
                             ? QString{}
                             : percentText(cell.busy_workers / static_cast<double>(cell.workers()));
    const bool roomy = metrics.horizontalAdvance(name + "  100%") < inside.width();
    painter.setPen(theme().muted);
    painter.drawText(inside, Qt::AlignTop, roomy ? name : QString::number(*cell.sm));
    if (roomy) {
      painter.setPen(used ? theme().text : theme().muted);
      painter.drawText(inside, load, QTextOption{used ? Qt::AlignRight : Qt::AlignCenter});
    }
    inside.setTop(inside.top() + metrics.height() + padding - 2);
  }
  if (used) {
    paintMarks(painter, cell, inside);
  }
  if (cell.sm && cursor_.selectedUnit() == UnitPick{cell.device, *cell.sm}) {
    painter.setPen(QPen{theme().text, 2, Qt::SolidLine, Qt::SquareCap, Qt::MiterJoin});
    painter.drawRect(place.adjusted(1, 1, -1, -1));
  }
}

void SmGrid::paintMarks(QPainter& painter, const trace::Cell& cell, const QRect& area) const {
  const std::size_t rows = (cell.workers() + mostWorkersInRow - 1) / mostWorkersInRow;
  const std::size_t columns = (cell.workers() + rows - 1) / rows;
  const int gap = area.height() >= 40 ? 3 : 1;
  for (std::size_t index = 0; index < cell.marks.size(); ++index) {
    const std::size_t worker = index / cell.slots_per_worker;
    const auto [x, width] = part(area.left(), area.width(), worker % columns, columns, gap);
    const auto [top, tall] = part(area.top(), area.height(), worker / columns, rows, gap);
    const auto [y, height] =
        part(top, tall, index % cell.slots_per_worker, cell.slots_per_worker, gap);
    const QRect place{x, y, width, height};

    const trace::Mark& mark = cell.marks[index];
    const QColor kind = kindOf(mark).second;
    const auto [fill, outline] = markColors(instant_ ? mark.state : State::idle, kind);
    const bool outlined = std::min(width, height) >= 6;
    painter.fillRect(place, outlined ? outline : mix(fill, outline, 0.15));
    if (outlined) {
      painter.fillRect(place.adjusted(1, 1, -1, -1), fill);
    }
    if (!instant_ && mark.share > 0) {
      // Totals are a worker's, so its slots fill together, like one gauge.
      const int level = std::max(1, qRound(mark.share * tall));
      painter.fillRect(place & QRect{x, top + tall - level, width, level}, kind);
    }
    if (mark.overdue) {
      painter.fillRect(place, theme().bad);
      painter.fillRect(place, QBrush{theme().surface, Qt::BDiagPattern});
    }
    if ((instant_ || mark.age) && width >= namedWidth && height > painter.fontMetrics().height()) {
      const QString name = mark.state == State::idle ? "" : kindOf(mark).first + ' ';
      painter.setPen(inkOn(mark.overdue                    ? theme().bad
                           : !instant_ && mark.share > 0.5 ? kind
                                                           : fill));
      painter.drawText(
          place, Qt::AlignCenter | Qt::TextWordWrap,
          mark.age && !instant_ ? runningText(*run_, mark) : name + stateText(mark.state));
    }
  }
}

}  // namespace cagtp::ui
