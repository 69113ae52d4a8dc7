#pragma once

#include <QWidget>

#include "ui/model/workspace.hpp"
#include "ui/result/map_player.hpp"

class QLabel;

namespace cagtp::ui {

class ElidedLabel;
class Legend;
class PictureStrip;
class PlotPanel;

/// What the experiment computed: pictures of a scene above, plots below.
class ResultView : public QWidget {
  Q_OBJECT

 public:
  explicit ResultView(Workspace& workspace);

  [[nodiscard]] MapPlayer& player() { return player_; }

 signals:
  void declined(const QString& why);

 protected:
  void resizeEvent(QResizeEvent* event) override;

 private:
  void refresh();
  void showClasses();
  void readRegion(const trace::Region& region);

  Workspace& workspace_;
  MapPlayer player_;
  ElidedLabel* dataset_;
  PictureStrip* pictures_;
  Legend* classes_;
  PlotPanel* plots_;
  QLabel* hint_;
};

}  // namespace cagtp::ui
