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
    if (shown_ != nullptr && !session_.showsFile()) {
      setAside();
    }
  });
  connect(&recording_, &Recording::began, this,
          [this](const QString& path) { follow({path}, recordingBound); });
}

void TraceFiles::open(const QString& path) { follow({path}, {}); }

void TraceFiles::openJob(const QStringList& paths) { follow(paths, {}); }

QString TraceFiles::opening() const {
  return candidate_ && !refused_ ? candidate_->state.path
         : state().reading       ? state().path
                                 : QString{};
}

void TraceFiles::cancel() {
  if (candidate_ && !refused_) {
    candidate_ = nullptr;
    announce();
  } else if (state().reading) {
    close();
  }
  emit progressed(tr("Cancelled"), -1);
}

void TraceFiles::follow(const QStringList& paths, trace::History::Bound bound) {
  const QString path = paths.value(0);
  candidate_ = std::make_unique<Open>(
      Open{.state = {.path = path, .recording = path.startsWith(":/"), .reading = true},
           .paths = paths,
           .bound = bound,
           .feed = std::make_unique<FileFeed>(paths),
           .history = std::make_shared<trace::History>(bound)});
  refused_ = false;
  Open* own = candidate_.get();
  const FileFeed* feed = own->feed.get();
  const QString name = QFileInfo{path}.fileName();

  connect(feed, &FileFeed::received, this, [own, this](const trace::Event& event) {
    adopt(own);
    own == shown_ ? session_.addFromFile(event) : static_cast<void>(own->history->add(event));
    const auto* notice = std::get_if<trace::Notice>(&event);
    if (notice != nullptr && notice->level != trace::Notice::Level::info) {
      own->state.warning = QString::fromStdString(notice->text);
      announce();
    }
  });
  connect(feed, &FileFeed::progressed, this,
          [name, this](double fraction) { emit progressed(tr("Reading %1").arg(name), fraction); });
  connect(feed, &FileFeed::rewritten, this, [own, this] {
    own->state.warning.clear();
    own->history = std::make_shared<trace::History>(own->bound);
    if (own == shown_) {
      session_.showFile(own->history);
    }
  });
  connect(feed, &FileFeed::caughtUp, this, [own, this](qint64 unreadBytes) {
    adopt(own);
    const bool first = std::exchange(own->state.reading, false);
    own->state.grown = !first;
    own->state.unreadBytes = unreadBytes;
    session_.refresh();
    announce();
    if (first) {
      emit opened();
    }
  });
  connect(feed, &FileFeed::failed, this, [own, path, this](const QString& cause) {
    const bool refused = own == candidate_.get();
    refused_ = refused_ || refused;
    own->state.reading = false;
    session_.refresh();
    announce();
    emit openFailed(
        (refused ? tr("%1 cannot be opened. %2") : tr("%1 is shown only up to a fault. %2"))
            .arg(path, cause));
  });
  announce();
}

QStringList TraceFiles::openPaths() const {
  QStringList paths;
  for (const auto& trace : open_) {
    paths << trace->state.path;
  }
  return paths;
}

trace::RunPtr TraceFiles::lastRunOf(std::size_t index) const {
  const trace::History& history = *open_.at(index)->history;
  const trace::RunPtr run =
      history.passes().empty() ? nullptr : history.passes().back()->runs.front();
  return run && !history.is_open(*run) ? run : nullptr;
}

void TraceFiles::bringForward(std::size_t index) {
  if (Open* trace = open_.at(index).get(); trace != shown_) {
    leaveShown();
    shown_ = trace;
    session_.showFile(trace->history);
    announce();
  }
}

void TraceFiles::setAside() {
  candidate_ = nullptr;
  leaveShown();
  session_.showLive();
  announce();
}

void TraceFiles::close() {
  const bool builtIn = state().recording;
  forget(std::exchange(shown_, nullptr));
  candidate_ = nullptr;
  open_.empty() || builtIn ? setAside() : bringForward(open_.size() - 1);
}

void TraceFiles::leaveShown() {
  if (const Open* left = std::exchange(shown_, nullptr);
      left != nullptr && (left->state.reading || left->state.recording)) {
    forget(left);
  }
}

void TraceFiles::forget(const Open* trace) {
  std::erase_if(open_, [trace](const auto& each) { return each.get() == trace; });
}

OutputPlan TraceFiles::outputPlan() const {
  const trace::Settings& settings = controller_.settings();
  std::vector<std::filesystem::path> inputs{settings.input, settings.labels, settings.test,
                                            settings.split, opening().toStdString()};
  for (const trace::ParameterInfo& info : controller_.parameters()) {
    if (info.type == trace::ParameterInfo::Type::file) {
      inputs.emplace_back(controller_.parameter(info.name));
    }
  }
  QStringList traces;
  for (const auto& trace : open_) {
    traces << trace->paths;
  }
  for (const QString& path : traces) {
    inputs.emplace_back(path.toStdString());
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

void TraceFiles::adopt(const Open* trace) {
  if (trace != candidate_.get()) {
    return;
  }
  leaveShown();
  std::erase_if(open_, [trace](const auto& each) { return each->paths == trace->paths; });
  if (open_.size() == mostOpen) {
    open_.erase(open_.begin());
  }
  open_.push_back(std::move(candidate_));
  bringForward(open_.size() - 1);
}

void TraceFiles::announce() {
  session_.setReading(state().reading);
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
