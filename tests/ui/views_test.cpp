#include <QApplication>
#include <QComboBox>
#include <QDockWidget>
#include <QFile>
#include <QLineEdit>
#include <QTextBlock>
#include <QToolButton>
#include <algorithm>
#include <memory>

#include "engine/trace/file.hpp"
#include "tests/support/constructed.hpp"
#include "tests/ui/studio.hpp"
#include "ui/pool/occupancy/sm_grid.hpp"
#include "ui/profile/timeline/painting.hpp"
#include "ui/result/result_view.hpp"
#include "ui/result/scene/picture_strip.hpp"
#include "ui/window/manual.hpp"

namespace cagtp::ui {

using testing::gpu_pass;
using testing::Studio;
using Role = trace::Image::Role;

/// The views on constructed streams and on files. No child can start here.
class ViewsTest : public QObject {
  Q_OBJECT

  QString write(const std::vector<trace::Event>& events) {
    QString path = studio_->folder.filePath("trace.cagtp");
    trace::FileWriter file{path.toStdString()};
    for (const trace::Event& event : events) {
      file.send(event);
    }
    file.close();
    return path;
  }

  std::unique_ptr<Studio> studio_;

 private slots:
  void init() {
    studio_ = std::make_unique<Studio>(ServerOptions{{"./no-such-program"}});
    studio_->find<QDockWidget>("occupancyDock").raise();
  }
  void cleanup() { studio_ = nullptr; }

  void bothRunsOfAWholeGpuFitASmallScreen() {
    studio_->feed(gpu_pass({}));
    QCoreApplication::processEvents();
    QCOMPARE(studio_->window->size(), QSize(1366, 768));
    const TimelineLayout layout = studio_->timeline().arrange();
    QCOMPARE(layout.panes.size(), 2);
    for (const Pane& pane : layout.panes) {
      QCOMPARE(pane.unitBands.size(), 132);
      QVERIFY(studio_->timeline().rect().contains(pane.unitArea));
      QVERIFY(layout.xOf(pane.run->last()) <= layout.tracks.right());
    }
    const auto& grid = studio_->find<SmGrid>();
    QCOMPARE(grid.cells().size(), 132);
    QCOMPARE(grid.cells().back().marks.size(), 8);
    QVERIFY(grid.rect().contains(grid.cellRect(131)));
  }

