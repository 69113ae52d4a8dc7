#pragma once

#include <QElapsedTimer>
#include <QWidget>

#include "ui/model/workspace.hpp"

class QProgressBar;
class QStatusBar;

namespace cagtp::ui {

class Banner;
class ElidedLabel;

/// Everything that the window says: banners for what is shown and for what went wrong, and a
/// status line for what is going on. Nothing here is modal, and nothing moves the views: the widget
/// itself floats over them.
class Messages : public QWidget {
  Q_OBJECT

 public:
  Messages(Workspace& workspace, QStatusBar& statusBar);

  /// A negative `fraction` shows no progress bar.
  void setStatus(const QString& text, double fraction = -1);
  void showProblem(const QString& message);
  /// Hides the problem or warning in view if it begins so.
  void withdraw(const QString& beginning);
  /// The window's title while it shows no trace.
  void setProjectName(const QString& name);
  /// Names the trace in view or the build under way, in at most two lines. The caller gives it a
  /// place.
  [[nodiscard]] QWidget* sourceBanner() const;
  /// Puts the other banners over the middle of the window's status bar, where they hide no control.
  void floatOver(QWidget& window);

 signals:
  void sourceShown(bool shown);

 protected:
  bool eventFilter(QObject* watched, QEvent* event) override;

 private:
  void watchController();
  void watchBuilds();
  void watchFiles();
  void showAnswer(Controller::Verb verb, Controller::Status status, const QString& message);
  void showSource();
  void describeSource();
  void mentionMissingGpu();

  Workspace& workspace_;
  Banner* source_;
  Banner* problem_;
  Banner* noGpu_;
  ElidedLabel* status_;
  QProgressBar* progress_;
  QString projectName_;
  QElapsedTimer sinceBuildBegan_;
};

}  // namespace cagtp::ui
