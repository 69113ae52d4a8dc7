#include <QApplication>
#include <QClipboard>
#include <QDir>
#include <QFileDialog>
#include <QHeaderView>
#include <QJsonArray>
#include <QJsonDocument>
#include <QJsonObject>
#include <QLineEdit>
#include <QListWidget>
#include <QMenu>
#include <QMessageBox>
#include <QProcess>
#include <QScrollBar>
#include <QSpinBox>
#include <QTableView>
#include <QTimer>
#include <QToolBar>
#include <QTreeView>
#include <csignal>

#include "engine/data/class_map.hpp"
#include "engine/data/label_map.hpp"
#include "tests/ui/map_strokes.hpp"
#include "ui/common/text.hpp"
#include "ui/pool/tour/tour.hpp"
#include "ui/window/jobs.hpp"
#include "ui/window/startup.hpp"

namespace cagtp::ui {

using namespace std::chrono_literals;
using testing::contents;
using testing::Studio;

/// The Scene workspace with a real `cagtp serve`, on the cpu device.
class SceneTest : public QObject {
  Q_OBJECT

  /// Starts the window as its program does, with the settings and the projects of `home_`.
  void start(StartupOptions options = {}) {
    startup_ = nullptr;
    studio_ = nullptr;
    studio_ = std::make_unique<Studio>(ServerOptions{localServerCommand(), 60s, 60s});
    QSettings::setPath(QSettings::NativeFormat, QSettings::UserScope, home_);
    qputenv("XDG_DATA_HOME", home_.toUtf8());
    startup_ = std::make_unique<Startup>(std::move(options), *studio_, *studio_->window);
    settle();
  }

  void settle() {
    EVENTUALLY(studio_->controller.isSettled() && !work().keeper.isWriting());
    work().document.await();
  }

  /// 20 × 30 pixels in three upright fields, and labels that are wrong at row 0, column 0.
  void openFields() {
    QByteArray values;
    data::GroundTruth truth{20, 30};
    for (int p = 0; p < 600; ++p) {
      truth.classes.push_back(static_cast<std::uint16_t>(p == 0 ? 2 : 1 + p % 30 / 10));
      for (int band = 0; band < 3; ++band) {
        values += static_cast<char>((band == p % 30 / 10 ? 90 : 10) + p * (band + 7) % 23);
      }
    }
    QDir{}.mkpath(at("site"));
    testing::writeFile(at("site/fields.img"), values);
    testing::writeFile(
        at("site/fields.hdr"),
        "ENVI\nsamples = 30\nlines = 20\nbands = 3\ndata type = 1\ninterleave = bip\n");
    data::write_class_map(at("site/truth.npy").toStdString(), truth);
    start();
    studio_->controller.setDevice("cpu:2");
    studio_->drop({at("site/fields.img"), at("site/truth.npy")});
    settle();
    QCOMPARE(studio_->controller.settings().experiment, "classify");
    studio_->controller.setParameter("model", "svm");
  }

  void dab(QPoint pixel) {
    const QPointF centre = pixel + QPointF{0.5, 0.5};
    testing::beginStroke(canvas(), centre, centre);
    testing::endStroke(canvas(), centre);
  }

  void drawBox(const QRectF& box) {
    studio_->trigger("tool:polygon");
    const QRectF inner = box.adjusted(0.2, 0.2, -0.2, -0.2);
    for (const QPointF corner :
         {inner.topLeft(), inner.topRight(), inner.bottomRight(), inner.bottomLeft()}) {
      QTest::mouseClick(&canvas(), Qt::LeftButton, {}, testing::pointAt(canvas(), corner));
    }
    QTest::keyClick(&canvas(), Qt::Key_Return);
  }

  void chooseClass(int row) {
    auto& list = studio_->find<QTreeView>("classes");
    list.setCurrentIndex(list.model()->index(row, 0));
    studio_->trigger("tool:brush");
    studio_->find<QToolBar>("mapTools").findChild<QSpinBox*>()->setValue(3);
  }

