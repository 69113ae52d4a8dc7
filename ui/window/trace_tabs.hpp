#pragma once

#include <QTabBar>

#include "ui/model/workspace.hpp"

namespace cagtp::ui {

/// A tab for each open trace.
class TraceTabs : public QTabBar {
  Q_OBJECT

 public:
  explicit TraceTabs(Workspace& workspace);

  /// Whether a trace is open that is not in view.
  [[nodiscard]] bool offersAny() const;

 protected:
  void contextMenuEvent(QContextMenuEvent* event) override;
  void mousePressEvent(QMouseEvent* event) override;

 private:
  void showTraces();

  Workspace& workspace_;
};

}  // namespace cagtp::ui
