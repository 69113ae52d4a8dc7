#pragma once

#include <QWidget>
#include <optional>

#include "ui/pool/mechanism/mechanism.hpp"

class QLabel;
class QTabBar;

namespace cagtp::ui {

/// How one run's tasks reach its workers, at the playhead. Its actions step from event to event.
class MechanismView : public QWidget {
  Q_OBJECT

 public:
  MechanismView(const Session& session, Cursor& cursor);

  /// Of the chosen run; nothing if that has no tasks.
  [[nodiscard]] std::optional<Mechanism> mechanism() const;

 protected:
  bool eventFilter(QObject* watched, QEvent* event) override;

 private:
  [[nodiscard]] trace::RunPtr chosenRun() const;
  [[nodiscard]] trace::Time timeOnView(const Mechanism& mechanism) const;
  void showRuns();
  void showWords();
  void paintCanvas();
  /// From the time on view, unless another is given.
  void step(bool forward, std::optional<trace::Time> from = {});

  const Session& session_;
  Cursor& cursor_;
  QTabBar* runs_;
  QLabel* explanation_;
  QWidget* canvas_;
  QLabel* caption_;
  bool wordsDue_ = false;  // they are not worked out while the view is out of sight
};

}  // namespace cagtp::ui
