#include <QComboBox>
#include <QDir>
#include <QFile>
#include <QProcess>
#include <QTableWidget>
#include <csignal>

#include <netinet/in.h>
#include <sys/socket.h>
#include <unistd.h>

#include "engine/trace/protocol/link.hpp"
#include "engine/trace/stream.hpp"
#include "tests/ui/studio.hpp"
#include "ui/link/downloads.hpp"
#include "ui/pool/hosts_dialog.hpp"

namespace cagtp::ui {

using namespace std::chrono_literals;
using testing::contents;
using testing::Studio;
using Verb = Controller::Verb;

/// The window against `cagtp serve` behind a real sshd, which the test starts on loopback.
class RemoteTest : public QObject {
  Q_OBJECT

  /// A socket that holds a port of loopback, and refuses connections to it.
  static std::pair<int, int> holdPort() {
    const int descriptor = ::socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    sockaddr_in address{.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    socklen_t size = sizeof address;
    auto* plain = reinterpret_cast<sockaddr*>(&address);
    if (descriptor < 0 || ::bind(descriptor, plain, size) != 0 ||
        ::getsockname(descriptor, plain, &size) != 0) {
      qFatal("No port of loopback is free");
    }
    return {descriptor, ntohs(address.sin_port)};
  }

  QString write(const QString& name, const QByteArray& bytes) {
    QString path = testing::writeFile(folder_.filePath(name), bytes);
    QFile::setPermissions(path, QFile::ReadOwner | QFile::WriteOwner | QFile::ExeOwner);
    return path;
  }

  [[nodiscard]] QString ssh(int port) const {
    return QString{
        "ssh -F /dev/null -i %1/user -o IdentitiesOnly=yes -o IdentityAgent=none "
        "-o BatchMode=yes -o UserKnownHostsFile=%1/known "
        "-o StrictHostKeyChecking=accept-new -p %2 127.0.0.1"}
        .arg(folder_.path())
        .arg(port);
  }

  /// A host whose login prints a banner, and whose program has a name that a shell must not read.
  Host box(const QByteArray& after = {}) {
    const QString script =
        QString{
            "#!/bin/sh\necho 'Welcome. 3 updates.'\necho $$ > %1/pid\n"
            "export TMPDIR=%1/tmp\nexec %2 \"$@\""}
            .arg(folder_.path(), quotedForShell(localServerCommand()[0]));
    return {"box", ssh(port_), write("it's \"my\" $(cagtp)", script.toUtf8() + after + '\n')};
  }

  void reach(const ServerOptions& options) {
    studio_->controller.setHost(options);
    EVENTUALLY(settled());
  }

  [[nodiscard]] pid_t remoteProcess() const {
    return contents(folder_.filePath("pid")).trimmed().toInt();
  }
  [[nodiscard]] bool isGone() const {
    return !QFile::exists(QString{"/proc/%1/exe"}.arg(remoteProcess())) &&
           QDir{folder_.filePath("tmp")}.isEmpty();
  }
  [[nodiscard]] bool settled() const { return studio_->controller.isSettled(); }
  [[nodiscard]] bool says(const QString& words) const {
    return studio_->banner("problem").contains(words);
  }

  /// Two pairs of points, each 1 from its centre, in rows enough for many pieces.
  QString writeTable() {
    return write("my \"table\"; $(it's).csv",
                 QByteArray{"0,0\n0,2\n10,0\n10,2\n"}.repeated(10'000));
  }

  void expectClusters(const QString& path) {
    studio_->controller.setDataset(path.toStdString(), {});
    EVENTUALLY(settled());
    studio_->controller.start(Verb::run);
    EVENTUALLY(settled());
    QCOMPARE(studio_->banner("problem"), "");
    studio_->session.refresh();
    QCOMPARE(studio_->session.shown().results.comparison->modes.at(0).metrics.at("inertia"),
             40'000);
  }

  QTemporaryDir folder_;
  QProcess sshd_;
  int port_ = 0;
  std::unique_ptr<Studio> studio_;

 private slots:
  void initTestCase() {
    const QString sshd = "/usr/sbin/sshd";
    if (!QFile::exists(sshd)) {
      QSKIP("openssh-server is not installed");
    }
    QDir{}.mkpath(folder_.filePath("tmp"));
    if (geteuid() == 0) {
      QDir{}.mkpath("/run/sshd");
    }
    for (const char* key : {"host", "user"}) {
      QCOMPARE(
          QProcess::execute("ssh-keygen", {"-qted25519", "-N", "", "-f", folder_.filePath(key)}),
          0);
    }
    const auto [socket, port] = holdPort();
    ::close(socket);
    port_ = port;
    const QString settings =
        QString{
            "ListenAddress 127.0.0.1:%2\nHostKey %1/host\nPidFile none\n"
            "AuthorizedKeysFile %1/user.pub\nStrictModes no\nUsePAM no\n"
            "PasswordAuthentication no\nDisableForwarding yes\n"}
            .arg(folder_.path())
            .arg(port_);
    sshd_.setProcessChannelMode(QProcess::MergedChannels);
    sshd_.start(sshd, {"-D", "-e", "-f", write("sshd.conf", settings.toUtf8())});
    QVERIFY(sshd_.waitForReadyRead(60'000));
    const QByteArray said = sshd_.readAll();
    QVERIFY2(said.contains("listening"), said);
  }

  void cleanupTestCase() {
    sshd_.terminate();
    sshd_.waitForFinished();
  }

  void init() {
    QCoreApplication::setApplicationVersion(CAGTP_VERSION);
    studio_ = std::make_unique<Studio>(ServerOptions{localServerCommand(), 60s, 60s});
    studio_->controller.connectToServer(
        {.experiment = "kmeans", .against = "none", .parameters = {{"k", "2"}, {"starts", "1"}}});
    EVENTUALLY(settled());
  }
  void cleanup() { studio_ = nullptr; }

  void hostsCommandMayStartSeveralRanks() {
    reach(serverOn({"cluster",
                    "mpirun -n 2 --oversubscribe --allow-run-as-root --bind-to none --mca pml ob1 "
                    "--mca btl self,tcp --mca btl_tcp_if_include lo --mca oob_tcp_if_include lo",
                    localServerCommand()[0]}));
    expectClusters(writeTable());
    QCOMPARE(studio_->session.shown().runs.at(0)->processes().all().size(), 2U);

    // A stop reaches both ranks, and they go on to the next run together.
    studio_->controller.start(Verb::loop);
    EVENTUALLY((studio_->session.refresh(), studio_->session.shown().number > 2));
    studio_->controller.stop();
    EVENTUALLY(settled());
    expectClusters(writeTable());
  }

  void resultIsSavedOnThisMachineWithItsCompanions() {
    reach(serverOn(box()));
    const auto save = [&](const QString& path) {
      studio_->controller.save(path.toStdString());
      EVENTUALLY(settled());
    };
    const QString labels = write("my \"labels\".csv", "earlier");
    save(labels);
    QVERIFY(says("no result to save"));
    QCOMPARE(contents(labels), "earlier");

    studio_->controller.setExperiment("svm");
    studio_->controller.setDataset(write("a.csv", "0,x\n1,x\n8,y\n9,y\n").toStdString(), {});
    EVENTUALLY(settled());
    studio_->controller.start(Verb::run);
    EVENTUALLY(settled());
    const QString model = folder_.filePath("here.model");
    write("here.model", "svm_type c_svc\n");
    write("here.model.range", "x\n-1 1\n1 0 5\n");
    save(model);
    save("host:" + folder_.filePath("there.model"));
    QVERIFY(contents(model).startsWith("svm_type c_svc"));
    QVERIFY(contents(model + ".labels").contains('y'));
    for (const QString ending : {"", ".labels", ".range", ".training"}) {
      QCOMPARE(contents(model + ending), contents(folder_.filePath("there.model" + ending)));
    }
    QCOMPARE(QDir{folder_.filePath("tmp")}.entryList({"cagtp-fetched*"}), QStringList{});
    save(folder_.filePath("missing/here.model"));
    QVERIFY(says("Cannot write"));
  }

  void fileThatWasNotAskedForIsRefused() {
    Downloads downloads;
    trace::Request request{.id = 1, .verb = Verb::save};
    request.path = folder_.filePath("tmp/map.tif").toStdString();
    downloads.expect(request, {});
    downloads.add({1, "map.tif", {1}});
    downloads.add({1, "../map.tif", {2}});
    trace::Done done{1};
    downloads.finish(done);
    QCOMPARE(done.status, trace::Done::Status::failed);
    QVERIFY(!QFile::exists(folder_.filePath("map.tif")));
    QVERIFY(QDir{folder_.filePath("tmp")}.entryList({"map*"}).isEmpty());
  }

  void savedHostRunsDatasetsOfEitherSide() {
    saveHosts({box()});
    HostsDialog dialog{nullptr};
    QCOMPARE(dialog.findChild<QTableWidget*>()->item(0, 2)->text(), box().program);
    dialog.findChild<QTableWidget*>()->item(0, 0)->setText("<b>box");
    dialog.accept();
    studio_->controller.setMode("direct");

    auto& devices = studio_->find<QComboBox>("device");
    const auto choose = [&](const QString& words) {
      devices.setCurrentIndex(devices.findText(words, Qt::MatchContains));
      emit devices.activated(devices.currentIndex());
    };
    choose("<b>box");
    EVENTUALLY(settled());
    QCOMPARE(studio_->controller.host(), "<b>box");
    QVERIFY(devices.currentText().startsWith("<b>box"));
    expectClusters("host:" + writeTable());
    QVERIFY(QDir{folder_.filePath("tmp")}.isEmpty());
    expectClusters(writeTable());
    QVERIFY(!QDir{folder_.filePath("tmp")}.isEmpty());

    studio_->controller.start(Verb::loop);
    choose("This computer");
    EVENTUALLY(settled() && isGone());
    QCOMPARE(studio_->controller.host(), "");
    expectClusters(writeTable());
  }

  void eachFailureToConnectIsNamed() {
    reach(serverOn({"box", ssh(port_), "/no such/cagtp"}));
    QVERIFY(says("cagtp was not found on box"));
    reach(serverOn({"box", "no-such-ssh box"}));
    QVERIFY(says("no-such-ssh could not be started"));
    const auto [socket, port] = holdPort();
    reach(serverOn({"box", ssh(port)}));
    ::close(socket);
    QVERIFY(says("box could not be reached") && says("Connection refused"));
    reach(serverOn({"box", ssh(port_), "yes"}));
    QVERIFY(says("sends text"));
    QCoreApplication::setApplicationVersion("9.8.7");
    reach(serverOn(box()));
    QVERIFY(says("box has cagtp " CAGTP_VERSION ", and this window is 9.8.7"));
    EVENTUALLY(isGone());
  }

  // As srun does. With no newline to push it out, the end of each answer would never arrive.
  void linkThatPassesOnWholeLinesHoldsNothingBack() {
    reach(serverOn(box(" | perl -pe 'BEGIN { $| = 1 }'")));
    expectClusters(writeTable());
    QByteArray stream = QByteArray::fromStdString(trace::stream_header() + trace::link::line_end());
    QVERIFY(stream.endsWith('\n'));
    trace::Decoder decoder;
    decoder.feed(stream.toStdString() + trace::encode(trace::Heartbeat{}));
    QVERIFY(decoder.next() == trace::Event{trace::Heartbeat{}});
  }

  void slowLinkIsWaitedForAndMentioned() {
    studio_->controller.setExperiment("dispatch");
    studio_->controller.setParameter("tasks", "80000");
    studio_->controller.setMode("queue");
    reach(
        serverOn(box(" | perl -e '$| = 1; while (sysread STDIN, $b, 1024) "
                     "{ print $b; select undef, undef, undef, 0.03 }'")));
    studio_->controller.start(Verb::run);
    EVENTUALLY(settled());
    QVERIFY2(says("The link to box is slow"), qPrintable(studio_->banner("problem")));
    studio_->session.refresh();
    QCOMPARE(studio_->taskCount(), 80'000);
  }

  void droppedLinkEndsTheLoopOnBothSides_data() {
    QTest::addColumn<int>("signal");
    QTest::newRow("closed") << SIGKILL;
    QTest::newRow("silent") << SIGSTOP;
  }

  void droppedLinkEndsTheLoopOnBothSides() {
    QFETCH(int, signal);
    ServerOptions options = serverOn(box());
    options.silence = 4s;
    reach(options);
    expectClusters(writeTable());
    studio_->controller.start(Verb::loop);
    QTest::qWait(300);
    QCOMPARE(::kill(static_cast<pid_t>(studio_->controller.serverProcessId()), signal), 0);
    EVENTUALLY(says("has dropped") && isGone());
    expectClusters(writeTable());
  }

  void serverEndsByItselfWhenTheWindowFallsSilent() {
    QProcess server;
    server.start(box().program, {"serve"});
    server.write("@file 1 1 2\nxyz@file 2 4 0\n../x@alive 1\n");
    EVENTUALLY(server.state() == QProcess::NotRunning);
    QCOMPARE(server.exitCode(), 1);
    QVERIFY(isGone());
  }
};

}  // namespace cagtp::ui

QTEST_MAIN(cagtp::ui::RemoteTest)
#include "remote_test.moc"
