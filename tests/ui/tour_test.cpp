#include "ui/pool/tour/tour.hpp"

#include <QDir>
#include <QDockWidget>
#include <QLineEdit>
#include <QListView>
#include <QProcess>
#include <QToolButton>

#include "engine/trace/file.hpp"
#include "tests/ui/studio.hpp"
#include "ui/common/text.hpp"
#include "ui/pool/run_log.hpp"

namespace cagtp::ui {

using namespace std::chrono_literals;
using testing::Studio;

/// The guided tour and the list of past runs, with a real `cagtp serve` on the cpu device.
class TourTest : public QObject {
  Q_OBJECT

  [[nodiscard]] bool settled() const { return studio_->controller.isSettled(); }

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

  void everyStopRunsAndQuotesItsOwnFigures() {
    const auto& devices = studio_->controller.catalog().devices;
    const bool fpga = std::ranges::count(devices, "fpga-sim", &trace::DeviceInfo::id) > 0;
    studio_->trigger("startTour");
    for (const Stop& stop : tourStops()) {
      EVENTUALLY(settled());
      studio_->session.refresh();
      if (fpga || stop.settings.device.empty()) {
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
    QCOMPARE(studio_->controller.settings().device, "cpu:2");
  }

  void figuresComeFromTheComparison() {
    const trace::Comparison comparison{
        .experiment = "round-trip",
        .modes = {{.mode = "queue", .seconds = 8e-4, .tasks = 200, .verified = true},
                  {.mode = "streams", .seconds = 2e-3, .tasks = 200, .verified = true}},
        .standard = "streams",
        .headline = "Said."};
    QCOMPARE(figuresOf(tourStops()[0], comparison),
             "A task took 4.00 µs in queue and 10.0 µs in streams. Said.");
    QCOMPARE(figuresOf(tourStops()[1], comparison), "");
  }

  // These are also stored files of format version 1.
  void everyStopOnAGpuHasItsRecording() {
    for (const Stop& stop : tourStops()) {
      if (!stop.settings.device.empty()) {
        continue;
      }
      QString figures;
      const QString path = CAGTP_RECORDINGS "/tour/" + stop.name + ".cagtp";
      trace::read_file(path.toStdString(), [&](const trace::Event& event) {
        if (const auto* begin = std::get_if<trace::RunBegin>(&event)) {
          QVERIFY(text(begin->devices.at(0).name).contains("H100"));
        } else if (const auto* comparison = std::get_if<trace::Comparison>(&event)) {
          figures = figuresOf(stop, *comparison);
        }
      });
      QVERIFY2(!figures.isEmpty(), qPrintable(stop.name));
    }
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
             "cagtp run chain --device cpu:2 --mode queue,grid --set tasks=50");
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
