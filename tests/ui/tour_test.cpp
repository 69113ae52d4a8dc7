#include "ui/pool/tour/tour.hpp"

#include <QDir>
#include <QDockWidget>
#include <QLineEdit>
#include <QListView>
#include <QProcess>
#include <QToolButton>

#include "tests/ui/studio.hpp"
#include "tests/ui/tour_claims.hpp"
#include "ui/common/text.hpp"
#include "ui/pool/run_log.hpp"

namespace cagtp::ui {

using namespace std::chrono_literals;
using testing::Studio;

/// The guided tour and the list of past runs, with a real `cagtp serve` on the cpu device.
class TourTest : public QObject {
  Q_OBJECT

  [[nodiscard]] bool settled() const {
    return studio_->controller.isSettled() && studio_->files.opening().isEmpty();
  }

  void run() {
    studio_->controller.start(Controller::Verb::run);
    EVENTUALLY(settled());
    studio_->session.refresh();
  }

  std::unique_ptr<Studio> studio_;

 private slots:
  void init() {
    studio_ = std::make_unique<Studio>(ServerOptions{localServerCommand(), 60s, 60s});
    studio_->controller.connectToServer({.experiment = "chain", .device = "cpu:2"});
    EVENTUALLY(settled());
  }
  void cleanup() { studio_ = nullptr; }

  void everyStopRunsHereAndQuotesItsOwnFigures() {
    const auto& devices = studio_->controller.catalog().devices;
    const bool fpga = std::ranges::count(devices, "fpga-sim", &trace::DeviceInfo::id) > 0;
    studio_->controller.setParameter("tasks", "77");
    const trace::Settings before = studio_->controller.settings();
    studio_->trigger("startTour");
    for (const Stop& stop : tourStops()) {
      EVENTUALLY(settled());
      if (!stop.settings.experiment.empty() && (fpga || stop.settings.device.empty())) {
        if (studio_->session.showsFile()) {
          studio_->find<QToolButton>("tourSource").click();
          EVENTUALLY(settled() && !studio_->session.showsFile());
        }
        studio_->session.refresh();
        QCOMPARE(studio_->banner("problem"), "");
        const trace::Comparison& comparison = *studio_->session.shown().results.comparison;
        const QString figures = studio_->find<QLabel>("tourFigures").text();
        QCOMPARE(comparison.experiment, stop.settings.experiment);
        QVERIFY2(figures.startsWith(stop.figures.section('{', 0, 0)) && !figures.contains('{') &&
                     figures != text(comparison.headline),
                 qPrintable(stop.name + ": " + figures));
        QCOMPARE(figures, figuresOf(stop, comparison));
        QVERIFY(studio_->find<QWidget>("tourPointer").isVisible());
        QVERIFY(studio_->window->minimumSizeHint().height() <= 768);
      }
      studio_->trigger("next");
    }
    QVERIFY(!studio_->find<QWidget>("tour").isVisible());
    QVERIFY(studio_->controller.settings() == before);
  }

  void figuresComeFromTheComparison() {
    const trace::Comparison comparison{
        .experiment = "round-trip",
        .modes = {{.mode = "direct", .seconds = 8e-4, .tasks = 200, .verified = true},
                  {.mode = "streams", .seconds = 2e-3, .tasks = 200, .verified = true}},
        .standard = "streams",
        .headline = "Said."};
    QCOMPARE(figuresOf(tourStops()[1], comparison),
             "A round trip took 4.00 µs in direct and 10.0 µs in streams. Said.");
    QCOMPARE(figuresOf(tourStops()[0], comparison), "");

    const trace::Comparison first{
        .experiment = "dispatch",
        .modes = {{.mode = "device-queue", .seconds = 3e-4, .verified = true},
                  {.mode = "grid", .seconds = 2e-4, .verified = true}},
        .standard = "grid",
        .headline = "It loses."};
    QCOMPARE(figuresOf(tourStops()[0], first),
             "The run took 300 µs in the pool (a variant called device-queue) and 200 µs as one "
             "launch (called grid).");
  }

