#include <QComboBox>
#include <QDoubleSpinBox>
#include <QFileDialog>
#include <QInputDialog>
#include <QJsonArray>
#include <QJsonDocument>
#include <QJsonObject>
#include <QLineEdit>
#include <QMessageBox>
#include <QProcess>
#include <QSignalSpy>
#include <QTimer>
#include <QToolBar>
#include <QToolButton>
#include <algorithm>
#include <array>
#include <cmath>
#include <csignal>
#include <memory>

#include "tests/ui/studio.hpp"
#include "ui/common/text.hpp"
#include "ui/pool/device_view.hpp"
#include "ui/pool/occupancy/sm_grid.hpp"
#include "ui/pool/tour/tour.hpp"
#include "ui/pool/traced_settings.hpp"
#include "ui/result/scene/picture_strip.hpp"

namespace cagtp::ui {

using namespace std::chrono_literals;
using testing::Studio;
using Role = trace::Image::Role;
using Verb = Controller::Verb;

/// The real window with a real `cagtp serve`, on the cpu device.
class WindowTest : public QObject {
  Q_OBJECT

  void start(ServerOptions options) {
    studio_ = nullptr;
    studio_ = std::make_unique<Studio>(std::move(options));
    studio_->controller.connectToServer({.device = "cpu:2"});
    EVENTUALLY(settled() && pictures().picture(Role::scene));
    type("starts", "1");
    type("iterations", "6");
  }

  void type(const QString& parameter, const QString& value) {
    auto& box = studio_->find<QDoubleSpinBox>("parameter:" + parameter);
    box.setFocus();
    box.selectAll();
    QTest::keyClicks(&box, value);
    QTest::keyClick(&box, Qt::Key_Return);
  }

  /// Gives `answer` to the dialog that `open` brings up.
  void answer(const std::function<void()>& open, const QString& answer) {
    QTimer::singleShot(0, this, [answer] {
      auto* dialog = qobject_cast<QDialog*>(QApplication::activeModalWidget());
      QVERIFY(dialog != nullptr);
      dialog->findChild<QLineEdit*>()->setText(answer);
      dialog->accept();
    });
    open();
    studio_->window->activateWindow();
    QVERIFY(QTest::qWaitForWindowActive(studio_->window.get()));
  }

  void choose(const QString& action, const QString& path) {
    answer([&] { studio_->trigger(action); }, path);
  }

  /// Presses `button` in each message box that `act` brings up, and returns their number.
  int questionsOf(const std::function<void()>& act, QMessageBox::StandardButton button) {
    int count = 0;
    QTimer watch;
    connect(&watch, &QTimer::timeout, this, [&] {
      if (auto* box = qobject_cast<QMessageBox*>(QApplication::activeModalWidget())) {
        ++count;
        box->button(button)->click();
      }
    });
    watch.start(1);
    act();
    return count;
  }

