#include <QApplication>
#include <QElapsedTimer>
#include <QTimer>
#include <QTreeView>
#include <cstdio>

#include "tests/ui/map_strokes.hpp"
#include "ui/window/jobs.hpp"

/// Times Live on Indian Pines in the real window, from the release of the mouse until the new map
/// has been painted: bench_stroke [DEVICE]. That includes saving the stroke in the project.
namespace cagtp::ui {
namespace {

constexpr int strokes = 15;
constexpr int patienceMs = 120'000;

class StrokeBench {
 public:
  /// False, having said why, if the window never gets that far.
  bool open(const std::string& device) {
    studio_.controller.connectToServer({.experiment = "classify", .device = device});
    studio_.window->jobs().turnTo(Job::scene);
    if (!QTest::qWaitFor([&] { return work_.document.scene() != nullptr; }, patienceMs)) {
      return fail();
    }
    std::printf("Indian Pines on %s; median and slowest of %d strokes\n",
                studio_.controller.devices().front()->name.c_str(), strokes);
    studio_.trigger("tool:brush");
    return report("switching Live on", {timeUntilDraft([&] { studio_.trigger("liveMap"); })});
  }

  /// `pauseMs` is long enough for the chosen model to have begun, which the stroke must then end.
  bool measure(const char* name, int pauseMs) {
    std::vector<double> times;
    auto& classes = studio_.find<QTreeView>("classes");
    for (int stroke = 0; stroke < strokes; ++stroke) {
      QTest::qWait(pauseMs);
      ++count_;
      classes.setCurrentIndex(classes.model()->index(count_ % classes.model()->rowCount(), 0));
      const QPointF from(10 + count_ * 37 % 120, 10 + count_ * 53 % 120);
      testing::beginStroke(canvas_, from, from + QPointF{8, 3});
      times.push_back(timeUntilDraft([&] { testing::endStroke(canvas_, from + QPointF{8, 3}); }));
    }
    return report(name, times);
  }

  bool eraseAllButAFew() {
    const double seconds = timeUntilDraft([&] {
      work_.document.edit([](project::LabelEditor& editor) {
        for (int row = 0; row < 145; ++row) {
          editor.brush({0, row + 0.5}, {row % 20 == 10 ? 0.0 : 145, row + 0.5}, 0.4, {0});
        }
      });
    });
    return seconds > 0 || fail();
  }

 private:
  /// In seconds; 0 if no draft comes.
  double timeUntilDraft(const std::function<void()>& act) {
    QEventLoop loop;
    QObject::connect(&work_.live, &LiveMap::changed, &loop, [&] {
      if (work_.live.draft() != nullptr && work_.live.draft()->quick) {
        loop.quit();
      }
    });
    QTimer::singleShot(patienceMs, &loop, [&] { loop.exit(1); });
    QElapsedTimer clock;
    clock.start();
    act();
    if (loop.exec() != 0) {
      return 0;
    }
    canvas_.repaint();
    return static_cast<double>(clock.nsecsElapsed()) * 1e-9;
  }

  bool report(const char* name, std::vector<double> times) {
    std::ranges::sort(times);
    if (times.front() == 0) {
      return fail();
    }
    const std::uint64_t labelled =
        work_.document.scene()->pixels() - work_.document.editor().pixels_of(0);
    std::printf("%-28s %6ju labels %7.3f s %7.3f s\n", name, std::uintmax_t{labelled},
                times[times.size() / 2], times.back());
    return true;
  }

  [[nodiscard]] bool fail() const {
    std::fprintf(stderr, "No map came. %s\n", qPrintable(studio_.banner("problem")));
    return false;
  }

  testing::Studio studio_{ServerOptions{localServerCommand()}};
  SceneWork& work_ = studio_.window->scene();
  MapCanvas& canvas_ = studio_.find<MapCanvas>();
  int count_ = 0;
};

}  // namespace
}  // namespace cagtp::ui

// NOLINTNEXTLINE(bugprone-exception-escape): what is left to escape is a lack of memory.
int main(int argc, char** argv) {
  const QApplication application{argc, argv};
  cagtp::ui::StrokeBench bench;
  return bench.open(argc > 1 ? argv[1] : "") && bench.measure("all labels", 50) &&
                 bench.measure("all labels, after a pause", 700) && bench.eraseAllButAFew() &&
                 bench.measure("a few labels", 50)
             ? 0
             : 1;
}
