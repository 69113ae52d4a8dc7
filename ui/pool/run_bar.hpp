#pragma once

#include <QToolBar>

#include "ui/model/controller.hpp"

class QActionGroup;
class QComboBox;
class QMenu;

namespace cagtp::ui {

class Tour;

/// Device, mode and opponent, and the buttons that start and stop runs.
class RunBar : public QToolBar {
  Q_OBJECT

 public:
  RunBar(Controller& controller, Tour& tour);

  /// The same commands and modes, for the menu bar.
  [[nodiscard]] QMenu* menu() const { return menu_; }
  /// Where the bar does not apply it is hidden, and its choices are off. Run still works, and
  /// closes a trace.
  void stepBack(bool back);

 private:
  QAction* addButton(const char* name, const QIcon& icon, const QString& text,
                     const QKeySequence& key, const QString& tip);
  void addStart(QAction* action, Controller::Verb verb);
  QComboBox* addChoice(const char* name, const QString& label, int characters);
  void chooseDevice();
  void moveBy(int step);
  [[nodiscard]] int experimentIndex() const;
  void showDevices();
  void showModes();
  void showActivity();

  Controller& controller_;
  Tour& tour_;
  QMenu* menu_;
  QAction* back_ = nullptr;
  QAction* next_ = nullptr;
  QAction* run_ = nullptr;
  QAction* loop_ = nullptr;
  QAction* step_ = nullptr;
  QAction* stop_ = nullptr;
  QAction* counters_ = nullptr;
  QAction* afterModes_ = nullptr;
  QActionGroup* variants_;
  QComboBox* device_ = nullptr;
  QComboBox* against_ = nullptr;
  std::vector<trace::ModeInfo> modes_;
};

}  // namespace cagtp::ui