  void everyRecordingShowsAndPlaysWhatItsStopClaims() {
    const trace::Settings before = studio_->controller.settings();
    Tour& tour = studio_->window->tour();
    const auto areaOf = [](const QWidget& view) {
      return view.isVisible() ? view.width() * view.height() : 0;
    };
    const auto dock = [&](const QString& name) -> QWidget& {
      return studio_->find<QDockWidget>(name + "Dock");
    };
    QTest::keyClick(&studio_->timeline(), Qt::Key_Escape);
    dock("runs").close();
    QCoreApplication::processEvents();
    const QRect usersResult = dock("result").geometry();
    for (int index = 0; index < Tour::count(); ++index) {
      const Stop& stop = tourStops()[static_cast<std::size_t>(index)];
      if (!stop.settings.device.empty()) {
        continue;
      }
      tour.goTo(index);
      EVENTUALLY(settled());
      if (!studio_->session.showsFile()) {
        tour.showRecording();
        EVENTUALLY(settled());
      }
      QCOMPARE(studio_->files.state().path, stop.recording);
      const trace::Pass& pass = studio_->session.shown();
      QVERIFY(pass.runs.front()->device(0).gpu);
      QVERIFY2(testing::claimHolds(stop.name, pass), qPrintable(stop.name));
      QVERIFY(stop.settings.experiment.empty() || !tour.figures().isEmpty());
      QVERIFY(studio_->cursor.isPlaying());
      const Viewport& view = studio_->timeline().viewport();
      const trace::Range evidence = evidenceOf(stop, pass);
      QVERIFY(evidence.length() > 0 && view.from <= evidence.from && view.to() >= evidence.to &&
              view.span < 1.1 * evidence.length());
      const TimelineLayout layout = studio_->timeline().arrange();
      for (const trace::RunPtr& run : pass.runs) {
        const trace::Window window = layout.windowOf(*run, 1);
        QVERIFY2(run->lanes().empty() ||
                     std::ranges::any_of(
                         run->lanes(),
                         [&](const trace::WorkerLane& lane) {
                           return !lane.tasks.overlapping(window.from, window.to).empty();
                         }),
                 qPrintable(stop.name + " shows no task of " + text(run->begin().mode)));
      }
      const bool above = stop.view == "mechanism" || stop.view == "occupancy";
      const bool result = stop.view == "result" || stop.view == "scene";
      EVENTUALLY(areaOf(*studio_->timeline().parentWidget()) +
                     (above || result ? areaOf(dock(above ? stop.view : "result")) : 0) >=
                 1366 * 768 / 2);
    }
    tour.leave();
    studio_->trigger("job:pool");
    QCoreApplication::processEvents();
    QVERIFY(dock("runs").isHidden());
    QCOMPARE(dock("result").geometry(), usersResult);
    QVERIFY(!studio_->session.showsFile() && studio_->controller.settings() == before);
  }

  void twoVariantsRunSideBySideEachOnItsOwnAxis() {
    studio_->controller.setParameter("tasks", "50");
    studio_->controller.setAgainst("direct");
    studio_->controller.setMode("direct");
    QCOMPARE(studio_->controller.settings().against, "device-queue");
    run();
    QCOMPARE(studio_->runs().size(), 2U);
    QCOMPARE(studio_->runs()[1]->begin().mode, "device-queue");
    QVERIFY(studio_->session.shown().results.comparison->headline.ends_with(" device-queue."));

    studio_->trigger("ownAxes");
    const TimelineLayout layout = studio_->timeline().arrange();
    for (const Pane& pane : layout.panes) {
      const trace::RunIndex& run = *pane.run;
      QVERIFY(!pane.ruler.isEmpty());
      QVERIFY(std::abs(layout.xOf(run.last(), &run) - layout.xOf(layout.panes[0].run->last())) < 1);
      const trace::TaskRecord& task = run.lanes().front().tasks.items().front();
      const auto found =
          std::get<TaskPick>(layout.itemAt(layout.rectOf(TaskPick{pane.run, task}).center()));
      QVERIFY(found.run == pane.run && found.task.worker == task.worker);
    }
    QVERIFY(layout.xOf(layout.panes[0].run->last()) >
            layout.tracks.left() + 0.9 * layout.tracks.width());
  }

  void pastRunsReopenCompareAndRepeat() {
    studio_->controller.setParameter("tasks", "50");
    studio_->controller.setAgainst("grid");
    run();
    studio_->controller.setExperiment("dispatch");
    studio_->controller.setParameter("tasks", "70");
    run();
    auto& list = studio_->find<QListView>("pastRuns");
    QCOMPARE(list.model()->rowCount(), 2);
    list.setCurrentIndex(list.model()->index(1, 0));
    QCOMPARE(studio_->find<QLineEdit>("pastCommand").text(),
             "cagtp run chain --device cpu:2 --mode device-queue,grid --set tasks=50");
    studio_->find<QToolButton>("compareRun").click();
    QCOMPARE(studio_->cursor.baseline().run->task_count(), 50);
    QCOMPARE(studio_->taskCount(), 140);
    studio_->find<QToolButton>("reopenRun").click();
    QCOMPARE(studio_->taskCount(), 100);
    QCOMPARE(studio_->controller.parameter("tasks"), "50");
  }

  void commandLineKeepsAnOddPathAsData() {
    const QString table = studio_->write("-a 'b' \"c\" $(touch d);.csv", "0,0\n0,2\n10,0\n10,2\n");
    const trace::Settings settings{
        "kmeans", "cpu", "queue", {}, QFileInfo{table}.fileName().toStdString(), {}, {{"k", "2"}}};
    QProcess shell;
    shell.setWorkingDirectory(studio_->folder.path());
    shell.start("sh", {"-c", "PATH=$0:$PATH; " + commandLine(settings, {}),
                       QCoreApplication::applicationDirPath()});
    QVERIFY(shell.waitForFinished(120'000));
    QVERIFY(shell.readAll().simplified().contains(" inertia 4 "));
    QVERIFY(!QFile::exists(studio_->folder.filePath("d")));
  }
};

}  // namespace cagtp::ui

QTEST_MAIN(cagtp::ui::TourTest)
#include "tour_test.moc"
