#pragma once

#include <QMap>
#include <QObject>
#include <QSizeF>

#include "ui/model/controller.hpp"

class QAction;
class QDockWidget;
class QMainWindow;

namespace cagtp::ui {

/// Gives the Result view more room while an experiment that learns is chosen, and on demand all of
/// the window but the experiments and their parameters.
class ResultRoom : public QObject {
 public:
  /// `enlarge` is checkable. `docks` must outlive this.
  ResultRoom(const Controller& controller, QMainWindow& views,
             const QMap<QString, QDockWidget*>& docks, QAction& enlarge);

  void setEnlarged(bool enlarged);
  /// The docks have just been given their usual sizes, which suit the other experiments.
  void reset();
  void save() const;
  void restore();

 private:
  void showEnlarged(bool enlarged);
  void followExperiment();

  const Controller& controller_;
  QMainWindow& views_;
  const QMap<QString, QDockWidget*>& docks_;
  QAction& enlarge_;
  QByteArray beforeEnlarging_;
  bool roomy_ = false;
  QSizeF
      other_;  // the shares of its row and of the window that Result has for the other experiments
};

}  // namespace cagtp::ui
