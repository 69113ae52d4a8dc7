#include "tests/ui/studio.hpp"

namespace cagtp::ui {

using namespace std::chrono_literals;
using testing::Studio;

/// What the window shows while tasks run, on the best device that there is.
class LiveTest : public QObject {
  Q_OBJECT

 private slots:
  /// CAGTP_SCREENSHOTS names a folder for a picture of each mode in the middle of its run.
  void longTasksShowAsBusyWhileTheyRun() {
    Studio studio{ServerOptions{localServerCommand(), 60s, 60s}};
    studio.controller.connectToServer({.experiment = "dispatch",
                                       .mode = "device-queue",
                                       .against = "grid",
                                       .parameters = {{"task-us", "100000"}}});
    EVENTUALLY(studio.controller.isSettled() && studio.controller.hasCatalog());
    const std::uint32_t sms = studio.controller.catalog().devices.front().sms;
    studio.controller.setParameter("tasks", std::to_string(32 * sms));

    constexpr qsizetype frames = 10;
    std::map<std::string, QList<double>> shares;  // of each frame, by mode
    const auto& caption = studio.find<ElidedLabel>("occupancyCaption");
    connect(&studio.session, &Session::changed, &studio.session, [&] {
      static const QRegularExpression live{"^Last .*: ([0-9.]+)% busy"};
      const QRegularExpressionMatch match = live.match(caption.text());
      if (!match.hasMatch()) {
        return;
      }
      const std::string& mode = studio.runs().back()->begin().mode;
      shares[mode] << match.captured(1).toDouble();
      if (const QString folder = qEnvironmentVariable("CAGTP_SCREENSHOTS");
          !folder.isEmpty() && shares[mode].size() == 6) {
        studio.window->grab().save(folder + '/' + QString::fromStdString(mode) + ".png");
      }
    });
    studio.controller.start(Controller::Verb::run);
    EVENTUALLY(shares["grid"].size() >= frames || studio.controller.isSettled());
    QCOMPARE(studio.banner("problem"), "");

    for (const auto& [mode, own] : shares) {
      qInfo() << mode.c_str() << own;
      QCOMPARE_GE(own.size(), frames);
      // The first frame holds the start, and in the last ones the tasks are running out.
      QCOMPARE_GT(std::ranges::min(own.mid(1, frames - 1)), 90);
    }
    QCOMPARE(shares.size(), 2U);
  }

  void theSwitchAddsTheCountersOfAGpu() {
    Studio studio{ServerOptions{localServerCommand(), 60s, 60s}};
    studio.controller.connectToServer({.experiment = "stencil", .against = "none"});
    EVENTUALLY(studio.controller.isSettled() && studio.controller.hasCatalog());
    QCOMPARE(studio.find<QAction>("takeCounters").isEnabled(), studio.controller.hasGpu());
    if (!studio.controller.hasGpu()) {
      QSKIP("There is no GPU.");
    }
    for (const bool wanted : {true, false}) {
      studio.trigger("takeCounters");
      studio.controller.start(Controller::Verb::run);
      EVENTUALLY(studio.controller.isSettled());
      if (studio.banner("problem").startsWith("Counters are not recorded")) {
        QSKIP(qPrintable(studio.banner("problem")));
      }
      QCOMPARE(studio.banner("problem"), "");
      QCOMPARE(std::ranges::any_of(studio.runs().at(0)->counters(),
                                   [](const auto& each) { return trace::is_activity(each.first); }),
               wanted);
    }
  }

  /// It logs the rate, which depends on the machine.
  void aLoopSendsPassAfterPass() {
    Studio studio{ServerOptions{localServerCommand(), 60s, 60s}};
    studio.controller.connectToServer({.experiment = "dispatch"});
    EVENTUALLY(studio.controller.isSettled() && studio.controller.hasCatalog());
    std::vector<std::string> experiments{"dispatch"};
    if (studio.controller.catalog().devices.front().gpu) {
      experiments.insert(experiments.end(), {"chain", "kmeans"});
    } else {
      studio.controller.setParameter("tasks", "200");
    }
    for (const std::string& experiment : experiments) {
      studio.controller.setExperiment(experiment);
      EVENTUALLY(studio.controller.isSettled());
      const auto& passes = studio.session.live().passes();
      const std::uint32_t second = (passes.empty() ? 0 : passes.back()->number) + 2;
      studio.controller.start(Controller::Verb::loop);
      EVENTUALLY(studio.session.shown().number >= second);
      QElapsedTimer clock;
      clock.start();
      const std::uint32_t first = studio.session.shown().number;
      EVENTUALLY(studio.session.shown().number >= first + 10);
      qInfo() << experiment.c_str()
              << (studio.session.shown().number - first) * 1000.0 /
                     static_cast<double>(clock.elapsed())
              << "passes per second";
      QCOMPARE(studio.runs().size(), 2U);
      QCOMPARE(studio.runs().front()->begin().experiment, experiment);
      studio.controller.stop();
      EVENTUALLY(studio.controller.isSettled());
    }
  }
};

}  // namespace cagtp::ui

QTEST_MAIN(cagtp::ui::LiveTest)
#include "live_test.moc"
