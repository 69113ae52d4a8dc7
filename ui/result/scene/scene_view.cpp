#include "ui/result/scene/scene_view.hpp"

#include <QBoxLayout>
#include <QEvent>
#include <QMenu>
#include <QSlider>
#include <QToolButton>
#include <QWidgetAction>
#include <algorithm>
#include <array>

#include "ui/common/class_legend.hpp"
#include "ui/common/text.hpp"
#include "ui/common/theme.hpp"
#include "ui/result/scene/band_chooser.hpp"
#include "ui/result/scene/picture_strip.hpp"

namespace cagtp::ui {
namespace {

constexpr int leastPanes = 3;
constexpr int heightPerLegendLine = 110;

/// Where there is no room for all.
constexpr std::array byImportance{Layer::map,   Layer::kept,   Layer::differences, Layer::truth,
                                  Layer::scene, Layer::errors, Layer::confidence,  Layer::split};

/// A scene's rows, columns or bands; 0 if that is not known.
int sideOf(const trace::Dataset* dataset, std::size_t axis) {
  return dataset != nullptr && axis < dataset->shape.size()
             ? static_cast<int>(std::min<std::uint64_t>(dataset->shape[axis], INT_MAX / 2))
             : 0;
}

}  // namespace

SceneView::SceneView(Workspace& workspace)
    : workspace_(workspace),
      pictures_(new PictureStrip(layers_)),
      legend_(new ClassLegend),
      bandChooser_(new BandChooser(workspace.controller)),
      bands_(framedButton(tr("Bands ▾"))),
      overlay_(framedButton(tr("Overlay"))),
      opacity_(new QSlider(Qt::Horizontal)),
      hint_(new ElidedLabel) {
  auto* bandMenu = new QMenu(this);
  auto* bandForm = new QWidgetAction(bandMenu);
  bandForm->setDefaultWidget(bandChooser_);
  bandMenu->addAction(bandForm);
  attachMenu(bands_, bandMenu);
  bands_->setToolTip(tr("The bands and the stretch of the false-colour picture"));
  overlay_->setObjectName("overlay");
  overlay_->setCheckable(true);
  overlay_->setToolTip(tr("Lay one layer over the scene"));
  opacity_->setObjectName("opacity");
  opacity_->setAccessibleName(tr("Opacity"));
  opacity_->setToolTip(tr("Opacity"));
  opacity_->setRange(0, 100);
  opacity_->setValue(60);
  opacity_->setFixedWidth(70);
  hint_->setObjectName("sceneHint");
  legend_->setObjectName("sceneLegend");

  QToolButton* in = zoomButton("zoomSceneIn", icon(Glyph::zoomIn), tr("Zoom in (wheel, +)"));
  QToolButton* out = zoomButton("zoomSceneOut", icon(Glyph::zoomOut), tr("Zoom out (wheel, −)"));
  QToolButton* fit = zoomButton("fitScene", icon(Glyph::fit), tr("Show the whole scene (0)"));
  auto* row = new QHBoxLayout;
  row->setSpacing(3);
  for (QWidget* control : std::initializer_list<QWidget*>{layerButton(), bands_, overlay_, opacity_,
                                                          hint_, in, out, fit}) {
    control->setFont(smallFont(*this));
    row->addWidget(control, control == hint_ ? 1 : 0);
  }
  auto* column = new QVBoxLayout(this);
  column->setContentsMargins({});
  column->setSpacing(2);
  column->addLayout(row);
  column->addWidget(pictures_, 1);
  column->addWidget(legend_);
  pictures_->installEventFilter(this);

  connect(in, &QToolButton::clicked, this, [this] { pictures_->zoomBy(1); });
  connect(out, &QToolButton::clicked, this, [this] { pictures_->zoomBy(-1); });
  connect(fit, &QToolButton::clicked, pictures_, &PictureStrip::fit);
  connect(overlay_, &QToolButton::toggled, this, &SceneView::showPanes);
  connect(opacity_, &QSlider::valueChanged, this, &SceneView::showPanes);
  connect(&layers_, &SceneLayers::changed, this, &SceneView::showLayers);
  connect(legend_, &ClassLegend::hiddenChanged, this,
          [this] { layers_.setHidden(legend_->hidden()); });
  connect(pictures_, &PictureStrip::zoomChanged, this, &SceneView::showLayers);
  connect(pictures_, &PictureStrip::regionChosen, this, &SceneView::chooseRegion);
  connect(&workspace.controller, &Controller::settingsChanged, this, &SceneView::showLayers);
  showLayers();
}

void SceneView::setPictures(const ScenePictures& pictures, const trace::Dataset* dataset) {
  const bool newScene = pictures.scene != layers_.pictures().scene;
  const int rows = pictures.scene ? static_cast<int>(std::max(1U, pictures.scene->rows)) : 0;
  layers_.setStep(rows > 0 ? std::max(1, (sideOf(dataset, 0) + rows - 1) / rows) : 1);
  layers_.setPictures(pictures);
  bands_->setEnabled(pictures.scene && !workspace_.session.showsFile());
  if (newScene && pictures.scene) {
    bandChooser_->setScene(*pictures.scene, sideOf(dataset, 2));
  }
  if (dataset != nullptr && std::exchange(datasetName_, dataset->name) != dataset->name) {
    legend_->setHidden({});
  }
}

int SceneView::fullHeight(int width) const {
  return overlay_->sizeHint().height() + pictures_->fullHeight(width) + legend_->height() + 4;
}

bool SceneView::eventFilter(QObject*, QEvent* event) {
  if (event->type() == QEvent::Resize) {
    legend_->setMostLines(std::clamp(height() / heightPerLegendLine, 1, 4));
    showPanes();
  }
  return false;
}

QToolButton* SceneView::layerButton() {
  QToolButton* button = framedButton(tr("Layers ▾"));
  button->setToolTip(tr("What the panes show"));
  auto* menu = new QMenu(button);
  attachMenu(button, menu);
  for (int index = 0; std::cmp_less(index, byImportance.size()); ++index) {
    const auto layer = static_cast<Layer>(index);
    QAction* action = layerActions_[layer] = menu->addAction(
        SceneLayers::nameOf(layer), this, [this, layer](bool shown) { chooseLayer(layer, shown); });
    action->setObjectName("layer:" + action->text());
    action->setCheckable(true);
  }
  menu->addSeparator();
  menu->addAction(tr("As Many as Fit"), this, [this] {
    chosen_.clear();
    overlay_->setChecked(false);
    showPanes();
  });
  QAction* labelled =
      menu->addAction(tr("Maps of Labelled Pixels Only"), &layers_, &SceneLayers::setLabelledOnly);
  labelled->setObjectName("labelledOnly");
  labelled->setCheckable(true);
  return button;
}

QToolButton* SceneView::zoomButton(const char* name, const QIcon& icon, const QString& tip) {
  auto* button = new QToolButton(this);
  button->setObjectName(name);
  button->setIcon(icon);
  button->setIconSize({13, 13});
  button->setToolTip(tip);
  button->setAccessibleName(tip);
  return button;
}

void SceneView::chooseLayer(Layer layer, bool shown) {
  if (overlay_->isChecked()) {
    overlaid_ = layer;
  } else {
    chosen_.insert(pictures_->panes().begin(), pictures_->panes().end());
    if (shown) {
      chosen_.insert(layer);
    } else if (pictures_->panes().size() > 1) {
      chosen_.erase(layer);
    }
  }
  showPanes();
}

std::vector<Layer> SceneView::wantedPanes() const {
  if (overlay_->isChecked()) {
    return {layers_.has(overlaid_)    ? overlaid_
            : layers_.has(Layer::map) ? Layer::map
                                      : Layer::truth};
  }
  std::vector<Layer> panes{byImportance.begin(), byImportance.end()};
  std::erase_if(panes, [this](Layer layer) { return layer != Layer::map && !layers_.has(layer); });
  const auto unchosen = [this](Layer layer) { return !chosen_.contains(layer); };
  if (std::ranges::all_of(panes, unchosen)) {
    const int room = std::max(leastPanes, pictures_->roomForPanes());
    panes.resize(std::min(panes.size(), static_cast<std::size_t>(room)));
  } else {
    std::erase_if(panes, unchosen);
  }
  std::ranges::sort(panes);
  return panes;
}

void SceneView::showPanes() {
  const std::vector<Layer> panes = wantedPanes();
  const bool overlaid = overlay_->isChecked();
  pictures_->setPanes(panes, overlaid ? std::optional{opacity_->value() / 100.0} : std::nullopt);
  opacity_->setVisible(overlaid);
  for (const auto& [layer, action] : layerActions_) {
    action->setChecked(std::ranges::count(panes, layer) > 0);
    action->setEnabled(action->isChecked() || layers_.has(layer));
  }
}

void SceneView::showLayers() {
  showPanes();
  showBounds();
  std::vector<ClassLegend::Class> classes;
  for (const auto& [value, name] : layers_.classes()) {
    classes.push_back({value, text(name), layers_.color(value)});
  }
  legend_->setClasses(std::move(classes));

  const QString drag = pictures_->isZoomed() ? tr("Shift+drag") : tr("Drag");
  if (const std::optional<ClassPair>& lit = layers_.lit(); lit && layers_.has(Layer::errors)) {
    hint_->setLine(tr("%1 of %2 mapped as %3")
                       .arg(countText(layers_.light().count,
                                      layers_.pictures().split ? "test pixel" : "pixel"),
                            layers_.className(lit->truth), layers_.className(lit->predicted)));
  } else if (workspace_.session.showsFile()) {
    hint_->setLine(tr("The wheel zooms."));
  } else if (!workspace_.controller.regionParameter().empty()) {
    hint_->setLine(tr("%1 to choose the region to simulate.").arg(drag));
  } else {
    hint_->setLine(pictures_->isZoomed() ? tr("Drag to pan. Click or Shift+drag for a spectrum.")
                                         : tr("Click or drag for a spectrum."));
  }
}

void SceneView::showBounds() {
  const Controller& controller = workspace_.controller;
  const QStringList parts = text(controller.parameter(controller.regionParameter())).split(',');
  QRect bounds;
  if (parts.size() == 4 && !workspace_.session.showsFile()) {
    const auto part = [&](int index) { return parts[index].trimmed().toUShort() / layers_.step(); };
    bounds = {part(1), part(0), part(3), part(2)};
  }
  pictures_->setBounds(bounds);
}

void SceneView::chooseRegion(const trace::Region& region) {
  Controller& controller = workspace_.controller;
  if (workspace_.session.showsFile()) {
    emit said(tr("A trace holds pictures, not spectra. Close it to read the dataset."));
  } else if (!controller.regionParameter().empty() && region.rows + region.columns > 2) {
    QStringList parts;
    for (const std::uint32_t part : {region.row, region.column, region.rows, region.columns}) {
      parts << QString::number(qint64{part} * layers_.step());
    }
    controller.setParameter(controller.regionParameter(), parts.join(',').toStdString());
    emit said(tr("The next run simulates these %1 × %2 pixels.").arg(parts[2], parts[3]));
  } else if (controller.activity()) {
    emit said(tr("Stop the run to plot a spectrum."));
  } else {
    workspace_.session.pin(0);
    controller.readRegion(region);
    emit spectrumWanted();
  }
}

}  // namespace cagtp::ui
