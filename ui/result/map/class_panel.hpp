#pragma once

#include <QStandardItemModel>
#include <QWidget>

#include "ui/result/map/map_layers.hpp"

class QComboBox;
class QMenu;
class QToolButton;
class QTreeView;

namespace cagtp::ui {

class BandChooser;

/// The map's layers, and the classes with what changes them.
class ClassPanel : public QWidget {
  Q_OBJECT

 public:
  ClassPanel(SceneWork& work, MapLayers& layers);

  /// The class that strokes draw. If there is none, one is added.
  std::uint16_t classToDraw();

 signals:
  void classAdded();
  /// By the user, and not as the list is filled anew.
  void classChosen();

 private:
  QLayout* layerControls();
  QLayout* classButtons();
  [[nodiscard]] std::uint16_t chosen() const;
  void choose(std::uint16_t id);
  void showLayers();
  void showClasses();
  void add();
  void recolour();
  void listMerges(QMenu& menu);

  SceneWork& work_;
  MapLayers& layers_;
  QStandardItemModel model_;
  QTreeView* list_;
  QComboBox* overlay_;
  BandChooser* bands_;
};

}  // namespace cagtp::ui
