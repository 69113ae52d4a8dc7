#pragma once

#include <QWidget>
#include <array>

#include "ui/result/matrix/tile_player.hpp"

class QBoxLayout;

namespace cagtp::ui {

class Legend;
class SparsityPlot;
class TileMap;

/// A matrix's sparsity, and the tile maps of the pool and its opponent, side by side.
class MatrixView : public QWidget {
  Q_OBJECT

 public:
  MatrixView(const Session& session, Cursor& cursor);

  [[nodiscard]] TilePlayer& player() { return player_; }
  [[nodiscard]] int pictures() const { return pictures_; }
  /// What the tiles are of. Empty without a tile map.
  [[nodiscard]] const QString& caption() const { return caption_; }

 signals:
  /// `pictures` or `caption` has changed.
  void changed();

 protected:
  void changeEvent(QEvent* event) override;
  void resizeEvent(QResizeEvent* event) override;

 private:
  void refresh();

  const Session& session_;
  const Cursor& cursor_;
  TilePlayer player_;
  SparsityPlot* sparsity_;
  std::array<TileMap*, 2> maps_;
  QBoxLayout* row_;
  Legend* legend_;
  int pictures_ = 0;
  QString caption_;
};

}  // namespace cagtp::ui
