#include <QApplication>
#include <QCheckBox>
#include <QDialog>
#include <QDir>
#include <QLineEdit>
#include <QTimer>

#include "engine/trace/privacy.hpp"
#include "tests/ui/studio.hpp"
#include "ui/link/hosts.hpp"

namespace cagtp::ui {

using namespace std::chrono_literals;
using testing::contents;
using testing::Studio;

/// What the window writes, and what it leaves alone.
class OutputsTest : public QObject {
  Q_OBJECT

  [[nodiscard]] bool settled() const {
    return studio_->controller.isSettled() && !studio_->files.isWriting() &&
           studio_->files.opening().isEmpty();
  }
  [[nodiscard]] QString at(const QString& name) const { return studio_->folder.filePath(name); }

  void useAHost() {
    studio_->controller.setHost(serverOn({"near", "env", localServerCommand()[0]}));
    EVENTUALLY(settled());
  }

  /// 2 × 3 pixels. Returns the header.
  QString writeScene(const QString& data, const QString& header) {
    testing::writeFile(at(data), "\1\2\3\21\22\23");
    return studio_->write(header, "ENVI\nsamples = 3\nlines = 2\nbands = 1\ndata type = 1\n");
  }

  void run() {
    studio_->controller.start(Controller::Verb::run);
    EVENTUALLY(settled());
    QCOMPARE(studio_->banner("problem"), "");
  }

  void runOn(const QString& path) {
    studio_->controller.setDataset(path.toStdString(), {});
    EVENTUALLY(settled());
    run();
  }

  void saveResult(const QString& path) {
    studio_->controller.save(path.toStdString());
    EVENTUALLY(settled());
  }

  void saveInTheDialog(const QString& path, bool tick) {
    QTimer::singleShot(0, this, [&] {
      auto* dialog = qobject_cast<QDialog*>(QApplication::activeModalWidget());
      QVERIFY(dialog != nullptr);
      auto* box = dialog->findChild<QCheckBox*>("withData");
      const bool offered = box != nullptr && box->isVisible() && !box->isChecked();
      if (offered) {
        box->setChecked(tick);
      }
      dialog->findChild<QLineEdit*>()->setText(path);
      dialog->accept();
      QVERIFY(offered);
    });
    studio_->trigger("saveTrace");
    EVENTUALLY(settled());
  }

  void open(const QString& path) {
    studio_->files.open(path);
    EVENTUALLY(settled() && studio_->files.state().path == path);
  }

  std::unique_ptr<Studio> studio_;

 private slots:
  void init() {
    QCoreApplication::setApplicationVersion(CAGTP_VERSION);
    studio_ = std::make_unique<Studio>(ServerOptions{localServerCommand(), 60s, 60s});
    studio_->controller.connectToServer(
        {.experiment = "kmeans",
         .device = "cpu:2",
         .against = "none",
         .parameters = {{"k", "2"}, {"starts", "1"}, {"iterations", "2"}}});
    EVENTUALLY(settled());
  }
  void cleanup() { studio_ = nullptr; }

  void aRemoteSaveIsRefusedAsALocalOneIs() {
    useAHost();
    writeScene("cube.img", "cube.img.hdr");
    writeScene("other.bil", "other.hdr");
    const QByteArray cube = contents(at("cube.img"));
    runOn(at("cube.img"));
    for (const QString& path : {at("cube.hdr"), "host:" + at("cube.img")}) {
      saveResult(path);
      QVERIFY(studio_->banner("problem").contains("cube.img is an input"));
      QCOMPARE(contents(at("cube.img")), cube);
    }
    saveResult(at("other.dat"));
    QVERIFY(studio_->banner("problem").contains("would replace or remove"));
    QVERIFY(!QFile::exists(at("other.dat")));

    testing::writeFile(at("map.tif.ovr"), "of an earlier map");
    saveResult(at("map.tif"));
    QCOMPARE(studio_->banner("problem"), "");
    QCOMPARE(QDir{studio_->folder.path()}.entryList({"map*"}),
             (QStringList{"map.tif", "map.tif.aux.xml"}));
  }

  void aHostGetsTheFilesThatGdalLists() {
    useAHost();
    runOn(writeScene("a.rfl", "a.hdr"));
    QImage picture{3, 2, QImage::Format_Grayscale8};
    picture.fill(9);
    picture.setPixel(0, 0, qRgb(200, 200, 200));
    QVERIFY(picture.save(at("photo.png")));
    testing::writeFile(at("photo.PGW"), "2\n0\n0\n-2\n701\n899\n");
    runOn(at("photo.png"));
    saveResult(at("map.hdr"));
    QVERIFY2(contents(at("map.hdr")).contains("700, 900, 2, 2"), contents(at("map.hdr")));
  }

  void theSaveDialogsBoxPutsTheDataIn() {
    runOn(writeScene("mine.img", "mine.hdr"));
    saveInTheDialog(at("safe.cagtp"), false);
    saveInTheDialog(at("whole.cagtp"), true);
    const trace::Pass& shown = studio_->session.shown();
    const std::uint64_t tasks = studio_->taskCount();

    open(at("safe.cagtp"));
    QVERIFY(!shown.results.scene && !shown.results.scatter && shown.maps.empty());
    QCOMPARE(studio_->taskCount(), tasks);
    QVERIFY(studio_->banner("source").contains("saved without its data"));

    open(at("whole.cagtp"));
    QVERIFY(shown.results.scene && !shown.maps.empty());
    QVERIFY(!studio_->banner("source").contains("without"));
  }

  void eachPassIsJudgedByItsOwnDataset() {
    runOn(writeScene("mine.img", "mine.hdr"));
    studio_->controller.setExperiment("chain");
    studio_->controller.setParameter("tasks", "5");
    run();
    studio_->controller.setExperiment("kmeans");
    runOn({});
    studio_->files.save(at("all.cagtp"), true);
    EVENTUALLY(settled());
    open(at("all.cagtp"));
    const auto& passes = studio_->session.history().passes();
    QCOMPARE(passes.size(), 3);
    QVERIFY(passes[0]->maps.empty() && !passes[0]->results.scene);
    QVERIFY(!trace::lacks_data(passes[1]->runs.front()->begin()));
    QVERIFY(!passes[2]->maps.empty() && passes[2]->results.scene);
  }

  void anExportDoesNotReplaceTheDataset() {
    const QByteArray rows = "1,1\n1,2\n8,8\n9,8\n";
    runOn(studio_->write("rows.csv", rows));
    studio_->files.exportTo(at("rows.csv"));
    EVENTUALLY(settled());
    QVERIFY(studio_->banner("problem").contains("is an input"));
    QCOMPARE(contents(at("rows.csv")), rows);
  }
};

}  // namespace cagtp::ui

QTEST_MAIN(cagtp::ui::OutputsTest)
#include "outputs_test.moc"
