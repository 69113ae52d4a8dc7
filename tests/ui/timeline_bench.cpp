// Times the window on large constructed traces. It is a benchmark, not a test:
//   bench_timeline frames [TASKS]   frames of TASKS against those of 100,000, at every zoom
//   bench_timeline open [TASKS]     opening and cancelling, and the memory a task
//   bench_timeline loop [PASSES]    memory while passes are fed as fast as they are taken

#include <QApplication>
#include <QElapsedTimer>
#include <QFile>
#include <QTemporaryDir>
#include <algorithm>
#include <cmath>
#include <cstdio>
#include <random>

#include "engine/trace/file.hpp"
#include "ui/common/theme.hpp"
#include "ui/profile/timeline/timeline_canvas.hpp"
#include "ui/profile/timeline/timeline_view.hpp"
#include "ui/window/main_window.hpp"

namespace {

using namespace cagtp;

constexpr QSize screen{1920, 1080};
constexpr std::uint16_t workers = 132 * 4;
constexpr std::uint64_t fewTasks = 100'000;
constexpr int framesAZoom = 21;

/// Tasks of three kinds and of random lengths, sent a few a worker at a time, as a pool sends them.
void makeRun(std::uint32_t run, std::uint64_t count,
             const std::function<void(trace::Event)>& send) {
  const bool pool = run % 2 == 1;
  send(trace::RunBegin{run,
                       (run + 1) / 2,
                       0,
                       "bench",
                       pool ? "device-queue" : "graph",
                       pool,
                       {{"cuda:0", "Constructed GPU", true, 132, 4}},
                       {"gemm", "trsm", "potrf"}});
  std::minstd_rand random{run};
  const auto below = [&](unsigned limit) { return static_cast<trace::Time>(random() % limit); };
  std::vector<trace::Time> free(workers);
  const std::uint64_t turns = std::clamp<std::uint64_t>(count / workers / 8, 1, 64);
  for (std::uint64_t id = 0; id < count;) {
    trace::Tasks tasks{run};
    for (std::uint64_t index = 0; index < turns * workers && id < count; ++index, ++id) {
      const auto worker = static_cast<std::uint16_t>(index / turns);
      const trace::Time started = free[worker] + 400 + below(800);
      free[worker] = started + 1000 + below(8000);
      tasks.records.push_back(
          {id,
           started - below(20'000),
           started,
           free[worker],
           {},
           {},
           worker,
           static_cast<std::uint16_t>(worker / 4),
           static_cast<std::uint8_t>(below(8) == 0 ? below(3) : started / 300'000 % 3)});
    }
    send(std::move(tasks));
  }
  send(trace::RunEnd{run, std::ranges::max(free), count});
}

/// In bytes: "VmRSS" now, or the peak "VmHWM".
double memory(const char* field) {
  QFile status{"/proc/self/status"};
  status.open(QIODevice::ReadOnly);
  return QString{status.readAll()}.section(field, 1).simplified().section(' ', 1, 1).toDouble() *
         1024;
}

double msOf(const QElapsedTimer& timer) { return static_cast<double>(timer.nsecsElapsed()) / 1e6; }

struct Studio : ui::Workspace {
  Studio() : Workspace({}) {
    window.resize(screen);
    window.show();
    QApplication::processEvents();
  }
  ui::MainWindow window{*this};
};

/// A timeline that has the whole screen to itself.
struct Timeline {
  explicit Timeline(std::uint64_t tasks) {
    makeRun(1, tasks, [this](const trace::Event& event) { session.addLive(event); });
    session.refresh();
    canvas.resize(screen);
    canvas.show();
    QApplication::processEvents();
  }

  /// Each frame shows another part of the run, so none finds its tasks in a cache.
  double frame(double zoom, int number) {
    const auto length = static_cast<double>(session.duration());
    const double from = (length - length / zoom) * (number * 8 % framesAZoom) / framesAZoom;
    QElapsedTimer timer;
    timer.start();
    canvas.showRange(std::llround(from), std::llround(from + length / zoom));
    QApplication::processEvents();
    return msOf(timer);
  }

  ui::Session session;
  ui::Cursor cursor{session};
  ui::TimelineCanvas canvas{session, cursor};
};

void timeFrames(std::uint64_t tasks) {
  std::array<Timeline, 2> timelines{Timeline{fewTasks}, Timeline{tasks}};
  for (const bool expanded : {false, true}) {
    std::printf("%s\n%10s %12s %12s %7s\n", expanded ? "Lanes expanded" : "All 528 lanes in view",
                "zoom", "few, ms", "many, ms", "ratio");
    double worstRatio = 0;
    double slowest = 0;
    for (int step = 0; step <= 32; ++step) {
      const double zoom = std::exp2(step <= 24 ? step / 3.0 : step - 16);
      std::array<double, 2> medians{};
      for (std::size_t which = 0; which < 2; ++which) {
        timelines[which].canvas.expandLanes(expanded);
        std::array<double, framesAZoom> times{};
        for (int number = 0; number < framesAZoom; ++number) {
          times[static_cast<std::size_t>(number)] = timelines[which].frame(zoom, number);
        }
        std::ranges::sort(times);
        medians[which] = times[framesAZoom / 2];
      }
      std::printf("%10.1f %12.2f %12.2f %7.2f\n", zoom, medians[0], medians[1],
                  medians[1] / medians[0]);
      worstRatio = std::max(worstRatio, medians[1] / medians[0]);
      slowest = std::max(slowest, medians[1]);
    }
    std::printf("Worst ratio %.2f; slowest median %.2f ms, or %.0f frames per second\n\n",
                worstRatio, slowest, 1000 / slowest);
  }
}

void timeOpening(std::uint64_t tasks) {
  const QTemporaryDir folder;
  const QString path = folder.filePath("large.cagtp");
  trace::FileWriter file{path.toStdString()};
  makeRun(1, tasks, [&](trace::Event event) { file.send(std::move(event)); });
  file.close();

  Studio studio;
  int reports = 0;
  double reached = 0;
  QObject::connect(&studio.files, &ui::TraceFiles::progressed, [&](const QString&, double share) {
    ++reports;
    reached = share;
  });
  double longestTurn = 0;
  const auto readUntil = [&](double share) {
    studio.files.open(path);
    for (reached = 0; !studio.files.opening().isEmpty() && reached < share;) {
      QElapsedTimer turn;
      turn.start();
      QApplication::processEvents(QEventLoop::WaitForMoreEvents);
      longestTurn = std::max(longestTurn, msOf(turn));
    }
  };
  const double before = memory("VmRSS");
  QElapsedTimer timer;
  timer.start();
  readUntil(2);
  studio.window.repaint();
  const auto count = static_cast<double>(studio.session.shown().runs.at(0)->task_count());
  std::printf(
      "%.0f tasks, %.0f MB on disk: open and drawn in %.2f s, with %d progress reports; the "
      "window's longest pause %.0f ms\n",
      count, static_cast<double>(QFile{path}.size()) / 1e6, msOf(timer) / 1000, reports,
      longestTurn);
  std::printf("Memory: %.1f bytes per task, and %.1f at the peak\n",
              (memory("VmRSS") - before) / count, (memory("VmHWM") - before) / count);
  timer.restart();
  for (int frame = 0; frame < framesAZoom; ++frame) {
    studio.window.timeline().canvas().showRange(frame, studio.session.duration());
    QApplication::processEvents();
  }
  std::printf("In the whole window, a frame of all of it takes %.2f ms\n",
              msOf(timer) / framesAZoom);

  studio.files.close();
  readUntil(0.1);
  timer.restart();
  studio.files.cancel();
  std::printf("Cancelled at %.0f%% in %.0f ms\n", 10.0, msOf(timer));
}

void feedLoop(std::uint64_t passes) {
  constexpr std::uint64_t tasksARun = 10 * std::uint64_t{workers};
  Studio studio;
  studio.cursor.setShowsPath(true);  // so that answers are computed too
  for (std::uint32_t run = 1; run <= 2 * passes; ++run) {
    makeRun(run, tasksARun, [&](const trace::Event& event) { studio.session.addLive(event); });
    QApplication::processEvents();
    if (run % std::max<std::uint64_t>(passes / 6, 1) == 0) {
      std::printf("%8u passes %8.1f MB\n", run / 2, memory("VmRSS") / 1e6);
    }
  }
}

}  // namespace

int main(int argc, char** argv) try {
  const QApplication application{argc, argv};
  ui::applyTheme(false);
  const QString what = QApplication::arguments().value(1);
  const std::uint64_t size = QApplication::arguments().value(2).toULongLong();
  if (what == "frames" || what == "open") {
    (what == "open" ? timeOpening : timeFrames)(size > 0 ? size : 10'000'000);
  } else if (what == "loop") {
    feedLoop(size > 0 ? size : 10'800);
  } else {
    std::fputs("Usage: bench_timeline frames [TASKS] | open [TASKS] | loop [PASSES]\n", stderr);
    return 2;
  }
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
