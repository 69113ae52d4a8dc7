#include <QComboBox>
#include <QDockWidget>
#include <QSlider>
#include <QTableView>
#include <QToolButton>
#include <QWheelEvent>
#include <cmath>
#include <limits>

#include "engine/trace/file.hpp"
#include "tests/ui/studio.hpp"
#include "ui/common/class_legend.hpp"
#include "ui/common/text.hpp"
#include "ui/result/learning/layer_view.hpp"
#include "ui/result/learning/scatter_view.hpp"
#include "ui/result/page_panel.hpp"
#include "ui/result/result_view.hpp"
#include "ui/result/scene/picture_strip.hpp"
#include "ui/result/scene/scene_view.hpp"

namespace cagtp::ui {

using testing::Studio;
using Role = trace::Image::Role;
using Events = std::vector<trace::Event>;

namespace {

constexpr int rows = 20;
constexpr int columns = 30;

template <class ValueAt>
trace::Image image(Role role, std::uint32_t run, ValueAt valueAt) {
  trace::Image made{.run = run, .role = role, .rows = rows, .columns = columns};
  for (int pixel = 0; pixel < rows * columns; ++pixel) {
    made.pixels.insert(made.pixels.end(), role == Role::scene ? 3 : 1,
                       static_cast<std::uint8_t>(valueAt(pixel / columns, pixel % columns)));
  }
  return made;
}

/// Ten columns each of no class, class 1 and class 10.
int label(int /*row*/, int column) { return column < 10 ? 0 : column < 20 ? 1 : 10; }

Events scene() {
  trace::Image truth = image(Role::truth, 0, label);
  truth.classes = {{1, "<b>Corn</b>"}, {10, "Woods"}};
  truth.colors = {{1, "#ff0000"}, {10, "#0000ff"}};
  return {trace::Dataset{"Fields"}, image(Role::scene, 0, [](int, int) { return 100; }), truth};
}

/// The first five rows train. The map takes the last `wrong` columns of corn for woods.
Events training(std::uint32_t run, const std::string& model, int wrong) {
  const double missed = 15.0 * wrong;
  return {trace::RunBegin{.run = run,
                          .pass = run,
                          .experiment = "classify",
                          .mode = "queue",
                          .pool = true,
                          .devices = {{"cuda:0", "Constructed GPU", true, 4, 2}},
                          .kinds = {"softmax", "convolution"},
                          .parameters = {{"model", model}, {"seed", "0"}}},
          trace::Tasks{run,
                       {{.started = 0, .ended = 600, .worker = 0, .sm = 0, .kind = 1},
                        {.started = 200, .ended = 800, .worker = 1, .sm = 0, .kind = 1},
                        {.started = 0, .ended = 400, .worker = 2, .sm = 1, .kind = 1},
                        {.started = 900, .ended = 1000, .worker = 0, .sm = 0, .kind = 0}}},
          image(Role::split, run,
                [](int row, int column) { return label(row, column) == 0 ? 0
                                                 : row < 5               ? 1
                                                                         : 2; }),
          image(Role::map, run, [&](int, int column) { return column < 20 - wrong ? 1 : 10; }),
          image(Role::confidence, run, [](int row, int) { return row < 10 ? 255 : 51; }),
          trace::Plot{"Loss", "Epoch", "Loss", false, false, {{"training", false, {1}, {missed}}}},
          trace::HeatMap{trace::HeatMap::Role::confusion,
                         "Confusion matrix",
                         "True class",
                         "Predicted class",
                         "Pixels",
                         {"Corn", "Woods"},
                         {"Corn", "Woods"},
                         {150 - missed, missed, 0, 150},
                         {1, 10}},
          trace::RunEnd{run, 1000, 4}};
}

}  // namespace

/// The Result view on constructed streams.
class ResultsTest : public QObject {
  Q_OBJECT

  void trainInLargeView() {
    studio_->trigger("enlargeResult");
    studio_->feedToTheEnd(scene());
    studio_->feedToTheEnd(training(1, "residual", 2));
  }

