#pragma once

#include <QWidget>

#include "ui/model/workspace.hpp"
#include "ui/result/map_player.hpp"

class QBoxLayout;
class QLabel;

namespace cagtp::ui {

class ElidedLabel;
class Legend;
class MatrixView;
class PictureStrip;
class PlotPanel;

/// What the experiment computed: pictures of a scene or a matrix, and plots.
class ResultView : public QWidget {
  Q_OBJECT

 public:
  explicit ResultView(Workspace& workspace);

  [[nodiscard]] MapPlayer& player() { return player_; }
  /// Ends the replays of maps and tiles.
  void skipToEnd();

 signals:
  void declined(const QString& why);

 protected:
  void resizeEvent(QResizeEvent* event) override;

 private:
  void refresh();
  void showTitle();
  void showClasses();
  void readRegion(const trace::Region& region);

  Workspace& workspace_;
  MapPlayer player_;
  ElidedLabel* dataset_;
  PictureStrip* pictures_;
  Legend* classes_;
  MatrixView* matrix_;
  PlotPanel* plots_;
  QBoxLayout* body_;  // of the matrix and the plots
  QLabel* hint_;
};

}  // namespace cagtp::ui
