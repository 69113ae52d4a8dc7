#include "ui/result/result_view.hpp"

#include <QBoxLayout>
#include <QSplitter>
#include <algorithm>

#include "engine/trace/privacy.hpp"
#include "ui/common/text.hpp"
#include "ui/common/widgets.hpp"
#include "ui/result/matrix/matrix_view.hpp"
#include "ui/result/page_panel.hpp"
#include "ui/result/scene/scene_view.hpp"

namespace cagtp::ui {
namespace {

constexpr int wideWidth = 720;   // from which two things stand side by side
constexpr int tallHeight = 480;  // from which two panels stand one above the other

}  // namespace

ResultView::ResultView(Workspace& workspace)
    : workspace_(workspace),
      player_(workspace.session, workspace.cursor),
      dataset_(new ElidedLabel(2)),
      scene_(new SceneView(workspace)),
      matrix_(new MatrixView(workspace.session, workspace.cursor)),
      panels_{new PagePanel, new PagePanel},
      body_(new QSplitter),
      pages_(new QSplitter),
      hint_(plainLabel({}, "muted")) {
  makePanel(this);
  setMinimumWidth(240);
  dataset_->setObjectName("dataset");
  dataset_->setFont(smallFont(*this));
  hint_->setAlignment(Qt::AlignCenter);

  body_->addWidget(scene_);
  body_->addWidget(matrix_);
  body_->addWidget(pages_);
  body_->addWidget(hint_);
  for (PagePanel* panel : panels_) {
    pages_->addWidget(panel);
    connect(panel, &PagePanel::pageChanged, this, &ResultView::arrange);
    connect(&panel->heatMap(), &HeatMapView::chosenChanged, this,
            [this, panel] { lightPixels(*panel); });
  }
  for (QSplitter* splitter : {body_, pages_}) {
    splitter->setHandleWidth(splitter == pages_ ? 12 : 6);
    splitter->setChildrenCollapsible(false);
    connect(splitter, &QSplitter::splitterMoved, this, [this] { userSplit_ = true; });
  }
  auto* column = new QVBoxLayout(this);
  column->setContentsMargins(8, 4, 8, 2);
  column->setSpacing(2);
  column->addWidget(dataset_);
  column->addWidget(body_, 1);

  const Controller* controller = &workspace.controller;
  connect(&workspace.session, &Session::changed, this, &ResultView::refresh);
  connect(&player_, &MapPlayer::changed, this, &ResultView::refresh);
  connect(matrix_, &MatrixView::changed, this, &ResultView::refresh);
  connect(scene_, &SceneView::said, this, &ResultView::said);
  connect(scene_, &SceneView::spectrumWanted, this, [this] { bringUp(spectrumTitle); });
  connect(controller, &Controller::activityChanged, this, [this, controller] {
    if (controller->activity()) {
      bringUp({});
    }
  });
  connect(controller, &Controller::synthesized, this, &ResultView::bringUp);
  refresh();
}

void ResultView::skipToEnd() {
  player_.skipToEnd();
  matrix_->player().skipToEnd();
}

void ResultView::keep() {
  if (!workspace_.session.shown().runs.empty()) {
    kept_ = std::make_unique<KeptResult>(workspace_.session.shown());
    refresh();
    emit keptChanged();
    emit said(tr("Kept. Change the model and run again to see both side by side."));
  }
}

void ResultView::forget() {
  kept_ = nullptr;
  refresh();
  emit keptChanged();
}

KeptResult* ResultView::comparable() const {
  const trace::Pass& shown = workspace_.session.shown();
  return kept_ && !kept_->isOf(shown) && !kept_->isForeignTo(shown.results) ? kept_.get() : nullptr;
}

void ResultView::resizeEvent(QResizeEvent*) { refresh(); }

void ResultView::refresh() {
  const trace::Pass& shown = workspace_.session.shown();
  const trace::Results& results = shown.results;
  const KeptResult* kept = comparable();
  scene_->setPictures({results.scene, player_.map(), results.truth, results.confidence,
                       results.split, kept != nullptr ? kept->map() : nullptr},
                      results.dataset.get());
  scene_->setVisible(!scene_->layers().shape().isEmpty());
  matrix_->setVisible(matrix_->pictures() > 0);
  showTitle();
  showPages();
  hint_->setVisible(scene_->isHidden() && matrix_->isHidden() && pages_->isHidden());
  hint_->setText(workspace_.session.showsFile()
                     ? tr("This trace holds no map, plot or figures.")
                     : tr("Maps, plots and figures appear here as a run finds them."));
  arrange();
}

void ResultView::showTitle() {
  const auto& dataset = workspace_.session.shown().results.dataset;
  QStringList lines;
  if (dataset) {
    lines << text(dataset->name);
  }
  if (const auto& runs = workspace_.session.shown().runs;
      dataset && !runs.empty() && trace::lacks_data(runs.front()->begin())) {
    lines << tr("Saved without its data");
  }
  if (!matrix_->caption().isEmpty()) {
    lines << matrix_->caption();
  }
  for (const trace::Fact& fact : dataset ? dataset->facts : std::vector<trace::Fact>{}) {
    lines << text(fact.name + ": " + fact.value);
  }
  dataset_->setVisible(!lines.empty());
  const trace::ImagePtr& map = player_.map();
  dataset_->setLine(dataset && map && !map->caption.empty() ? lines[0] + " · " + text(map->caption)
                                                            : lines.join(" · "));
  lines << (dataset ? text(dataset->credit) : QString{});
  dataset_->setToolTip(plainTip(lines.join('\n').trimmed()));
}

void ResultView::showPages() {
  const trace::Pass& shown = workspace_.session.shown();
  KeptResult* kept = comparable();
  if (std::exchange(tabulated_, shown.results.comparison) != shown.results.comparison) {
    figures_ = tabulated_ ? figuresTable(*tabulated_) : nullptr;
  }
  std::vector<Page> pages = pagesOf(shown, figures_, kept);
  // The figures alone are not worth squeezing the tile maps for.
  if (figures_ && pages.size() == 1 && !matrix_->isHidden() && width() < wideWidth) {
    pages.clear();
  }
  const bool pictured = !scene_->isHidden() || !matrix_->isHidden();
  const bool two =
      pages.size() > 1 && width() >= wideWidth && (!pictured || height() >= tallHeight);
  QStringList usual = byInterest(pages, pictured, kept != nullptr && !shown.runs.empty());
  panels_[0]->setPages(pages, usual.value(0), shown.results.truth);
  if (const Page* first = panels_[0]->current()) {
    usual.removeOne(first->title);
  }
  panels_[1]->setPages(two ? pages : std::vector<Page>{}, usual.value(0), shown.results.truth);
  panels_[1]->setVisible(two);
  pages_->setVisible(!pages.empty());
}

void ResultView::arrange() {
  const bool matrix = !matrix_->isHidden();
  const bool pictured = matrix || !scene_->isHidden();
  const bool beside = width() > height() && (matrix || width() >= wideWidth);
  const Qt::Orientation orientation = beside ? Qt::Horizontal : Qt::Vertical;
  userSplit_ = userSplit_ && body_->orientation() == orientation;
  body_->setOrientation(orientation);
  pages_->setOrientation(pictured ? Qt::Vertical : Qt::Horizontal);

  // A heat map or a table needs more height than a curve.
  const auto weight = [](const PagePanel* panel) {
    return panel->current() != nullptr && panel->current()->isPlot() ? 2 : 3;
  };
  const int whole = beside ? width() : height() - dataset_->height();
  const int pictures = beside   ? (matrix ? whole / 3 : whole * 54 / 100)
                       : matrix ? whole / 2
                                : std::min(scene_->fullHeight(width()),
                                           whole * (weight(panels_[0]) == 2 ? 60 : 42) / 100);
  const QList<int> wanted{pictures,
                          whole - pictures,
                          weight(panels_[0]),
                          weight(panels_[1]),
                          pages_->isHidden(),
                          panels_[1]->isHidden(),
                          matrix};
  if (!userSplit_ && std::exchange(arranged_, wanted) != wanted) {
    body_->setSizes({pictures, pictures, whole - pictures, whole});
    pages_->setSizes({1000 * (pictured ? wanted[2] : 1), 1000 * (pictured ? wanted[3] : 1)});
  }
}

void ResultView::lightPixels(const PagePanel& panel) {
  const HeatMapView& view = panel.heatMap();
  std::optional<ClassPair> pair;
  if (const std::optional<QPoint>& cell = view.chosen()) {
    const std::vector<int>& classes = view.map()->classes;
    if (std::cmp_less(std::max(cell->x(), cell->y()), classes.size())) {
      pair = {classes[static_cast<std::size_t>(cell->y())],
              classes[static_cast<std::size_t>(cell->x())]};
    }
  }
  scene_->layers().setLit(pair);
  // The matrix counts the last map, and not one of those that lead to it.
  if (pair && !workspace_.cursor.playhead()) {
    player_.skipToEnd();
  }
}

void ResultView::bringUp(const QString& title) {
  const Page* second = panels_[1]->current();
  if (second == nullptr || second->title != title) {
    panels_[0]->bringUp(title);
  }
}

}  // namespace cagtp::ui
