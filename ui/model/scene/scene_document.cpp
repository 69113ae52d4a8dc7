#include "ui/model/scene/scene_document.hpp"

#include <utility>

#include "engine/base/errors.hpp"
#include "engine/datasets/dataset_files.hpp"
#include "ui/common/text.hpp"
#include "ui/link/inbox.hpp"
#include "ui/link/outbox.hpp"

namespace cagtp::ui {
namespace {

constexpr std::size_t overviewSide = 1536;

}  // namespace

trace::Region regionOf(const QRect& pixels) {
  const auto count = [](int value) { return static_cast<std::uint32_t>(value); };
  return {count(pixels.top()), count(pixels.left()), count(pixels.height()), count(pixels.width())};
}

SceneDocument::SceneDocument(Controller& controller, Projects& projects)
    : controller_(controller),
      projects_(projects),
      absence_(tr("Open a scene, or drop one here, to label and map it.")) {
  reader_.setMaxThreadCount(1);
  connect(&projects, &Projects::datasetRead, this, &SceneDocument::read);
  connect(&projects, &Projects::left, this, [this] {
    forget();
    emit sceneChanged();
  });
  connect(&controller, &Controller::compositeChanged, this, [this] {
    if (projects_.isInUse()) {
      reread();
    }
  });
}

void SceneDocument::forget() {
  reading_ = {};
  read_ = nullptr;
  editor_ = nullptr;
  unsaved_ = false;
  sceneKey_.clear();
  ++detailWanted_;
}

void SceneDocument::read(bool imports) {
  const DatasetPaths& paths = projects_.dataset();
  DatasetFiles files{paths.input, paths.labels, paths.test, paths.split, {}, {}, false, true};
  choose_reading(files, controller_.settings().parameters);
  const std::string sceneKey = stamps_of(files.input) + files.variable + '\n' + files.axes;
  const bool afresh = sceneKey_ != sceneKey;
  // The project's file changes with every stroke, and this editor is ahead of it.
  const std::string edited = projects_.editedLabels();
  const std::string labelsKey =
      stamps_of(files.labels) + stamps_of(files.test) + stamps_of(files.split) + files.label_field +
      '\n' + files.label_layer + (files.zero_is_class.value_or(false) ? "0" : "");
  const bool otherSources = std::exchange(labelsKey_, labelsKey) != labelsKey;
  const bool withLabels = afresh || imports || (otherSources && edited.empty());
  if (std::exchange(composite_, controller_.composite()) == controller_.composite() &&
      !withLabels) {
    return;
  }
  if (afresh) {
    forget();
    sceneKey_ = sceneKey;
    absence_ = tr("Reading %1").arg(projects_.name());
  } else {
    await();
  }
  if (projects_.kind() != DatasetKind::scene || paths.input.starts_with(onHostMark)) {
    absence_ = projects_.kind() != DatasetKind::scene
                   ? tr("A table has no map. Result shows what is found in it.")
                   : tr("A scene on a host cannot be labelled here. Result shows its maps.");
    emit sceneChanged();
    return;
  }
  if (!edited.empty()) {
    files.labels = edited;
    files.test = imports ? files.test : "";
    files.split = imports ? files.split : "";
  }
  const auto job = std::make_shared<std::packaged_task<Read()>>(
      [this, files, composite = composite_, withLabels = withLabels || !editor_,
       own = !edited.empty(), imports, before = read_ ? read_->dataset : nullptr] {
        Read read{withLabels ? datasets_.open(files) : before};
        const data::Scene& scene = read.dataset->scene;
        const std::size_t step = (std::max(scene.rows, scene.columns) - 1) / overviewSide + 1;
        read.ground = std::make_shared<const data::GroundScale>(data::Grid::of(scene));
        read.colours = std::make_shared<const FalseColour>(scene, composite, step);
        read.overview = {{0, 0, static_cast<int>(scene.columns), static_cast<int>(scene.rows)},
                         static_cast<int>(step),
                         read.colours->whole()};
        if (withLabels) {
          read.labels = own && !imports ? data::read_class_layers(files.labels, scene)
                                        : project::editable_labels(*read.dataset);
          read.stayEdited = own && imports;
        }
        return read;
      });
  reading_ = job->get_future();
  reader_.start([this, job] {
    (*job)();
    queueCall(this, [this] {
      if (reading_.valid() &&
          reading_.wait_for(std::chrono::seconds{}) == std::future_status::ready) {
        take();
      }
    });
  });
  if (afresh) {
    emit sceneChanged();
  }
}

void SceneDocument::await() {
  if (reading_.valid()) {
    take();
  }
}

void SceneDocument::take() {
  const bool first = !read_;
  try {
    read_ = std::make_unique<Read>(reading_.get());
  } catch (const std::exception& error) {
    absence_ = text(error.what());
    if (first && !projects_.editedLabels().empty()) {
      // Labels that do not fit must be neither trained on nor drawn over.
      emit failed(absence_ +
                  tr(" Its project is left as it is, and work here goes into a new one."));
      projects_.leave();
    } else {
      first ? emit sceneChanged() : emit failed(absence_);
    }
    return;
  }
  ++detailWanted_;
  detail_ = wanted_ = {};
  if (std::optional<data::ClassLayers> labels = std::exchange(read_->labels, std::nullopt)) {
    if (editor_) {
      editor_->replace(*labels);
      editor_->end_step();
    } else {
      editor_ = std::make_unique<project::LabelEditor>(std::move(*labels));
    }
    stored_ = !projects_.editedLabels().empty() && !read_->stayEdited;
    // The project's copy stands in for the files if it is moved without them.
    try {
      if (projects_.current() != nullptr) {
        keep();
      }
    } catch (const Error& error) {
      emit failed(text(error.what()));
    }
    if (first) {
      emit sceneChanged();
    }
    emit labelsChanged();
  }
  emit pictureChanged();
}

data::ClassLayers SceneDocument::labelsAsRead() const {
  return project::editable_labels(*read_->dataset);
}

void SceneDocument::wantDetail(const QRect& region, int step) {
  if (!read_ || region.isEmpty() || step >= overview().step ||
      (wanted_.step <= step && wanted_.region.contains(region))) {
    return;
  }
  wanted_ = {region, step};
  reader_.start([this, region, step, number = ++detailWanted_, dataset = read_->dataset,
                 colours = read_->colours] {
    if (number != detailWanted_) {
      return;
    }
    try {
      Patch patch{region, step,
                  colours->part(dataset->scene, regionOf(region), static_cast<std::size_t>(step))};
      queueCall(this, [this, number, patch = std::move(patch)] {
        if (number == detailWanted_) {
          detail_ = patch;
          emit pictureChanged();
        }
      });
    } catch (const std::exception& error) {
      queueCall(this, [this, problem = text(error.what())] { emit failed(problem); });
    }
  });
}

void SceneDocument::draw(const Change& change) {
  await();
  if (read_) {
    change(*editor_);
    emit pictureChanged();
  }
}

void SceneDocument::edit(const Change& change) {
  try {
    if (change) {
      draw(change);
    }
  } catch (const InputError& error) {
    emit failed(text(error.what()));
    emit labelsChanged();
  }
  if (read_ && editor_->end_step()) {
    commit();
  }
}

void SceneDocument::undo() {
  if (read_ && editor_->undo()) {
    commit();
  }
}

void SceneDocument::redo() {
  if (read_ && editor_->redo()) {
    commit();
  }
}

void SceneDocument::commit() {
  stored_ = false;
  unsaved_ = true;
  save();
  emit labelsChanged();
  emit pictureChanged();
}

project::Project& SceneDocument::keep() {
  await();
  project::Project& project = projects_.make();
  if (editor_ && !stored_) {
    data::write_class_layers(project.folder() / project::labels_file, labels());
    stored_ = true;
  }
  return project;
}

bool SceneDocument::save() {
  try {
    if (unsaved_) {
      keep();
      projects_.markEdited();
      unsaved_ = false;
    }
  } catch (const Error& error) {
    emit failed(tr("The labels are not saved. %1").arg(text(error.what())));
  }
  return !unsaved_;
}

}  // namespace cagtp::ui