  [[nodiscard]] QPoint pointOf(Layer layer, QPoint pixel) const {
    return pictures().placeOf(layer, {pixel, QSize{1, 1}}).center().toPoint();
  }

  [[nodiscard]] QColor colorAt(Layer layer, QPoint pixel) const {
    return pictures().grab().toImage().pixelColor(pointOf(layer, pixel));
  }

  void drag(QPoint from, QPoint to, Qt::KeyboardModifiers modifiers = {}) const {
    QTest::mousePress(&pictures(), Qt::LeftButton, modifiers, from);
    QTest::mouseMove(&pictures(), to);
    QTest::mouseRelease(&pictures(), Qt::LeftButton, modifiers, to);
  }

  [[nodiscard]] QStringList tableRow(const QString& name) const {
    const auto* model = static_cast<TableModel*>(panel().findChild<QTableView*>()->model());
    for (const Table::Row& row : model->table().rows) {
      if (row.cells.value(0) == name) {
        return row.cells.mid(1);
      }
    }
    return {};
  }

  [[nodiscard]] ResultView& result() const { return studio_->window->result(); }
  [[nodiscard]] PagePanel& panel(std::size_t index = 0) const { return result().panel(index); }
  [[nodiscard]] PictureStrip& pictures() const { return studio_->find<PictureStrip>(); }
  [[nodiscard]] SceneLayers& layers() const { return studio_->find<SceneView>().layers(); }

  std::unique_ptr<Studio> studio_;

 private slots:
  void init() { studio_ = std::make_unique<Studio>(ServerOptions{{"./no-such-program"}}); }
  void cleanup() { studio_ = nullptr; }

  void enlargingShowsMoreAndGivesTheLayoutBack() {
    studio_->feedToTheEnd(scene());
    studio_->feedToTheEnd(training(1, "residual", 2));
    const QSize usual = result().size();
    QVERIFY(pictures().panes().size() <= 3);
    QVERIFY(!panel(1).isVisible());

    studio_->trigger("enlargeResult");
    EVENTUALLY(result().width() > 1000 && result().height() > 600);
    QCOMPARE(studio_->window->size(), QSize(1366, 768));
    QCOMPARE(pictures().panes().size(), 6);
    QCOMPARE(panel(0).current()->title, "Loss");
    QCOMPARE(panel(1).current()->title, "Confusion matrix");

    studio_->trigger("enlargeResult");
    EVENTUALLY(result().size() == usual);
    QVERIFY(studio_->timeline().isVisible());
  }

  void layersUseTheDatasetsColoursAndScoreOnlyTestPixels() {
    trainInLargeView();
    QCOMPARE(colorAt(Layer::truth, {18, 10}), QColor{Qt::red});
    QCOMPARE(colorAt(Layer::map, {18, 10}), QColor{Qt::blue});
    QCOMPARE(colorAt(Layer::confidence, {0, 0}), rampColor(1));
    QCOMPARE(colorAt(Layer::errors, {18, 10}), layers().picture(Layer::errors).key.at(0).first);
    QCOMPARE(colorAt(Layer::errors, {18, 2}), theme().sunken);
    QCOMPARE(layers().picture(Layer::errors).key.at(0).second, "30 of 300 test pixels");
    QCOMPARE(pictures().describe({18, 10}),
             "Row 10, column 18\nMap: Woods\nGround truth: <b>Corn</b>\nConfidence: 0.20\n"
             "Split: test");

    studio_->trigger("labelledOnly");
    QCOMPARE(colorAt(Layer::map, {3, 3}), theme().sunken);
    studio_->trigger("layer:Split");
    QCOMPARE(pictures().panes().back(), Layer::confidence);

    studio_->feedToTheEnd({image(Role::map, 1, [](int row, int) { return row < 10 ? 0 : 1; })});
    QCOMPARE(colorAt(Layer::confidence, {0, 0}), theme().sunken);
  }

