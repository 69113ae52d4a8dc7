#include "ui/pool/run_log.hpp"

#include <QSettings>
#include <algorithm>

#include "ui/common/text.hpp"
#include "ui/link/hosts.hpp"
#include "ui/link/outbox.hpp"
#include "ui/model/last_choices.hpp"

namespace cagtp::ui {
namespace {

using Verb = Controller::Verb;

constexpr auto pastRunsKey = "work/runs";
constexpr std::size_t mostRuns = 200;
constexpr std::uint64_t mostRecords = 4'000'000;

QString pathText(const std::string& path) {
  return text(path.starts_with(onHostMark) ? path.substr(onHostMark.size()) : path);
}

QString verdictOf(const trace::Comparison& comparison) {
  const QString standard = text(comparison.standard);
  if (comparison.tie || comparison.speedup <= 0) {
    return RunLog::tr("ties with %1").arg(standard);
  }
  const bool wins = comparison.speedup >= 1;
  const double factor = wins ? comparison.speedup : 1 / comparison.speedup;
  return (wins ? RunLog::tr("%1× as fast as %2") : RunLog::tr("%1× as long as %2"))
      .arg(QString::number(factor, 'f', factor < 10 ? 2 : 0), standard);
}

QString outcomeOf(const trace::Pass& pass, const std::string& mode) {
  if (const auto& comparison = pass.results.comparison) {
    const auto own = std::ranges::find(comparison->modes, mode, &trace::ModeResult::mode);
    if (own != comparison->modes.end() && own->repeats > 0) {
      const auto beside =
          std::ranges::find(comparison->modes, comparison->beside, &trace::ModeResult::mode);
      const QString ratio = ", " + (beside != comparison->modes.end() && beside->pool
                                        ? text(beside->mode) + ' ' + secondsText(beside->seconds)
                                        : verdictOf(*comparison));
      return own->verified ? secondsText(own->seconds) + (comparison->speedup > 0 ? ratio : "")
                           : RunLog::tr("wrong");
    }
  }
  return RunLog::tr("not timed");
}

}  // namespace

QString commandLine(const trace::Settings& settings, const std::string& standard) {
  QStringList words{"cagtp", "run", text(settings.experiment)};
  const auto add = [&](const char* flag, const QString& value) {
    if (!value.isEmpty()) {
      // A value that begins with a dash would be read as a flag of its own.
      words << (value.startsWith('-') ? QStringList{flag + ('=' + value)}
                                      : QStringList{flag, value});
    }
  };
  add("--device", text(settings.device));
  add("--mode", text(standard.empty() ? settings.mode : settings.mode + ',' + standard));
  add("--input", pathText(settings.input));
  add("--labels", pathText(settings.labels));
  add("--test", pathText(settings.test));
  add("--split", pathText(settings.split));
  for (const auto& [name, value] : settings.parameters) {
    add("--set", text(name) + '=' + pathText(value));
  }
  std::ranges::transform(words, words.begin(), quotedForShell);
  return words.join(' ');
}

RunLog::RunLog(Workspace& workspace, QObject* parent) : QObject(parent), workspace_(workspace) {
  const Controller* controller = &workspace.controller;
  connect(controller, &Controller::activityChanged, this, [this, controller] {
    if (controller->activity() && !controller->isStopping()) {
      const auto& passes = workspace_.session.live().passes();
      started_ = controller->requested();
      passBefore_ = passes.empty() ? 0 : passes.back()->number;
    }
  });
  connect(controller, &Controller::settingsChanged, this, [this, controller] {
    if (controller->activity() == Verb::loop && !controller->isStopping()) {
      started_ = controller->requested();
    }
  });
  connect(controller, &Controller::answered, this, &RunLog::add);
  for (const QVariant& entry : QSettings{}.value(pastRunsKey).toList()) {
    const QStringList parts = entry.toStringList();
    runs_.push_back({parts.value(0).toInt(), QDateTime::fromString(parts.value(1), Qt::ISODate),
                     parts.value(2), settingsFrom(parts.value(3)), parts.value(4), nullptr});
    count_ = std::max(count_, runs_.back().number);
  }
}

QString RunLog::commandOf(const PastRun& run) {
  trace::Settings settings = run.settings;
  settings.experiment = run.source.isEmpty() ? settings.experiment : run.source.toStdString();
  return commandLine(settings, run.settings.against == "none" || run.settings.against == "fastest"
                                   ? std::string{}
                                   : run.settings.against);
}

void RunLog::add(Verb verb, Controller::Status status) {
  if (verb == Verb::run ? status != Controller::Status::ok : verb != Verb::loop) {
    return;
  }
  // A loop's last pass is usually cut short.
  std::shared_ptr<const trace::Pass> pass;
  for (const auto& each : workspace_.session.live().passes()) {
    const trace::RunIndex& run = *each->runs.front();
    if (each->number > passBefore_ && run.begin().experiment == started_.experiment &&
        (run.begin().mode == started_.mode || run.begin().cycles) &&
        !workspace_.session.wasInterrupted(*each->runs.back())) {
      pass = each;
    }
  }
  if (!pass) {
    return;
  }
  PastRun run{++count_,
              QDateTime::currentDateTime(),
              workspace_.controller.host(),
              started_,
              outcomeOf(*pass, started_.mode),
              pass,
              workspace_.controller.source()};
  if (const auto& comparison = pass->results.comparison;
      comparison && !comparison->standard.empty() && comparison->beside != started_.against) {
    run.settings.against = comparison->standard;
  }
  runs_.push_front(std::move(run));
  if (runs_.size() > mostRuns) {
    runs_.pop_back();
  }
  std::uint64_t records = 0;
  QVariantList entries;
  for (PastRun& past : runs_) {
    entries.append(
        QVariant{QStringList{QString::number(past.number), past.time.toString(Qt::ISODate),
                             past.host, settingsText(past.settings), past.outcome}});
    past.pass = records > mostRecords ? nullptr : past.pass;
    for (std::size_t r = 0; past.pass && r < past.pass->runs.size(); ++r) {
      records += past.pass->runs[r]->records();
    }
  }
  QSettings{}.setValue(pastRunsKey, entries);
  emit changed();
}

}  // namespace cagtp::ui
