#include "ui/window/messages.hpp"

#include <QBoxLayout>
#include <QFileInfo>
#include <QProgressBar>
#include <QSettings>
#include <QStatusBar>
#include <QTimer>
#include <algorithm>

#include "engine/base/time_left.hpp"
#include "engine/trace/privacy.hpp"
#include "ui/common/text.hpp"
#include "ui/common/widgets.hpp"

namespace cagtp::ui {
namespace {

using Verb = Controller::Verb;
using Status = Controller::Status;

constexpr int progressSteps = 1000;
constexpr auto noGpuKey = "toldNoGpu";

bool isActivity(Verb verb) {
  return verb == Verb::run || verb == Verb::loop || verb == Verb::step || verb == Verb::measure ||
         verb == Verb::synthesize;
}

}  // namespace

Messages::Messages(Workspace& workspace, QStatusBar& statusBar)
    : workspace_(workspace),
      source_(new Banner(false)),
      problem_(new Banner(true)),
      noGpu_(new Banner(true)),
      status_(new ElidedLabel),
      progress_(new QProgressBar) {
  source_->setObjectName("sourceBanner");
  problem_->setObjectName("problemBanner");
  noGpu_->setObjectName("noGpuBanner");
  status_->setObjectName("status");
  auto* column = new QVBoxLayout(this);
  column->setContentsMargins({});
  column->setSpacing(1);
  column->setSizeConstraint(QLayout::SetNoConstraint);
  for (Banner* banner : {problem_, noGpu_}) {
    column->addWidget(banner);
    banner->installEventFilter(this);
  }

  progress_->setRange(0, progressSteps);
  progress_->setTextVisible(false);
  progress_->setFixedSize(160, 6);
  status_->setContentsMargins(6, 0, 6, 0);
  statusBar.addPermanentWidget(status_, 1);
  statusBar.addPermanentWidget(progress_);
  setStatus(tr("Starting cagtp serve"));
  watchController();
  watchBuilds();
  watchFiles();
}

QWidget* Messages::sourceBanner() const { return source_; }

void Messages::floatOver(QWidget& window) {
  setParent(&window);
  setGeometry({});
  window.installEventFilter(this);
  installEventFilter(this);
}

bool Messages::eventFilter(QObject* watched, QEvent* event) {
  const QEvent::Type type = event->type();
  if (watched == parentWidget() ? type == QEvent::Resize
                                : type == QEvent::ShowToParent || type == QEvent::HideToParent ||
                                      type == QEvent::LayoutRequest) {
    const int left = parentWidget()->width() / 5;
    const int width = parentWidget()->width() - left - progress_->width() - 32;
    const bool any = !problem_->isHidden() || !noGpu_->isHidden();
    const int height = any ? layout()->totalHeightForWidth(width) : 0;
    setGeometry(left, parentWidget()->height() - height, width, height);
    raise();
  }
  return false;
}

void Messages::setStatus(const QString& text, double fraction) {
  status_->setLine(text);
  progress_->setVisible(fraction >= 0);
  progress_->setValue(qRound(std::clamp(fraction, 0.0, 1.0) * progressSteps));
}

void Messages::showProblem(const QString& message) {
  // The child names a parameter as the command line does.
  QString words = message;
  for (const trace::ParameterInfo& info : workspace_.controller.parameters()) {
    words.replace("`--set " + text(info.name) + "=NAME`",
                  tr("“%1” under Parameters").arg(text(info.label)));
  }
  problem_->present("error", words);
  setStatus({});
}

void Messages::withdraw(const QString& beginning) {
  if (problem_->message().startsWith(beginning)) {
    problem_->hide();
  }
}

void Messages::setProjectName(const QString& name) {
  projectName_ = name;
  if (workspace_.files.state().path.isEmpty()) {
    window()->setWindowTitle(name);
  }
}

void Messages::watchController() {
  const Controller* controller = &workspace_.controller;
  connect(controller, &Controller::progressed, this,
          [this, left = TimeLeft{}](const QString& words, double fraction) mutable {
            setStatus(text(left.added_to(words.toStdString(), fraction)), fraction);
          });
  connect(controller, &Controller::answered, this, &Messages::showAnswer);
  connect(controller, &Controller::catalogChanged, this, &Messages::mentionMissingGpu);
  // A refusal brings the earlier dataset back before it is reported, so its own message stays.
  connect(controller, &Controller::settingsChanged, this,
          [this, controller, last = std::pair<DatasetPaths, std::string>{}]() mutable {
            std::pair reading{DatasetPaths::of(controller->settings()), std::string{}};
            for (const trace::ParameterInfo& info : controller->parameters()) {
              reading.second += info.affects_reading ? controller->parameter(info.name) : "";
            }
            if (std::exchange(last, reading) != reading) {
              problem_->hide();
            }
          });
  connect(controller, &Controller::activityChanged, this, [this, controller] {
    if (controller->isStopping()) {
      setStatus(tr("Stopping"));
    } else if (controller->activity()) {
      problem_->hide();
      noGpu_->hide();
      setStatus(tr("Starting"));
    }
  });
  connect(controller, &Controller::noticed, this, [this](const trace::Notice& notice) {
    using Level = trace::Notice::Level;
    if (notice.level == Level::info) {
      setStatus(text(notice.text));
    } else {
      problem_->present(notice.level == Level::error ? "error" : "warning", text(notice.text));
    }
  });
  connect(controller, &Controller::serverLost, this,
          [this, controller](const QString& what, const QString& errorOutput) {
            // A trace needs no child, so one that never started does not matter yet.
            if (workspace_.session.showsFile() && !controller->hasCatalog()) {
              setStatus(what);
              return;
            }
            if (!controller->source().isEmpty() && !controller->hasCatalog()) {
              showProblem(what + tr(" Saving it, or Run, tries again."));
              return;
            }
            showProblem(what + tr(" What had arrived is kept, and Run starts it again.") +
                        (errorOutput.isEmpty() ? "" : tr(" Its last words:\n") + errorOutput));
          });
}

/// A compiler says nothing until it has ended, so the seconds are counted to show that all is well.
void Messages::watchBuilds() {
  const Controller* controller = &workspace_.controller;
  auto* second = new QTimer(this);
  second->setInterval(1000);
  const auto follow = [this, controller, second] {
    if (second->isActive()) {
      showSource();
    }
    if (!controller->isBuilding()) {
      second->stop();
    }
  };
  connect(controller, &Controller::buildBegan, this, [this, second] {
    sinceBuildBegan_.start();
    second->start();
    problem_->hide();
    setStatus(tr("Building"));
    showSource();
  });
  connect(second, &QTimer::timeout, this, follow);
  connect(controller, &Controller::answered, this, follow);
  connect(controller, &Controller::serverLost, this, follow);
  connect(&workspace_.experimentFile, &ExperimentFile::changed, this, follow);
}

void Messages::watchFiles() {
  const TraceFiles* files = &workspace_.files;
  const Recording* recording = &workspace_.files.recording();
  connect(recording, &Recording::runningChanged, this, [this] {
    problem_->hide();
    showSource();
  });
  connect(recording, &Recording::ended, this, [this, recording](const QString& problem) {
    problem.isEmpty() ? setStatus(tr("Recorded %1").arg(recording->request().output))
                      : showProblem(problem);
  });
  connect(files, &TraceFiles::stateChanged, this, &Messages::showSource);
  connect(files, &TraceFiles::progressed, this, &Messages::setStatus);
  connect(files, &TraceFiles::openFailed, this, &Messages::showProblem);
  connect(files, &TraceFiles::writeFailed, this, &Messages::showProblem);
  connect(files, &TraceFiles::opened, this, [this, files, recording] {
    // A program may have failed before its file was read.
    if (files->state().path != recording->request().output) {
      problem_->hide();
    }
    setStatus(tr("W and S zoom, A and D pan, a drag selects a range, and F1 lists the rest."));
  });
  connect(files, &TraceFiles::written, this, [this](const QString& path) {
    problem_->hide();
    setStatus(tr("Wrote %1").arg(path));
  });
}

void Messages::showAnswer(Verb verb, Status status, const QString& message) {
  if (status == Status::bad_input || status == Status::failed) {
    showProblem(verb == Verb::set ? message + tr(" The loop goes on as it was.") : message);
  } else if (isActivity(verb)) {
    setStatus(status == Status::stopped ? tr("Stopped") : message.isEmpty() ? tr("Done") : message);
  } else if (verb == Verb::describe) {
    problem_->hide();
    setStatus(tr("Ready"));
  } else if (verb == Verb::set) {
    problem_->hide();
  } else if (verb == Verb::save && status == Status::ok) {
    problem_->hide();
    setStatus(tr("Wrote %1").arg(message));
  }
}

void Messages::showSource() {
  describeSource();
  source_->setToolTip(plainTip(source_->message()));
  emit sourceShown(!source_->isHidden());
}

void Messages::describeSource() {
  const TraceFiles::State state = workspace_.files.state();
  const QString name = QFileInfo{state.path}.fileName();
  window()->setWindowTitle(state.path.isEmpty() ? projectName_
                           : state.recording    ? tr("Recording: %1").arg(name)
                                                : name);
  if (Recording& recording = workspace_.files.recording(); recording.isRunning()) {
    source_->present(
        "info",
        tr("Recording %1 into %2. %3")
            .arg(recording.request().program, recording.request().output, state.warning)
            .trimmed(),
        tr("Stop the program"), [&recording] { recording.stop(); });
    return;
  }
  if (const QString opening = workspace_.files.opening(); !opening.isEmpty()) {
    source_->present("info", tr("Reading %1").arg(QFileInfo{opening}.fileName()), tr("Cancel"),
                     [this] { workspace_.files.cancel(); });
    return;
  }
  if (const Controller& controller = workspace_.controller;
      state.path.isEmpty() && controller.isBuilding()) {
    source_->present("info",
                     tr("Building %1%2: %3 s so far. The compiler may need a minute.")
                         .arg(QFileInfo{controller.source()}.fileName(),
                              controller.host().isEmpty() ? "" : tr(" on ") + controller.host(),
                              QString::number(sinceBuildBegan_.elapsed() / 1000)),
                     tr("Close the experiment"), [this] { workspace_.experimentFile.close(); });
    return;
  }
  if (state.path.isEmpty()) {
    source_->hide();
    return;
  }
  noGpu_->hide();
  const std::vector<trace::RunPtr>& runs = workspace_.session.shown().runs;
  const bool cut = state.unreadBytes > 0 && !state.grown;
  const QString device = runs.empty() ? QString{} : text(runs.front()->device(0).name);
  QString message = device.isEmpty() ? tr("Showing the trace %1.").arg(name)
                                     : tr("Showing the trace %1, made on %2.").arg(name, device);
  if (state.recording) {
    message = tr("This is a recording, made on %1. Nothing is running on this machine.")
                  .arg(device.isEmpty() ? tr("another machine") : device);
  } else if (cut) {
    message = tr("%1 is cut short. It is shown up to its last whole frame, without the last %2.")
                  .arg(name, text(units::bytes(static_cast<std::uint64_t>(state.unreadBytes))));
  } else if (!runs.empty() && runs.front()->forgotten().records > 0) {
    message = tr("Showing the newest records of %1. Open the file to see them all.").arg(name);
  } else if (state.grown || (!runs.empty() && !runs.back()->end())) {
    message = tr("Following %1: whatever is written to it appears here.").arg(name);
  }
  if (std::ranges::any_of(workspace_.session.history().passes(), [](const auto& pass) {
        return trace::lacks_data(pass->runs.front()->begin());
      })) {
    message += tr(" It was saved without its data: no cells, pictures, maps or program arguments.");
  }
  source_->present(cut || state.recording || !state.warning.isEmpty() ? "warning" : "info",
                   (message + ' ' + state.warning).trimmed(),
                   state.recording ? tr("Close the recording") : tr("Close the trace"),
                   [this] { workspace_.files.close(); });
}

void Messages::mentionMissingGpu() {
  const QString why = text(workspace_.controller.catalog().no_gpu);
  QSettings settings;
  if (why.isEmpty() || workspace_.session.showsFile() || settings.value(noGpuKey) == why) {
    return;
  }
  settings.setValue(noGpuKey, why);
  const QString recording = recordings().value(0);
  std::function<void()> offer;
  if (!recording.isEmpty()) {
    offer = [this, recording] { workspace_.files.open(recording); };
  }
  noGpu_->present("info", why + tr(" Experiments run on the CPU, with the same pool."),
                  tr("Watch a recording from a GPU"), offer);
}

}  // namespace cagtp::ui
