#include "ui/window/result_commands.hpp"

#include <QBoxLayout>
#include <QFileInfo>
#include <QToolButton>
#include <algorithm>
#include <utility>

#include "ui/common/text.hpp"
#include "ui/common/widgets.hpp"
#include "ui/result/result_view.hpp"
#include "ui/window/output_dialog.hpp"

namespace cagtp::ui {

ResultCommands::ResultCommands(Workspace& workspace, ResultView& view, QAction& enlarge,
                               QWidget* parent)
    : QMenu(tr("R&esult"), parent),
      workspace_(workspace),
      view_(view),
      enlarge_(&enlarge),
      keep_(addCommand(*this, "keepResult", tr("&Keep for Comparison"), Qt::CTRL | Qt::Key_K,
                       tr("Hold this result, to see the next beside it"))),
      forget_(addCommand(*this, "forgetResult", tr("&Forget the Kept Result"),
                         Qt::CTRL | Qt::SHIFT | Qt::Key_K, tr("End the comparison"))),
      save_(addMenu(tr("&Save"))),
      synthesize_(addCommand(*this, "synthesize", {})) {
  insertSeparator(synthesize_);
  insertAction(keep_, enlarge_);
  keep_->setIconText(tr("Keep"));
  forget_->setIconText(tr("Forget"));
  save_->menuAction()->setObjectName("saveResult");

  Controller* controller = &workspace.controller;
  connect(keep_, &QAction::triggered, &view, &ResultView::keep);
  connect(forget_, &QAction::triggered, &view, &ResultView::forget);
  connect(synthesize_, &QAction::triggered, this,
          [controller] { controller->start(Controller::Verb::synthesize); });
  connect(&view, &ResultView::keptChanged, this, &ResultCommands::refresh);
  connect(&workspace.session, &Session::changed, this, &ResultCommands::refresh);
  connect(controller, &Controller::settingsChanged, this, &ResultCommands::refresh);
  connect(controller, &Controller::activityChanged, this, &ResultCommands::refresh);
  refresh();
}

void ResultCommands::addButtons(QBoxLayout& titleBar) {
  for (QAction* action : {forget_, keep_, save_->menuAction(), enlarge_}) {
    auto* button = new QToolButton;
    if (action == save_->menuAction()) {
      button->setText(tr("Save ▾"));
      attachMenu(button, save_);
    } else {
      button->setDefaultAction(action);
    }
    button->setFont(smallFont(*this));
    button->setIconSize({11, 11});
    button->setFocusPolicy(Qt::NoFocus);
    button->setStyleSheet("padding: 0 3px");
    titleBar.insertWidget(titleBar.count() - 1, button);
    const auto follow = [button, action] { button->setVisible(action->isEnabled()); };
    connect(action, &QAction::enabledChanged, button, follow);
    follow();
  }
}

void ResultCommands::refresh() {
  const Controller& controller = workspace_.controller;
  const Session& session = workspace_.session;
  const trace::Pass& shown = session.shown();
  const bool idle = controller.hasCatalog() && !controller.activity();
  keep_->setEnabled(!shown.runs.empty() && (!shown.maps.empty() || !shown.results.plots.empty() ||
                                            !shown.results.heat_maps.empty()));
  forget_->setEnabled(view_.isKeeping());
  const auto& devices = controller.catalog().devices;
  const auto simulator =
      std::ranges::find_if(devices, [](const auto& device) { return !device.simulates.empty(); });
  synthesize_->setVisible(simulator != devices.end());
  synthesize_->setEnabled(idle);
  if (simulator != devices.end()) {
    synthesize_->setText(
        tr("S&ynthesize the %1 Design").arg(text(simulator->simulates).replace('&', "&&")));
  }

  const trace::ExperimentInfo* experiment = controller.experiment();
  if (experiment != nullptr &&
      std::exchange(outputs_, experiment->outputs) != experiment->outputs) {
    showOutputs(*experiment);
  }
  // The child holds only the newest result, and none of a trace.
  save_->menuAction()->setEnabled(idle && !outputs_.empty() && !session.showsFile() &&
                                  !shown.runs.empty() &&
                                  shown.number == session.history().passes().back()->number);
}

void ResultCommands::showOutputs(const trace::ExperimentInfo& experiment) {
  save_->clear();
  for (const trace::FileInfo& output : experiment.outputs) {
    const QString ending = text(output.ending);
    const QString what = text(output.label);
    const auto save = [this, ending, what] {
      const trace::Settings& settings = workspace_.controller.settings();
      // Never the input's own name, which for a table or an ENVI scene has the same ending.
      const QString source = QFileInfo{text(settings.input)}.baseName();
      const QString stem = (source.isEmpty() ? "" : source + '-') + text(settings.experiment);
      const QString path =
          chooseOutput(workspace_, parentWidget(), what, '*' + ending, stem + ending);
      if (!path.isEmpty()) {
        workspace_.controller.save(path.toStdString());
      }
    };
    save_->addAction(QString{"%1 (%2)…"}.arg(what, ending).replace('&', "&&"), this, save)
        ->setObjectName("save:" + ending);
  }
}

}  // namespace cagtp::ui
