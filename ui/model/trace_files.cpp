#include "ui/model/trace_files.hpp"

#include <QDir>
#include <QFileInfo>
#include <algorithm>
#include <exception>
#include <iterator>
#include <utility>

#include "engine/base/errors.hpp"
#include "engine/profiler/import/job.hpp"
#include "engine/trace/file.hpp"
#include "engine/trace/privacy.hpp"
#include "ui/model/controller.hpp"

namespace cagtp::ui {
namespace {

constexpr trace::History::Bound recordingBound{
    .passes = 32, .records = 4'000'000, .run_records = 4'000'000};

void replayRedacted(const std::vector<trace::Pass>& passes,
                    const std::function<void(const trace::Event&)>& consume) {
  trace::Redactor redactor;
  trace::replay(passes, [&](const trace::Event& event) {
    // A pass that has no dataset says nothing of that, and may follow one that has.
    if (const auto* begin = std::get_if<trace::RunBegin>(&event)) {
      redactor.turn_to(
          std::ranges::find(passes, begin->pass, &trace::Pass::number)->results.dataset.get());
    }
    if (const auto rest = redactor.redact(event)) {
      consume(*rest);
    }
  });
}

}  // namespace

QString anyTraceFilter() {
  QStringList patterns;
  for (const std::string_view ending : trace::trace_endings()) {
    patterns << '*' + QString::fromStdString(std::string{ending});
  }
  return "Traces (" + patterns.join(' ') + ");;All files (*)";
}

QStringList recordings() {
  QStringList paths;
  for (const QFileInfo& file : QDir{":/recordings"}.entryInfoList({"*.cagtp"}, QDir::Files)) {
    paths << file.filePath();
  }
  return paths;
}

TraceFiles::TraceFiles(Session& session, const Controller& controller)
    : session_(session), controller_(controller) {
  writer_.setMaxThreadCount(1);
  connect(&session, &Session::subjectChanged, this, [this] {
    if (feed_ && !session_.showsFile()) {
      close();
    }
  });
  connect(&recording_, &Recording::began, this,
          [this](const QString& path) { follow({path}, recordingBound); });
}

void TraceFiles::open(const QString& path) { follow({path}, {}); }

void TraceFiles::openJob(const QStringList& paths) { follow(paths, {}); }

QString TraceFiles::opening() const {
  return !candidatePath_.isEmpty() ? candidatePath_ : state_.reading ? state_.path : QString{};
}

void TraceFiles::cancel() {
  if (!candidatePath_.isEmpty()) {
    candidate_ = nullptr;
    candidatePath_.clear();
    announce();
  } else if (state_.reading) {
    close();
  }
  emit progressed(tr("Cancelled"), -1);
}

void TraceFiles::follow(const QStringList& paths, trace::History::Bound bound) {
  const QString path = paths.value(0);
  candidatePaths_ = paths;
  candidatePath_ = path;
  candidate_ = std::make_unique<FileFeed>(paths);
  const FileFeed* feed = candidate_.get();
  const QString name = QFileInfo{path}.fileName();

  connect(feed, &FileFeed::received, this, [=, this](const trace::Event& event) {
    adopt(feed, path, bound);
    session_.addFromFile(event);
    const auto* notice = std::get_if<trace::Notice>(&event);
    if (notice != nullptr && notice->level != trace::Notice::Level::info) {
      state_.warning = QString::fromStdString(notice->text);
      announce();
    }
  });
  connect(feed, &FileFeed::progressed, this,
          [=, this](double fraction) { emit progressed(tr("Reading %1").arg(name), fraction); });
  connect(feed, &FileFeed::rewritten, this, [=, this] {
    if (feed == feed_.get()) {
      state_.warning.clear();
      session_.beginFile(bound);
    }
  });
  connect(feed, &FileFeed::caughtUp, this, [=, this](qint64 unreadBytes) {
    adopt(feed, path, bound);
    const bool first = std::exchange(state_.reading, false);
    state_.grown = !first;
    state_.unreadBytes = unreadBytes;
    session_.refresh();
    announce();
    if (first) {
      emit opened();
    }
  });
  connect(feed, &FileFeed::failed, this, [=, this](const QString& cause) {
    if (feed != feed_.get()) {
      candidatePath_.clear();
      announce();
      emit openFailed(tr("%1 cannot be opened. %2").arg(path, cause));
      return;
    }
    state_.reading = false;
    session_.refresh();
    announce();
    emit openFailed(tr("%1 is shown only up to a fault. %2").arg(path, cause));
  });
  announce();
}

void TraceFiles::close() {
  candidate_ = nullptr;
  candidatePath_.clear();
  feed_ = nullptr;
  shownPaths_.clear();
  state_ = {};
  session_.showLive();
  announce();
}

OutputPlan TraceFiles::outputPlan() const {
  const trace::Settings& settings = controller_.settings();
  std::vector<std::filesystem::path> inputs{
      settings.input, settings.labels,           settings.test,
      settings.split, state_.path.toStdString(), candidatePath_.toStdString()};
  for (const trace::ParameterInfo& info : controller_.parameters()) {
    if (info.type == trace::ParameterInfo::Type::file) {
      inputs.emplace_back(controller_.parameter(info.name));
    }
  }
  for (const QString& path : shownPaths_) {
    try {
      std::ranges::move(trace::trace_files({path.toStdString()}), std::back_inserter(inputs));
    } catch (const InputError&) {
      continue;  // The folder has been emptied since.
    }
  }
  return OutputPlan{std::move(inputs)};
}

void TraceFiles::save(const QString& path, bool allPasses, bool withData) {
  write(path, allPasses, withData,
        [name = path.toStdString(), plan = outputPlan()](const trace::EventSource& source) mutable {
          plan.add_trace(name);
          trace::FileWriter file{name};
          source([&](const trace::Event& event) { file.send(event); });
          file.close();
        });
}

void TraceFiles::exportTo(const QString& path, bool allPasses, const trace::ExportRange& range) {
  write(path, allPasses, session_.showsFile(),
        [name = path.toStdString(), plan = outputPlan(),
         range](const trace::EventSource& source) mutable {
          plan.add(name);
          trace::export_trace(source, name, range);
        });
}

void TraceFiles::adopt(const FileFeed* feed, const QString& path, trace::History::Bound bound) {
  if (feed == candidate_.get()) {
    feed_ = std::move(candidate_);
    candidatePath_.clear();
    shownPaths_ = candidatePaths_;
    state_ = {.path = path, .recording = path.startsWith(":/"), .reading = true};
    session_.beginFile(bound);
    announce();
  }
}

void TraceFiles::announce() {
  session_.setReading(state_.reading);
  emit stateChanged();
}

void TraceFiles::write(const QString& path, bool allPasses, bool withData,
                       std::function<void(const trace::EventSource&)> job) {
  std::vector<trace::Pass> passes = session_.snapshot(allPasses);
  if (passes.empty()) {
    emit writeFailed(tr("%1 was not written: no run is shown. Press Run first.").arg(path));
    return;
  }
  ++writing_;
  emit progressed(tr("Writing %1").arg(QFileInfo{path}.fileName()), -1);
  writer_.start([this, path, withData, held = std::move(passes), work = std::move(job)] {
    QString problem;
    try {
      work([&](const auto& consume) {
        withData ? trace::replay(held, consume) : replayRedacted(held, consume);
      });
    } catch (const std::exception& error) {
      problem = QString::fromUtf8(error.what());
    }
    queueCall(this, [this, path, problem] {
      --writing_;
      if (problem.isEmpty()) {
        emit written(path);
      } else {
        emit writeFailed(problem);
      }
    });
  });
}

}  // namespace cagtp::ui
