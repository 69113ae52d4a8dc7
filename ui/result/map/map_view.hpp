#pragma once

#include <QWidget>

#include "ui/result/map/map_canvas.hpp"

class QActionGroup;
class QComboBox;
class QSpinBox;
class QToolBar;

namespace cagtp::ui {

class ClassPanel;
class ElidedLabel;

/// The map, large, with the labelling tools above it and the pointer's place beneath.
class MapView : public QWidget {
  Q_OBJECT

 public:
  MapView(SceneWork& work, const MapLayers& layers, ClassPanel& classes);

  /// Undo, Redo, Live and Train, for a menu.
  [[nodiscard]] const QList<QAction*>& commands() const { return commands_; }

 protected:
  bool event(QEvent* event) override;

 private:
  void addTools(QToolBar& bar);
  void addCommands(QToolBar& bar);
  [[nodiscard]] project::Paint paintOf(Tool tool);
  [[nodiscard]] Tool tool() const;
  void refresh();
  void showHint(const QString& pointed = {});

  SceneWork& work_;
  ClassPanel& classes_;
  MapCanvas* canvas_;
  QActionGroup* tools_;
  QComboBox* drawn_;
  QSpinBox* width_;
  ElidedLabel* hint_;
  QList<QAction*> commands_;
};

}  // namespace cagtp::ui
