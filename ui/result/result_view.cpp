#include "ui/result/result_view.hpp"

#include <QBoxLayout>
#include <algorithm>

#include "ui/common/text.hpp"
#include "ui/common/theme.hpp"
#include "ui/common/widgets.hpp"
#include "ui/matrix/matrix_view.hpp"
#include "ui/result/picture_strip.hpp"
#include "ui/result/plot_panel.hpp"

namespace cagtp::ui {

namespace {

using Role = trace::Image::Role;

constexpr int heightPerLegendLine = 140;

}  // namespace

ResultView::ResultView(Workspace& workspace)
    : workspace_(workspace),
      player_(workspace.session, workspace.cursor),
      dataset_(new ElidedLabel),
      pictures_(new PictureStrip),
      classes_(new Legend(2)),
      matrix_(new MatrixView(workspace.session, workspace.cursor)),
      plots_(new PlotPanel),
      body_(new QBoxLayout(QBoxLayout::TopToBottom)),
      hint_(plainLabel({}, "muted")) {
  makePanel(this);
  setMinimumWidth(240);
  dataset_->setObjectName("dataset");
  dataset_->setFont(smallFont(*this));
  hint_->setAlignment(Qt::AlignCenter);

  body_->setSpacing(6);
  body_->addWidget(matrix_, 1);
  body_->addWidget(plots_, 1);
  auto* column = new QVBoxLayout(this);
  column->setContentsMargins(8, 4, 8, 2);
  column->setSpacing(2);
  column->addWidget(dataset_);
  column->addWidget(pictures_, 6);
  column->addWidget(classes_);
  column->addLayout(body_, 4);
  column->addWidget(hint_, 1);

  connect(&workspace.session, &Session::changed, this, &ResultView::refresh);
  connect(&player_, &MapPlayer::changed, this, &ResultView::refresh);
  connect(matrix_, &MatrixView::changed, this, &ResultView::refresh);
  connect(pictures_, &PictureStrip::regionChosen, this, &ResultView::readRegion);
  refresh();
}

void ResultView::skipToEnd() {
  player_.skipToEnd();
  matrix_->player().skipToEnd();
}

void ResultView::resizeEvent(QResizeEvent*) { refresh(); }

void ResultView::refresh() {
  const trace::Pass& shown = workspace_.session.shown();
  const trace::Results& results = shown.results;
  pictures_->setPicture(Role::scene, results.scene);
  pictures_->setPicture(Role::truth, results.truth);
  pictures_->setPicture(Role::map, player_.map());
  pictures_->setVisible(!pictures_->isEmpty());
  pictures_->setMaximumHeight(std::max(pictures_->minimumHeight(), pictures_->fullHeight()));
  showClasses();
  showTitle();

  matrix_->setVisible(matrix_->pictures() > 0);
  // In a wide view the pictures form a column, so that a plot keeps the whole height.
  const bool beside = matrix_->pictures() > 0 && width() > height();
  body_->setDirection(beside ? QBoxLayout::LeftToRight : QBoxLayout::TopToBottom);
  body_->setStretch(1, beside ? 2 : 1);
  plots_->setPlots(results.plots);
  plots_->setVisible(!results.plots.empty());
  hint_->setVisible(results.plots.empty() && matrix_->pictures() == 0);
  if (!pictures_->isEmpty()) {
    hint_->setText(workspace_.session.showsFile()
                       ? QString{}
                       : tr("Click or drag on a picture to plot its spectrum."));
  } else if (shown.runs.empty()) {
    hint_->setText(tr("Maps and plots appear here during a run."));
  } else {
    hint_->setText(tr("This run makes no map or plot. See the timeline and the comparison."));
  }
}

void ResultView::showTitle() {
  const auto& dataset = workspace_.session.shown().results.dataset;
  QStringList lines;
  if (dataset) {
    lines << text(dataset->name);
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

void ResultView::showClasses() {
  // Where both name a value, the ground truth's name is the one that means something.
  std::map<std::uint8_t, std::string> names;
  for (const Role role : {Role::truth, Role::map}) {
    if (const trace::ImagePtr& picture = pictures_->picture(role)) {
      names.insert(picture->classes.begin(), picture->classes.end());
    }
  }
  names.erase(0);
  std::vector<Legend::Entry> entries;
  entries.reserve(names.size());
  for (const auto& [value, name] : names) {
    entries.push_back({text(name), classColor(value)});
  }
  classes_->setEntries(std::move(entries));
  const bool shared = !workspace_.session.shown().results.plots.empty();
  classes_->setMostLines(shared ? std::clamp(height() / heightPerLegendLine, 1, 4) : 4);
}

void ResultView::readRegion(const trace::Region& region) {
  if (workspace_.session.showsFile()) {
    emit declined(tr("A trace holds pictures, not spectra. Close it to read the dataset."));
  } else if (workspace_.controller.activity()) {
    emit declined(tr("Stop the run to plot a spectrum."));
  } else {
    workspace_.session.pin(0);
    plots_->raiseNextPlot();
    workspace_.controller.readRegion(region);
  }
}

}  // namespace cagtp::ui