  /// Returns the table.
  QString trainOnATable() {
    QString table = studio_->write("rows.csv", "x,y,kind\n0,0,a\n0,1,a\n3,3,b\n3,2,b\n");
    studio_->controller.setExperiment("svm");
    studio_->controller.setAgainst("none");
    studio_->controller.setParameter("label", "kind");
    studio_->drop({table});
    for (const bool run : {true, false}) {
      if (QTest::qWaitFor([&] { return settled(); }, 120'000) && run) {
        studio_->trigger("run");
      }
    }
    return table;
  }

  void runOnce() {
    studio_->press(Qt::Key_F5);
    QVERIFY(studio_->controller.activity() == Verb::run);
    EVENTUALLY(settled());
    QCOMPARE(studio_->banner("problem"), "");
    QCOMPARE(studio_->runs().size(), 2);
  }

  /// A .npy file of bytes that count up to 7 and start again.
  QString writeArray(const QString& name, const QByteArray& shape, int count) {
    QByteArray header = "{'descr': '|u1', 'fortran_order': False, 'shape': (" + shape + "), }";
    header = QByteArray{"\x93NUMPY\x01\x00\x76\x00", 10} + header.leftJustified(117) + '\n';
    for (int index = 0; index < count; ++index) {
      header += static_cast<char>(index % 7 + 1);
    }
    return studio_->write(name, header);
  }

  int launch(const QStringList& arguments) {
    QProcess process;
    QProcessEnvironment environment = QProcessEnvironment::systemEnvironment();
    environment.insert("XDG_CONFIG_HOME", studio_->folder.path());
    process.setProcessEnvironment(environment);
    process.start(QCoreApplication::applicationDirPath() + "/cagtp-studio", arguments);
    return process.waitForFinished(120'000) && process.exitStatus() == QProcess::NormalExit
               ? process.exitCode()
               : -1;
  }

  void signalChild(int number) const {
    const auto child = static_cast<pid_t>(studio_->controller.serverProcessId());
    QVERIFY(child > 0);
    QCOMPARE(::kill(child, number), 0);
  }

  [[nodiscard]] bool settled() const { return studio_->controller.isSettled(); }
  [[nodiscard]] PictureStrip& pictures() const { return studio_->find<PictureStrip>(); }
  [[nodiscard]] QString headline() const { return studio_->find<QLabel>("headline").text(); }
  [[nodiscard]] std::string shownMode() const {
    return studio_->runs().empty() ? "" : studio_->runs().front()->begin().mode;
  }

  std::unique_ptr<Studio> studio_;

 private slots:
  void initTestCase() { QCoreApplication::setAttribute(Qt::AA_DontUseNativeDialogs); }
  void init() { start({localServerCommand(), 60s, 60s}); }
  void cleanup() { studio_ = nullptr; }

  void opensOnIndianPinesAndSendsOnlyWhatWasChanged() {
    QCOMPARE(pictures().picture(Role::scene)->rows, 145);
    QCOMPARE(pictures().picture(Role::truth)->columns, 145);
    QVERIFY(studio_->find<QAction>("mode:device-queue").isChecked());
    QCOMPARE(studio_->find<QComboBox>("against").currentData(), "fastest");
    using Parameters = std::map<std::string, std::string>;
    QCOMPARE(studio_->controller.settings().parameters,
             (Parameters{{"iterations", "6"}, {"starts", "1"}}));
    studio_->find<QToolButton>("resetParameters").click();
    QVERIFY(studio_->controller.settings().parameters.empty());
    QVERIFY(studio_->find<QDoubleSpinBox>("parameter:iterations").value() != 6);
    QVERIFY(studio_->window->minimumSizeHint().width() <= 1366);
    QVERIFY(studio_->find<QToolBar>("runBar").sizeHint().width() <= 1366);
  }

  void theFormHasOnlyTheParametersThatApply() {
    const auto& partitions = studio_->find<QWidget>("parameter:partitions");
    QVERIFY(!partitions.isVisible());
    studio_->trigger("mode:partitioned");
    QVERIFY(partitions.isVisible());
    studio_->trigger("mode:queue");
    QVERIFY(!partitions.isVisible());
    studio_->controller.setAgainst("partitioned");
    QVERIFY(partitions.isVisible());
  }

  void aFieldShowsAndTakesVerySmallNumbers() {
    studio_->controller.setExperiment("cg");
    const auto& box = studio_->find<QDoubleSpinBox>("parameter:tolerance");
    QCOMPARE(box.text(), "automatic");
    for (const auto& [typed, taken] :
         {std::pair{"1e-10", "1e-10"}, {"2.5e-12", "2.5e-12"}, {"x", "2.5e-12"}, {"7", "0.5"}}) {
      type("tolerance", typed);
      QCOMPARE(studio_->controller.parameter("tolerance"), taken);
      QCOMPARE(box.text(), taken);
    }
    QCOMPARE(studio_->find<QDoubleSpinBox>("parameter:tasks").text(), "automatic");
    type("tasks", "1e3");
    QCOMPARE(studio_->controller.parameter("tasks"), "1000");
  }

  void aLoopChangesItsModeWithoutStopping() {
    studio_->trigger("loop");
    EVENTUALLY(headline().contains("queue") && pictures().picture(Role::map));
    const QSignalSpy activity{&studio_->controller, &Controller::activityChanged};
    studio_->trigger("mode:double-slot");
    EVENTUALLY(shownMode() == "double-slot" && headline().contains("double-slot"));
    QCOMPARE(activity.count(), 0);

    const trace::Comparison comparison = *studio_->session.shown().results.comparison;
    bool decided = !comparison.tie;
    for (const std::string& name :
         {std::string{"device-queue"}, comparison.pool, comparison.standard}) {
      const auto mode = std::ranges::find(comparison.modes, name, &trace::ModeResult::mode);
      QVERIFY2(mode != comparison.modes.end() && mode->verified, name.c_str());
      decided = decided &&
                (mode->repeats > 1 || (name != comparison.pool && name != comparison.standard));
    }
    QCOMPARE(studio_->find<QLabel>("headline").property("tone"),
             !decided ? "" : (comparison.speedup >= 1 ? "good" : "bad"));

    studio_->controller.setDevice("abacus");
    EVENTUALLY(studio_->banner("problem").contains("abacus"));
    QCOMPARE(text(studio_->controller.settings().device), "cpu:2");
    const std::uint32_t pass = studio_->session.shown().number;
    EVENTUALLY(studio_->session.shown().number > pass);
    studio_->trigger("stop");
    EVENTUALLY(settled());
    QVERIFY(studio_->taskCount() > 0);
    QVERIFY(studio_->find<QAction>("run").isEnabled());
  }

  void aStepIsAPoolRunThatCanBePlayedBack() {
    for (std::uint32_t pass = 1; pass <= 2; ++pass) {
      studio_->press(Qt::Key_F10);
      EVENTUALLY(settled());
      QCOMPARE(studio_->session.shown().number, pass);
      QCOMPARE(studio_->runs().size(), 1);
    }
    QCOMPARE(headline(), "");
    studio_->trigger("lastTask");
    const TaskPick last = std::get<TaskPick>(studio_->cursor.selection());
    QCOMPARE(studio_->detail("CPU worker"), QString::number(last.task.worker));
    QCOMPARE(studio_->detail("SM"), "");
    const QString cell = studio_->find<SmGrid>().describe(last.task.sm);
    QVERIFY2(cell.startsWith("CPU worker") && cell.contains("running"), qPrintable(cell));
  }

  void aSavedPassOpensAsItWasAndExportsEveryTask() {
    runOnce();
    const trace::Pass before = studio_->session.shown();
    const std::uint64_t tasks = studio_->taskCount();
    QCOMPARE(tasks, before.runs[0]->end().value_or(trace::RunEnd{}).tasks +
                        before.runs[1]->end().value_or(trace::RunEnd{}).tasks);

    const QString saved = studio_->folder.filePath("pass.cagtp");
    choose("saveTrace", saved);
    EVENTUALLY(QFile::exists(saved) && !studio_->files.isWriting());
    studio_->trigger("mode:direct");
    choose("openTrace", saved);
    EVENTUALLY(studio_->session.showsFile() && !studio_->files.state().reading);
    QVERIFY(studio_->find<QAction>("mode:device-queue").isChecked());
    const trace::Pass after = studio_->session.shown();
    QCOMPARE(studio_->taskCount(), tasks);
    QVERIFY(*after.results.comparison == *before.results.comparison);
    QVERIFY(*after.results.scene == *before.results.scene);
    QCOMPARE(after.maps.back()->pixels, before.maps.back()->pixels);
    QCOMPARE(after.results.plots.size(), before.results.plots.size());

    QFile json{studio_->folder.filePath("pass.json")};
    choose("export", json.fileName());
    EVENTUALLY(json.exists() && !studio_->files.isWriting());
    QVERIFY(json.open(QIODevice::ReadOnly));
    const QJsonArray events = QJsonDocument::fromJson(json.readAll())["traceEvents"].toArray();
    const auto exported = std::count_if(events.begin(), events.end(), [](const QJsonValue& event) {
      return event["cat"] == "task" && event["ph"] == "X";
    });
    QCOMPARE(static_cast<std::uint64_t>(exported), tasks);

    runOnce();
    QCOMPARE(studio_->banner("source"), "");
  }

  void aTraceShowsItsOwnSettingsInPlaceOfThisMachines() {
    studio_->trigger("mode:queue");
    runOnce();
    const QString saved = studio_->folder.filePath("pass.cagtp");
    studio_->files.save(saved);
    EVENTUALLY(!studio_->files.isWriting());
    type("iterations", "9");
    const QPoint place = studio_->timeline().mapTo(studio_->window.get(), QPoint{});
    studio_->drop({saved});
    EVENTUALLY(studio_->session.showsFile() && studio_->files.opening().isEmpty());
    const auto& traced = studio_->find<TracedSettings>();
    const auto& field = studio_->find<QDoubleSpinBox>("parameter:iterations");
    QVERIFY(traced.isVisible() && !field.isVisible());
    QCOMPARE(std::ranges::count(traced.table().rows, QStringList{field.accessibleName(), "6"},
                                &Table::Row::cells),
             1);
    const auto lists = [&](const char* name) {
      return std::ranges::any_of(traced.table().rows,
                                 [&](const Table::Row& row) { return row.cells[0] == name; });
    };
    QVERIFY(lists("Pool") && lists("Slot policy") && !lists("Lockstep"));
    QVERIFY(!studio_->find<QToolBar>("runBar").isVisible());
    QVERIFY(!studio_->find<QAction>("mode:direct").isEnabled());
    QCOMPARE(studio_->timeline().mapTo(studio_->window.get(), QPoint{}), place);
    studio_->trigger("closeTrace");
    QVERIFY(field.isVisible() && studio_->find<QAction>("mode:direct").isEnabled());
    QCOMPARE(field.value(), 9);
  }

  void anUnsavedTrainingIsLostOnlyWithConsent() {
    trainOnATable();
    EVENTUALLY(!studio_->controller.hasUnsavedTraining());
    // A loop's passes are not kept in the project.
    studio_->trigger("loop");
    EVENTUALLY(studio_->session.shown().number > 2);
    studio_->trigger("stop");
    EVENTUALLY(settled());
    const auto leaveInEveryWay = [&] {
      studio_->window->close();
      studio_->trigger("back");
      studio_->trigger("startTour");
      studio_->trigger("builtInDataset");
    };
    QCOMPARE(questionsOf(leaveInEveryWay, QMessageBox::Cancel), 4);
    QVERIFY(studio_->window->isVisible() && studio_->window->tour().stop() == nullptr);
    QCOMPARE(studio_->controller.settings().experiment, "svm");
    const QString model = studio_->folder.filePath("kept.model");
    studio_->controller.save(model.toStdString());
    EVENTUALLY(settled());
    QVERIFY(QFile::exists(model) && !studio_->controller.hasUnsavedTraining());

    studio_->trigger("run");
    QCOMPARE(questionsOf([&] { studio_->trigger("back"); }, QMessageBox::Discard), 1);
    QVERIFY(studio_->controller.settings().experiment != "svm");
    QCOMPARE(questionsOf([&] { studio_->window->close(); }, QMessageBox::Cancel), 0);
  }

  void anInputIsRefusedWithoutAQuestionAndALaterSaveClearsThat() {
    const QString table = trainOnATable();
    QCOMPARE(questionsOf([&] { choose("exportCsv", table); }, QMessageBox::Yes), 0);
    QVERIFY(studio_->banner("problem").contains("is an input"));
    const QString other = studio_->write("other.csv", "old");
    QCOMPARE(questionsOf([&] { choose("exportCsv", other); }, QMessageBox::Yes), 1);
    EVENTUALLY(!studio_->files.isWriting());
    QVERIFY(testing::contents(other).size() > 3);
    QCOMPARE(studio_->banner("problem"), "");
  }

  void aSpectrumHasAGapAtABadBand() {
    testing::writeFile(studio_->folder.filePath("bad.img"), "\1\1\2\2\3\3\4\4");
    studio_->drop({studio_->write("bad.hdr",
                                  "ENVI\nsamples = 2\nlines = 1\nbands = 4\ndata type = 1\n"
                                  "interleave = bsq\nbbl = {1, 0, 1, 1}\n")});
    EVENTUALLY(settled());
    if (studio_->banner("problem").contains("GDAL")) {
      QSKIP("This build reads no ENVI scenes.");
    }
    QTest::mouseClick(&pictures(), Qt::LeftButton, {},
                      pictures().pictureRect(Role::scene).topLeft() + QPoint{2, 2});
    EVENTUALLY(studio_->plot() != nullptr);
    const trace::Series spectrum = studio_->plot()->series.at(0);
    QCOMPARE(spectrum.x, (std::vector<double>{1, 2, 3, 4}));
    QVERIFY(spectrum.y[0] == 1 && std::isnan(spectrum.y[1]) && spectrum.y[2] == 3);
  }

  void aClusterWithoutAClassIsAColumnButNoRow() {
    studio_->controller.setParameter("k", "3");
    studio_->controller.setParameter("label", "kind");
    studio_->drop({studio_->write("rows.csv", "x,kind\n0,a\n0.1,a\n50,b\n50.1,b\n90,b\n")});
    EVENTUALLY(settled());
    runOnce();
    const trace::HeatMap map = *studio_->session.shown().results.heat_maps.at(0);
    QCOMPARE(map.rows, (std::vector<std::string>{"a", "b"}));
    QCOMPARE(map.values, (std::vector<double>{2, 0, 0, 0, 2, 1}));
  }

  void backAndNextGoThroughTheCatalog() {
    const auto experiments = studio_->controller.catalog().experiments;
    QVERIFY(experiments.size() >= 6);
    while (studio_->find<QAction>("back").isEnabled()) {
      studio_->trigger("back");
    }
    QVERIFY(pictures().isEmpty());
    for (const trace::ExperimentInfo& experiment : experiments) {
      QCOMPARE(studio_->controller.settings().experiment, experiment.name);
      for (const trace::ParameterInfo& parameter : experiment.parameters) {
        QVERIFY(studio_->window->findChild<QWidget*>("parameter:" + text(parameter.name)));
      }
      studio_->press(Qt::Key_Right, Qt::AltModifier);
    }
    studio_->controller.setExperiment("kmeans");
    QCOMPARE(studio_->find<QDoubleSpinBox>("parameter:iterations").value(), 6);
    QVERIFY(!pictures().isEmpty());
  }

  void aGroupOfDevicesGetsLanesForEach() {
    auto& devices = studio_->find<QComboBox>("device");
    devices.setFocus();
    devices.setCurrentIndex(devices.findText("Several devices…") - 1);
    answer([&] { QTest::keyClick(&devices, Qt::Key_Down); }, "cpu:1, cpu:1");
    QCOMPARE(devices.currentText(), "cpu:1,cpu:1");
    studio_->controller.setExperiment("dispatch");
    type("tasks", "500");
    studio_->trigger("step");
    EVENTUALLY(settled());
    QCOMPARE(studio_->banner("problem"), "");
    QCOMPARE(studio_->timeline().arrange().panes.at(0).unitBands.at(1).label, "[1] CPU worker 0");
  }

  void aDatasetOpensAndABadOneKeepsIt() {
    const QString scene = writeArray("scene.npy", "6, 5, 4", 120);
    studio_->drop({writeArray("truth.npy", "6, 5", 30), scene});
    EVENTUALLY(settled());
    QCOMPARE(pictures().picture(Role::scene)->rows, 6);
    QCOMPARE(pictures().picture(Role::truth)->columns, 5);
    QVERIFY(studio_->find<QAction>("job:scene").isChecked());

    choose("openDataset", writeArray("short.npy", "9, 9, 4", 10));
    EVENTUALLY(studio_->banner("problem").contains("short.npy"));
    QCOMPARE(text(studio_->controller.settings().input), scene);
    QCOMPARE(pictures().picture(Role::scene)->rows, 6);

    QTest::mouseClick(&pictures(), Qt::LeftButton, {},
                      pictures().pictureRect(Role::scene).topLeft() + QPoint{2, 2});
    EVENTUALLY(studio_->plot() != nullptr);
    QCOMPARE(studio_->plot()->series.at(0).y, (std::vector<double>{1, 2, 3, 4}));

    studio_->trigger("builtInDataset");
    EVENTUALLY(settled());
    QCOMPARE(pictures().picture(Role::scene)->rows, 145);
  }

  void chosenBandsOutliveAVisitToAnotherExperiment() {
    const trace::ImagePtr usual = pictures().picture(Role::scene);
    for (const int band : {100, 110, 120}) {
      studio_->find<QSpinBox>("band:0").setValue(band);
    }
    studio_->controller.setExperiment("dispatch");
    studio_->controller.setExperiment("kmeans");
    EVENTUALLY(settled());
    studio_->session.refresh();
    const trace::ImagePtr chosen = pictures().picture(Role::scene);
    QVERIFY2(chosen->caption.starts_with("Bands 120,"), chosen->caption.c_str());
    std::array<int, 3> changed{};
    for (std::size_t at = 0; at < chosen->pixels.size(); ++at) {
      changed[at % 3] += chosen->pixels[at] != usual->pixels[at] ? 1 : 0;
    }
    QVERIFY(changed[0] > 10'000 && changed[1] == 0 && changed[2] == 0);

    studio_->drop({writeArray("scene.npy", "6, 5, 4", 120)});
    EVENTUALLY(settled());
    QCOMPARE(studio_->banner("problem"), "");
    QCOMPARE(studio_->find<QSpinBox>("band:0").maximum(), 4);
  }

  void aTableOpensOnceItsLabelsAreNamedAndItsResultsSave() {
    const auto write = [&](const QString& name, const QByteArray& rows) {
      return studio_->write(name, "kind,x,y\n" + rows);
    };
    const QString train = write("a.csv", "cat,0,0\ncat,0,1\ncat,1,0\ndog,3,3\ndog,3,2\ndog,2,3\n");
    const QString test = write("b.csv", "dog,3,3\ndog,0,0\n");
    studio_->controller.setExperiment("svm");
    studio_->controller.setAgainst("none");
    studio_->drop({test, train});
    EVENTUALLY(settled());
    QVERIFY(studio_->banner("problem").contains("a.csv"));
    studio_->controller.setParameter("label", "kind");
    EVENTUALLY(settled());
    QVERIFY(pictures().isEmpty());
    QCOMPARE(studio_->banner("problem"), "");
    QCOMPARE(studio_->find<QToolButton>("file:Test table").text(), "b.csv ▾");
    QVERIFY(!studio_->find<QAction>("saveResult").isEnabled());

    studio_->trigger("run");
    EVENTUALLY(settled());
    const trace::Results results = studio_->session.shown().results;
    QCOMPARE(results.tables.at(0)->rows.at(3), (std::vector<std::string>{"dog", "3", "3"}));
    QCOMPARE(results.heat_maps.at(0)->values, (std::vector<double>{0, 0, 1, 1}));
    const QString model = studio_->folder.filePath("pets.model");
    choose("save:.model", model);
    EVENTUALLY(settled());
    QVERIFY(QFile::exists(model) && studio_->find<QLabel>("status").text() == "Wrote " + model);
    studio_->drop({model});
    QCOMPARE(studio_->find<QToolButton>("parameter:load").text(), "pets.model ▾");

    studio_->controller.setExperiment("cholesky");
    studio_->controller.setExperiment("svm");
    EVENTUALLY(settled());
    QCOMPARE(text(studio_->controller.settings().test), test);
    studio_->trigger("builtInDataset");
    EVENTUALLY(settled());
    QVERIFY(!pictures().isEmpty() && studio_->find<QToolButton>("file:Split mask").isVisible());
  }

  void aLoopTakesANewDatasetAndOutlivesABadOne() {
    type("k", "3");
    studio_->trigger("loop");
    EVENTUALLY(!headline().isEmpty());
    const QString scene = writeArray("scene.npy", "6, 5, 4", 120);
    studio_->drop({scene});
    EVENTUALLY(pictures().picture(Role::map) && pictures().picture(Role::map)->rows == 6);
    QCOMPARE(pictures().picture(Role::truth), nullptr);

    studio_->drop({writeArray("short.npy", "9, 9, 4", 10)});
    EVENTUALLY(studio_->banner("problem").contains("short.npy"));
    QCOMPARE(text(studio_->controller.settings().input), scene);
    QVERIFY(studio_->controller.activity() == Verb::loop);
  }

  void aLoopThatRefusesAChangeIsShownAsItRuns_data() {
    QTest::addColumn<QStringList>("shapes");
    QTest::addColumn<int>("values");
    QTest::newRow("a scene with fewer pixels than clusters") << QStringList{"1, 2, 4"} << 8;
    QTest::newRow("two bad files at once") << QStringList{"1, 2, 4", "9, 9, 4"} << 8;
    QTest::newRow("a bad file for another experiment") << QStringList{} << 0;
  }

  void aLoopThatRefusesAChangeIsShownAsItRuns() {
    QFETCH(QStringList, shapes);
    QFETCH(int, values);
    type("k", "3");
    studio_->drop({writeArray("scene.npy", "6, 5, 4", 120)});
    EVENTUALLY(settled());
    studio_->trigger("loop");
    EVENTUALLY(!headline().isEmpty());
    const trace::Settings running = studio_->controller.settings();
    for (const QString& shape : shapes) {
      studio_->drop({writeArray(shape.left(1) + ".npy", shape.toLatin1().constData(), values)});
    }
    if (shapes.empty()) {
      studio_->drop({studio_->write("bad.mtx", "%%MatrixMarket matrix coordinate real\n")});
    }
    EVENTUALLY(studio_->banner("problem").contains("goes on as it was"));
    const std::uint32_t pass = studio_->session.shown().number;
    EVENTUALLY(studio_->session.shown().number > pass + 2 && pictures().picture(Role::map) &&
               pictures().picture(Role::map)->rows == 6);
    QCOMPARE(text(studio_->controller.settings().input), text(running.input));
    QVERIFY(studio_->controller.settings() == running);
    QVERIFY(studio_->controller.activity() == Verb::loop);
  }

  void theDevicePanelMeasuresOnDemand() {
    const Table& table = studio_->find<DeviceView>().model().table();
    const std::size_t facts = table.rows.size();
    QVERIFY(facts > 1);
    studio_->find<QToolButton>("measure").click();
    EVENTUALLY(settled());
    QVERIFY(table.rows.size() > facts);
  }

  void aKilledChildCostsOneRun() {
    studio_->trigger("loop");
    EVENTUALLY(studio_->taskCount() > 0);
    signalChild(SIGKILL);
    EVENTUALLY(studio_->banner("problem").contains("signal 9"));
    QVERIFY(studio_->taskCount() > 0);
    runOnce();
  }

  void aSilentChildIsEnded() {
    start({localServerCommand(), 5s, 60s});
    studio_->trigger("loop");
    EVENTUALLY(studio_->taskCount() > 0);
    signalChild(SIGSTOP);
    EVENTUALLY(studio_->banner("problem").contains("sent nothing"));
    QVERIFY(studio_->taskCount() > 0);
    runOnce();
  }

  void aChildThatDoesNotStopIsEnded() {
    start({localServerCommand(), 60s, 1s});
    signalChild(SIGSTOP);
    studio_->trigger("run");
    studio_->trigger("stop");
    EVENTUALLY(studio_->banner("problem").contains("did not stop"));
    QVERIFY(studio_->find<QAction>("run").isEnabled());
  }

  void aChildsLastWordsAreShown() {
    studio_ = nullptr;
    studio_ = std::make_unique<Studio>(ServerOptions{localServerCommand() << "--no-such-option"});
    studio_->controller.connectToServer();
    EVENTUALLY(studio_->banner("problem").contains("status 2"));
    QVERIFY(studio_->banner("problem").contains("--no-such-option"));
  }

  void closingTheWindowEndsTheChild() {
    studio_->trigger("loop");
    EVENTUALLY(studio_->taskCount() > 0);
    const auto child = static_cast<pid_t>(studio_->controller.serverProcessId());
    QVERIFY(child > 0);
    studio_ = nullptr;
    QCOMPARE(::kill(child, 0), -1);
  }

  void theProgramTakesAScreenshotAndExits() {
    const QString picture = studio_->folder.filePath("window.png");
    const QString saved = studio_->folder.filePath("run.cagtp");
    QCOMPARE(
        launch({"--run", "dispatch", "--device", "cpu", "--set", "tasks=200", "--save", saved}), 0);
    QCOMPARE(launch({saved, "--size", "1400x800", "--zoom", "0:50", "--screenshot", picture}), 0);
    QCOMPARE(QImage{picture}.size(), QSize(1400, 800));
    QCOMPARE(launch({"--run", "no-such-experiment", "--screenshot", picture}), 2);
    QCOMPARE(launch({saved + ".missing.cagtp", "--screenshot", picture}), 2);
    QCOMPARE(launch({"--size", "large"}), 2);
    QCOMPARE(launch({studio_->write("own.cu", "1,2\n3,4\n"), "--screenshot", picture}), 2);
  }
};

}  // namespace cagtp::ui

QTEST_MAIN(cagtp::ui::WindowTest)
#include "window_test.moc"