  void train() {
    studio_->trigger("train");
    settle();
    QCOMPARE(work().runs.shown()->record.number, runList().count());
  }

  /// Gives `path` to the file dialog that `act` brings up, and presses `button` in a question.
  int answering(const std::function<void()>& act, const QString& path,
                QMessageBox::StandardButton button = QMessageBox::Yes) {
    int dialogs = 0;
    QTimer watch;
    connect(&watch, &QTimer::timeout, this, [&] {
      if (auto* box = qobject_cast<QMessageBox*>(QApplication::activeModalWidget())) {
        ++dialogs;
        box->button(button)->click();
      } else if (auto* dialog = qobject_cast<QDialog*>(QApplication::activeModalWidget())) {
        ++dialogs;
        dialog->findChild<QLineEdit*>()->setText(path);
        dialog->accept();
      }
    });
    watch.start(1);
    act();
    return dialogs;
  }

  void choose(const QString& action, const QString& path) {
    answering([&] { studio_->trigger(action); }, path);
  }

  /// As `cagtp run` finds it with these arguments.
  static double accuracyOf(const QStringList& arguments) {
    QProcess run;
    run.start(localServerCommand().front(),
              QStringList{"run", "--json", "--device", "cpu:2"} + arguments);
    run.waitForFinished(120'000);
    return QJsonDocument::fromJson(run.readAllStandardOutput())["runs"][0]["metrics"]["accuracy"]
        .toDouble(-1);
  }

  [[nodiscard]] QString at(const QString& name) const { return home_ + '/' + name; }
  [[nodiscard]] SceneWork& work() const { return studio_->window->scene(); }
  [[nodiscard]] MapCanvas& canvas() const { return studio_->find<MapCanvas>(); }
  [[nodiscard]] QListWidget& runList() const { return studio_->find<QListWidget>("projectRuns"); }
  [[nodiscard]] const data::GroundTruth& labels() const { return work().document.labels().map; }
  [[nodiscard]] double accuracy() const {
    return work().runs.shown()->record.metrics.at("accuracy");
  }
  [[nodiscard]] int draftedAt(QPoint pixel) const {
    const Draft* draft = work().live.draft();
    return draft != nullptr ? draft->ids[draft->classes.image.pixels[draft->classes.at(pixel)]]
                            : -1;
  }

  /// Up to the kill. The published labels say where to draw, and the window never gets them.
  void labelPotsdam(const QString& folder) {
    start({.file = folder + "tile.tif", .settings = {.device = "cpu:2"}});
    QVERIFY(canvas().isVisible() && labels().names.empty());
    QVERIFY(!studio_->find<QAction>("train").isEnabled());
    const auto known = data::read_ground_truth((folder + "tile_labels.tif").toStdString(),
                                               *work().document.scene());
    std::map<int, QList<QPoint>> places;
    for (int p = 0; p < 32 * 32; ++p) {
      places[known.classes[static_cast<std::size_t>(p)]] << QPoint{p % 32, p / 32};
    }
    places.erase(0);
    std::vector<QList<QPoint>> commonest;
    commonest.reserve(places.size());
    for (const auto& [id, pixels] : places) {
      commonest.push_back(pixels);
    }
    std::ranges::stable_sort(commonest, std::greater{}, &QList<QPoint>::size);
    for (int row = 0; row < 3; ++row) {
      studio_->find<QToolButton>("addClass").click();
      auto* name = studio_->find<QTreeView>("classes").findChildren<QLineEdit*>().back();
      QTest::keyClicks(name, QString{"Cover %1"}.arg(row));
      QTest::keyClick(name, Qt::Key_Return);
      EVENTUALLY(labels().names.rbegin()->second == "Cover " + std::to_string(row));
      chooseClass(row);
      const QList<QPoint>& pixels = commonest.at(static_cast<std::size_t>(row));
      for (qsizetype index = 0; index < 24; ++index) {
        dab(pixels.at(index * pixels.size() / 24));
      }
    }
    QCOMPARE(work().document.editor().pixels_of(3), 24);
    studio_->find<QComboBox>("drawn").setCurrentIndex(1);
    drawBox({16, 0, 16, 32});
    studio_->find<QComboBox>("drawn").setCurrentIndex(0);
    studio_->controller.setParameter("model", "svm");
    train();
    QVERIFY(accuracy() > 0.4);

    studio_->trigger("liveMap");
    EVENTUALLY(work().live.draft() != nullptr);
    const auto wrong = std::ranges::find_if(
        commonest[0], [&](QPoint pixel) { return pixel.x() < 16 && draftedAt(pixel) != 1; });
    QVERIFY(wrong != commonest[0].end());
    chooseClass(0);
    dab(*wrong);
    EVENTUALLY(draftedAt(*wrong) == 1);

    studio_->controller.setParameter("window", "3");
    train();
    auto& against = studio_->find<QComboBox>("compareWith");
    QTest::keyClick(&against, Qt::Key_Down);
    QVERIFY(studio_->find<QLabel>("pairedTest").text().contains("McNemar's p: "));
    const learning::PairedTest test = work().runs.test().value_or(learning::PairedTest{});
    QCOMPARE(static_cast<double>(test.both + test.only_first) / static_cast<double>(test.pixels),
             accuracy());
    QCOMPARE(static_cast<double>(test.both + test.only_second) / static_cast<double>(test.pixels),
             work().runs.compared()->record.metrics.at("accuracy"));
    chooseClass(2);
    dab({0, 31});
    data::write_class_map(at("drawn.npy").toStdString(), labels());
  }

  QTemporaryDir folder_;
  QString home_;
  std::unique_ptr<Studio> studio_;
  std::unique_ptr<Startup> startup_;

 private slots:
  void initTestCase() { QCoreApplication::setAttribute(Qt::AA_DontUseNativeDialogs); }
  void init() {
    home_ =
        qEnvironmentVariable("CAGTP_STORY_HOME", folder_.filePath(QTest::currentTestFunction()));
    QDir{}.mkpath(home_);
  }
  void cleanup() {
    startup_ = nullptr;
    studio_ = nullptr;
  }

  void fromAnUnlabelledTileThroughAKillToAGeoTiff() {
    const QString potsdam = qEnvironmentVariable("CAGTP_TEST_DATA") + "/scenes/potsdam/";
    if (!QFile::exists(potsdam)) {
      QSKIP("CAGTP_TEST_DATA is not set.");
    }
    if (qEnvironmentVariableIsSet("CAGTP_STORY_HOME")) {
      labelPotsdam(potsdam);
      QVERIFY(QTest::currentTestFailed() || std::raise(SIGKILL) == 0);
      return;
    }
    QProcess first;
    first.start("env", {"CAGTP_STORY_HOME=" + home_, "TMPDIR=" + home_,
                        QCoreApplication::applicationFilePath(), QTest::currentTestFunction()});
    QVERIFY(first.waitForFinished(500'000));
    QVERIFY2(first.exitStatus() == QProcess::CrashExit && first.exitCode() == SIGKILL,
             first.readAll());

    start();
    QVERIFY(canvas().isVisible());
    const data::Scene& tile = *work().document.scene();
    QCOMPARE(labels().classes,
             data::read_ground_truth(at("drawn.npy").toStdString(), tile).classes);
    QCOMPARE(studio_->controller.parameter("window"), "3");
    QCOMPARE(runList().count(), 2);
    runList().setCurrentRow(1);
    QCOMPARE(runList().currentItem()->text(),
             QString{"1  tile · svm · %1%"}.arg(100 * accuracy(), 0, 'f', 1));
    choose("exportMap", at("map.tif"));
    const data::Scene map = data::read_scene(at("map.tif").toStdString());
    QCOMPARE(map.georeference.transform, (std::vector<double>{367'935, 30, 0, 5'807'085, 0, -30}));
    QCOMPARE(map.georeference.projection, tile.georeference.projection);

    // The first run is repeated from the labels that it had, and not from the corrected ones.
    QCOMPARE(accuracyOf({text(work().runs.shown()->folder), "--output", at("again.tif")}),
             accuracy());
    QCOMPARE(data::read_scene(at("again.tif").toStdString()).values, map.values);
    QCOMPARE(data::read_ground_truth(at("map.tif").toStdString(), tile).names.at(2), "Cover 1");
    testing::beginStroke(canvas(), {0.5, 0.5}, {16, 16});
    QVERIFY2(studio_->find<QLabel>("mapHint").text().contains(
                 QRegularExpression{R"(^x 3684\d\d.*52\.39\d+° N, 13\.06\d+° E)"}),
             qPrintable(studio_->find<QLabel>("mapHint").text()));
  }

  void importedLabelsAreCorrectedAndTheirFileIsNot() {
    openFields();
    const QByteArray truth = contents(at("site/truth.npy"));
    QVERIFY(work().projects.current() == nullptr);
    chooseClass(0);
    dab({0, 0});
    QCOMPARE(labels().classes[0], 1);
    studio_->trigger("undoLabels");
    QCOMPARE(labels().classes[0], 2);
    studio_->trigger("redoLabels");
    chooseClass(2);
    auto& merges = studio_->find<QMenu>("merges");
    emit merges.aboutToShow();
    merges.actions().at(1)->trigger();
    train();
    QCOMPARE(data::ids_in(work().runs.shown()->map.value_or(data::ClassLayers{}).map),
             (std::set<std::uint16_t>{1, 2}));
    choose("exportLabels", at("site/fields.hdr"));
    QVERIFY(studio_->banner("problem").contains("is an input"));

    start({.file = at("site/fields.img"),
           .settings = {.labels = at("site/truth.npy").toStdString()}});
    QCOMPARE(work().document.editor().pixels_of(2), 400);
    QCOMPARE(studio_->controller.parameter("model"), "svm");
    QCOMPARE(contents(at("site/truth.npy")), truth);
    studio_->drop({at("site/fields.img")});
    settle();
    QCOMPARE(work().document.editor().pixels_of(2), 400);

    studio_->controller.setDataset(at("site/fields.img").toStdString(),
                                   testing::writeFile(at("other.npy"), truth).toStdString());
    settle();
    QCOMPARE(work().document.editor().pixels_of(3), 200);
    QCOMPARE(QDir{work().projects.current()->folder()}.entryList({"labels before *"}).size(), 1);
    QVERIFY(studio_->banner("problem").contains("replace the drawn ones"));
    studio_->trigger("undoLabels");
    QCOMPARE(work().document.editor().pixels_of(2), 400);
    QVERIFY(studio_->find<QWidget>("problemBanner").isHidden());
  }

  void aRunFollowsItsClassesWhileTheyAreTheSame() {
    openFields();
    train();
    const auto shown = [&] { return work().runs.shown()->map.value_or(data::ClassLayers{}).map; };
    work().document.edit([](project::LabelEditor& editor) {
      editor.rename(2, "Trees");
      editor.recolour(2, 0x008000);
    });
    QCOMPARE(shown().names.at(2), "Trees");
    QCOMPARE(shown().colors.at(2), 0x008000U);
    choose("exportTables", at("tables.csv"));
    QVERIFY(contents(at("tables.csv")).contains("\nTrees,"));
    for (const char* absent : {"Class 2", "Split: ", "clock-mhz"}) {
      QVERIFY2(!contents(at("tables.csv")).contains(absent), absent);
    }
    studio_->drop({at("site/fields.img"), at("site/truth.npy")});
    settle();
    QVERIFY(studio_->find<QLabel>("status").text().contains("Your corrections"));

    work().document.edit([](project::LabelEditor& editor) {
      editor.merge(3, 1);
      editor.rename(1, "Open land");
    });
    QCOMPARE(shown().names.at(1), "Class 1");
    train();
    work().runs.compareWith(1);
    QVERIFY(!work().runs.test().has_value());
    QVERIFY(studio_->find<QLabel>("pairedTest").text().contains("different classes (2 and 3)"));
  }

  void aRunsOwnSplitGivesItsScores() {
    openFields();
    studio_->controller.setParameter("drop-bands", "1-2");
    train();
    QVERIFY(!studio_->find<QAction>("exportMask").isEnabled());
    QVERIFY(!studio_->find<QAction>("exportLabelPolygons").isEnabled());
    choose("exportRunLabels", at("truth.tif"));
    choose("exportRunSplit", at("split.tif"));
    QCOMPARE(
        accuracyOf({"classify", "--input", at("site/fields.img"), "--labels", at("truth.tif"),
                    "--split", at("split.tif"), "--set", "model=svm", "--set", "drop-bands=1-2"}),
        accuracy());
  }

  void aSmallTestRegionIsSaidToBeOne() {
    openFields();
    auto& drawn = studio_->find<QComboBox>("drawn");
    drawn.setCurrentIndex(1);
    drawBox({22, 5, 4, 10});
    QCOMPARE(drawn.currentIndex(), 1);
    chooseClass(1);
    QCOMPARE(drawn.currentIndex(), 0);
    train();
    QCOMPARE(studio_->find<QLabel>("accuracyBasis").text(),
             "Run 1. Scored on 40 test pixels. It says nothing of 2 of the 3 classes, for lack of "
             "test pixels. Split: the test regions.");
  }

  void exportedPolygonsComeBackWithTheirNamesAndUses() {
    data::Scene scene;
    scene.rows = scene.columns = 2;
    scene.georeference = {
        {500'000, 30, 0, 5'800'000, 0, -30},
        R"(PROJCS["UTM 33N",GEOGCS["WGS 84",DATUM["WGS_1984",SPHEROID["WGS 84",6378137,298.257223563]],)"
        R"(PRIMEM["Greenwich",0],UNIT["degree",0.0174532925199433]],PROJECTION["Transverse_Mercator"],)"
        R"(PARAMETER["central_meridian",15],PARAMETER["scale_factor",0.9996],)"
        R"(PARAMETER["false_easting",500000],UNIT["metre",1]])"};
    const data::GroundTruth drawn{2, 2, {4, 4, 7, 7}, {{4, "water"}, {7, "Bäume"}}};
    const std::vector<std::uint8_t> uses{1, 2, 0, 1};
    data::write_polygons(at("labels.gpkg").toStdString(), drawn, uses, scene.georeference);
    const data::LabelMap read = data::read_labels(at("labels.gpkg").toStdString(), scene);
    QCOMPARE(read.truth.classes, drawn.classes);
    QVERIFY(read.truth.names == drawn.names);
    QCOMPARE(read.uses, uses);
  }

  void aProjectMovesWithItsDataAndAsksForASceneThatHasMoved() {
    openFields();
    train();
    choose("saveProjectAs", at("site/work"));
    QCOMPARE(Projects::recent().size(), 1);
    cleanup();
    QVERIFY(QDir{}.rename(at("site"), at("moved")));
    start({.file = at("moved/fields.img")});
    QCOMPARE(studio_->window->windowTitle(), "work.cagtp-project");
    cleanup();
    start({.file = at("moved/work.cagtp-project")});
    QVERIFY(work().runs.shown() != nullptr && work().runs.shown()->map.has_value());
    cleanup();

    QVERIFY(QDir{}.rename(at("moved/work.cagtp-project"), at("work.cagtp-project")));
    QVERIFY(QDir{}.rename(at("moved"), at("elsewhere")));
    start();
    const auto open = [&] { studio_->drop({at("work.cagtp-project")}); };
    testing::writeFile(at("small.img"), "\1\2");
    answering(open, testing::writeFile(at("small.hdr"),
                                       "ENVI\nsamples = 2\nlines = 1\nbands = 1\ndata type = 1\n"));
    QVERIFY2(studio_->banner("problem").contains("is 20 × 30"),
             qPrintable(studio_->banner("problem")));
    QCOMPARE(answering(open, at("elsewhere/fields.img")), 1);
    settle();
    QCOMPARE(work().document.editor().pixels_of(3), 200);
    train();
    QCOMPARE(runList().count(), 2);
  }

  void anEarlierRunOutlivesTheChildAndMapsAnotherScene() {
    openFields();
    train();
    const double first = accuracy();
    const auto map = work().runs.shown()->map.value_or(data::ClassLayers{}).map.classes;
    studio_->controller.setParameter("drop-bands", "1-2");
    train();
    QVERIFY(accuracy() < first);
    QCOMPARE(::kill(static_cast<pid_t>(studio_->controller.serverProcessId()), SIGKILL), 0);
    EVENTUALLY(studio_->banner("problem").contains("signal 9"));
    runList().setCurrentRow(1);
    choose("exportModel", at("first.model"));
    QCOMPARE(accuracyOf({"classify", "--input", at("site/fields.img"), "--labels",
                         at("site/truth.npy"), "--set", "load=" + at("first.model")}),
             first);
    choose("exportTables", at("tables.csv"));
    for (const char* row :
         {"\nmodel,svm\n", "\nsplit-seed,0\n", "\nSplit,", "\nClass 3,100.00%,200\n"}) {
      QVERIFY2(contents(at("tables.csv")).contains(row), row);
    }

    QFile::copy(at("site/fields.hdr"), at("next.hdr"));
    QFile::copy(at("site/fields.img"), at("next.img"));
    choose("applyRun", at("next.img"));
    EVENTUALLY(runList().count() == 1 && runList().item(0)->text() == "1  next · applied model");
    QCOMPARE(work().runs.shown()->map.value_or(data::ClassLayers{}).map.classes, map);
    QCOMPARE(studio_->controller.parameter("load"), "");
  }

  void whatWouldEndATrainingAsksAndCanSaveIt() {
    openFields();
    studio_->controller.setParameter("model", "residual");
    studio_->controller.setParameter("steps", "100000");
    studio_->controller.setParameter("batch", "2");
    studio_->controller.setParameter("window", "3");
    studio_->trigger("train");
    const auto leaveInEveryWay = [&] {
      studio_->window->close();
      studio_->controller.setExperiment("chain");
      studio_->trigger("startTour");
      studio_->trigger("builtInDataset");
      studio_->controller.setThisComputer();
      studio_->drop({home_});
    };
    QCOMPARE(answering(leaveInEveryWay, {}, QMessageBox::Cancel), 6);
    QVERIFY(studio_->controller.isTraining());
    EVENTUALLY(studio_->find<QLabel>("status").text().contains("Training, epoch"));
    answering([&] { studio_->controller.setExperiment("chain"); }, at("so-far.model"),
              QMessageBox::Save);
    QCOMPARE(studio_->controller.settings().experiment, "chain");
    QVERIFY(contents(at("so-far.model")).contains("residual"));
  }

  void theTourAndARestartLeaveTheWorkAsItWas() {
    openFields();
    chooseClass(0);
    dab({0, 0});
    studio_->controller.setExperiment("round-trip");
    studio_->controller.setParameter("tasks", "77");
    studio_->controller.setExperiment("classify");
    settle();
    const trace::Settings before = studio_->controller.requested();
    const auto isAsBefore = [&] {
      QVERIFY(studio_->controller.requested() == before);
      QCOMPARE(labels().classes[0], 1);
      QCOMPARE(runList().count(), 0);
      QCOMPARE(studio_->controller.choices().parameters.at("round-trip").at("tasks"), "77");
    };
    const auto onAScene = std::ranges::find(
        tourStops(), "kmeans", [](const Stop& stop) { return stop.settings.experiment; });
    for (const auto stop : {std::ptrdiff_t{0}, onAScene - tourStops().begin()}) {
      studio_->window->tour().goTo(static_cast<int>(stop));
      settle();
    }
    EVENTUALLY(runList().parentWidget()->isHidden());
    studio_->window->tour().leave();
    settle();
    EVENTUALLY(!runList().parentWidget()->isHidden());
    isAsBefore();
    start();
    isAsBefore();
    start({.settings = {.experiment = "chain"}});
    start();
    QCOMPARE(studio_->controller.choices().parameters.at("round-trip").at("tasks"), "77");
  }

  void labelsThatCannotBeWrittenAreNotLostInSilence() {
    openFields();
    const QString obstacle =
        testing::writeFile(at("cagtp"), "in the place of the projects' folder");
    chooseClass(0);
    dab({0, 0});
    QVERIFY(studio_->banner("problem").contains("The labels are not saved"));
    QCOMPARE(answering([&] { studio_->window->close(); }, {}, QMessageBox::Cancel), 1);
    QVERIFY(studio_->window->isVisible() && QFile::remove(obstacle));
    QCOMPARE(answering([&] { studio_->window->close(); }, {}, QMessageBox::Cancel), 0);
    start();
    QCOMPARE(labels().classes[0], 1);
  }

  void clustersAndATablesModelsAreKeptToo() {
    openFields();
    studio_->controller.setExperiment("kmeans");
    studio_->controller.setParameter("k", "3");
    studio_->trigger("run");
    settle();
    QCOMPARE(data::ids_in(work().runs.shown()->map.value_or(data::ClassLayers{}).map).size(), 3);
    QVERIFY(!studio_->find<QAction>("exportModel").isEnabled());

    studio_->controller.setExperiment("svm");
    studio_->controller.setParameter("label", "kind");
    studio_->drop({testing::writeFile(at("rows.csv"), "x,y,kind\n0,0,a\n0,1,a\n3,3,b\n3,2,b\n")});
    for (int run = 0; run < 2; ++run) {
      settle();
      studio_->trigger("run");
    }
    settle();
    runList().setCurrentRow(1);
    choose("exportModel", at("rows.model"));
    QCOMPARE(contents(at("rows.model.labels")),
             contents(text(work().runs.shown()->folder / "model.model.labels")));
    QVERIFY(!contents(at("rows.model.labels")).isEmpty());
    QCOMPARE(accuracyOf({text(work().runs.shown()->folder)}), accuracy());
  }

  void zoomingReadsEveryPixelOfALargeScene() {
    constexpr qsizetype columns = 5000;
    QByteArray values{columns * 40, '\0'};
    for (qsizetype p = 1; p < values.size(); p += 2) {
      values[p] = 100;
    }
    values.replace(0, 3 * columns, QByteArray{3 * columns, 100});
    testing::writeFile(at("wide.img"), values);
    start({.file = testing::writeFile(
               at("wide.hdr"), "ENVI\nsamples = 5000\nlines = 40\nbands = 1\ndata type = 1\n")});
    QVERIFY(work().document.overview().step > 1);
    canvas().zoomBy(13);
    const auto grayAt = [&](QPointF place) {
      return qGray(canvas().grab().toImage().pixel(testing::pointAt(canvas(), place)));
    };
    EVENTUALLY(grayAt({2501.5, 20.5}) == 255);
    QCOMPARE(grayAt({2502.5, 20.5}), 0);
  }

  void tablesFitAndCopyWhole() {
    openFields();
    train();
    studio_->window->jobs().turnTo(Job::pool);
    studio_->session.refresh();
    PagePanel& panel = studio_->window->result().panel(0);
    for (const char* page : {"Figures", "Accuracy by class", "Scores"}) {
      panel.choose(page);
      QTest::qWait(20);
      const auto* table = panel.findChild<QTableView*>();
      QVERIFY2(
          table->isVisible() && table->horizontalHeader()->length() <= table->viewport()->width(),
          page);
    }
    panel.findChild<QToolButton*>("copyPage")->click();
    QVERIFY(QGuiApplication::clipboard()->text().startsWith(
        "Classifier\tOverall accuracy\tAverage accuracy\tKappa\tMean F1\nsvm\t"));
  }
};

}  // namespace cagtp::ui

QTEST_MAIN(cagtp::ui::SceneTest)
#include "scene_test.moc"
