#pragma once

#include <QColor>
#include <QWidget>
#include <memory>

#include "engine/profiler/analysis/answers.hpp"
#include "ui/model/cursor.hpp"

namespace cagtp::ui {

/// One distribution's bins, those that hold stragglers in red.
class Histogram : public QWidget {
 public:
  Histogram();
  void present(const trace::Distribution& distribution, bool cycles, const QColor& color);

 protected:
  void paintEvent(QPaintEvent* event) override;

 private:
  [[nodiscard]] QString describe(int x) const;

  trace::Distribution shown_;
  bool cycles_ = false;
  QColor color_;
};

/// By index into trace::part_names.
QColor partColor(std::size_t part);

/// A column a worker, split into the parts of its time. A click selects its SM.
class WorkerColumns : public QWidget {
 public:
  explicit WorkerColumns(Cursor& cursor);
  void present(trace::RunPtr run, std::shared_ptr<const trace::WorkersTime> workers);

 protected:
  void paintEvent(QPaintEvent* event) override;
  void mousePressEvent(QMouseEvent* event) override;

 private:
  [[nodiscard]] QString describe(int x) const;
  [[nodiscard]] const trace::WorkerTime* workerAt(int x) const;

  Cursor& cursor_;
  trace::RunPtr run_;
  std::shared_ptr<const trace::WorkersTime> workers_;
};

}  // namespace cagtp::ui
