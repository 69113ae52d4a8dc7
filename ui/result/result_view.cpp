#include "ui/result/result_view.hpp"

#include <QBoxLayout>
#include <algorithm>

#include "ui/common/text.hpp"
#include "ui/common/theme.hpp"
#include "ui/common/widgets.hpp"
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
      plots_(new PlotPanel),
      hint_(plainLabel({}, "muted")) {
  makePanel(this);
  setMinimumWidth(240);
  dataset_->setObjectName("dataset");
  dataset_->setFont(smallFont(*this));
  hint_->setAlignment(Qt::AlignCenter);

  auto* column = new QVBoxLayout(this);
  column->setContentsMargins(8, 4, 8, 2);
  column->setSpacing(2);
  column->addWidget(dataset_);
  column->addWidget(pictures_, 6);
  column->addWidget(classes_);
  column->addWidget(plots_, 4);
  column->addWidget(hint_, 1);

  connect(&workspace.session, &Session::changed, this, &ResultView::refresh);
  connect(&player_, &MapPlayer::changed, this, &ResultView::refresh);
  connect(pictures_, &PictureStrip::regionChosen, this, &ResultView::readRegion);
  refresh();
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

  dataset_->setVisible(results.dataset != nullptr);
  if (results.dataset) {
    QStringList lines{text(results.dataset->name)};
    for (const trace::Fact& fact : results.dataset->facts) {
      lines << text(fact.name + ": " + fact.value);
    }
    const trace::ImagePtr& map = player_.map();
    dataset_->setLine(map && !map->caption.empty() ? lines[0] + " · " + text(map->caption)
                                                   : lines.join(" · "));
    dataset_->setToolTip(plainTip((lines << text(results.dataset->credit)).join('\n').trimmed()));
  }

  plots_->setPlots(results.plots);
  plots_->setVisible(!results.plots.empty());
  hint_->setVisible(results.plots.empty());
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
