#include "ui/pool/tour/tour_panel.hpp"

#include <QBoxLayout>
#include <QPainter>
#include <QToolButton>
#include <utility>

#include "ui/common/theme.hpp"
#include "ui/common/widgets.hpp"

namespace cagtp::ui {

TourPanel::TourPanel(Tour& tour, Workspace& workspace, std::function<QWidget*(const Stop&)> reveal)
    : tour_(tour),
      workspace_(workspace),
      reveal_(std::move(reveal)),
      title_(plainLabel()),
      lookFor_(plainLabel()),
      words_(plainLabel({}, "muted")),
      figures_(plainLabel()),
      source_(framedButton({})),
      back_(framedButton(tr("Back"))),
      next_(framedButton({})) {
  setObjectName("tour");
  figures_->setObjectName("tourFigures");
  source_->setObjectName("tourSource");
  words_->setFont(smallFont(*this));
  back_->setToolTip(tr("Previous stop (Alt+Left)"));
  next_->setToolTip(tr("Next stop (Alt+Right)"));
  setBold(title_);
  setBold(figures_);
  QToolButton* leave = framedButton(tr("Leave the tour"));

  auto* heading = new QHBoxLayout;
  heading->addWidget(title_, 1);
  for (QToolButton* button : {source_, back_, next_, leave}) {
    heading->addWidget(button);
  }
  heading->setSpacing(6);
  auto* column = new QVBoxLayout(this);
  column->setContentsMargins(12, 4, 8, 6);
  column->setSpacing(2);
  column->addLayout(heading);
  column->addWidget(lookFor_);
  column->addWidget(figures_);
  column->addWidget(words_);
  column->addStretch();

  connect(source_, &QToolButton::clicked, this,
          [this] { workspace_.session.showsFile() ? tour_.runHere() : tour_.showRecording(); });
  connect(back_, &QToolButton::clicked, this, [this] { tour_.goTo(tour_.index() - 1); });
  connect(next_, &QToolButton::clicked, this, [this] { tour_.goTo(tour_.index() + 1); });
  connect(leave, &QToolButton::clicked, &tour, &Tour::leave);
  connect(&tour, &Tour::moved, this, &TourPanel::showStop);
  connect(&workspace.session, &Session::changed, this, &TourPanel::showFigures);
  connect(&workspace.controller, &Controller::activityChanged, this, &TourPanel::showFigures);
  hide();
}

void TourPanel::paintEvent(QPaintEvent* /*event*/) {
  QPainter painter{this};
  painter.fillRect(rect(), mix(theme().surface, theme().accent, 0.1));
  painter.fillRect(0, 0, 3, height(), theme().accent);
}

void TourPanel::resizeEvent(QResizeEvent* /*event*/) { reserveRoom(); }

/// For the longest figures, so that the views stay put from stop to stop and as figures arrive.
void TourPanel::reserveRoom() {
  const bool figured = tour_.stop() != nullptr && !tour_.stop()->settings.experiment.empty();
  const int lines = !figured ? 0 : width() < 120 * fontMetrics().height() ? 5 : 4;
  setMinimumHeight(next_->sizeHint().height() + lines * fontMetrics().height() + 16);
}

void TourPanel::showStop() {
  delete std::exchange(pointer_, nullptr);
  const Stop* stop = tour_.stop();
  if (stop == nullptr) {
    hide();
    return;
  }
  // First, so that the user's layout is kept as it was before this panel took room from it.
  pointer_ = new Outline(reveal_(*stop));
  pointer_->setObjectName("tourPointer");
  show();
  title_->setText(tr("%1 of %2 · %3").arg(tour_.index() + 1).arg(Tour::count()).arg(stop->title));
  lookFor_->setText(stop->lookFor);
  words_->setText(stop->words);
  back_->setEnabled(tour_.index() > 0);
  next_->setText(tour_.index() + 1 < Tour::count() ? tr("Next") : tr("Finish"));
  reserveRoom();
  showFigures();
}

void TourPanel::showFigures() {
  if (tour_.stop() == nullptr) {
    return;
  }
  const Controller& controller = workspace_.controller;
  const bool recorded = workspace_.session.showsFile();
  const Stop& stop = *tour_.stop();
  source_->setVisible(!stop.recording.isEmpty() && !stop.settings.experiment.empty());
  source_->setText(recorded ? tr("Run it on this machine") : tr("Watch the recording"));
  figures_->setVisible(!stop.settings.experiment.empty());
  const QString figures = tour_.figures();
  figures_->setText(!figures.isEmpty() || recorded ? figures
                    : controller.isSettled()       ? tr("Run (F5) brings the figures.")
                                                   : tr("Running…"));
}

}  // namespace cagtp::ui
