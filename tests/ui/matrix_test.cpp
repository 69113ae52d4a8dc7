#include <QComboBox>
#include <QStandardItemModel>
#include <algorithm>
#include <memory>

#include "tests/support/constructed.hpp"
#include "tests/ui/studio.hpp"
#include "ui/common/text.hpp"
#include "ui/profile/timeline/painting.hpp"
#include "ui/result/matrix/matrix_view.hpp"
#include "ui/result/matrix/sparsity_plot.hpp"
#include "ui/result/matrix/tile_map.hpp"
#include "ui/result/result_view.hpp"
#include "ui/result/scene/picture_strip.hpp"

namespace cagtp::ui {
namespace {

using testing::Studio;
using Phase = trace::TileState::Phase;
using Role = trace::Image::Role;

constexpr trace::Time origin = testing::constructed_origin;
constexpr std::uint8_t potrf = 0;
constexpr std::uint8_t trsm = 1;
constexpr std::uint8_t syrk = 2;

/// Cholesky on 2 × 2 tiles. Task i runs from 10 i + 2 to 10 i + 10 µs, on two SMs in turn.
std::vector<trace::Event> choleskyRun(std::uint32_t run, std::uint32_t pass) {
  trace::Tasks tasks{run};
  for (const std::uint8_t kind : {potrf, trsm, syrk, potrf}) {
    const trace::Time free = origin + 10'000 * std::ssize(tasks.records);
    const auto sm = static_cast<std::uint16_t>(tasks.records.size() % 2);
    tasks.records.push_back(
        {tasks.records.size(), free, free + 2000, free + 10'000, {}, {}, sm, sm, kind});
  }
  return {trace::RunBegin{run,
                          pass,
                          origin,
                          "cholesky",
                          "queue",
                          true,
                          {{"cuda:0", "Constructed GPU", true, 2, 1}},
                          {"potrf", "trsm", "syrk"}},
          tasks, trace::Tiles{run, "<b>L</b>", 2, 2, 64, 64, {0, 2, 3, 3}},
          trace::RunEnd{run, origin + 42'000, 4}};
}

std::vector<trace::Event> libraryRun() {
  constexpr auto kernel = trace::Span::Category::kernel;
  return {trace::RunBegin{
              2, 1, origin, "cholesky", "library", false, {{"cuda:0", "Constructed GPU", true, 2}}},
          trace::Spans{2,
                       {"potrf_kernel"},
                       {{origin, origin + 9000, 0, 0, 1, 7, kernel},
                        {origin + 9000, origin + 20'000, 0, 0, 2, 7, kernel}}},
          trace::Tiles{2, "L", 2, 2, 64, 64, {}, {0, 2, 3}}, trace::RunEnd{2, origin + 21'000}};
}

/// Zero but for one entry of the smallest magnitude, in row 3 and column 500.
std::vector<trace::Event> loneEntry() {
  constexpr std::size_t side = 512;
  trace::Image image{.role = Role::sparsity,
                     .rows = side,
                     .columns = side,
                     .classes = {{1, "0.01"}, {254, "100"}}};
  image.pixels.resize(side * side);
  image.pixels[3 * side + 500] = 1;
  return {trace::Dataset{"lone.mtx"}, image};
}

}  // namespace

/// The views of a matrix on constructed streams, and matrix input against a real `cagtp serve`.
class MatrixTest : public QObject {
  Q_OBJECT

  void serve(trace::Settings settings = {}) {
    studio_ = nullptr;
    studio_ =
        std::make_unique<Studio>(ServerOptions{localServerCommand(), std::chrono::minutes{1}});
    settings.device = "cpu:2";
    studio_->controller.connectToServer(settings);
    settle();
  }

  void settle() {
    EVENTUALLY(studio_->controller.isSettled());
    studio_->session.refresh();
  }

  QString writeMatrix() {
    return testing::writeFile(
        files_.filePath("small.MTX"),
        "%%MatrixMarket matrix coordinate real symmetric\n3 3 4\n1 1 4\n2 2 4\n3 3 4\n3 1 1\n");
  }

  [[nodiscard]] TileMap& tiles() const { return studio_->find<TileMap>("firstTiles"); }
  [[nodiscard]] SparsityPlot& sparsity() const { return studio_->find<SparsityPlot>(); }
  [[nodiscard]] QRgb colorOf(QPoint cell) const {
    return tiles().grab().toImage().pixel(tiles().cellRect(cell).center().toPoint());
  }
  [[nodiscard]] std::vector<Phase> phases() const {
    return {tiles().stateOf({0, 0}).phase, tiles().stateOf({1, 0}).phase,
            tiles().stateOf({0, 1}).phase, tiles().stateOf({1, 1}).phase};
  }
  [[nodiscard]] const std::vector<Table::Row>& details() const {
    return studio_->find<DetailsView>().model().table().rows;
  }
  [[nodiscard]] std::string inputKind() const {
    return name_of(studio_->controller.experiment()->input_kind);
  }
  [[nodiscard]] const QStandardItem& libraryItem() const {
    const auto& against = studio_->find<QComboBox>("against");
    return *static_cast<QStandardItemModel*>(against.model())->item(against.findData("library"));
  }

  QTemporaryDir files_;
  std::unique_ptr<Studio> studio_;

 private slots:
  void init() { studio_ = std::make_unique<Studio>(ServerOptions{{"./no-such-program"}}); }
  void cleanup() { studio_ = nullptr; }

  void theTileMapFollowsThePlayhead() {
    studio_->feedToTheEnd(choleskyRun(1, 1));
    QCOMPARE(phases(), (std::vector{Phase::done, Phase::unused, Phase::done, Phase::done}));
    QCOMPARE(colorOf({0, 1}), kindColor(trsm).rgb());
    QCOMPARE(colorOf({1, 1}), kindColor(potrf).rgb());
    QCOMPARE(colorOf({1, 0}), theme().surface.rgb());

    studio_->cursor.seek(15'000);
    QCOMPARE(phases(), (std::vector{Phase::done, Phase::unused, Phase::running, Phase::waiting}));
    QCOMPARE(colorOf({0, 1}), theme().text.rgb());
    studio_->cursor.seek(31'000);
    QCOMPARE(phases()[3], Phase::partial);
    QCOMPARE(tiles().describe({1, 1}),
             "Tile (1, 1), from row 64 and column 64\n1 of 2 tasks ended\nLast: syrk");
  }

  void tilesFillAsTasksArriveInAnyOrder() {
    const std::vector<trace::Event> events = choleskyRun(1, 1);
    const std::vector<trace::TaskRecord>& tasks = std::get<trace::Tasks>(events[1]).records;
    studio_->feedToTheEnd({events[0], events[2], trace::Tasks{1, {tasks[1], tasks[3]}}});
    QCOMPARE(phases(), (std::vector{Phase::waiting, Phase::unused, Phase::done, Phase::partial}));
    studio_->feed({trace::Tasks{
        1,
        {tasks[0], tasks[2], {.id = 99, .started = origin + 50'000, .ended = origin + 51'000}}}});
    QCOMPARE(phases(), (std::vector{Phase::done, Phase::unused, Phase::done, Phase::done}));
    QCOMPARE(tiles().stateOf({1, 1}).kind, potrf);
  }

  void aNewPassIsReplayedToItsEndBeforeTheNext() {
    studio_->feed(choleskyRun(1, 1));
    QCOMPARE(phases()[0], Phase::waiting);
    TilePlayer& player = studio_->find<MatrixView>().player();
    studio_->feed(choleskyRun(2, 2));
    std::vector<Phase> seen;
    for (int frame = 0; frame < 1000 && player.runs().at(0)->begin().pass == 1; ++frame) {
      if (seen.empty() || seen.back() != phases()[2]) {
        seen.push_back(phases()[2]);
      }
      player.advance();
    }
    QCOMPARE(seen, (std::vector{Phase::waiting, Phase::running, Phase::done}));
    QCOMPARE(player.runs().at(0)->begin().pass, 2);
  }

  void aRunWhoseTilesHaveNotArrivedHasNoStates() {
    const std::vector<trace::Event> events = choleskyRun(1, 1);
    studio_->feedToTheEnd({events[0], events[1]});
    QCOMPARE(phases(), std::vector(4, Phase::unused));
    QCOMPARE(tiles().describe({0, 0}), "");
  }

  void aStepAddsToTheEarlierOnes() {
    std::vector<trace::Event> events = choleskyRun(1, 1);
    std::get<trace::Tasks>(events[1]).records.resize(1);
    events[2] = trace::Tiles{1, "L", 2, 2, 64, 64, {3}, {0, 2}};
    studio_->feedToTheEnd(events);
    QCOMPARE(phases(), (std::vector{Phase::earlier, Phase::unused, Phase::earlier, Phase::done}));
  }

  void aTileSelectsItsTasksAndATaskItsTile() {
    studio_->feedToTheEnd(choleskyRun(1, 1));
    const trace::RunPtr run = studio_->runs().at(0);
    const auto outlined = [&](const trace::TaskRecord& task) {
      const QRectF box = studio_->timeline().arrange().rectOf(TaskPick{run, task});
      return studio_->timeline().grab().toImage().pixel(
                 qRound(box.left()) - 1, qRound(box.center().y())) == theme().text.rgb();
    };
    QTest::mouseClick(&tiles(), Qt::LeftButton, {}, tiles().cellRect({1, 1}).center().toPoint());
    QCOMPARE(details().size(), 3);
    QCOMPARE(details()[0].cells[0], "Tile (1, 1) in queue: 2 tasks");
    QCOMPARE(details()[1].cells, (QStringList{"syrk", durationText(22'000), durationText(8000)}));
    QVERIFY(outlined(run->tiles()->tasks_of(3)[0]) && outlined(run->tiles()->tasks_of(3)[1]));
    QVERIFY(!outlined(run->tiles()->tasks_of(2)[0]));

    QTest::keyClick(&tiles(), Qt::Key_Left);
    QTest::keyClick(&tiles(), Qt::Key_Left);
    QCOMPARE(studio_->cursor.selectedTile(), 2);
    studio_->press(Qt::Key_F);
    QCOMPARE(studio_->timeline().viewport().from, 12'000 - 800);

    studio_->cursor.toLastTask();
    QCOMPARE(studio_->cursor.selectedTile(), 3);
    QCOMPARE(studio_->detail("Writes"), "Tile (1, 1)");
  }

  void aLoneEntryShowsInASmallPlot() {
    studio_->feedToTheEnd(loneEntry());
    const QRect grid = sparsity().gridRect();
    QVERIFY(grid.width() < 512);
    const QImage image = sparsity().grab().toImage();
    QList<QPoint> marks;
    for (int y = grid.top(); y <= grid.bottom(); ++y) {
      for (int x = grid.left(); x <= grid.right(); ++x) {
        if (image.pixel(x, y) != theme().surface.rgb()) {
          marks << QPoint{x, y};
        }
      }
    }
    QCOMPARE(marks.size(), 1);
    QVERIFY(QLineF(marks[0], sparsity().cellRect({500, 3}).center()).length() < 2);
    QVERIFY(sparsity().describe({500, 3}).endsWith("about 0.01"));
  }

  void aLibraryRunShowsKernelsInPlaceOfTasks() {
    studio_->feed(choleskyRun(1, 1));
    studio_->feedToTheEnd(libraryRun());
    QCOMPARE(details().back().cells,
             (QStringList{"potrf_kernel", "2", durationText(10'000), {}, durationText(20'000)}));
    QVERIFY(!runSummary(*studio_->runs().at(1), studio_->session).contains("task"));
    QVERIFY(studio_->timeline().arrange().panes.at(1).unitBands.empty());
    QCOMPARE(studio_->find<MatrixView>().pictures(), 1);
  }

  void aSavedTraceKeepsTilesAndSparsity() {
    studio_->feed(loneEntry());
    studio_->feed(choleskyRun(7, 1));
    const QString path = files_.filePath("tiles.cagtp");
    studio_->files.save(path, false, true);
    EVENTUALLY(!studio_->files.isWriting());
    studio_->files.open(path);
    EVENTUALLY(studio_->session.showsFile() && studio_->files.opening().isEmpty());
    QCOMPARE(studio_->taskCount(), 4);
    QCOMPARE(phases(), (std::vector{Phase::done, Phase::unused, Phase::done, Phase::done}));
    QCOMPARE(studio_->find<MatrixView>().caption(), "<b>L</b>");
    QVERIFY(*sparsity().picture() == std::get<trace::Image>(loneEntry()[1]));
  }

  void libraryIsOfferedOnlyWhereTheExperimentHasOne() {
    serve();
    QVERIFY(!libraryItem().isEnabled());
    QVERIFY(libraryItem().toolTip().contains("No library"));
    for (const trace::ExperimentInfo& experiment : studio_->controller.catalog().experiments) {
      studio_->controller.setAgainst("library");
      studio_->controller.setExperiment(experiment.name);
      QCOMPARE(libraryItem().isEnabled(), !experiment.library.empty());
      QCOMPARE(studio_->controller.settings().against, experiment.name == "classify" ? "none"
                                                       : experiment.library.empty()  ? "fastest"
                                                                                     : "library");
    }
  }

  void scenesAndMatricesGoToTheirOwnExperiments() {
    serve();
    const PictureStrip& scene = studio_->find<PictureStrip>();
    const QString matrix = writeMatrix();
    studio_->drop({matrix});
    settle();
    QCOMPARE(inputKind(), "matrix");
    QCOMPARE(sparsity().picture()->pixels,
             (std::vector<std::uint8_t>{254, 0, 1, 0, 254, 0, 1, 0, 254}));
    QVERIFY(scene.isEmpty() && !studio_->find<QAction>("openTruth").isEnabled());

    studio_->controller.setExperiment("kmeans");
    settle();
    QCOMPARE(studio_->controller.settings().input, "");
    QVERIFY(!scene.isEmpty() && sparsity().picture() == nullptr);

    studio_->drop(
        {studio_->write("cut.mtx", "%%MatrixMarket matrix coordinate real general\n2 2 1\n")});
    settle();
    QVERIFY(studio_->banner("problem").contains("promises 1"));
    QCOMPARE(text(studio_->controller.settings().input), matrix);
    QVERIFY(scene.isEmpty() && sparsity().picture() != nullptr);

    studio_->trigger("builtInDataset");
    settle();
    QVERIFY(scene.isEmpty() && sparsity().picture() == nullptr);
  }

  void aMatrixMarketFileNamedTxtStaysWithCholesky() {
    serve({.experiment = "cholesky"});
    studio_->drop({studio_->write("small.txt", testing::contents(writeMatrix()))});
    settle();
    QCOMPARE(studio_->controller.settings().experiment, "cholesky");
    QCOMPARE(sparsity().picture()->rows, 3);
  }

  void aMatrixFromTheCommandLineIsFactorised() {
    serve({.input = writeMatrix().toStdString()});
    QCOMPARE(inputKind(), "matrix");
    studio_->controller.setExperiment("cholesky");
    studio_->controller.setAgainst("library");
    studio_->trigger("run");
    settle();
    QCOMPARE(studio_->banner("problem"), "");
    studio_->find<ResultView>().skipToEnd();
    QCOMPARE(studio_->runs().at(1)->begin().mode, "library");
    QCOMPARE(sparsity().picture()->rows, 3);
    QCOMPARE(tiles().stateOf({0, 0}).phase, Phase::done);
  }

  void stepsOfCholeskyFillTheMap() {
    serve({.experiment = "cholesky", .parameters = {{"n", "300"}}});
    std::vector<Phase> corner;
    for (int step = 0; step < 4; ++step) {
      studio_->trigger("step");
      settle();
      studio_->find<ResultView>().skipToEnd();
      corner.push_back(tiles().stateOf({0, 0}).phase);
    }
    QCOMPARE(corner.front(), Phase::done);
    QCOMPARE(corner.back(), Phase::earlier);
  }
};

}  // namespace cagtp::ui

QTEST_MAIN(cagtp::ui::MatrixTest)
#include "matrix_test.moc"
