#include "ui/result/matrix/tile_map.hpp"

#include <QKeyEvent>
#include <QMouseEvent>
#include <QPainter>
#include <algorithm>
#include <limits>

#include "ui/common/text.hpp"
#include "ui/common/theme.hpp"

namespace cagtp::ui {
namespace {

using Phase = trace::TileState::Phase;

constexpr double ruledSide = 5;  // smaller tiles have no lines between them

QColor waitingColor() { return mix(theme().sunken, theme().line, 0.5); }
QColor earlierColor() { return mix(theme().surface, theme().muted, 0.65); }

}  // namespace

TileMap::TileMap(const Session& session, Cursor& cursor) : session_(session), cursor_(cursor) {
  setAccessibleName(tr("Tile map"));
  setFocusPolicy(Qt::StrongFocus);
  connect(&cursor, &Cursor::selectionChanged, this, qOverload<>(&QWidget::update));
}

void TileMap::setRun(trace::RunPtr run, std::optional<trace::Time> time) {
  run_ = std::move(run);
  time_ = run_ && time ? run_->origin() + *time : std::numeric_limits<trace::Time>::max();
  colorIndexes_.clear();
  for (std::size_t kind = 0; run_ && kind < run_->kinds().size(); ++kind) {
    colorIndexes_.push_back(session_.colorIndex(*run_, kind));
  }
  update();
}

trace::TileState TileMap::stateOf(QPoint cell) const {
  return index() != nullptr ? index()->state_at(tileOf(cell), time_) : trace::TileState{};
}

QString TileMap::describe(QPoint cell) const {
  if (index() == nullptr) {
    return {};
  }
  const trace::Tiles& tiles = index()->tiles();
  const trace::TileState state = stateOf(cell);
  QStringList lines{tr("%1, from row %2 and column %3")
                        .arg(tileText(tiles, tileOf(cell)),
                             countText(static_cast<std::uint64_t>(cell.y()) * tiles.tile_rows),
                             countText(static_cast<std::uint64_t>(cell.x()) * tiles.tile_columns))};
  if (state.phase == Phase::unused || state.phase == Phase::earlier) {
    lines << (state.phase == Phase::unused ? tr("No task of this run writes it.")
                                           : tr("An earlier step completed it."));
  } else {
    lines << tr("%1 of %2 ended").arg(countText(state.ended), countText(state.tasks, "task"));
    if (state.phase != Phase::waiting) {
      lines << (state.phase == Phase::running ? tr("Running: %1") : tr("Last: %1"))
                   .arg(text(run_->kind_name(state.kind)));
    }
  }
  if (run_->dropped() > 0) {
    lines << tr("%1 of this run were not recorded, and their tiles do not fill.")
                 .arg(countText(run_->dropped(), "task"));
  }
  return lines.join('\n');
}

std::vector<Legend::Entry> TileMap::legend() const {
  if (index() == nullptr) {
    return {};
  }
  std::vector<Legend::Entry> entries;
  for (std::size_t kind = 0; kind < colorIndexes_.size(); ++kind) {
    if (run_->kinds()[kind].tasks > 0) {
      entries.push_back({text(run_->kind_name(kind)), kindColor(colorIndexes_[kind])});
    }
  }
  entries.push_back({tr("running"), theme().text});
  entries.push_back(
      {run_->dropped() > 0 ? tr("waiting or not recorded") : tr("waiting"), waitingColor()});
  if (!index()->tiles().finished.empty()) {
    entries.push_back({tr("earlier steps"), earlierColor()});
  }
  return entries;
}

QSize TileMap::cells() const {
  if (index() == nullptr) {
    return {};
  }
  return {static_cast<int>(index()->tiles().columns), static_cast<int>(index()->tiles().rows)};
}

QSizeF TileMap::proportions() const {
  if (index() == nullptr) {
    return {};
  }
  const trace::Tiles& tiles = index()->tiles();
  return {1.0 * tiles.columns * std::max(tiles.tile_columns, 1U),
          1.0 * tiles.rows * std::max(tiles.tile_rows, 1U)};
}

QString TileMap::title() const { return text(run_->begin().mode); }

/// The middle tile stands for the others, so the cost is set by the pixels.
QRgb TileMap::colorOf(const QRect& block) const {
  const trace::TileState state = stateOf(block.center());
  switch (state.phase) {
    case Phase::unused:
      return theme().surface.rgb();
    case Phase::earlier:
      return earlierColor().rgb();
    case Phase::waiting:
      return waitingColor().rgb();
    case Phase::running:
      return theme().text.rgb();
    default:
      const QColor color =
          kindColor(state.kind < colorIndexes_.size() ? colorIndexes_[state.kind] : state.kind);
      return (state.phase == Phase::done
                  ? color
                  : mix(waitingColor(), color, 0.25 + 0.4 * state.ended / state.tasks))
          .rgb();
  }
}

void TileMap::paintMarks(QPainter& painter) const {
  const QRectF grid = gridRect();
  const QRectF first = cellRect({});
  if (std::min(first.width(), first.height()) >= ruledSide) {
    const double hair = 1 / devicePixelRatioF();
    for (int column = 1; column < cells().width(); ++column) {
      painter.fillRect(
          QRectF{grid.left() + column * first.width(), grid.top(), hair, grid.height()},
          theme().surface);
    }
    for (int row = 1; row < cells().height(); ++row) {
      painter.fillRect(QRectF{grid.left(), grid.top() + row * first.height(), grid.width(), hair},
                       theme().surface);
    }
  }
  if (const std::optional<QPoint> cell = selectedCell()) {
    const QRectF box = cellRect(*cell);
    painter.setPen(QPen{theme().surface, 2, Qt::SolidLine, Qt::SquareCap, Qt::MiterJoin});
    painter.drawRect(box);
    painter.setPen(QPen{theme().text, 2, Qt::SolidLine, Qt::SquareCap, Qt::MiterJoin});
    painter.drawRect(box.adjusted(-1, -1, 1, 1));
  }
}

void TileMap::mousePressEvent(QMouseEvent* event) {
  if (event->button() == Qt::LeftButton) {
    const std::optional<QPoint> cell = cellAt(event->pos());
    cursor_.select(cell ? Selection{TilePick{tileOf(*cell)}} : Selection{});
  }
}

void TileMap::keyPressEvent(QKeyEvent* event) {
  const QPoint move = arrowOf(*event);
  if (move.isNull()) {
    event->ignore();
    return;
  }
  const QPoint cell = selectedCell().value_or(-move) + move;
  if (QRect{QPoint{}, cells()}.contains(cell)) {
    cursor_.select(TilePick{tileOf(cell)});
  }
}

std::uint32_t TileMap::tileOf(QPoint cell) const {
  return static_cast<std::uint32_t>(cell.y() * cells().width() + cell.x());
}

std::optional<QPoint> TileMap::selectedCell() const {
  const std::optional<std::uint32_t> tile = cursor_.selectedTile();
  if (!tile || index() == nullptr || *tile >= index()->size()) {
    return std::nullopt;
  }
  return QPoint{static_cast<int>(*tile) % cells().width(),
                static_cast<int>(*tile) / cells().width()};
}

}  // namespace cagtp::ui