  void theLegendHidesAClassOrShowsItAlone() {
    trainInLargeView();
    auto& legend = studio_->find<ClassLegend>("sceneLegend");
    QTest::mouseClick(&legend, Qt::LeftButton, {}, {5, 5});
    QCOMPARE(colorAt(Layer::truth, {12, 10}), theme().sunken);
    QCOMPARE(colorAt(Layer::map, {12, 10}), theme().sunken);
    QCOMPARE(colorAt(Layer::truth, {25, 10}), QColor{Qt::blue});
    QTest::mouseDClick(&legend, Qt::LeftButton, {}, {5, 5});
    QCOMPARE(legend.hidden(), std::set<int>{10});
  }

  void anOverlayBlendsOneLayerWithTheScene() {
    trainInLargeView();
    studio_->find<QToolButton>("overlay").click();
    studio_->trigger("layer:Ground truth");
    QCOMPARE(pictures().panes(), std::vector{Layer::truth});
    studio_->find<QSlider>("opacity").setValue(50);
    QCOMPARE(colorAt(Layer::truth, {3, 3}), QColor(100, 100, 100));
    const QColor blend = colorAt(Layer::truth, {12, 3});
    QVERIFY(std::abs(blend.red() - 177) <= 2 && std::abs(blend.green() - 50) <= 2);
  }

  void zoomHoldsThePointerAndKeepsEdgesSharpInEveryPane() {
    trainInLargeView();
    for (int notch = 0; notch < 4; ++notch) {
      const QPointF at = pointOf(Layer::truth, {19, 10});
      QWheelEvent wheel{at, at, {}, {0, 120}, Qt::NoButton, {}, Qt::NoScrollPhase, false};
      QCoreApplication::sendEvent(&pictures(), &wheel);
      QVERIFY((pointOf(Layer::truth, {19, 10}) - at).manhattanLength() < 4);
    }
    const QRectF last = pictures().placeOf(Layer::truth, {19, 10, 1, 1});
    QVERIFY(last.width() > 20 && last.width() == std::floor(last.width()));
    const QImage drawn = pictures().grab().toImage();
    for (int x = qRound(last.left()); x < last.right() + last.width(); ++x) {
      const QColor color = drawn.pixelColor(x, qRound(last.center().y()));
      QVERIFY(color == Qt::red || color == Qt::blue);
    }

    const QPoint before = pointOf(Layer::map, {19, 10});
    drag(last.center().toPoint(), last.center().toPoint() + QPoint{-15, 10});
    QCOMPARE(pointOf(Layer::map, {19, 10}), before + QPoint(-15, 10));
    studio_->find<QToolButton>("fitScene").click();
    QVERIFY(!pictures().isZoomed());
  }

  void aConfusionCellLightsItsTestPixels() {
    trainInLargeView();
    HeatMapView& matrix = panel(1).heatMap();
    const QPoint cell = matrix.cellRect({1, 0}).center().toPoint();
    QTest::mouseClick(&matrix, Qt::LeftButton, {}, cell);
    QCOMPARE(layers().light().count, 30);
    QCOMPARE(studio_->find<QLabel>("sceneHint").text(),
             "30 test pixels of <b>Corn</b> mapped as Woods");
    QVERIFY(qGray(colorAt(Layer::scene, {18, 10}).rgb()) > 200);
    QVERIFY(qGray(colorAt(Layer::scene, {18, 2}).rgb()) < 60);
    QVERIFY(
        matrix.describe({1, 0}).endsWith("30, which is 20.0% of the row and 16.7% of the column"));
    QTest::keyClick(&matrix, Qt::Key_Left);
    QCOMPARE(layers().light().count, 120);

    panel(1).choose("Loss");
    QCOMPARE(colorAt(Layer::scene, {18, 2}), QColor(100, 100, 100));
  }

  void aLayersTimeCountsOverlappingTasksOnce() {
    trainInLargeView();
    panel().choose("Time by layer");
    const std::vector<LayerUse> uses = panel().findChild<LayerView*>()->uses();
    QCOMPARE(uses.size(), 2);
    QCOMPARE(uses[0].kind, 1);
    QCOMPARE(uses[0].time, 800);
    QCOMPARE(uses[0].units, 1.5);
    QCOMPARE(uses[1].time, 100);
  }

