#include "ui/model/scene/run_keeper.hpp"

#include <QDateTime>
#include <QFileInfo>
#include <utility>

#include "engine/base/errors.hpp"
#include "engine/trace/file.hpp"
#include "engine/trace/protocol/mapping.hpp"
#include "ui/common/text.hpp"
#include "ui/model/catalog_facts.hpp"

namespace cagtp::ui {
namespace {

void writeResults(const std::filesystem::path& path, const trace::Results& results) {
  trace::FileWriter file{path};
  for (const auto& table : results.tables) {
    if (!table->of_dataset) {
      file.send(*table);
    }
  }
  for (const auto& map : results.heat_maps) {
    file.send(*map);
  }
  for (const auto& plot : results.plots) {
    file.send(*plot);
  }
  file.close();
}

}  // namespace

RunKeeper::RunKeeper(Controller& controller, Session& session, Projects& projects,
                     SceneDocument& document)
    : controller_(controller), session_(session), projects_(projects), document_(document) {
  connect(&controller, &Controller::starting, this, &RunKeeper::begin);
  connect(&controller, &Controller::answered, this, &RunKeeper::finish);
  connect(&controller, &Controller::kept, this, &RunKeeper::takeFile);
  connect(&controller, &Controller::serverLost, this, [this] {
    drop(running_);
    drop(writing_);
  });
  connect(&projects, &Projects::left, this, [this] { running_ = writing_ = std::nullopt; });
}

void RunKeeper::begin(Controller::Verb verb) {
  drop(running_);
  if (verb != Controller::Verb::run || !projects_.keeps() || !projects_.isInUse() ||
      !(controller_.trains() || keepsMaps_)) {
    return;
  }
  try {
    document_.reread();
    document_.edit();
    if (!document_.save()) {
      throw Error{"The latest labels cannot be written to the project, so it runs without them."};
    }
    project::Project& project = projects_.make();
    running_ = {{.number = project.begin_run(), .settings = controller_.settings()}};
    // The run reads a copy, so that strokes may go on meanwhile.
    if (const std::string edited = projects_.editedLabels(); !edited.empty()) {
      const std::string copy = project.folder_of(running_->run.number) / project::labels_file;
      if (!QFile::copy(text(edited), text(copy))) {
        throw Error{copy + " cannot be written."};
      }
      running_->hasLabels = true;
      controller_.setOwnLabels(projects_.dataset(), copy);
    }
  } catch (const Error& error) {
    drop(running_);
    emit failed(tr("This run will not be kept. %1").arg(text(error.what())));
  }
}

void RunKeeper::finish(Controller::Verb verb, Controller::Status status) {
  if (verb != Controller::Verb::run || !running_) {
    return;
  }
  const trace::Results& results = session_.live().results();
  const auto isWrong = [](const trace::ModeResult& mode) {
    return mode.repeats > 0 && !mode.verified;
  };
  if (status != Controller::Status::ok || !projects_.isInUse() || !results.comparison ||
      controller_.settings().experiment != running_->run.settings.experiment ||
      std::ranges::any_of(results.comparison->modes, isWrong)) {
    drop(running_);
    return;
  }
  Kept& kept = writing_.emplace(std::move(*running_));
  running_.reset();
  try {
    const std::filesystem::path folder = document_.keep().folder_of(kept.run.number);
    if (!kept.hasLabels && document_.scene() != nullptr) {
      data::write_class_layers(folder / project::labels_file, document_.labelsAsRead());
    }
    writeResults(folder / project::results_file, results);
    describe(kept.run);
    askForFiles(kept);
  } catch (const Error& error) {
    drop(writing_, text(error.what()));
  }
}

void RunKeeper::describe(project::Run& run) const {
  const trace::Results& results = session_.live().results();
  const trace::RunBegin& begin = session_.live().passes().back()->runs.front()->begin();
  const auto& modes = results.comparison->modes;
  if (const auto mode = std::ranges::find(modes, begin.mode, &trace::ModeResult::mode);
      mode != modes.end()) {
    run.metrics = mode->metrics;
  }
  // Defaults are written out, since a later version may have others.
  QString model = text(run.settings.experiment);
  for (const trace::ParameterInfo& info : controller_.parameters()) {
    const std::string value =
        run.settings.parameters.try_emplace(info.name, info.default_value).first->second;
    if (info.file.role == trace::FileInfo::Role::model) {
      run.model_parameter = info.name;
      run.applied = !value.empty();
    }
    model = info.name == trace::model_parameter ? text(value) : model;
  }
  QStringList name{projects_.name(), run.applied ? tr("applied model") : model};
  if (const auto accuracy = run.metrics.find(trace::accuracy_metric);
      accuracy != run.metrics.end()) {
    name << QString::number(100 * accuracy->second, 'f', 1) + '%';
  }
  run.name = name.join(" · ").toStdString();
  run.finished = QDateTime::currentDateTimeUtc().toString(Qt::ISODate).toStdString();
  run.split = results.split ? results.split->caption : "";
  // The child gets drawn test regions as a mask.
  if (run.split == "Split: the mask" &&
      (projects_.dataset().split.empty() || !projects_.editedLabels().empty())) {
    run.split = "Split: the test regions";
  }
}

void RunKeeper::askForFiles(Kept& kept) {
  using Role = trace::FileInfo::Role;
  for (const trace::FileInfo& output : controller_.experiment()->outputs) {
    std::string name;
    if (output.role == Role::model) {
      name = kept.run.model = "model" + output.ending;
    } else if (output.role == Role::scores && kept.run.metrics.contains(trace::accuracy_metric)) {
      name = scoresStem + output.ending;
    } else if (output.ending == data::layers_ending && projects_.kind() == DatasetKind::scene) {
      name = project::map_file;
    } else {
      continue;
    }
    ++kept.awaited;
    controller_.keep(projects_.current()->folder_of(kept.run.number) / name);
  }
  if (kept.awaited == 0) {
    drop(writing_);
  }
}

void RunKeeper::takeFile(const QString& path, Controller::Status status, const QString& message) {
  if (!writing_ ||
      QFileInfo{path}.path() != text(projects_.current()->folder_of(writing_->run.number))) {
    return;
  }
  if (status != Controller::Status::ok) {
    drop(writing_, message.isEmpty() ? tr("It was stopped.") : message);
  } else if (--writing_->awaited == 0) {
    try {
      projects_.current()->finish_run(writing_->run);
      const int number = writing_->run.number;
      writing_.reset();
      if (!controller_.activity()) {
        controller_.forgetTraining();
      }
      emit this->kept(number);
    } catch (const Error& error) {
      drop(writing_, text(error.what()));
    }
  }
}

void RunKeeper::drop(std::optional<Kept>& kept, const QString& why) {
  QString problem = why;
  try {
    if (const std::optional<Kept> gone = std::exchange(kept, std::nullopt)) {
      projects_.current()->remove_run(gone->run.number);
    }
  } catch (const Error& error) {
    problem = why.isEmpty() ? text(error.what()) : why;
  }
  if (!problem.isEmpty()) {
    emit failed(tr("The run is not kept in the project. %1").arg(problem));
  }
}

}  // namespace cagtp::ui
