#pragma once

#include <QFrame>
#include <functional>

#include "ui/pool/tour/tour.hpp"

class QLabel;
class QToolButton;

namespace cagtp::ui {

/// What the tour says, above the views, and a frame around the view that it speaks of.
class TourPanel : public QFrame {
  Q_OBJECT

 public:
  /// `reveal` brings the view of a Stop to the front, and returns it.
  TourPanel(Tour& tour, Workspace& workspace, std::function<QWidget*(const Stop&)> reveal);

 protected:
  void paintEvent(QPaintEvent* event) override;
  void resizeEvent(QResizeEvent* event) override;

 private:
  void reserveRoom();
  void showStop();
  void showFigures();

  Tour& tour_;
  Workspace& workspace_;
  std::function<QWidget*(const Stop&)> reveal_;
  QLabel* title_;
  QLabel* lookFor_;
  QLabel* words_;
  QLabel* figures_;
  QToolButton* source_;  // switches between the recording and this machine
  QToolButton* back_;
  QToolButton* next_;
  QWidget* pointer_ = nullptr;
};

}  // namespace cagtp::ui
