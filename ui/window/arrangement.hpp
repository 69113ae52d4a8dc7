#pragma once

#include <QMainWindow>
#include <QMap>
#include <QSizeF>

#include "ui/model/workspace.hpp"

namespace cagtp::ui {

/// The timeline amid the docked views, and how they share the room. It is a main window inside the
/// real one, so that banners run across all docks.
///
/// Result gets more room while an experiment that learns is chosen. Result or the timeline can be
/// enlarged, which hides views until it is undone, and a trace that has only spans does that
/// itself.
class Arrangement : public QMainWindow {
  Q_OBJECT

 public:
  Arrangement(const Workspace& workspace, QWidget* timeline);

  QDockWidget* add(const QString& name, const QString& title, QWidget* view);
  [[nodiscard]] const QMap<QString, QDockWidget*>& docks() const { return docks_; }
  /// Both are checkable, and at most one is checked.
  [[nodiscard]] QAction& enlargeResult() const { return *enlargeResult_; }
  [[nodiscard]] QAction& enlargeTimeline() const { return *enlargeTimeline_; }

  /// Brings a dock to the front and returns it. Any other name stands for the timeline.
  QWidget* reveal(const QString& name);

  /// Lays out the views as at a first start, for the present size of the window.
  void reset();
  void save();
  /// Takes the layout that was saved, for `settle`.
  void restore();
  /// A window manager gives a new window several sizes, and docks that one of them squeezed would
  /// stay so. This lays them out afresh, until the user first presses a key or a button.
  void settle();

 protected:
  bool eventFilter(QObject* watched, QEvent* event) override;

 private:
  QAction* addEnlarge(const char* name, const QString& text, Qt::Key key, const QString& tip);
  void layOutAsNew();
  void shrink();
  void showEnlarged();
  void followExperiment();
  void followTrace();

  const Workspace& workspace_;
  QMap<QString, QDockWidget*> docks_;
  QAction* enlargeResult_;
  QAction* enlargeTimeline_;
  QByteArray beforeEnlarging_;  // empty while nothing is enlarged
  bool touched_ = false;
  bool restores_ = false;
  bool onlySpans_ = false;
  bool roomy_ = false;
  QSizeF otherShares_;  // of its row and of the height, that Result has for the other experiments
};

}  // namespace cagtp::ui
