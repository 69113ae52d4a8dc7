#include "ui/result/matrix/matrix_view.hpp"

#include <QBoxLayout>
#include <QEvent>
#include <algorithm>

#include "ui/common/text.hpp"
#include "ui/result/matrix/sparsity_plot.hpp"
#include "ui/result/matrix/tile_map.hpp"

namespace cagtp::ui {

MatrixView::MatrixView(const Session& session, Cursor& cursor)
    : session_(session),
      cursor_(cursor),
      player_(session, cursor),
      sparsity_(new SparsityPlot),
      maps_{new TileMap(session, cursor), new TileMap(session, cursor)},
      row_(new QBoxLayout(QBoxLayout::LeftToRight)),
      legend_(new Legend(3)) {
  maps_[0]->setObjectName("firstTiles");
  maps_[1]->setObjectName("secondTiles");
  row_->setSpacing(4);
  row_->addWidget(sparsity_);
  row_->addWidget(maps_[0]);
  row_->addWidget(maps_[1]);
  auto* column = new QVBoxLayout(this);
  column->setContentsMargins({});
  column->setSpacing(2);
  column->addLayout(row_, 1);
  column->addWidget(legend_);

  connect(&session, &Session::changed, this, &MatrixView::refresh);
  connect(&player_, &TilePlayer::changed, this, &MatrixView::refresh);
  connect(&cursor, &Cursor::selectionChanged, this, &MatrixView::refresh);
  refresh();
}

void MatrixView::changeEvent(QEvent* event) {
  if (event->type() == QEvent::PaletteChange) {
    refresh();
  }
}

void MatrixView::resizeEvent(QResizeEvent*) {
  row_->setDirection(width() < height() ? QBoxLayout::TopToBottom : QBoxLayout::LeftToRight);
}

void MatrixView::refresh() {
  std::vector<trace::RunPtr> runs = player_.runs();
  // A trace may hold every mode. The run of a selected task then takes the second place.
  const auto* pick = std::get_if<TaskPick>(&cursor_.selection());
  if (runs.size() > maps_.size()) {
    const bool picked =
        pick != nullptr && pick->run != runs[0] && std::ranges::count(runs, pick->run) > 0;
    runs = {runs[0], picked ? pick->run : runs.back()};
  }
  for (std::size_t place = 0; place < maps_.size(); ++place) {
    maps_[place]->setRun(place < runs.size() ? runs[place] : nullptr, player_.time());
    maps_[place]->setVisible(place < runs.size());
  }
  sparsity_->setPicture(session_.shown().results.sparsity);
  sparsity_->setVisible(sparsity_->picture() != nullptr);

  std::vector<Legend::Entry> entries = maps_[0]->legend();
  std::ranges::copy(sparsity_->legend(), std::back_inserter(entries));
  legend_->setEntries(std::move(entries));

  const int pictures = static_cast<int>(runs.size()) + (sparsity_->picture() ? 1 : 0);
  const trace::TileIndex* index = runs.empty() ? nullptr : runs[0]->tiles();
  const QString caption = index != nullptr ? text(index->tiles().caption) : QString{};
  if (pictures != pictures_ || caption != caption_) {
    pictures_ = pictures;
    caption_ = caption;
    emit changed();
  }
}

}  // namespace cagtp::ui
