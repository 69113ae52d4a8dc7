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
    const auto& device = studio.controller.catalog().devices.front();
    studio.controller.setParameter("tasks", std::to_string(device.sms * (device.gpu ? 96 : 10)));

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
    EVENTUALLY(studio.controller.isSettled());
    QCOMPARE(studio.banner("problem"), "");

    for (const char* mode : {"device-queue", "grid"}) {
      const QList<double>& frames = shares[mode];
      qInfo() << mode << frames;
      QVERIFY(frames.size() >= 4);
      // The first frame holds the start, and in the later half the tasks may be running out.
      QCOMPARE_GT(std::ranges::min(frames.mid(1, frames.size() / 2 - 1)), 90);
    }
  }
};

}  // namespace cagtp::ui

QTEST_MAIN(cagtp::ui::LiveTest)
#include "live_test.moc"
