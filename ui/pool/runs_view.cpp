#include "ui/pool/runs_view.hpp"

#include <QBoxLayout>
#include <QClipboard>
#include <QGuiApplication>
#include <QLineEdit>
#include <QListView>
#include <QStringListModel>
#include <QToolButton>

#include "ui/common/text.hpp"
#include "ui/common/widgets.hpp"
#include "ui/model/catalog_facts.hpp"

namespace cagtp::ui {

RunsView::RunsView(Workspace& workspace)
    : workspace_(workspace),
      log_(workspace, nullptr),
      lines_(new QStringListModel(this)),
      list_(new QListView),
      command_(new QLineEdit),
      open_(framedButton(tr("Open"))),
      compare_(framedButton(tr("Compare"))),
      copy_(framedButton(tr("Copy command"))) {
  makePanel(this);
  list_->setModel(lines_);
  list_->setEditTriggers({});
  list_->setObjectName("pastRuns");
  list_->setAccessibleName(tr("Past runs"));
  list_->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
  list_->setMinimumHeight(40);
  list_->setSpacing(2);
  list_->setWordWrap(true);
  list_->setResizeMode(QListView::Adjust);
  list_->setVerticalScrollMode(QListView::ScrollPerPixel);
  list_->setFont(smallFont(*this));
  list_->setFrameShape(QFrame::NoFrame);
  command_->setObjectName("pastCommand");
  command_->setReadOnly(true);
  command_->setPlaceholderText(tr("Each run is listed here, with its command."));
  open_->setObjectName("reopenRun");
  open_->setToolTip(tr("Show this run again, with its settings (Enter)"));
  compare_->setObjectName("compareRun");
  compare_->setToolTip(tr("Put this run beneath the one in view; Answers gives the difference"));
  copy_->setToolTip(tr("Copy the command line that repeats this run"));

  auto* buttons = new QHBoxLayout;
  for (QToolButton* button : {open_, compare_, copy_}) {
    button->setFont(smallFont(*this));
    buttons->addWidget(button);
  }
  buttons->setSpacing(2);
  buttons->addStretch();
  auto* column = new QVBoxLayout(this);
  column->setContentsMargins(4, 4, 4, 4);
  column->setSpacing(4);
  column->addWidget(list_, 1);
  column->addWidget(command_);
  column->addLayout(buttons);

  connect(&log_, &RunLog::changed, this, &RunsView::showRuns);
  connect(list_->selectionModel(), &QItemSelectionModel::currentChanged, this,
          &RunsView::showChosen);
  connect(list_, &QListView::activated, this, &RunsView::reopen);
  connect(open_, &QToolButton::clicked, this, &RunsView::reopen);
  connect(compare_, &QToolButton::clicked, this, &RunsView::compare);
  connect(copy_, &QToolButton::clicked, this,
          [this] { QGuiApplication::clipboard()->setText(command_->text()); });
  showRuns();
  showChosen();
}

const PastRun* RunsView::chosen() const {
  const auto row = static_cast<std::size_t>(list_->currentIndex().row());
  return row < log_.runs().size() ? &log_.runs()[row] : nullptr;
}

void RunsView::showRuns() {
  QStringList lines;
  for (const PastRun& run : log_.runs()) {
    const trace::Settings& settings = run.settings;
    lines.append(QString{"%1  %2, %3 on %4\n%5 · %6"}.arg(
        QString::number(run.number), text(settings.experiment), text(settings.mode),
        (run.host.isEmpty() ? "" : run.host + ' ') + text(settings.device), run.outcome,
        run.time.toString(run.time.date() == QDate::currentDate() ? "HH:mm" : "d MMM HH:mm")));
  }
  lines_->setStringList(lines);
  list_->setCurrentIndex(lines_->index(0));
}

void RunsView::showChosen() {
  const PastRun* run = chosen();
  command_->setText(run != nullptr ? RunLog::commandOf(*run) : QString{});
  command_->setCursorPosition(0);
  command_->setToolTip(plainTip(command_->text()));
  open_->setEnabled(run != nullptr);
  copy_->setEnabled(run != nullptr);
  compare_->setEnabled(run != nullptr && run->pass);
}

/// Of a run whose records have been given up, the settings come back, ready for Run.
void RunsView::reopen() {
  if (chosen() != nullptr && workspace_.controller.releaseTraining()) {
    const PastRun* run = chosen();
    trace::Settings settings = run->settings;
    if (run->host != workspace_.controller.host()) {
      settings.device = workspace_.controller.settings().device;
    }
    workspace_.files.setAside();
    // The experiment of a file that is no longer open has no settings to take.
    if (experimentOf(workspace_.controller.catalog(), settings.experiment) != nullptr) {
      workspace_.controller.adopt(settings);
    }
    workspace_.session.pinPass(run->pass);
    if (!run->pass) {
      emit workspace_.controller.noticed(
          {trace::Notice::Level::warning,
           tr("Only the settings of run %1 were kept. Run (F5) repeats it.")
               .arg(run->number)
               .toStdString()});
    }
  }
}

void RunsView::compare() {
  if (const PastRun* run = chosen(); run != nullptr && run->pass) {
    workspace_.cursor.setBaseline({run->pass->runs.front(), tr("run %1").arg(run->number)});
  }
}

}  // namespace cagtp::ui
