#pragma once

#include <QWidget>
#include <map>
#include <set>

#include "ui/model/workspace.hpp"
#include "ui/result/scene/scene_layers.hpp"

class QSlider;
class QToolButton;

namespace cagtp::ui {

class BandChooser;
class ClassLegend;
class ElidedLabel;
class PictureStrip;

/// A scene and its maps, with what chooses, lays over and explains them.
class SceneView : public QWidget {
  Q_OBJECT

 public:
  explicit SceneView(Workspace& workspace);

  [[nodiscard]] SceneLayers& layers() { return layers_; }
  void setPictures(const ScenePictures& pictures, const trace::Dataset* dataset);
  /// The height at which one row of pictures fills this width.
  [[nodiscard]] int fullHeight(int width) const;

 signals:
  /// A spectrum has been asked for.
  void spectrumWanted();
  void said(const QString& status);

 protected:
  bool eventFilter(QObject* watched, QEvent* event) override;

 private:
  QToolButton* layerButton();
  QToolButton* zoomButton(const char* name, const QIcon& icon, const QString& tip);
  void chooseLayer(Layer layer, bool shown);
  [[nodiscard]] std::vector<Layer> wantedPanes() const;
  void showPanes();
  void showLayers();
  void showBounds();
  void chooseRegion(const trace::Region& region);

  Workspace& workspace_;
  SceneLayers layers_;
  PictureStrip* pictures_;
  ClassLegend* legend_;
  BandChooser* bandChooser_;
  QToolButton* bands_;
  QToolButton* overlay_;
  QSlider* opacity_;
  ElidedLabel* hint_;
  std::map<Layer, QAction*> layerActions_;
  std::set<Layer> chosen_;  // empty until the user chooses, and the room decides
  Layer overlaid_ = Layer::map;
  std::string datasetName_;
};

}  // namespace cagtp::ui
