#include "ui/model/trace_files.hpp"

#include <QDir>
#include <QFileInfo>
#include <exception>
#include <utility>

#include "engine/trace/export.hpp"
#include "engine/trace/file.hpp"

namespace cagtp::ui {

QStringList recordings() {
  QStringList paths;
  for (const QFileInfo& file : QDir{":/recordings"}.entryInfoList({"*.cagtp"}, QDir::Files)) {
    paths << file.filePath();
  }
  return paths;
}

TraceFiles::TraceFiles(Session& session) : session_(session) {
  writer_.setMaxThreadCount(1);
  connect(&session, &Session::subjectChanged, this, [this] {
    if (feed_ && !session_.showsFile()) {
      close();
    }
  });
}

void TraceFiles::open(const QString& path) {
  candidate_ = std::make_unique<FileFeed>(path);
  const FileFeed* feed = candidate_.get();
  const QString name = QFileInfo{path}.fileName();

  connect(feed, &FileFeed::received, this, [=, this](const trace::Event& event) {
    adopt(feed, path);
    session_.addFromFile(event);
  });
  connect(feed, &FileFeed::progressed, this,
          [=, this](double fraction) { emit progressed(tr("Reading %1").arg(name), fraction); });
  connect(feed, &FileFeed::rewritten, this, [=, this] {
    if (feed == feed_.get()) {
      session_.beginFile();
    }
  });
  connect(feed, &FileFeed::caughtUp, this, [=, this](qint64 unreadBytes) {
    adopt(feed, path);
    const bool first = std::exchange(state_.reading, false);
    state_.grown = !first;
    state_.unreadBytes = unreadBytes;
    session_.refresh();
    emit stateChanged();
    if (first) {
      emit opened();
    }
  });
  connect(feed, &FileFeed::failed, this, [=, this](const QString& cause) {
    if (feed != feed_.get()) {
      emit openFailed(tr("%1 cannot be opened. %2").arg(path, cause));
      return;
    }
    state_.reading = false;
    session_.refresh();
    emit stateChanged();
    emit openFailed(tr("%1 is shown only up to a fault. %2").arg(path, cause));
  });
}

void TraceFiles::close() {
  candidate_ = nullptr;
  feed_ = nullptr;
  state_ = {};
  session_.showLive();
  emit stateChanged();
}

void TraceFiles::save(const QString& path, bool allPasses) {
  write(path, session_.snapshot(allPasses), [path](const std::vector<trace::Pass>& passes) {
    trace::FileWriter file{path.toStdString()};
    trace::replay(passes, [&](const trace::Event& event) { file.send(event); });
    file.close();
  });
}

void TraceFiles::exportTo(const QString& path) {
  write(path, session_.snapshot(false), [path](const std::vector<trace::Pass>& passes) {
    trace::export_trace([&](const auto& consume) { trace::replay(passes, consume); },
                        path.toStdString());
  });
}

void TraceFiles::adopt(const FileFeed* feed, const QString& path) {
  if (feed == candidate_.get()) {
    feed_ = std::move(candidate_);
    state_ = {.path = path, .recording = path.startsWith(":/"), .reading = true};
    session_.beginFile();
    emit stateChanged();
  }
}

void TraceFiles::write(const QString& path, std::vector<trace::Pass> passes,
                       std::function<void(const std::vector<trace::Pass>&)> job) {
  if (passes.empty()) {
    emit writeFailed(tr("%1 was not written: no run is shown. Press Run first.").arg(path));
    return;
  }
  ++writing_;
  emit progressed(tr("Writing %1").arg(QFileInfo{path}.fileName()), -1);
  writer_.start([this, path, held = std::move(passes), work = std::move(job)] {
    QString problem;
    try {
      work(held);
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