  void rowsFoldUntilTheirLabelsFitAndUnfoldInTheEnlargedTimeline() {
    studio_->feed(gpu_pass({.batches = 2}));
    studio_->find<QDockWidget>("occupancyDock").setMinimumHeight(430);
    const auto standard = [&] { return studio_->timeline().arrange().panes.at(1); };
    EVENTUALLY(standard().spanBands.size() == 2);
    QCOMPARE(standard().spanBands[1].label, "Device");
    const Row kernels = standard().spanBands[1].rows.at(0);
    const TimelineLayout layout = studio_->timeline().arrange();
    QVERIFY(kernels.height >= layout.lineHeight - 4);
    QCOMPARE(std::get<SpanPick>(layout.itemAt({layout.xOf(25'000), kernels.top + 2})).span.category,
             trace::Span::Category::kernel);

    const QSize usual = studio_->timeline().size();
    studio_->press(Qt::Key_F12);
    EVENTUALLY(standard().spanBands.size() == 3);
    QCOMPARE(standard().spanBands[2].label, "Kernels");
    studio_->trigger("enlargeResult");
    QVERIFY(!studio_->find<QAction>("enlargeTimeline").isChecked());
    QVERIFY(studio_->find<QDockWidget>("parametersDock").isVisible());
    studio_->trigger("enlargeResult");
    EVENTUALLY(studio_->timeline().size() == usual);
  }

  void tabGoesThroughWhatIsInSightAndSpaceThenPressesAButton() {
    studio_->feedToTheEnd(gpu_pass({.sms = 2, .batches = 2}));
    const auto type = [](Qt::Key key) { QTest::keyClick(QApplication::focusWidget(), key); };
    auto& overlay = studio_->find<QToolButton>("overlay");
    QList<const QWidget*> visited;
    for (; !visited.contains(QApplication::focusWidget()); type(Qt::Key_Tab)) {
      visited << QApplication::focusWidget();
      QVERIFY(!visited.back()->visibleRegion().isEmpty());
    }
    QCOMPARE(QApplication::focusWidget(), &studio_->timeline());
    QVERIFY(visited.contains(&overlay) && visited.contains(&studio_->find<SmGrid>()));
    QVERIFY(visited.indexOf(&studio_->find<QComboBox>("speed")) < visited.indexOf(&overlay));

    overlay.setFocus();
    QCOMPARE(studio_->find<QWidget>("focusOutline").parentWidget(), &overlay);
    type(Qt::Key_Space);
    QVERIFY(overlay.isChecked() && !studio_->cursor.isPlaying());
    studio_->find<SmGrid>().setFocus();
    type(Qt::Key_Right);
    type(Qt::Key_Right);
    QVERIFY((studio_->cursor.selectedUnit() == UnitPick{0, 1}));
    const double fitted = studio_->timeline().viewport().span;
    type(Qt::Key_W);
    type(Qt::Key_R);
    QVERIFY(studio_->timeline().viewport().span < fitted && studio_->cursor.range());
  }

  void noTwoCommandsShareAKey() {
    QSet<QKeySequence> keys;
    for (const QAction* action : studio_->window->findChildren<QAction*>()) {
      for (const QKeySequence& key : action->shortcuts()) {
        QVERIFY2(!keys.contains(key), qPrintable(key.toString()));
        keys << key;
      }
    }
    QVERIFY(keys.contains(Qt::Key_F5) && keys.contains(Qt::Key_W));
  }

  void aComparisonSaysHowItWasTimedAndListsItsFigures() {
    trace::Comparison comparison{.device = "cpu",
                                 .modes = {{.mode = "queue",
                                            .seconds = 2e-3,
                                            .repeats = 1,
                                            .tasks = 500,
                                            .metrics = {{"logdet", 12.5}}},
                                           {.mode = "grid", .unavailable = "Not here."},
                                           {.mode = "graph", .unavailable = "Not here."}}};
    studio_->feed({comparison});
    const auto& footnote = studio_->find<QLabel>("footnote");
    QCOMPARE(footnote.text(), "A single run on cpu.\n✓ result checked\ngrid, graph: Not here.");
    const auto figures = std::get<TablePtr>(studio_->window->result().panel(0).current()->content);
    using Cells = std::vector<std::string>;
    QCOMPARE(figures->rows.at(6), (Cells{"Time per task", "4.00 µs"}));
    QCOMPARE(figures->rows.back(), (Cells{"logdet", "12.5"}));
    comparison.modes[0].repeats = 5;
    studio_->feed({comparison});
    QVERIFY(footnote.text().startsWith("Median and range"));
  }

  void aTimelineThatEndsInAnotherOrderThanTheBarsIsExplained() {
    for (const auto& [run, mode, end] : {std::tuple{1U, "queue", 5000}, {2U, "grid", 9000}}) {
      studio_->feed({trace::RunBegin{.run = run, .pass = 1, .mode = mode, .pool = run == 1},
                     trace::Tasks{run, {{.started = 100, .ended = end}}},
                     trace::RunEnd{run, 10'000}});
    }
    trace::Comparison comparison{.modes = {{.mode = "queue", .seconds = 4e-6, .repeats = 9},
                                           {.mode = "grid", .seconds = 3e-6, .repeats = 9}}};
    studio_->feed({comparison});
    const auto& note = studio_->find<QLabel>("disagreement");
    QVERIFY(note.text().startsWith("On the timeline queue ends before grid"));
    comparison.modes[0].seconds = 2e-6;
    studio_->feed({comparison});
    QVERIFY(note.isHidden());
  }

  void twoChosenVariantsComeBeforeTheLaunchesAndASingleRunIsNoProof() {
    const auto result = [](const char* mode, bool pool, double seconds) {
      return trace::ModeResult{
          .mode = mode, .pool = pool, .seconds = seconds, .repeats = 9, .verified = true};
    };
    trace::Comparison comparison{
        .modes = {result("double-slot", true, 2e-3), result("queue", true, 3e-3),
                  result("grid", false, 1e-5)},
        .pool = "double-slot",
        .standard = "grid",
        .headline = "It loses to grid."};
    comparison.beside = "queue";
    studio_->feed({comparison});
    const auto& headline = studio_->find<QLabel>("headline");
    QCOMPARE(headline.text(), "double-slot took 2.00 ms, and queue took 3.00 ms.");
    QCOMPARE(studio_->find<QLabel>("reason").text(), "It loses to grid.");
    comparison.modes[1].repeats = 1;
    studio_->feed({comparison});
    QVERIFY(headline.text().endsWith("may be noise."));
  }

  void aTaskIsPaintedWhereItRanAndAClickSelectsIt() {
    studio_->feed(gpu_pass({.sms = 2, .batches = 2}));
    const trace::RunPtr run = studio_->runs().front();
    const trace::TaskRecord task = run->lanes().front().tasks.items()[3];
    QCOMPARE(run->kind_name(task.kind), "update");
    const QRectF place = studio_->timeline().arrange().rectOf(TaskPick{run, task});
    const QPointF inside{place.left() + 1.5, place.center().y()};
    QCOMPARE(studio_->timelineColor(inside), kindColor(1).rgb());
    QCOMPARE(studio_->timelineColor(inside + QPointF{0, 2 * place.height()}), theme().sunken.rgb());

    QTest::mouseClick(&studio_->timeline(), Qt::LeftButton, {}, inside.toPoint());
    QCOMPARE(std::get<TaskPick>(studio_->cursor.selection()).task, task);
    QCOMPARE(studio_->detail("Task"), QString::number(task.id));
    QCOMPARE(studio_->detail("SM"), "0");
    QCOMPARE(studio_->detail("Clock error"), "±400 ns");
    studio_->press(Qt::Key_Escape);
    QCOMPARE(studio_->detail("assign"), "48");
  }

  void overlappingSpansCanBothBePicked() {
    studio_->feed(
        {trace::RunBegin{.run = 1},
         trace::Spans{1, {"<b>first</b>", "second"}, {{1, 5000, 0, 0}, {3000, 7000, 0, 1}}},
         trace::RunEnd{.run = 1, .time = 7000}});
    const TimelineLayout layout = studio_->timeline().arrange();
    QStringList names;
    for (const Row& row : layout.panes.at(0).spanBands.at(0).rows) {
      QTest::mouseClick(&studio_->timeline(), Qt::LeftButton, {},
                        QPointF{layout.xOf(4000), row.top + row.height / 2}.toPoint());
      names << studio_->find<DetailsView>().model().table().rows.at(0).cells;
    }
    QCOMPARE(names, (QStringList{"<b>first</b>", "second"}));
  }

  void kernelsOnManyStreamsFillTheirBand() {
    trace::Spans spans{1, {"kernel"}};
    for (std::uint32_t stream = 0; stream < 100; ++stream) {
      const trace::Time started = 1 + stream * trace::Time{100};
      spans.spans.push_back(
          {started, started + 100, 0, 0, 0, stream, trace::Span::Category::kernel});
    }
    studio_->feed(
        {trace::RunBegin{.run = 1, .devices = {{.sms = 132}}}, spans, trace::RunEnd{.run = 1}});
    const TimelineLayout layout = studio_->timeline().arrange();
    const Band& band = layout.panes.at(0).spanBands.at(0);
    for (const double y : {band.top + 1, band.top + band.height - 3}) {
      const QPointF point{layout.xOf(7750), y};
      QVERIFY(studio_->timelineColor(point) != theme().sunken.rgb());
      QCOMPARE(std::get<SpanPick>(layout.itemAt(point)).span.lane, 77);
    }
  }

  void aGapIsDrawn() {
    studio_->feed({trace::RunBegin{.run = 1, .devices = {{.sms = 1}}},
                   trace::Gap{.run = 1, .from = 5000, .to = 9000, .dropped = 12},
                   trace::RunEnd{.run = 1, .time = 9000}});
    const TimelineLayout layout = studio_->timeline().arrange();
    const QImage image = studio_->timeline().grab().toImage();
    const auto hatched = [&](trace::Time time) {
      const QPoint start{qRound(layout.xOf(time)), layout.panes.at(0).unitArea.top() + 3};
      bool found = false;
      for (int x = 0; x < 16; ++x) {
        found = found || image.pixel(start + QPoint{x, 0}) == theme().warning.rgb();
      }
      return found;
    };
    QVERIFY(hatched(6000));
    QVERIFY(!hatched(2000));
  }

  void aCellSelectsTheLanesOfItsSm() {
    studio_->feed(gpu_pass({.batches = 2}));
    QCoreApplication::processEvents();
    auto& grid = studio_->find<SmGrid>();
    QTest::mouseClick(&grid, Qt::LeftButton, {}, grid.cellRect(100).center());
    const TimelineLayout layout = studio_->timeline().arrange();
    for (const Pane& pane : layout.panes) {
      QVERIFY(pane.unitBands.size() < 10);
      QCOMPARE(std::ranges::count(pane.unitBands, "SM 100", &Band::label), 1);
    }
    QCOMPARE(studio_->detail("worker 401"), "6");
  }

  void theZoomAndTheStandardRunOutliveAPass() {
    studio_->session.beginRequest(true);
    studio_->feed(gpu_pass({.sms = 2}));
    const double fitted = studio_->timeline().viewport().span;
    studio_->press(Qt::Key_W);
    studio_->press(Qt::Key_D);
    const Viewport zoomed = studio_->timeline().viewport();
    QVERIFY(zoomed.span < fitted);

    for (const trace::Event& event : gpu_pass({.pass = 2, .sms = 2})) {
      studio_->feed({event});
      QCOMPARE(studio_->runs().size(), 2);
    }
    QCOMPARE(studio_->runs().back()->begin().pass, 2);
    QCOMPARE(studio_->timeline().viewport().from, zoomed.from);
    QCOMPARE(studio_->timeline().viewport().span, zoomed.span);
  }

  void aRunsHeadingLeavesOutItsKernelsStay() {
    const trace::Span kernel{
        .started = 1, .ended = 5000, .category = trace::Span::Category::kernel};
    studio_->feed({trace::RunBegin{.run = 1, .pool = true},
                   trace::Tasks{.run = 1, .records = {{.started = 100, .ended = 800}}},
                   trace::Spans{.run = 1, .names = {"queue_kernel"}, .spans = {kernel}},
                   trace::RunEnd{.run = 1, .time = 900}});
    QVERIFY(runSummary(*studio_->runs().at(0), studio_->session).startsWith("900 ns traced"));
  }

  void aStoppedRunDoesNotPassForAFastOne() {
    studio_->feed({trace::RunBegin{.run = 1, .pool = true}, trace::RunEnd{.run = 1, .time = 900},
                   trace::RunBegin{.run = 2}});
    studio_->session.interrupt();
    studio_->feed({trace::RunEnd{.run = 2, .time = 100}});
    QVERIFY(runSummary(*studio_->runs().at(0), studio_->session).startsWith("900 ns traced"));
    QVERIFY(runSummary(*studio_->runs().at(1), studio_->session).startsWith("100 ns, cut short"));
  }

  void anEarlierPassStaysWhileOthersArrive() {
    studio_->feed(gpu_pass({.sms = 1, .speedup = 0.5}));
    studio_->feed(gpu_pass({.pass = 2, .sms = 1}));
    const auto& headline = studio_->find<QLabel>("headline");
    QCOMPARE(headline.property("tone"), "good");
    QTest::keyClick(&studio_->find<QComboBox>("passes"), Qt::Key_Down);
    studio_->feed(gpu_pass({.pass = 3, .sms = 1}));
    QCOMPARE(studio_->session.shown().number, 1);
    QCOMPARE(headline.property("tone"), "bad");
    QVERIFY(studio_->find<QLabel>("reason").text().contains("3 pixels differ"));
    studio_->find<QToolButton>("newest").click();
    QCOMPARE(studio_->session.shown().number, 3);
  }

  void mapsThatComeAtOnceArePlayedToTheEndBeforeTheNextPass() {
    MapPlayer& player = studio_->window->result().player();
    studio_->feed(gpu_pass({.sms = 1, .batches = 60}));
    const std::vector<trace::ImagePtr> maps = studio_->session.shown().maps;
    QCOMPARE(player.map(), maps.front());
    studio_->feed(gpu_pass({.pass = 2, .sms = 1}));
    int frames = 1;
    for (; player.map() != maps.back() && frames < 100; ++frames) {
      player.advance();
    }
    QVERIFY(frames > 8 && frames < 30);
    EVENTUALLY(player.map() == studio_->session.shown().maps.back());
  }

  void thePlayheadDrivesOccupancyAndTheMap() {
    studio_->feed(gpu_pass({.sms = 2, .batches = 4}));
    const trace::Pass pass = studio_->session.shown();
    const auto& pictures = studio_->find<PictureStrip>();
    studio_->press(Qt::Key_End);
    QCOMPARE(studio_->find<QLabel>("occupancyCaption").text().section(": ", 1),
             "1 of 8 workers on 2 SMs running");
    QCOMPARE(pictures.picture(Role::map), pass.maps[2]);
    studio_->press(Qt::Key_Home);
    QCOMPARE(pictures.picture(Role::map), nullptr);
    const QString first = studio_->detail("Task");
    studio_->press(Qt::Key_Period);
    QVERIFY(studio_->detail("Task") != first);
    studio_->press(Qt::Key_Comma);
    QCOMPARE(studio_->detail("Task"), first);

    studio_->find<QComboBox>("speed").setCurrentText("1 ms/s");
    studio_->press(Qt::Key_Space);
    EVENTUALLY(studio_->cursor.playhead() == studio_->session.duration());
    QVERIFY(!studio_->cursor.isPlaying());
    QCOMPARE(pictures.picture(Role::map), pass.maps.back());
    QVERIFY(pictures.describe({0, 7}).contains("Ground truth: <b>Corn</b>"));
  }

  void aTraceOpensWithNoChild() {
    studio_->controller.connectToServer();
    EVENTUALLY(studio_->banner("problem").contains("no-such-program could not be started"));
    studio_->drop({write(gpu_pass({.sms = 2, .batches = 2}))});
    EVENTUALLY(studio_->banner("problem").isEmpty());
    QCOMPARE(studio_->taskCount(), 100);
    QCOMPARE(studio_->plot()->title, "Inertia");
    QCOMPARE(studio_->find<QLabel>("headline").text(), "A constructed headline.");
    studio_->trigger("closeTrace");
    QVERIFY(studio_->runs().empty() && studio_->banner("source").isEmpty());
  }

  void aCutFileOpensToItsLastWholeFrame() {
    QFile file{write(gpu_pass({.sms = 2, .batches = 2}))};
    QVERIFY(file.resize(file.size() - 5));
    studio_->drop({file.fileName()});
    EVENTUALLY(studio_->banner("source").contains("cut short"));
    QCOMPARE(studio_->taskCount(), 100);
    QCOMPARE(studio_->session.shown().results.comparison, nullptr);
  }

  void aFileThatIsNoTraceLeavesTheViews() {
    studio_->feed(gpu_pass({.sms = 2, .batches = 2}));
    studio_->drop(
        {studio_->write("<b>notes.cagtp", "These are some notes, and not a trace at all.")});
    EVENTUALLY(studio_->banner("problem").contains("<b>notes.cagtp cannot be opened"));
    QCOMPARE(studio_->taskCount(), 100);
  }

  void aGrowingFileIsFollowedAlsoWhenItIsWrittenAnew() {
    const QString path = studio_->folder.filePath("growing.cagtp");
    const auto begin = [&](const std::string& name, std::size_t tasks) {
      auto file =
          std::make_unique<trace::FileWriter>(path.toStdString(), trace::FileWriter::Mode::growing);
      file->send(trace::RunBegin{.run = 1, .experiment = name, .pool = true});
      for (trace::Time time = 0; std::cmp_less(time, tasks); ++time) {
        file->send(trace::Tasks{1, {{.started = time, .ended = time + 1}}});
      }
      return file;
    };
    auto file = begin("mine", 3);
    studio_->drop({path});
    EVENTUALLY(studio_->taskCount() == 3 && studio_->banner("source").contains("Following"));
    file->send(trace::Tasks{1, {{.started = 10, .ended = 20}}});
    EVENTUALLY(studio_->taskCount() == 4);

    file = nullptr;
    file = begin("again", 50);
    EVENTUALLY(studio_->taskCount() == 50);
    QCOMPARE(studio_->runs().front()->begin().experiment, "again");
    QCOMPARE(studio_->session.history().passes().size(), 1);
  }

  void aSaveThatFailsSaysWhere() {
    studio_->feed(gpu_pass({.sms = 1, .batches = 1}));
    studio_->files.save(studio_->folder.filePath("missing/out.cagtp"));
    EVENTUALLY(studio_->banner("problem").contains("out.cagtp"));
  }

  void eachJobShowsItsOwnViewsAndGivesTheMainOneHalfOfTheWindow() {
    studio_->feedToTheEnd(gpu_pass({.sms = 2, .batches = 2}));
    const auto areaOf = [](const QWidget& view) {
      return view.isVisible() ? view.width() * view.height() : 0;
    };
    const auto dock = [&](const QString& name) {
      return areaOf(studio_->find<QDockWidget>(name + "Dock"));
    };
    const QWidget& timeline = *studio_->timeline().parentWidget();
    constexpr int half = 1366 * 768 / 2;
    for (int round = 0; round < 2; ++round) {
      studio_->press(Qt::Key_2, Qt::AltModifier);
      EVENTUALLY(areaOf(timeline) >= half && dock("spans") > 0);
      QCOMPARE(dock("parameters") + dock("occupancy") + dock("result") + dock("comparison"), 0);
      studio_->trigger("job:scene");
      EVENTUALLY(dock("result") >= half && dock("classes") > 0);
      QCOMPARE(areaOf(timeline) + dock("occupancy") + dock("spans") + dock("answers"), 0);
      studio_->trigger("job:start");
      QCOMPARE(areaOf(timeline) + dock("result") + dock("parameters"), 0);
      studio_->find<QToolButton>("offer:experiment").click();
      EVENTUALLY(areaOf(timeline) + dock("occupancy") >= half && dock("spans") == 0);
      QCOMPARE(studio_->window->size(), QSize(1366, 768));
    }
  }

  void aRecentTraceOpensFromTheStartPageOfTheNextStart() {
    studio_->drop({write(gpu_pass({.sms = 2, .batches = 2}))});
    EVENTUALLY(studio_->taskCount() == 100 && studio_->files.opening().isEmpty());
    studio_->trigger("closeTrace");
    studio_->window->close();
    studio_->openWindow();
    studio_->trigger("job:start");
    studio_->find<QToolButton>("recent:trace.cagtp").click();
    EVENTUALLY(studio_->taskCount() == 100);
    QVERIFY(studio_->find<QAction>("job:pool").isChecked());
  }

  void theManualOpensAtTheViewInFront() {
    const auto heading = [&] {
      studio_->trigger("manual");
      return studio_->find<Manual>().textCursor().block().text();
    };
    QCOMPARE(heading(), "The timeline");
    auto& manual = studio_->find<Manual>();
    auto& search = studio_->find<QLineEdit>("manualSearch");
    QTest::keyClicks(&search, "STRAGGLER\r");
    QCOMPARE(manual.textCursor().selectedText(), "straggler");
    for (const QDockWidget* dock : studio_->window->findChildren<QDockWidget*>()) {
      manual.showFor(dock->objectName().chopped(4));
      const QUrl page = manual.source();
      QVERIFY2(
          page.hasFragment() ? manual.textCursor().position() > 0 : page.fileName() == "results.md",
          qPrintable(dock->objectName()));
    }
    manual.close();
    studio_->trigger("job:scene");
    studio_->trigger("manual");
    QCOMPARE(manual.source().fileName(), "results.md");
  }

  void aBannerMovesNothing() {
    const auto place = [&] {
      return QRect{studio_->timeline().mapTo(studio_->window.get(), QPoint{}),
                   studio_->timeline().size()};
    };
    const QRect before = place();
    studio_->drop({studio_->write("notes.cagtp", "These are some notes, and not a trace at all.")});
    EVENTUALLY(!studio_->banner("problem").isEmpty());
    const auto& banner = studio_->find<Banner>("problemBanner");
    EVENTUALLY(banner.visibleRegion().boundingRect().height() >= banner.fontMetrics().height());
    QCOMPARE(place(), before);
  }

  void aWindowThatIsFirstShownSmallGetsItsColumnsBack() {
    const auto width = [&] { return studio_->find<QDockWidget>("comparisonDock").width(); };
    const int usual = width();
    studio_->press(Qt::Key_Escape);
    studio_->window->close();
    studio_->window = std::make_unique<MainWindow>(*studio_);
    studio_->window->restoreLayout();
    studio_->window->setWindowState(Qt::WindowNoState);
    studio_->window->resize(300, 300);
    studio_->window->show();
    QVERIFY(QTest::qWaitForWindowExposed(studio_->window.get()));
    studio_->window->resize(1366, 768);
    EVENTUALLY(width() == usual);
  }

  void docksAndTheThemeAreRemembered() {
    studio_->feed(gpu_pass({.sms = 1, .batches = 1}));
    const QRgb light = studio_->timelineColor({1, 1});
    studio_->trigger("darkTheme");
    QVERIFY(qGray(studio_->timelineColor({1, 1})) < qGray(light) / 2);
    QVERIFY(prefersDarkTheme());

    QTest::mouseClick(studio_->find<QDockWidget>("resultDock")
                          .titleBarWidget()
                          ->findChildren<QToolButton*>()
                          .first(),
                      Qt::LeftButton);
    studio_->window->close();
    studio_->openWindow();
    QVERIFY(!studio_->find<QDockWidget>("resultDock").isVisible());
    studio_->trigger("resetLayout");
    QVERIFY(studio_->find<QDockWidget>("resultDock").isVisible());
  }
};

}  // namespace cagtp::ui

QTEST_MAIN(cagtp::ui::ViewsTest)
#include "views_test.moc"
