#include "ui/result/map/class_panel.hpp"

#include <QBoxLayout>
#include <QCheckBox>
#include <QColorDialog>
#include <QHeaderView>
#include <QMenu>
#include <QSlider>
#include <QTreeView>
#include <QWidgetAction>

#include "ui/common/name_set.hpp"
#include "ui/common/text.hpp"
#include "ui/common/theme.hpp"
#include "ui/common/widgets.hpp"
#include "ui/link/inbox.hpp"
#include "ui/result/scene/band_chooser.hpp"

namespace cagtp::ui {
namespace {

constexpr int classIdRole = Qt::UserRole;
constexpr int classColorRole = Qt::UserRole + 1;

/// Qt would tint the chosen row's.
QIcon swatchOf(const QColor& color) {
  QPixmap square{12, 12};
  square.fill(color);
  QIcon swatch{square};
  swatch.addPixmap(square, QIcon::Selected);
  return swatch;
}

}  // namespace

ClassPanel::ClassPanel(SceneWork& work, MapLayers& layers)
    : work_(work),
      layers_(layers),
      list_(new QTreeView),
      overlay_(new QComboBox),
      bands_(new BandChooser(work.controller)) {
  makePanel(this);
  model_.setHorizontalHeaderLabels({tr("Class"), tr("Pixels")});
  model_.horizontalHeaderItem(1)->setTextAlignment(Qt::AlignRight | Qt::AlignVCenter);
  list_->setModel(&model_);
  shortenNamesIn(*list_);
  list_->setObjectName("classes");
  list_->setAccessibleName(tr("Classes"));
  list_->setRootIsDecorated(false);
  list_->setUniformRowHeights(true);
  list_->setIconSize({12, 12});
  list_->setMinimumHeight(60);
  list_->setEditTriggers(QAbstractItemView::DoubleClicked);
  list_->header()->setStretchLastSection(false);
  list_->header()->setSectionResizeMode(0, QHeaderView::Stretch);
  list_->header()->setSectionResizeMode(1, QHeaderView::ResizeToContents);
  auto* column = new QVBoxLayout(this);
  column->setContentsMargins(6, 6, 6, 4);
  column->setSpacing(4);
  column->addLayout(layerControls());
  column->addWidget(list_, 1);
  column->addLayout(classButtons());

  // The list is filled anew by the edit, which must wait until its editor has closed.
  connect(&model_, &QStandardItemModel::itemChanged, this, [this](const QStandardItem* item) {
    const auto id = static_cast<std::uint16_t>(item->data(classIdRole).toInt());
    const std::string name = item->text().simplified().toStdString();
    if (item->column() == 0 && work_.document.labels().map.names.at(id) != name) {
      queueCall(this, [this, id, name] {
        work_.document.edit([&](project::LabelEditor& editor) { editor.rename(id, name); });
      });
    }
  });
  connect(list_, &QTreeView::pressed, this, &ClassPanel::classChosen);
  connect(list_->selectionModel(), &QItemSelectionModel::currentRowChanged, this,
          [this](const QModelIndex& now, const QModelIndex& before) {
            if (now.isValid() && before.isValid()) {
              emit classChosen();
            }
          });
  connect(&work.document, &SceneDocument::sceneChanged, this, &ClassPanel::showClasses);
  connect(&work.document, &SceneDocument::labelsChanged, this, &ClassPanel::showClasses);
  connect(&layers, &MapLayers::changed, this, &ClassPanel::showLayers);
  showClasses();
  showLayers();
}

QLayout* ClassPanel::layerControls() {
  overlay_->setObjectName("mapOverlay");
  overlay_->setAccessibleName(tr("Overlay"));
  overlay_->setToolTip(tr("What lies over the scene"));
  overlay_->addItems({tr("Scene alone"), tr("Map"), tr("Confidence"), tr("Errors"), tr("Split"),
                      tr("Differences")});
  auto* opacity = new QSlider(Qt::Horizontal);
  opacity->setAccessibleName(tr("Opacity"));
  opacity->setToolTip(tr("Opacity"));
  opacity->setRange(0, 100);
  opacity->setValue(qRound(100 * layers_.look().opacity));
  auto* labels = new QCheckBox(tr("Labels"));
  auto* doubts = new QCheckBox(tr("Least sure"));
  doubts->setToolTip(
      tr("Rings mark the unlabelled places in view where the model is least sure. "
         "Labels there help most."));
  labels->setChecked(true);
  doubts->setChecked(true);
  const auto commit = [=, this] {
    layers_.setLook({static_cast<Overlay>(overlay_->currentIndex()), opacity->value() / 100.0,
                     labels->isChecked(), doubts->isChecked()});
  };
  connect(overlay_, &QComboBox::activated, this, commit);
  connect(opacity, &QSlider::valueChanged, this, commit);
  connect(labels, &QCheckBox::toggled, this, commit);
  connect(doubts, &QCheckBox::toggled, this, commit);

  // The Result view has a chooser too, and is the one that is found by name.
  for (QObject* part : bands_->children()) {
    part->setObjectName("");
  }
  QToolButton* bands = framedButton(tr("Bands ▾"));
  auto* menu = new QMenu(bands);
  auto* form = new QWidgetAction(menu);
  form->setDefaultWidget(bands_);
  menu->addAction(form);
  attachMenu(bands, menu);
  connect(menu, &QMenu::aboutToShow, this, [this] {
    bands_->setScene(work_.document.overview().image,
                     static_cast<int>(work_.document.scene()->bands));
  });

  auto* first = new QHBoxLayout;
  first->addWidget(overlay_);
  first->addWidget(opacity, 1);
  auto* second = new QHBoxLayout;
  for (QWidget* control : std::initializer_list<QWidget*>{labels, doubts, bands}) {
    control->setFont(smallFont(*this));
    second->addWidget(control);
  }
  auto* both = new QVBoxLayout;
  both->addLayout(first);
  both->addLayout(second);
  return both;
}

QLayout* ClassPanel::classButtons() {
  auto* row = new QHBoxLayout;
  row->setSpacing(2);
  const auto button = [&](const char* name, const QString& words, bool needsClass) {
    QToolButton* made = framedButton(words);
    made->setObjectName(name);
    made->setFont(smallFont(*this));
    row->addWidget(made);
    if (needsClass) {
      made->setEnabled(false);
      connect(&layers_, &MapLayers::changed, made,
              [this, made] { made->setEnabled(model_.rowCount() > 0); });
    }
    return made;
  };
  connect(button("addClass", tr("Add"), false), &QToolButton::clicked, this, [this] {
    add();
    list_->edit(list_->currentIndex());
  });
  connect(button("renameClass", tr("Rename"), true), &QToolButton::clicked, this,
          [this] { list_->edit(list_->currentIndex().siblingAtColumn(0)); });
  connect(button("recolourClass", tr("Colour"), true), &QToolButton::clicked, this,
          &ClassPanel::recolour);
  auto* merges = new QMenu(this);
  merges->setObjectName("merges");
  attachMenu(button("mergeClass", tr("Merge ▾"), true), merges);
  connect(merges, &QMenu::aboutToShow, this, [this, merges] { listMerges(*merges); });
  row->addStretch();
  return row;
}

std::uint16_t ClassPanel::chosen() const {
  return static_cast<std::uint16_t>(
      list_->currentIndex().siblingAtColumn(0).data(classIdRole).toInt());
}

void ClassPanel::choose(std::uint16_t id) {
  list_->setCurrentIndex(model_.match(model_.index(0, 0), classIdRole, int{id}, 1, Qt::MatchExactly)
                             .value(0, model_.index(0, 0)));
}

std::uint16_t ClassPanel::classToDraw() {
  if (chosen() == 0) {
    add();
  }
  return chosen();
}

void ClassPanel::showLayers() {
  overlay_->setCurrentIndex(static_cast<int>(layers_.look().overlay));
  for (int index = 0; index < overlay_->count(); ++index) {
    static_cast<QStandardItemModel*>(overlay_->model())
        ->item(index)
        ->setEnabled(layers_.has(static_cast<Overlay>(index)));
  }
}

void ClassPanel::showClasses() {
  const SceneDocument& document = work_.document;
  setEnabled(document.scene() != nullptr);
  const std::uint16_t before = chosen();
  model_.setRowCount(0);
  if (document.scene() == nullptr) {
    return;
  }
  const data::GroundTruth& labels = document.labels().map;
  for (const auto& [id, name] : labels.names) {
    auto* item = new QStandardItem(text(name));
    item->setData(int{id}, classIdRole);
    const QColor color =
        labels.colors.contains(id) ? QColor{QRgb{labels.colors.at(id)}} : classColor(id);
    item->setData(color, classColorRole);
    item->setIcon(swatchOf(color));
    item->setToolTip(plainTip(QString{"%1: %2"}.arg(QString::number(id), text(name))));
    auto* count = new QStandardItem(countText(document.editor().pixels_of(id)));
    count->setEditable(false);
    count->setTextAlignment(Qt::AlignRight | Qt::AlignVCenter);
    model_.appendRow({item, count});
  }
  choose(before);
}

void ClassPanel::add() {
  const auto& names = work_.document.labels().map.names;
  std::string name;
  for (std::size_t number = names.size() + 1;
       name.empty() ||
       std::ranges::any_of(names, [&](const auto& entry) { return entry.second == name; });
       ++number) {
    name = tr("Class %1").arg(number).toStdString();
  }
  std::uint16_t id = 0;
  work_.document.edit([&](project::LabelEditor& editor) { id = editor.add_class(name); });
  choose(id);
  emit classAdded();
}

void ClassPanel::recolour() {
  const std::uint16_t id = chosen();
  const QColor color = QColorDialog::getColor(
      list_->currentIndex().siblingAtColumn(0).data(classColorRole).value<QColor>(), this);
  if (color.isValid()) {
    work_.document.edit([&](project::LabelEditor& editor) { editor.recolour(id, color.rgb()); });
  }
}

void ClassPanel::listMerges(QMenu& menu) {
  menu.clear();
  const auto offer = [&, id = chosen()](QString words, std::uint16_t into) {
    menu.addAction(words.replace('&', "&&"), this, [this, id, into] {
      work_.document.edit([&](project::LabelEditor& editor) { editor.merge(id, into); });
      choose(into);
    });
  };
  for (const auto& [id, name] : work_.document.labels().map.names) {
    if (id != chosen()) {
      offer(tr("Into %1").arg(text(name)), id);
    }
  }
  menu.addSeparator();
  offer(tr("Delete the Class and Its Labels"), 0);
}

}  // namespace cagtp::ui
