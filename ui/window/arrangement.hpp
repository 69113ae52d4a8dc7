#pragma once

#include <QMainWindow>
#include <QMap>

#include "ui/window/job.hpp"

namespace cagtp::ui {

/// The timeline amid the docked views, and how they share the room for each job. It is a main
/// window inside the real one, so that bars run across all docks.
///
/// Result or the timeline can be enlarged, which hides views until it is undone.
class Arrangement : public QMainWindow {
  Q_OBJECT

 public:
  /// What a stop of the tour shows, in place of the user's layout for that job.
  struct Feature {
    Job job = Job::start;
    QString view;    // a name that no dock has stands for the timeline
    QString beside;  // the dock in front at the side
    bool operator==(const Feature&) const = default;
  };

  explicit Arrangement(QWidget* timeline);

  QDockWidget* add(const QString& name, const QString& title, QWidget* view);
  [[nodiscard]] const QMap<QString, QDockWidget*>& docks() const { return docks_; }
  /// Both are checkable, and at most one is checked.
  [[nodiscard]] QAction& enlargeResult() const { return *enlargeResult_; }
  [[nodiscard]] QAction& enlargeTimeline() const { return *enlargeTimeline_; }

  /// Shows the job's views as the user left them. The start page is no job for this.
  void turnTo(Job job);
  /// Profile has Occupancy only for a trace with blocks.
  void setHasBlocks(bool any);
  /// Keeps the layout as the user left it, before the views are hidden or give way to others.
  void remember();
  /// Returns the featured view. An empty feature gives the user's layout back.
  QWidget* feature(const Feature& feature);
  /// Puts a dock before those that share its place, also when Scene is laid out afresh.
  void bringUp(const QString& name);
  /// The name of the view that has the focus, or else of the job's main one.
  [[nodiscard]] QString viewInFront() const;

  /// Lays out the job's views as at a first start, for the present size of the window.
  void reset();
  void save();
  /// Takes the layouts that were saved, for `settle` and `turnTo`.
  void restore();
  /// A window manager gives a new window several sizes, and docks that one of them squeezed would
  /// stay so. This lays them out afresh, until the user first presses a key or a button.
  void settle();

 protected:
  bool eventFilter(QObject* watched, QEvent* event) override;

 private:
  QAction* addEnlarge(const char* name, const QString& text, Qt::Key key, const QString& tip);
  void layOut();
  void layOutAsNew();
  void showFeature();
  void showBlocks();
  void showTimeline(bool shown);
  void shrink();
  void showEnlarged();

  QMap<QString, QDockWidget*> docks_;
  QAction* enlargeResult_;
  QAction* enlargeTimeline_;
  Job job_ = Job::pool;
  QString front_;
  Feature feature_;
  bool showsFeature_ = false;
  QMap<Job, QByteArray> layouts_;
  QByteArray beforeEnlarging_;  // empty while nothing is enlarged
  bool hasBlocks_ = false;
  bool touched_ = false;
};

}  // namespace cagtp::ui
