#include <QFileDialog>
#include <QLineEdit>
#include <QPlainTextEdit>
#include <QSaveFile>

#include "tests/ui/studio.hpp"
#include "ui/link/hosts.hpp"

namespace cagtp::ui {

using testing::contents;
using testing::Studio;

/// New Experiment, and then edits of its file, here and on a host.
class ExperimentFileTest : public QObject {
  Q_OBJECT

  /// As editors do: a new file takes the old one's place.
  static void save(const QString& path, const QByteArray& text) {
    QSaveFile file{path};
    QVERIFY(file.open(QIODevice::WriteOnly) && file.write(text) == text.size() && file.commit());
  }

  [[nodiscard]] bool hasRun(std::uint64_t tasks) const {
    const auto& comparison = studio_->session.shown().results.comparison;
    return studio_->controller.isSettled() && comparison &&
           std::ranges::any_of(comparison->modes, [&](const trace::ModeResult& mode) {
             return mode.verified && mode.tasks == tasks;
           });
  }

  QTemporaryDir cache_;
  std::unique_ptr<Studio> studio_;

 private slots:
  void editsAreBuiltAndRunBesideTheRunBefore() {
    qputenv("XDG_CACHE_HOME", cache_.path().toUtf8());
    qputenv("CAGTP_COMPILE_FLAGS", "-O0");
    QCoreApplication::setApplicationVersion(CAGTP_VERSION);
    studio_ = std::make_unique<Studio>(ServerOptions{localServerCommand()});
    Controller& controller = studio_->controller;
    controller.connectToServer({.experiment = "chain", .device = "cpu:2"});
    EVENTUALLY(controller.isSettled());

    const QString path = studio_->folder.filePath("my own.cpp");
    QTimer::singleShot(0, this, [&] {
      auto* dialog = qobject_cast<QFileDialog*>(QApplication::activeModalWidget());
      dialog->findChild<QLineEdit*>("fileNameEdit")->setText(path);
      static_cast<QDialog*>(dialog)->accept();
    });
    studio_->trigger("newExperiment");
    QVERIFY(studio_->banner("source").startsWith("Building my own.cpp"));
    EVENTUALLY(hasRun(100));
    QCOMPARE(studio_->banner("source"), "");
    QCOMPARE(controller.parameters().front().name, "tasks");
    QVERIFY(studio_->find<QLabel>("reason").text().contains("Use: --mode"));
    const trace::RunPtr first = studio_->runs().front();

    const QByteArray text = contents(path);
    const auto& output = studio_->find<QPlainTextEdit>("buildOutput");
    save(path, "#error a <b>slip</b>\n");
    EVENTUALLY(output.isVisible());
    QCOMPARE(studio_->banner("source"), "");
    QVERIFY(output.toPlainText().contains("my own.cpp:1:2: error: #error a <b>slip</b>"));

    // On a host, with a header that must go there too.
    std::ignore = studio_->write("count.hpp", "constexpr int preset = 7;\n");
    save(path, "#include \"count.hpp\"\n" + QByteArray{text}.replace(", 100, ", ", preset, "));
    controller.setHost(serverOn({"near", "env -C /", localServerCommand()[0]}));
    EVENTUALLY(hasRun(7));
    QVERIFY(!output.isVisible());
    QCOMPARE(studio_->cursor.baseline().run, first);

    bool back = false;
    QVERIFY(studio_->experimentFile.closeAndThen(this, [&] { back = controller.hasCatalog(); }));
    EVENTUALLY(back);
    QCOMPARE(controller.settings().experiment, "chain");
    studio_.reset();
  }
};

}  // namespace cagtp::ui

QTEST_MAIN(cagtp::ui::ExperimentFileTest)
#include "experiment_file_test.moc"
