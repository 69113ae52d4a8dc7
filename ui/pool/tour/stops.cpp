#include "ui/pool/tour/stops.hpp"

#include <QFile>
#include <QJsonArray>
#include <QJsonDocument>
#include <QJsonObject>
#include <algorithm>
#include <cmath>
#include <limits>
#include <span>

#include "engine/profiler/index/block_cells.hpp"
#include "ui/common/text.hpp"

namespace cagtp::ui {
namespace {

std::vector<Stop> readStops() {
  QFile file{":/tour.json"};
  file.open(QIODevice::ReadOnly);
  std::vector<Stop> stops;
  for (const QJsonValueRef entry : QJsonDocument::fromJson(file.readAll()).array()) {
    const QJsonObject stop = entry.toObject();
    const auto field = [&](const char* name) { return stop[name].toString(); };
    trace::Settings settings{field("experiment").toStdString(), field("device").toStdString(),
                             field("mode").toStdString(), field("against").toStdString()};
    const QJsonObject parameters = stop["parameters"].toObject();
    for (const QString& name : parameters.keys()) {
      settings.parameters[name.toStdString()] = parameters[name].toString().toStdString();
    }
    const QString recording =
        ":/recordings/" + stop["recording"].toString("tour/" + field("name") + ".cagtp");
    stops.push_back({.name = field("name"),
                     .title = field("title"),
                     .settings = settings,
                     .recording = QFile::exists(recording) ? recording : QString{},
                     .view = field("view"),
                     .firstTask = static_cast<std::uint64_t>(stop["first_task"].toInteger()),
                     .tasks = static_cast<std::uint64_t>(stop["tasks"].toInteger()),
                     .ownAxes = stop["own_axes"].toBool(),
                     .lookFor = field("look_for"),
                     .words = field("words"),
                     .figures = field("figures"),
                     .verdict = stop["verdict"].toBool(true)});
  }
  return stops;
}

void fillIn(QString& words, const QString& role, const trace::ModeResult& mode) {
  const auto tasks = static_cast<double>(std::max<std::uint64_t>(mode.tasks, 1));
  words.replace('{' + role + '}', text(mode.mode))
      .replace('{' + role + ".time}", secondsText(mode.seconds))
      .replace('{' + role + ".task}", secondsText(mode.seconds / tasks));
  for (const auto& [name, value] : mode.metrics) {
    words.replace("{%" + text(name) + '}', QString::number(100 * value, 'f', 1) + '%')
        .replace("{#" + text(name) + '}', countText(std::llround(std::abs(value))));
  }
}

/// The time of the stop's tasks in one run.
trace::Range tasksShown(const Stop& stop, const trace::RunIndex& run) {
  if (stop.tasks == 0 || run.task_count() <= stop.firstTask) {
    return {0, std::max<trace::Time>(run.last(), 0)};
  }
  trace::Range range{std::numeric_limits<trace::Time>::max(), 0};
  const trace::TaskRecord* task =
      run.task_after({.started = std::numeric_limits<trace::Time>::min() / 4});
  for (std::uint64_t count = 0; task != nullptr && count < stop.firstTask + stop.tasks; ++count) {
    if (count >= stop.firstTask) {
      const trace::Time begins = stop.firstTask == 0 ? task->submitted : task->started;
      range = {std::min(range.from, begins - run.origin()),
               std::max(range.to, std::max(task->ended, task->collected()) - run.origin())};
    }
    task = run.task_after(*task);
  }
  return range;
}

}  // namespace

const std::vector<Stop>& tourStops() {
  static const std::vector<Stop> stops = readStops();
  return stops;
}

QString figuresOf(const Stop& stop, const trace::Comparison& comparison) {
  const auto& modes = comparison.modes;
  const auto pool = std::ranges::find(modes, stop.settings.mode, &trace::ModeResult::mode);
  if (comparison.experiment != stop.settings.experiment || pool == modes.end() || !pool->verified) {
    return {};
  }
  QString words = stop.figures;
  fillIn(words, "pool", *pool);
  const std::string& shown =
      comparison.beside == stop.settings.against ? comparison.beside : comparison.standard;
  const auto other = std::ranges::find(modes, shown, &trace::ModeResult::mode);
  if (other == modes.end()) {
    return words.contains('{') ? text(comparison.headline) : words;
  }
  fillIn(words, "against", *other);
  if (!stop.verdict && !words.contains('{')) {
    return words;
  }
  // Between two variants, the cause is the lesson.
  return other->pool ? text(comparison.headline + ' ' + comparison.reason)
                     : (words.contains('{') ? QString{} : words + ' ') + text(comparison.headline);
}

bool hasOwnAxes(const Stop& stop, const trace::Pass& pass) {
  const auto shareOf = [](const trace::RunIndex& run, trace::Time time) {
    return static_cast<double>(time) / static_cast<double>(std::max<trace::Time>(run.last(), 1));
  };
  const trace::RunIndex& first = *pass.runs.front();
  const trace::Range shown = tasksShown(stop, first);
  return stop.ownAxes && std::ranges::all_of(pass.runs, [&](const trace::RunPtr& run) {
           const trace::Range own = tasksShown(stop, *run);
           const double middle = shareOf(*run, own.from + own.length() / 2);
           return middle >= shareOf(first, shown.from) && middle <= shareOf(first, shown.to);
         });
}

trace::Range evidenceOf(const Stop& stop, const trace::Pass& pass) {
  const std::vector<trace::RunPtr>& runs = pass.runs;
  if (stop.view == "scene" && !pass.maps.empty()) {
    const trace::Time last = runs.front()->last();
    return {std::clamp<trace::Time>(pass.maps.front()->time - runs.front()->origin(), 0, last),
            last};
  }
  if (const auto work = trace::kernel_extent(*runs.front());
      work && stop.settings.experiment.empty()) {
    return {work->first, work->second};
  }
  trace::Range range = tasksShown(stop, *runs.front());
  for (const trace::RunPtr& run : std::span{runs}.first(hasOwnAxes(stop, pass) ? 1 : runs.size())) {
    const trace::Range own = tasksShown(stop, *run);
    range = {std::min(range.from, own.from), std::max(range.to, own.to)};
  }
  return range;
}

}  // namespace cagtp::ui
