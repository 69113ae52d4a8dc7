#include "ui/model/scene/shown_runs.hpp"

#include <QFileInfo>

#include "engine/base/errors.hpp"
#include "engine/trace/file.hpp"
#include "ui/common/text.hpp"
#include "ui/model/scene/same_classes.hpp"

namespace cagtp::ui {

ShownRuns::ShownRuns(Projects& projects, SceneDocument& document)
    : projects_(projects), document_(document) {
  connect(&projects, &Projects::changed, this, &ShownRuns::showLatest);
  connect(&document, &SceneDocument::sceneChanged, this, &ShownRuns::showLatest);
  connect(&document, &SceneDocument::labelsChanged, this,
          [this, legend = data::GroundTruth{}]() mutable {
            const data::GroundTruth& now = document_.labels().map;
            if (legend.names == now.names && legend.colors == now.colors) {
              return;
            }
            legend.names = now.names;
            legend.colors = now.colors;
            if (shown_) {
              compared_ = compared_ ? read(compared_->record.number) : nullptr;
              show(shown_->record.number);
            }
          });
}

std::unique_ptr<const StoredRun> ShownRuns::read(int number) {
  const project::Project* project = projects_.current();
  if (project == nullptr ||
      std::ranges::count(project->runs(), number, &project::Run::number) == 0) {
    return nullptr;
  }
  auto run = std::make_unique<StoredRun>(
      StoredRun{*std::ranges::find(project->runs(), number, &project::Run::number),
                project->folder_of(number)});
  try {
    trace::History history;
    trace::read_file(run->folder / project::results_file,
                     [&](const trace::Event& event) { history.add(event); });
    run->results = history.results();
    if (const data::Scene* scene = document_.scene();
        scene != nullptr && QFileInfo::exists(text(run->folder / project::labels_file))) {
      data::ClassLayers labels =
          data::read_class_layers(run->folder / project::labels_file, *scene);
      run->map = data::read_class_layers(run->folder / project::map_file, *scene);
      run->labels = std::move(labels);
      followClasses(*run, document_.labels().map);
    }
  } catch (const Error& error) {
    emit failed(text(error.what()));
  }
  return run;
}

void ShownRuns::show(int number) {
  shown_ = read(number);
  if (!shown_ || (compared_ && compared_->record.number == number)) {
    compared_ = nullptr;
  }
  announce();
}

void ShownRuns::compareWith(int number) {
  compared_ = shown_ && shown_->record.number != number ? read(number) : nullptr;
  announce();
}

void ShownRuns::remove(int number) {
  try {
    projects_.current()->remove_run(number);
  } catch (const Error& error) {
    emit failed(text(error.what()));
  }
  showLatest();
}

void ShownRuns::showLatest() {
  const project::Project* project = projects_.current();
  compared_ = nullptr;
  show(project != nullptr && !project->runs().empty() ? project->runs().back().number : 0);
}

void ShownRuns::announce() {
  test_.reset();
  if (compared_ && shown_->map && shown_->labels && compared_->map && compared_->labels &&
      haveSameClasses(shown_->labels->map, compared_->labels->map)) {
    test_ = learning::paired_test({*shown_->map, shown_->labels->map},
                                  {*compared_->map, compared_->labels->map});
  }
  emit changed();
}

}  // namespace cagtp::ui
