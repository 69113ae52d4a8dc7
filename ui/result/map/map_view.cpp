#include "ui/result/map/map_view.hpp"

#include <QActionGroup>
#include <QBoxLayout>
#include <QKeyEvent>
#include <QSpinBox>
#include <QToolBar>

#include "ui/common/theme.hpp"
#include "ui/common/widgets.hpp"
#include "ui/model/catalog_facts.hpp"
#include "ui/result/map/class_panel.hpp"

namespace cagtp::ui {
namespace {

/// In the order of Tool.
constexpr std::array toolKeys{Qt::Key_H, Qt::Key_P, Qt::Key_B, Qt::Key_E};

enum Drawn : std::uint8_t { chosenClass, testRegion, trainingRegion };
enum MapCommand : std::uint8_t { undoStep, redoStep, liveMap, trainModel };

}  // namespace

MapView::MapView(SceneWork& work, const MapLayers& layers, ClassPanel& classes)
    : work_(work),
      classes_(classes),
      canvas_(new MapCanvas(work, layers, [this](Tool tool) { return paintOf(tool); })),
      tools_(new QActionGroup(this)),
      drawn_(new QComboBox),
      width_(new QSpinBox),
      hint_(new ElidedLabel) {
  makePanel(this);
  hint_->setObjectName("mapHint");
  hint_->setFont(smallFont(*this));
  hint_->setContentsMargins(6, 1, 6, 1);
  auto* bar = new QToolBar;
  bar->setObjectName("mapTools");
  bar->setIconSize({14, 14});
  addTools(*bar);
  addCommands(*bar);
  auto* column = new QVBoxLayout(this);
  column->setContentsMargins({});
  column->setSpacing(0);
  column->addWidget(bar);
  column->addWidget(canvas_, 1);
  column->addWidget(hint_);

  connect(canvas_, &MapCanvas::pointed, this, &MapView::showHint);
  connect(&work.document, &SceneDocument::sceneChanged, this, &MapView::refresh);
  connect(&work.document, &SceneDocument::labelsChanged, this, &MapView::refresh);
  connect(&work.controller, &Controller::activityChanged, this, &MapView::refresh);
  connect(&work.controller, &Controller::settingsChanged, this, &MapView::refresh);
  connect(&classes, &ClassPanel::classChosen, this,
          [this] { drawn_->setCurrentIndex(chosenClass); });
  connect(&classes, &ClassPanel::classAdded, this, [this] {
    drawn_->setCurrentIndex(chosenClass);
    if (tool() == Tool::pan || tool() == Tool::erase) {
      tools_->actions().at(static_cast<int>(Tool::brush))->trigger();
    }
    work_.controller.suggest(learnerAmong(work_.controller.catalog(), DatasetKind::scene));
  });
  refresh();
}

void MapView::addTools(QToolBar& bar) {
  const auto add = [&](const char* name, const QString& words, const QString& tip) {
    const auto index = static_cast<std::size_t>(tools_->actions().size());
    QAction* action = tools_->addAction(addCommand(
        bar, name, words, {}, tip + " (" + QKeySequence{toolKeys.at(index)}.toString() + ')'));
    action->setCheckable(true);
    action->setChecked(index == 0);
  };
  add("tool:pan", tr("Pan"), tr("Drag the map. The right button does so with any tool"));
  add("tool:polygon", tr("Polygon"), tr("Click its corners"));
  add("tool:brush", tr("Brush"), tr("Drag to draw"));
  add("tool:erase", tr("Erase"), tr("Drag to remove labels, or a test region"));
  connect(tools_, &QActionGroup::triggered, this, [this] {
    canvas_->setTool(tool());
    canvas_->setFocus();
    refresh();
  });
  width_->setRange(1, 200);
  width_->setSingleStep(4);
  width_->setAccessibleName(tr("Width"));
  width_->setToolTip(tr("The brush's width on the screen ([ and ])"));
  connect(width_, &QSpinBox::valueChanged, canvas_, &MapCanvas::setBrushWidth);
  width_->setValue(20);
  drawn_->setObjectName("drawn");
  drawn_->setAccessibleName(tr("What is drawn"));
  drawn_->addItems({tr("Class"), tr("Test region"), tr("Training region")});
  drawn_->setToolTip(plainTip(
      tr("What is drawn. Labels within a test region are scored, and all others train. Until there "
         "are any such, the split is left to the parameters.")));
  bar.addWidget(width_);
  bar.addWidget(drawn_);
}

void MapView::addCommands(QToolBar& bar) {
  bar.addSeparator();
  commands_ << addCommand(bar, "undoLabels", tr("&Undo"), Qt::CTRL | Qt::Key_Z)
            << addCommand(bar, "redoLabels", tr("&Redo"), Qt::CTRL | Qt::SHIFT | Qt::Key_Z);
  bar.addSeparator();
  commands_ << addCommand(bar, "liveMap", tr("&Live"), Qt::CTRL | Qt::Key_L,
                          tr("Draft a map after each stroke"))
            << addCommand(bar, "train", tr("&Train"), Qt::Key_F7,
                          tr("Train the chosen model, score it, and keep the run in the project"));
  commands_[liveMap]->setCheckable(true);
  connect(commands_[undoStep], &QAction::triggered, &work_.document, &SceneDocument::undo);
  connect(commands_[redoStep], &QAction::triggered, &work_.document, &SceneDocument::redo);
  connect(commands_[liveMap], &QAction::toggled, this, [this](bool on) {
    work_.live.setOn(on);
    showHint();
  });
  connect(commands_[trainModel], &QAction::triggered, this, [this] {
    canvas_->setFocus();  // a value that is still being typed counts for the run
    work_.train();
  });
  bar.addSeparator();
  const auto zoom = [&](Glyph glyph, const QString& tip, const std::function<void()>& command) {
    bar.addAction(icon(glyph), tip, this, command);
  };
  zoom(Glyph::zoomIn, tr("Zoom in (wheel, +)"), [this] { canvas_->zoomBy(1); });
  zoom(Glyph::zoomOut, tr("Zoom out (wheel, −)"), [this] { canvas_->zoomBy(-1); });
  zoom(Glyph::fit, tr("Show the whole scene (0)"), [this] { canvas_->fit(); });
}

Tool MapView::tool() const {
  return static_cast<Tool>(tools_->actions().indexOf(tools_->checkedAction()));
}

project::Paint MapView::paintOf(Tool tool) {
  if (drawn_->currentIndex() == chosenClass) {
    return {.id = tool == Tool::erase ? std::uint16_t{0} : classes_.classToDraw()};
  }
  return {.use = tool != Tool::erase && drawn_->currentIndex() == testRegion ? learning::testing
                                                                             : learning::training};
}

bool MapView::event(QEvent* event) {
  if (event->type() == QEvent::Show || event->type() == QEvent::Hide) {
    refresh();
  } else if (event->type() == QEvent::KeyPress) {
    const int key = static_cast<QKeyEvent*>(event)->key();
    if (const auto* found = std::ranges::find(toolKeys, key); found != toolKeys.end()) {
      tools_->actions().at(found - toolKeys.begin())->trigger();
      return true;
    }
    if (key == Qt::Key_BracketLeft || key == Qt::Key_BracketRight) {
      width_->stepBy(key == Qt::Key_BracketLeft ? -1 : 1);
      return true;
    }
  }
  return QWidget::event(event);
}

void MapView::refresh() {
  // Its keys must not change labels that are out of sight.
  const bool ready = work_.document.scene() != nullptr && isVisible();
  tools_->setEnabled(ready);
  drawn_->setEnabled(ready);
  width_->setEnabled(ready && (tool() == Tool::brush || tool() == Tool::erase));
  commands_[undoStep]->setEnabled(ready && work_.document.editor().can_undo());
  commands_[redoStep]->setEnabled(ready && work_.document.editor().can_redo());
  commands_[liveMap]->setEnabled(ready);
  commands_[trainModel]->setEnabled(ready && work_.live.canTrain() &&
                                    !work_.controller.activity() && !work_.projects.isPaused());
  showHint();
}

void MapView::showHint(const QString& pointed) {
  hint_->setLine(
      !pointed.isEmpty() || work_.document.scene() == nullptr ? pointed
      : work_.document.labels().map.names.empty() ? tr("Add a class, and draw where it lies.")
      : tool() == Tool::polygon
          ? tr("Click the corners. A double click or Return closes the polygon, and Esc drops it.")
      : !work_.live.canTrain() ? tr("Draw at least two classes, each in several places.")
      : work_.live.isOn()
          ? tr("Correct the map where it is wrong. Train gives scores, and keeps the run.")
          : tr("Live drafts a map after each stroke. Train gives scores, and keeps the run."));
}

}  // namespace cagtp::ui
