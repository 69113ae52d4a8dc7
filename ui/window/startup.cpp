#include "ui/window/startup.hpp"

#include <QCoreApplication>
#include <QImageWriter>
#include <QSettings>
#include <QTimer>
#include <utility>

#include "engine/base/errors.hpp"
#include "engine/base/source_files.hpp"
#include "ui/common/text.hpp"
#include "ui/model/last_choices.hpp"
#include "ui/model/scene/scene_work.hpp"
#include "ui/pool/tour/tour.hpp"
#include "ui/profile/answers/answers_view.hpp"
#include "ui/profile/timeline/timeline_canvas.hpp"
#include "ui/profile/timeline/timeline_view.hpp"
#include "ui/result/result_view.hpp"
#include "ui/window/file_commands.hpp"
#include "ui/window/jobs.hpp"

namespace cagtp::ui {
namespace {

using Status = Controller::Status;

constexpr int failedRun = 1;
constexpr int badInput = 2;
constexpr auto lastProjectKey = "work/project";
constexpr int layoutSettleMs = 150;

}  // namespace

Startup::Startup(StartupOptions options, Workspace& workspace, MainWindow& window)
    : options_(std::move(options)), workspace_(workspace), window_(window) {
  Controller* controller = &workspace.controller;
  TraceFiles* files = &workspace.files;
  connect(controller, &Controller::catalogChanged, this, &Startup::checkExperiment);
  connect(controller, &Controller::catalogChanged, this, &Startup::chooseJob,
          Qt::SingleShotConnection);
  connect(controller, &Controller::answered, this,
          [this](Controller::Verb, Status status, const QString& message) {
            if (status == Status::bad_input || status == Status::failed) {
              fail(status == Status::bad_input ? badInput : failedRun, message);
            }
            proceed();
          });
  connect(controller, &Controller::serverLost, this,
          [this](const QString& what, const QString& said) {
            if (!isTrace(options_.file)) {
              fail(failedRun, (what + '\n' + said).trimmed());
            }
            proceed();
          });
  connect(files, &TraceFiles::opened, this, [this] {
    if (std::exchange(opening_, false)) {
      chooseJob();
    }
    proceed();
  });
  connect(files, &TraceFiles::openFailed, this, [this](const QString& message) {
    opening_ = false;
    fail(badInput, message);
    proceed();
  });
  connect(files, &TraceFiles::written, this, &Startup::proceed);
  connect(files, &TraceFiles::writeFailed, this, [this](const QString& message) {
    fail(failedRun, message);
    proceed();
  });

  if (isTrace(options_.file)) {
    opening_ = true;
    files->open(options_.file);
  } else if (project::is_project(options_.file.toStdString())) {
    project_ = options_.file;
  } else {
    options_.settings.input = options_.file.toStdString();
  }
  if (is_experiment_source(options_.settings.experiment)) {
    workspace.experimentFile.beginWith(text(options_.settings.experiment));
    // Closed while it is being built, it must not hand its run to a built-in experiment.
    connect(&workspace.experimentFile, &ExperimentFile::changed, this,
            [this, controller] { options_.run = options_.run && !controller->source().isEmpty(); });
  }
  controller->connectToServer(options_.settings);
  planOutputs();
  if (options_.file.isEmpty() && options_.settings == trace::Settings{} && options_.tourStop == 0 &&
      !options_.enlarge && !options_.job) {
    window.jobs().turnTo(Job::start);
  }
  chooseJob();
  followWork();
}

void Startup::followWork() {
  Controller* controller = &workspace_.controller;
  SceneWork* scene = &window_.scene();
  connect(scene, &SceneWork::failed, this, [this](const QString& problem) {
    if (options_.unattended()) {
      fail(badInput, problem);
    }
  });
  if (options_.unattended()) {
    scene->projects.keepNothing();
  }
  resumes_ =
      !options_.unattended() && options_.file.isEmpty() && options_.settings == trace::Settings{};
  if (resumes_ && !options_.job && options_.tourStop == 0) {
    project_ = QSettings{}.value(lastProjectKey).toString();
  }
  connect(controller, &Controller::catalogChanged, this, &Startup::resume,
          Qt::SingleShotConnection);
}

/// Takes up the choices and the project of the last start, and from then on records this one's.
void Startup::resume() {
  Controller* controller = &workspace_.controller;
  const Projects* projects = &window_.scene().projects;
  if (resumes_) {
    restoreChoices(*controller);
  }
  if (project::is_project(project_.toStdString())) {
    window_.openProject(project_);
  }
  if (options_.unattended()) {
    return;
  }
  const auto record = [this, controller, projects] {
    if (!projects->isPaused()) {
      saveChoices(*controller, resumes_);
      const bool open = window_.jobs().current() == Job::scene && projects->current() != nullptr;
      QSettings{}.setValue(lastProjectKey, open ? text(projects->current()->folder()) : QString{});
    }
  };
  connect(controller, &Controller::settingsChanged, this, record);
  connect(projects, &Projects::changed, this, record);
  connect(&window_.jobs(), &Jobs::changed, this, record);
}

/// A trace and the tour go to their jobs by themselves.
void Startup::chooseJob() {
  Jobs& jobs = window_.jobs();
  if (options_.job) {
    jobs.turnTo(*options_.job);
  } else if (!options_.settings.input.empty()) {
    jobs.turnToDataset();
  } else if (options_.run) {
    jobs.turnToRun();
  }
  if (options_.enlarge) {
    window_.enlargeResult();
  }
}

void Startup::planOutputs() {
  try {
    OutputPlan plan = workspace_.files.outputPlan();
    if (!options_.screenshot.isEmpty()) {
      plan.add(options_.screenshot.toStdString());
    }
    if (!options_.save.isEmpty()) {
      plan.add_trace(options_.save.toStdString());
    }
  } catch (const InputError& error) {
    fail(badInput, text(error.what()));
    refused_ = true;
  }
}

void Startup::fail(int status, const QString& problem) {
  if (status_ == 0) {
    status_ = status;
    problem_ = problem;
  }
}

void Startup::checkExperiment() {
  const Controller& controller = workspace_.controller;
  const trace::ExperimentInfo* experiment = controller.experiment();
  if (options_.unattended() && experiment != nullptr && !experiment->takes_dataset() &&
      !options_.settings.input.empty()) {
    fail(badInput,
         tr("%1 takes no dataset. Leave out %2.").arg(text(experiment->name), options_.file));
  }
}

void Startup::proceed() {
  if (ended_ || opening_ || !workspace_.files.opening().isEmpty() ||
      !workspace_.controller.isSettled() || workspace_.files.isWriting()) {
    return;
  }
  if (const int stop = std::exchange(options_.tourStop, 0); stop > 0 && status_ == 0) {
    window_.tour().goTo(stop - 1);
    return;
  }
  if (std::exchange(options_.run, false) && status_ == 0) {
    workspace_.controller.start(Controller::Verb::run);
    return;
  }
  if (!std::exchange(presented_, true)) {
    workspace_.session.refresh();
    if (options_.zoom) {
      window_.timeline().canvas().showRange(options_.zoom->first, options_.zoom->second);
    }
    if (options_.playhead) {
      workspace_.cursor.setPlaying(false);
      workspace_.cursor.seek(*options_.playhead);
    }
    if (!options_.save.isEmpty() && status_ == 0) {
      workspace_.files.save(options_.save, false, options_.withData);
      return;
    }
  }
  ended_ = true;
  if (options_.unattended()) {
    if (!options_.playhead) {
      window_.result().skipToEnd();
    }
    if (!options_.screenshot.isEmpty()) {
      window_.findChild<AnswersView*>()->model().await();
    }
    QTimer::singleShot(layoutSettleMs, this, [this] {
      writeScreenshot();
      emit finished(status_, problem_);
    });
  }
}

void Startup::writeScreenshot() {
  window_.scene().document.await();
  QCoreApplication::sendPostedEvents();
  if (options_.screenshot.isEmpty() || refused_) {
    return;
  }
  QImageWriter writer{options_.screenshot, "png"};
  if (!writer.write(window_.grab().toImage())) {
    fail(badInput, tr("%1 cannot be written: %2").arg(options_.screenshot, writer.errorString()));
  }
}

}  // namespace cagtp::ui
