#include "ui/profile/answers/answers_model.hpp"

#include <QCoreApplication>
#include <QFileInfo>
#include <exception>
#include <utility>

#include "engine/base/errors.hpp"
#include "engine/profiler/import/open.hpp"
#include "ui/common/run_text.hpp"
#include "ui/link/inbox.hpp"

namespace cagtp::ui {
namespace {

constexpr int pauseMs = 400;
constexpr std::uint64_t recordsAMs = 1000;  // a growing run is copied the more seldom, the larger
constexpr std::uint64_t mostGrowingRecords = 8'000'000;

bool isSame(const AnswersModel::Entry& a, const AnswersModel::Entry& b) {
  return a.run == b.run && a.records == b.records && a.ended == b.ended;
}

}  // namespace

QString AnswersModel::Entry::periodText(const std::optional<trace::Range>& range) const {
  if (range) {
    return rangeText(*run, *range);
  }
  return ended ? tr("Whole run") : tr("Up to %1").arg(durationText(*run, last));
}

AnswersModel::AnswersModel(Session& session, Cursor& cursor) : session_(session), cursor_(cursor) {
  threads_.setMaxThreadCount(2);
  threads_.setThreadPriority(QThread::LowPriority);
  pause_.setSingleShot(true);
  pause_.setInterval(pauseMs);
  sinceAsked_.start();
  connect(&pause_, &QTimer::timeout, this, &AnswersModel::compute);
  connect(&session, &Session::changed, this, &AnswersModel::compute);
  connect(&cursor, &Cursor::highlightChanged, this, &AnswersModel::compute);
  connect(&cursor, &Cursor::baselineChanged, this, &AnswersModel::restart);
  connect(&session, &Session::subjectChanged, this, [this] {
    accept({}, {});
    restart();
  });
  for (const auto signal : {&Cursor::selectionChanged, &Cursor::rangeChanged}) {
    connect(&cursor, signal, this, [this] {
      if (wantedScope() != asked_) {
        restart();
      }
    });
  }
}

AnswersModel::~AnswersModel() {
  job_.request_stop();
  reading_.request_stop();
}

void AnswersModel::setWatched(const QObject& view, bool watched) {
  if (watched) {
    watchers_.insert(&view);
  } else {
    watchers_.erase(&view);
  }
  compute();
}

bool AnswersModel::isCurrent() const {
  return scope_ == wantedScope() && std::ranges::equal(entries_, wanted(), isSame);
}

void AnswersModel::await() {
  // A job in progress may be for fewer records, so another follows it.
  for (int job = 0; job < 2; ++job) {
    pause_.stop();
    compute();
    threads_.waitForDone();
    QCoreApplication::sendPostedEvents(this);
  }
}

void AnswersModel::reveal(const Entry& entry, const trace::Evidence& evidence) {
  const trace::RunPtr run = entry.run;
  const trace::Evidence held = evidence;
  const auto holds = [&](const std::vector<trace::RunPtr>& runs) {
    return std::ranges::count(runs, run) > 0;
  };
  std::uint32_t pass = holds(cursor_.runs()) ? session_.shown().number : 0;
  for (const auto& kept : session_.history().passes()) {
    pass = pass == 0 && holds(kept->runs) ? kept->number : pass;
  }
  if (pass != 0) {
    session_.pin(pass);
    cursor_.reveal(run, held);
  }
}

void AnswersModel::openBaseline(const QString& path, const std::string& mode) {
  std::exchange(reading_, {}).request_stop();
  const QString name = QFileInfo{path}.fileName();
  threads_.start([this, path, name, mode, stop = reading_.get_token()] {
    try {
      trace::History history;
      trace::RunPtr chosen;
      int percent = -1;
      const auto consume = [&](const trace::Event& event) {
        // Only runs that could be chosen are indexed.
        const auto* begin = std::get_if<trace::RunBegin>(&event);
        if (begin == nullptr) {
          history.add(event);
        } else if (!chosen || (chosen->begin().mode != mode && begin->mode == mode)) {
          history = {};
          history.add(event);
          chosen = history.passes().back()->runs.back();
        }
      };
      const trace::Opened opened =
          trace::open_trace(path.toStdString(), consume, [&](double share) {
            if (std::exchange(percent, qRound(100 * share)) != qRound(100 * share)) {
              queueCall(this,
                        [this, name, share] { emit said(tr("Reading %1").arg(name), share); });
            }
            return !stop.stop_requested();
          });
      if (!opened.cancelled && !chosen) {
        throw InputError{path.toStdString() + " holds no run to compare with."};
      }
      queueCall(this, [this, name, chosen, stop] {
        if (!stop.stop_requested()) {
          cursor_.setBaseline({chosen, name});
          emit said(tr("Comparing with %1").arg(name), -1);
        }
      });
    } catch (const std::exception& error) {
      queueCall(this, [this, message = QString::fromUtf8(error.what())] { emit failed(message); });
    }
  });
}

std::vector<AnswersModel::Entry> AnswersModel::wanted() const {
  std::vector<trace::RunPtr> runs = session_.shown().runs;
  const trace::RunPtr& baseline = cursor_.baseline().run;
  if (baseline && !runs.empty() && std::ranges::count(runs, baseline) == 0) {
    runs.push_back(baseline);
  }
  std::vector<Entry> entries;
  entries.reserve(runs.size());
  for (const trace::RunPtr& run : runs) {
    entries.push_back({run, run->records(), run->end().has_value(), run->last()});
  }
  return entries;
}

trace::Scope AnswersModel::wantedScope() const {
  const auto* unit = std::get_if<UnitPick>(&cursor_.selection());
  return {cursor_.range(),
          unit != nullptr ? std::optional{std::pair{unit->device, unit->sm}} : std::nullopt};
}

/// A live run soon ends. A file's may never, so it is answered for now and then, and when it rests.
bool AnswersModel::isReady(const std::vector<Entry>& entries) {
  std::uint64_t records = 0;
  for (const Entry& entry : entries) {
    if (session_.isArriving(*entry.run)) {
      records += entry.records + 1;
    }
  }
  const bool rests =
      std::exchange(recordsSeen_, records) == records && records <= trace::Answers::most_tasks;
  const bool due = records <= mostGrowingRecords &&
                   std::cmp_greater(sinceAsked_.elapsed(), 1000 + records / recordsAMs);
  return records == 0 || (session_.showsFile() && (rests || due));
}

void AnswersModel::restart() {
  std::exchange(job_, {}).request_stop();
  computing_ = false;
  pause_.stop();
  sinceAsked_.restart();
  compute();
  emit changed();
}

void AnswersModel::compute() {
  if (computing_ || pause_.isActive() || (watchers_.empty() && !cursor_.showsPath()) ||
      isCurrent()) {
    return;
  }
  std::vector<Entry> entries = wanted();
  if (!isReady(entries)) {
    // A live run's end is a change of the session, and should not have to wait for the pause.
    if (session_.showsFile()) {
      pause_.start();
    }
    return;
  }
  asked_ = wantedScope();
  std::vector<trace::RunPtr> sources;
  for (Entry& entry : entries) {
    const auto known =
        std::ranges::find_if(entries_, [&](const Entry& old) { return isSame(old, entry); });
    if (known != entries_.end() && scope_ == asked_) {
      entry = *known;
    }
    const bool copied = !entry.answers && session_.isArriving(*entry.run);
    sources.push_back(copied ? std::make_shared<const trace::RunIndex>(*entry.run) : entry.run);
  }
  computing_ = true;
  sinceAsked_.restart();
  threads_.start([this, entries, sources, scope = asked_, stop = job_.get_token()]() mutable {
    QString problem;
    for (std::size_t index = 0; index < entries.size(); ++index) {
      Entry& entry = entries[index];
      try {
        if (!entry.answers) {
          entry.answers =
              std::make_shared<const trace::Answers>(trace::analyse(*sources[index], scope, stop));
        }
      } catch (const std::bad_alloc&) {
        entry.answers = std::make_shared<const trace::Answers>();
        problem = tr("There is too little memory to answer for this run. Select a range of it.");
      }
    }
    queueCall(this, [this, entries, scope, stop, problem] {
      if (!stop.stop_requested()) {
        computing_ = false;
        pause_.start();
        accept(entries, scope);
        if (!problem.isEmpty()) {
          emit failed(problem);
        }
      }
    });
  });
}

void AnswersModel::accept(std::vector<Entry> entries, const trace::Scope& scope) {
  entries_ = std::move(entries);
  scope_ = scope;
  std::vector<Cursor::Path> paths;
  for (const Entry& entry : entries_) {
    if (const std::optional<trace::CriticalPath>& path = entry.answers->path) {
      paths.push_back({entry.run, {entry.answers, &path->tasks}});
    }
  }
  cursor_.setPaths(std::move(paths));
  emit changed();
}

}  // namespace cagtp::ui