  void aKeptResultStandsBesideTheNext() {
    trainInLargeView();
    studio_->trigger("keepResult");
    QVERIFY(!layers().has(Layer::kept));
    studio_->feedToTheEnd(training(2, "cube-cnn", 5));
    QCOMPARE(colorAt(Layer::kept, {16, 10}), QColor{Qt::red});
    QCOMPARE(colorAt(Layer::map, {16, 10}), QColor{Qt::blue});
    QCOMPARE(layers().picture(Layer::differences).key.at(0).second, "60 of 600");
    QCOMPARE(panel().current()->title, "Kept and latest");
    QCOMPARE(tableRow("model"), (QStringList{"residual", "cube-cnn", ""}));
    QCOMPARE(tableRow("seed"), QStringList{});
    QCOMPARE(tableRow("Overall accuracy"), (QStringList{"90.00%", "75.00%", "−15.00"}));
    QCOMPARE(tableRow("Kappa"), (QStringList{"0.8", "0.5", "−0.3"}));
    QCOMPARE(tableRow("Corn"), (QStringList{"80.00%", "50.00%", "−30.00"}));
    QCOMPARE(tableRow("Pixels right only here"), (QStringList{"45", "0", ""}));
    panel().choose("Loss");
    QCOMPARE(studio_->plot()->series.at(1).y.at(0), 30);

    studio_->feedToTheEnd({image(Role::split, 2, [](int, int) { return 2; })});
    panel().choose("Kept and latest");
    QVERIFY(panel().current()->note.startsWith("The splits differ"));
    studio_->trigger("forgetResult");
    QVERIFY(!layers().has(Layer::kept) && !panel().titles().contains("Kept and latest"));
  }

  void anotherModelDoesNotInheritWhatTheLastOneFound() {
    trainInLargeView();
    studio_->feedToTheEnd({training(2, "svm", 1).front()});
    studio_->feedToTheEnd({trace::RunEnd{2}});
    QCOMPARE(panel().titles(), QStringList{});
    QVERIFY(layers().has(Layer::truth) && !layers().has(Layer::confidence));
  }

  void aTableIsShownAsReadAndItsScatterFollowsTheRun() {
    trace::Scatter scatter{.x = {0, 1, 2, 3}, .y = {0, 1, 0, 1}, .truth = {1, 1, 2, 2}};
    scatter.truth_names = {{1, "setosa"}, {2, "virginica"}};
    studio_->feedToTheEnd(
        {trace::Dataset{"iris.csv"},
         trace::Table{"As read", {"species", "length"}, {{"<i>setosa</i>", "5.1"}}, "", true},
         scatter});
    QCOMPARE(tableRow("<i>setosa</i>"), QStringList{"5.1"});

    scatter.groups = {1, 2, 2, 2};
    studio_->feedToTheEnd({scatter});
    QCOMPARE(panel().current()->title, "Scatter");
    const auto& view = *panel().findChild<ScatterView*>();
    QCOMPARE(view.drawn().series.at(1).x, (std::vector<double>{1, 2, 3}));
    QTest::keyClick(view.findChild<QComboBox*>(), Qt::Key_End);
    QCOMPARE(view.drawn().series.at(1).name, "not as labelled");
    QCOMPARE(view.drawn().series.at(1).x, std::vector<double>{1});

    studio_->session.startAfresh(true);
    QCOMPARE(panel().current()->title, "As read");
    panel().choose("Scatter");
    QCOMPARE(view.drawn().series.at(1).name, "virginica");
  }

