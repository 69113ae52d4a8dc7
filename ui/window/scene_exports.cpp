#include "ui/window/scene_exports.hpp"

#include <QDir>

#include "engine/base/errors.hpp"
#include "engine/base/output_file.hpp"
#include "engine/data/class_map.hpp"
#include "engine/data/companions.hpp"
#include "engine/data/saved_files.hpp"
#include "engine/datasets/labels.hpp"
#include "ui/common/text.hpp"
#include "ui/common/widgets.hpp"
#include "ui/model/catalog_facts.hpp"
#include "ui/result/map/run_tables.hpp"
#include "ui/result/page_text.hpp"
#include "ui/window/output_dialog.hpp"

namespace cagtp::ui {
namespace {

void copyWhole(const std::filesystem::path& from, const std::filesystem::path& to) {
  QFile file{from};
  if (!file.open(QIODevice::ReadOnly)) {
    throw Error{from.string() + " cannot be read: " + file.errorString().toStdString() + '.'};
  }
  learning::write_text(to, file.readAll().toStdString());
}

/// Empty if the run has none.
QString scoresOf(const StoredRun* run) {
  return run == nullptr
             ? QString{}
             : QDir{run->folder}.entryInfoList({scoresStem + QString{".*"}}).value(0).filePath();
}

/// The legend of a figure has only the classes that are on the map.
data::GroundTruth withOwnClasses(data::GroundTruth map) {
  const std::set<std::uint16_t> ids = ids_in(map);
  std::erase_if(map.names, [&](const auto& entry) { return !ids.contains(entry.first); });
  return map;
}

/// Without any, the parameters split the labels, anew for each run.
bool hasTestRegions(const data::ClassLayers& labels) {
  return !std::ranges::equal(labels.uses, labels.map.classes,
                             [](int use, int id) { return id == 0 || use == learning::training; });
}

data::GroundTruth maskOf(const data::GroundTruth& labels, const std::vector<std::uint8_t>& uses) {
  data::GroundTruth mask{labels.rows,
                         labels.columns,
                         labels.classes,
                         {{learning::training, "Training"}, {learning::testing, "Test"}}};
  std::ranges::transform(mask.classes, uses, mask.classes.begin(),
                         [](std::uint16_t id, std::uint8_t use) { return id != 0 ? use : 0; });
  return mask;
}

}  // namespace

SceneExports::SceneExports(Workspace& workspace, SceneWork& work, QWidget* parent)
    : QMenu(tr("&Export"), parent), workspace_(workspace), work_(work) {
  addMaps();
  addSeparator();
  addTables();
  addSeparator();
  addLabels();
}

const data::ClassLayers* SceneExports::runMap() const {
  const StoredRun* run = work_.runs.shown();
  return run != nullptr && run->map ? &*run->map : nullptr;
}

const data::Georeference& SceneExports::place() const {
  return work_.document.scene()->georeference;
}

void SceneExports::add(const Export& entry) {
  QAction* action = addCommand(*this, entry.name, entry.words + "…");
  connect(action, &QAction::triggered, this, [this, entry] { write(entry); });
  const auto follow = [action, isOffered = entry.isOffered] { action->setEnabled(isOffered()); };
  connect(&work_.runs, &ShownRuns::changed, action, follow);
  connect(&work_.document, &SceneDocument::labelsChanged, action, follow);
  follow();
}

void SceneExports::addMaps() {
  const auto mapped = [this] { return runMap() != nullptr; };
  const auto map = [this](const Path& path) {
    data::write_class_map(path, runMap()->map, place());
  };
  const auto figure = [this](const Path& path) {
    data::write_figure(path, withOwnClasses(runMap()->map), place());
  };
  add({"exportMap", tr("Map as GeoTIFF"), "map.tif", mapped, map});
  add({"exportEnvi", tr("Map as ENVI"), "map.hdr", mapped, map});
  add({"exportConfidence", tr("Confidence as GeoTIFF"), "confidence.tif",
       [this] { return runMap() != nullptr && !runMap()->confidence.empty(); },
       [this](const Path& path) {
         data::write_confidence(path, runMap()->map, runMap()->confidence, place());
       }});
  const auto split = [this] { return runMap() != nullptr && !runMap()->uses.empty(); };
  const auto labels = [this] {
    return work_.runs.shown()->labels.value_or(data::ClassLayers{}).map;
  };
  add({"exportRunLabels", tr("The Run's Labels as GeoTIFF"), "truth.tif", split,
       [this, labels](const Path& path) { data::write_class_map(path, labels(), place()); }});
  add({"exportRunSplit", tr("The Run's Split as GeoTIFF"), "split.tif", split,
       [this, labels](const Path& path) {
         data::write_class_map(path, maskOf(labels(), runMap()->uses), place());
       }});
  add({"exportPdf", tr("Figure as PDF"), "figure.pdf", mapped, figure});
  add({"exportSvg", tr("Figure as SVG"), "figure.svg", mapped, figure});
  add({"exportPng", tr("Figure as PNG"), "figure.png", mapped, figure});
}

void SceneExports::addTables() {
  add({"exportTables", tr("All Tables as CSV"), "tables.csv",
       [this] { return work_.runs.shown() != nullptr; },
       [this](const Path& path) {
         learning::write_text(path, csvOf(pagesOfRun(work_.runs, work_.controller.catalog())));
       }});
  add({"exportScores", tr("Scores for a Script, as CSV"), "scores.csv",
       [this] { return !scoresOf(work_.runs.shown()).isEmpty(); },
       [this](const Path& path) { copyWhole(scoresOf(work_.runs.shown()).toStdString(), path); }});
  add({"exportModel",
       tr("Model"),
       {},
       [this] {
         return work_.runs.shown() != nullptr && !work_.runs.shown()->record.model.empty();
       },
       [this](const Path& path) { writeModel(path); }});
}

void SceneExports::addLabels() {
  const SceneDocument* document = &work_.document;
  const auto labelled = [document] {
    return document->scene() != nullptr &&
           document->editor().pixels_of(0) < document->scene()->pixels();
  };
  add({"exportLabelPolygons", tr("Labels as GeoPackage"), "labels.gpkg",
       [this, labelled] {
         return labelled() && !place().transform.empty() &&
                data::Grid{{}, 1, 1, place()}.on_the_ground();
       },
       [this, document](const Path& path) {
         const data::ClassLayers& labels = document->labels();
         data::write_polygons(path, labels.map,
                              hasTestRegions(labels) ? labels.uses : std::vector<std::uint8_t>{},
                              place());
       }});
  add({"exportLabels", tr("Labels as GeoTIFF"), "labels.tif", labelled,
       [this, document](const Path& path) {
         data::write_class_map(path, document->labels().map, place());
       }});
  add({"exportMask", tr("Test Regions as GeoTIFF"), "labels-test-regions.tif",
       [document, labelled] { return labelled() && hasTestRegions(document->labels()); },
       [this, document](const Path& path) {
         data::write_class_map(path, maskOf(document->labels().map, document->labels().uses),
                               place());
       }});
}

void SceneExports::write(const Export& entry) {
  const StoredRun* run = work_.runs.shown();
  const QString suffix = entry.suffix.isEmpty() ? text(run->record.model) : entry.suffix;
  const QString of = suffix.startsWith("labels") ? "-" : QString{"-run%1-"}.arg(run->record.number);
  const QString path =
      chooseOutput(workspace_, parentWidget(), entry.words, "*." + QFileInfo{suffix}.suffix(),
                   work_.projects.name() + of + suffix);
  if (path.isEmpty() || !entry.isOffered()) {
    return;
  }
  try {
    plan(path.toStdString(), {});
    entry.write(path.toStdString());
    emit workspace_.files.written(path);
  } catch (const Error& error) {
    emit workspace_.files.writeFailed(text(error.what()));
  }
}

void SceneExports::plan(const Path& path, const std::vector<std::string>& companions) const {
  std::vector<trace::Settings> sources(1);
  work_.projects.dataset().putInto(sources.front());
  if (const project::Project* project = work_.projects.current()) {
    if (const Path within = follow_links(std::filesystem::absolute(path));
        QFileInfo{within}.dir().canonicalPath().append('/').startsWith(text(project->folder()) +
                                                                       '/')) {
      throw InputError{path.string() +
                       " is within the project, whose files it might replace. "
                       "Choose another folder."};
    }
    sources.push_back(project->state().settings);
  }
  std::vector<Path> inputs;
  for (const trace::Settings& settings : sources) {
    std::ranges::move(data::files_read_by(settings, {}), std::back_inserter(inputs));
  }
  OutputPlan guarded{inputs};
  data::plan_save(guarded, path, companions);
}

void SceneExports::writeModel(const Path& path) const {
  const StoredRun& run = *work_.runs.shown();
  const Path model = run.folder / run.record.model;
  const trace::ExperimentInfo* experiment =
      experimentOf(work_.controller.catalog(), run.record.settings.experiment);
  const trace::FileInfo* declared =
      experiment != nullptr ? experiment->output_for(run.record.model) : nullptr;
  if (declared == nullptr) {
    throw InputError{"This cagtp does not know the files of a model of " +
                     run.record.settings.experiment + ". They are in " + run.folder.string() + '.'};
  }
  plan(path, declared->companions);
  copyWhole(model, path);
  for (const std::string& ending : declared->companions) {
    const Path from = Path{model} += ending;
    const Path to = Path{path} += ending;
    QFileInfo::exists(text(from)) ? copyWhole(from, to) : remove_stale(to);
  }
}

}  // namespace cagtp::ui
