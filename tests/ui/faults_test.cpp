#include <QDir>
#include <QFile>
#include <csignal>
#include <random>

#include <sys/resource.h>

#include "tests/ui/studio.hpp"

namespace cagtp::ui {

using namespace std::chrono_literals;
using testing::contents;
using testing::Studio;
using Verb = Controller::Verb;

/// Whatever happens to the child or the disk, the window lives and names the cause.
class FaultsTest : public QObject {
  Q_OBJECT

  void start(const QStringList& command, const trace::Settings& settings) {
    studio_ = std::make_unique<Studio>(ServerOptions{command, 60s, 60s});
    studio_->controller.connectToServer(settings);
    EVENTUALLY(settled() && studio_->controller.hasCatalog());
  }

  void startKmeans() {
    start(localServerCommand(), {.experiment = "kmeans",
                                 .against = "none",
                                 .parameters = {{"starts", "1"}, {"iterations", "2"}}});
  }

  void run() {
    studio_->controller.start(Verb::run);
    EVENTUALLY(settled());
  }

  void expectGoodRun() {
    run();
    QCOMPARE(studio_->banner("problem"), "");
    studio_->session.refresh();
    QVERIFY(studio_->session.shown().results.comparison->modes.at(0).verified);
  }

  [[nodiscard]] bool settled() const { return studio_->controller.isSettled(); }
  [[nodiscard]] bool says(const char* pattern) const {
    return studio_->banner("problem").contains(QRegularExpression{pattern});
  }
  [[nodiscard]] pid_t child() const {
    return static_cast<pid_t>(studio_->controller.serverProcessId());
  }

  std::unique_ptr<Studio> studio_;

 private slots:
  void cleanup() { studio_ = nullptr; }

  void childKilledAtRandomMomentsCostsOneRun() {
    startKmeans();
    expectGoodRun();
    const QString path = studio_->folder.filePath("map.npy");
    studio_->controller.save(path.toStdString());
    EVENTUALLY(settled());
    const QByteArray saved = contents(path);
    QVERIFY(saved.size() > qsizetype{145} * 145);

    std::mt19937 random{5};
    for (int round = 0; round < 10; ++round) {
      studio_->controller.start(round % 2 == 0 ? Verb::loop : Verb::run);
      if (round % 2 != 0) {
        studio_->controller.save(path.toStdString());
      }
      EVENTUALLY(child() > 0);
      QTest::qWait(static_cast<int>(random() % 700));
      QCOMPARE(::kill(child(), SIGKILL), 0);
      EVENTUALLY(says("died of signal 9"));
      QVERIFY(settled());
      QVERIFY(!studio_->window->grab().isNull());
      QCOMPARE(contents(path), saved);
    }
    expectGoodRun();
  }

  // A limit on a file's size fails a write half way, as a full disk does.
  void writeThatFindsNoRoomKeepsTheEarlierFile() {
    startKmeans();
    expectGoodRun();
    const QTemporaryDir folder;
    const QString trace = folder.filePath("kept.cagtp");
    const QString map = folder.filePath("kept.npy");
    studio_->files.save(trace);
    studio_->controller.save(map.toStdString());
    EVENTUALLY(settled() && !studio_->files.isWriting());
    const QByteArrayList saved{contents(trace), contents(map)};

    rlimit usual{};
    getrlimit(RLIMIT_FSIZE, &usual);
    const rlimit tight{4096, usual.rlim_max};
    QCOMPARE(prlimit(child(), RLIMIT_FSIZE, &tight, nullptr), 0);
    studio_->controller.save(map.toStdString());
    EVENTUALLY(says("kept.npy.*too large"));
    std::signal(SIGXFSZ, SIG_IGN);
    setrlimit(RLIMIT_FSIZE, &tight);
    studio_->files.save(trace);
    const bool told = QTest::qWaitFor([&] { return says("kept.cagtp.*too large"); }, 60'000);
    setrlimit(RLIMIT_FSIZE, &usual);
    QVERIFY(told);
    QCOMPARE((QByteArrayList{contents(trace), contents(map)}), saved);
    QCOMPARE(QDir{folder.path()}.entryList(QDir::Files | QDir::Hidden).size(), 2);

    QVERIFY(QFile::link("/dev/full", folder.filePath("full.cagtp")));
    studio_->files.save(folder.filePath("full.cagtp"));
    EVENTUALLY(says("full.cagtp.*No space"));
  }

  // On the best device: a kernel's fault on a GPU, and the process's own on a CPU.
  void faultInATaskAndLackOfMemoryAreNamed() {
    start({QCoreApplication::applicationDirPath() + "/faulty_serve"}, {.experiment = "faulty"});
    const bool gpu = studio_->controller.catalog().devices.front().gpu;
    for (const char* mode : {"queue", "device-queue"}) {
      studio_->controller.setMode(mode);
      for (const auto& [fault, cause] :
           {std::pair{"address", gpu ? "illegal" : "signal 11"}, {"memory", "memory"}}) {
        studio_->controller.setParameter("fault", fault);
        run();
        EVENTUALLY(says(cause));
        qInfo() << studio_->banner("problem");
        EVENTUALLY(fault == std::string{"memory"} || child() == 0);
        QTest::qWait(100);
        studio_->controller.setParameter("fault", std::nullopt);
        expectGoodRun();
      }
    }
  }
};

}  // namespace cagtp::ui

QTEST_MAIN(cagtp::ui::FaultsTest)
#include "faults_test.moc"