  void aSearchFillsItsHeatMapAndMalformedResultsAreNotDrawn() {
    const double none = std::numeric_limits<double>::quiet_NaN();
    trace::HeatMap search{.title = "Search",
                          .rows = {"1", "10"},
                          .columns = {"0.1", "1"},
                          .values = {0.5, 0.9, 0.7, none}};
    studio_->feedToTheEnd({search});
    HeatMapView& view = panel().heatMap();
    const auto corner = [&](QPoint cell) {
      return view.grab().toImage().pixelColor(view.cellRect(cell).topLeft().toPoint() +
                                              QPoint{3, 3});
    };
    QCOMPARE(corner({0, 0}), rampColor(0));
    QCOMPARE(corner({1, 0}), rampColor(1));
    QVERIFY(view.describe({1, 1}).endsWith("none yet"));
    QCOMPARE(view.tipAt({1, view.cellRect({0, 1}).center().y()}), "10");
    QCOMPARE(view.tipAt({view.cellRect({0, 0}).center().x(), 1}), "0.1");

    search.values.pop_back();
    Events events = scene();
    std::get<trace::Image>(events.back()).pixels.resize(7);
    studio_->feedToTheEnd(events);
    studio_->feedToTheEnd({search, trace::Scatter{.x = {1, 2}, .y = {none}, .groups = {-4}},
                           trace::Table{"Ragged", {"a"}, {{}, {"1", "2"}}}});
    for (const QString& title : panel().titles()) {
      panel().choose(title);
      QVERIFY(!result().grab().isNull() && view.map() == nullptr);
    }
    QVERIFY(layers().has(Layer::scene) && !layers().has(Layer::truth));
  }

  void aDragChoosesTheRegionToSimulateAndTheMenuAsksForSynthesis() {
    const QTemporaryDir folder;
    trace::FileWriter answers{folder.filePath("answers").toStdString()};
    answers.send(trace::Catalog{
        .devices = {{.id = "fpga-sim", .simulates = "FPGA"}},
        .experiments = {
            {.name = "kmeans",
             .parameters = {{.name = "region", .type = trace::ParameterInfo::Type::region}},
             .input_kind = trace::DatasetKind::scene}}});
    answers.close();
    studio_ = nullptr;
    studio_ = std::make_unique<Studio>(ServerOptions{
        {"sh", "-c", R"(cat "$0/answers"; exec cat 3>&1 >"$0/requests")", folder.path()},
        std::chrono::minutes{5}});
    studio_->controller.connectToServer();
    EVENTUALLY(studio_->controller.hasCatalog());
    studio_->feedToTheEnd(scene());
    drag(pointOf(Layer::scene, {14, 9}), pointOf(Layer::scene, {3, 2}));
    QCOMPARE(studio_->controller.parameter("region"), "2,3,8,12");

    studio_->trigger("synthesize");
    QVERIFY(!studio_->find<QAction>("run").isEnabled());
    EVENTUALLY(testing::contents(folder.filePath("requests")).contains("synthesize"));
  }

  void filesOpenedTogetherAreToldApartBySizeAndName() {
    const auto file = [&](const QString& name, int size) {
      return studio_->write(name, QByteArray(size, ' '));
    };
    const auto names = [](const QStringList& paths) {
      const DatasetPaths sorted = DatasetPaths::sort(paths);
      QStringList parts;
      for (const std::string& path : {sorted.input, sorted.labels, sorted.test, sorted.split}) {
        parts << text(path).section('/', -1);
      }
      return parts.join('|');
    };
    QCOMPARE(names({file("a.npy", 9), file("s.hdr", 20), file("s_gt.mat", 5), file("s.img", 99)}),
             "s.img|s_gt.mat||a.npy");
    QCOMPARE(names({file("Mask.npy", 9), file("s.tif", 99)}), "s.tif|||Mask.npy");
    QCOMPARE(names({file("gt_test.npy", 9), file("train.gpkg", 200), file("s.tif", 99)}),
             "s.tif|train.gpkg|gt_test.npy|");
    QCOMPARE(names({file("TEST.CSV", 99), file("a.csv", 9)}), "a.csv||TEST.CSV|");
    QCOMPARE(names({file("labels.txt", 9), file("b.tsv", 99)}), "b.tsv|labels.txt||");
  }
};

}  // namespace cagtp::ui

QTEST_MAIN(cagtp::ui::ResultsTest)
#include "results_test.moc"
