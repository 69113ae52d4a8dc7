#include <QClipboard>
#include <QComboBox>
#include <QContextMenuEvent>
#include <QDockWidget>
#include <QFile>
#include <QLineEdit>
#include <QSignalSpy>
#include <QTabBar>
#include <QTableView>
#include <QToolButton>
#include <memory>

#include "engine/base/errors.hpp"
#include "engine/trace/stream.hpp"
#include "tests/support/constructed.hpp"
#include "tests/ui/studio.hpp"
#include "ui/pool/occupancy/sm_grid.hpp"
#include "ui/profile/answers/answers_view.hpp"
#include "ui/profile/timeline/painting.hpp"
#include "ui/profile/timeline/tips.hpp"
#include "ui/window/view_picture.hpp"

namespace cagtp::ui {

using testing::gpu_pass;
using testing::Studio;
using Category = trace::Span::Category;

/// Reading a trace: the timeline's tools and the Answers view, on constructed streams.
class TimelineTest : public QObject {
  Q_OBJECT

  [[nodiscard]] TimelineLayout layout() const { return studio_->timeline().arrange(); }
  [[nodiscard]] AnswersModel& answers() const { return studio_->find<AnswersView>().model(); }

  [[nodiscard]] QRgb colorOf(const Selection& item) const {
    const QRectF place = layout().rectOf(item);
    return studio_->timelineColor({place.left() + 1.5, place.center().y()});
  }

  void drag(QWidget& widget, QPointF from, QPointF to) const {
    QTest::mousePress(&widget, Qt::LeftButton, {}, from.toPoint());
    QTest::mouseMove(&widget, to.toPoint());
    QTest::mouseRelease(&widget, Qt::LeftButton, {}, to.toPoint());
  }

  void showAnswers(int tab) const {
    studio_->find<QDockWidget>("answersDock").raise();
    studio_->find<QTabBar>("answerTabs").setCurrentIndex(tab);
    answers().await();
    QVERIFY(answers().isCurrent());
  }

  static QStringList labelsOf(const std::vector<Band>& bands) {
    QStringList labels;
    std::ranges::transform(bands, std::back_inserter(labels), &Band::label);
    return labels;
  }

  static constexpr auto json = R"({"traceEvents": [
    {"ph":"X","cat":"cuda_runtime","name":"cudaLaunchKernel","pid":1,"tid":1,"ts":10,"dur":5,"args":{"correlation":7}},
    {"ph":"X","cat":"kernel","name":"<b>scale","pid":0,"tid":7,"ts":20,"dur":30,"args":{"correlation":7}},
    {"ph":"X","cat":"kernel","name":"void at::native::sum<at::Half>",
                      "pid" : 0, "tid" : 7, "ts" : 100, "dur" : 20
}]
})";

  /// Thread 2 launches. GPU 0 idles from 50 to 60 and from 100 to 400 µs, while GPU 1 works.
  void openProfile() {
    QByteArrayList events;
    const auto add = [&](const char* category, const char* name, int pid, int tid, int start,
                         int length, int correlation) {
      events << QString{R"({"ph":"X","cat":"%1","name":"%2","pid":%3,"tid":%4,"ts":%5,"dur":%6,)"
                        R"("args":{"correlation":%7,"device":%3}})"}
                    .arg(category, name)
                    .arg(pid)
                    .arg(tid)
                    .arg(start)
                    .arg(length)
                    .arg(correlation)
                    .toUtf8();
    };
    add("python_function", "sleep", 9, 1, 0, 500, 0);
    add("cpu_op", "step", 9, 2, 0, 500, 0);
    add("cuda_runtime", "cudaLaunchKernel", 9, 2, 350, 5, 4);
    add("kernel", "=sum", 0, 7, 10, 40, 1);
    add("kernel", "=sum", 0, 7, 60, 40, 2);
    add("kernel", "short", 0, 8, 65, 9, 3);
    add("kernel", "=sum_all", 0, 7, 400, 70, 4);
    add("gpu_memcpy", "copy", 1, 7, 10, 460, 5);
    studio_->drop({studio_->write("profile.json", '[' + events.join(',') + ']')});
    EVENTUALLY(answers().entries().size() == 1 && answers().isCurrent() &&
               studio_->files.opening().isEmpty());
  }

  [[nodiscard]] QString copied() const {
    studio_->trigger("copyRows");
    return QGuiApplication::clipboard()->text();
  }

  std::unique_ptr<Studio> studio_;

 private slots:
  void init() { studio_ = std::make_unique<Studio>(ServerOptions{{"./no-such-program"}}); }
  void cleanup() { studio_ = nullptr; }

  void denseTasksAreDrawnWhereTheyRan() {
    trace::Tasks tasks{1};
    for (trace::Time time = 0; time < 1'000'000; time += 100) {
      const auto kind = static_cast<std::uint8_t>(time / 500'000);
      if (time < 700'000 || time >= 800'000) {
        tasks.records.push_back({.started = time, .ended = time + 100, .kind = kind});
      }
    }
    studio_->feedToTheEnd(
        {trace::RunBegin{.run = 1, .pool = true}, tasks, trace::RunEnd{1, 1'000'000}});
    const double y = layout().panes.at(0).unitBands.at(0).top + 5;
    QCOMPARE(studio_->timelineColor({layout().xOf(492'000), y}), kindColor(0).rgb());
    QCOMPARE(studio_->timelineColor({layout().xOf(508'000), y}), kindColor(1).rgb());
    QCOMPARE(studio_->timelineColor({layout().xOf(750'000), y}), theme().sunken.rgb());
  }

  void earlyProloguesAndKeptDataHaveMarksOfTheirOwnShapes() {
    using trace::TaskRecord;
    const auto flags =
        std::to_array<std::uint8_t>({0, TaskRecord::prologue, TaskRecord::kept,
                                     TaskRecord::prologue | TaskRecord::kept, TaskRecord::kept});
    trace::Tasks tasks{1};
    for (const std::uint8_t own : flags) {
      const trace::Time start = 1000 * std::ssize(tasks.records);
      tasks.records.push_back(
          {.id = tasks.records.size(), .started = start, .ended = start + 900, .flags = own});
    }
    studio_->feedToTheEnd(
        {trace::RunBegin{.run = 1, .pool = true, .kinds = {" "}}, tasks, trace::RunEnd{1, 5000}});
    const auto placeOf = [&](std::size_t task) {
      return layout().rectOf(TaskPick{studio_->runs().at(0), tasks.records[task]});
    };
    // Its pixels of ink, which are dark or white on the kind's colour.
    const auto inkIn = [&](std::size_t task) {
      const QImage image = studio_->timeline().grab().toImage();
      const QPoint start{qRound(placeOf(task).left()), qRound(placeOf(task).center().y())};
      int count = 0;
      for (int x = 1; x < std::min(20.0, placeOf(task).width() - 2); ++x) {
        for (int y = -5; y <= 5; ++y) {
          count += image.pixel(start + QPoint{x, y}) == inkOn(kindColor(0)).rgb() ? 1 : 0;
        }
      }
      return count;
    };
    QCOMPARE(inkIn(0), 0);
    QVERIFY(inkIn(1) > 5 && inkIn(2) > inkIn(1));
    QCOMPARE(inkIn(3), inkIn(1) + inkIn(2));

    const auto tip = [&](QPointF point) { return tipAt(layout(), point, studio_->session); };
    QVERIFY(tip(placeOf(1).center()).contains("Early prologue"));
    QVERIFY(!tip(placeOf(1).center()).contains("Kept data"));
    const QString heading = tip(layout().panes.at(0).header.center());
    QVERIFY(heading.contains("Early prologue in 2 tasks") &&
            heading.contains("Kept data in 3 tasks"));
    QTest::mouseClick(&studio_->timeline(), Qt::LeftButton, {}, placeOf(2).center().toPoint());
    QVERIFY(!studio_->detail("Kept data").isEmpty() && studio_->detail("Early prologue").isEmpty());

    const QString exported = studio_->folder.filePath("marks.json");
    studio_->files.exportTo(exported);
    EVENTUALLY(!studio_->files.isWriting());
    QCOMPARE(testing::contents(exported).count(R"("prologue":true)"), 2);
    QCOMPARE(testing::contents(exported).count(R"("kept":true)"), 3);

    studio_->press(Qt::Key_Escape);
    studio_->timeline().showRange(0, 80'000);
    QCOMPARE(inkIn(3), 0);
  }

  void aDraggedRangeFiltersTheViewsAndTheExport() {
    studio_->feedToTheEnd(gpu_pass({.sms = 2, .batches = 4}));
    const trace::RunPtr run = studio_->runs().front();
    const double y = layout().panes.at(0).unitArea.center().y();
    drag(studio_->timeline(), {layout().xOf(run->last() / 4), y},
         {layout().xOf(run->last() / 2), y});
    const trace::Range range = studio_->cursor.range().value_or(trace::Range{});
    std::uint64_t assigned = 0;
    for (const trace::WorkerLane& lane : run->lanes()) {
      assigned += static_cast<std::uint64_t>(
          std::ranges::count_if(lane.tasks.items(), [&](const auto& task) {
            return task.kind == 0 && task.ended > run->origin() + range.from &&
                   task.started < run->origin() + range.to;
          }));
    }
    QVERIFY(assigned > 10 && assigned < 50);
    QCOMPARE(studio_->detail("assign"), QString::number(assigned));
    QVERIFY(studio_->find<QLabel>("occupancyCaption").text().contains(" to "));
    EVENTUALLY(answers().isCurrent());
    QCOMPARE(answers().entries().at(0).answers->distributions.at(0).count, assigned);

    QFile csv{studio_->folder.filePath("range.csv")};
    studio_->files.exportTo(csv.fileName(), false, {range.from, range.to});
    EVENTUALLY(!studio_->files.isWriting());
    QVERIFY(csv.open(QIODevice::ReadOnly));
    const qsizetype rows = csv.readAll().count('\n');
    QVERIFY(std::cmp_greater(rows, assigned) && rows < 100);

    const double fitted = studio_->timeline().viewport().span;
    studio_->press(Qt::Key_F);
    QVERIFY(studio_->timeline().viewport().span < fitted / 3);
    studio_->press(Qt::Key_Backspace);
    QCOMPARE(studio_->timeline().viewport().span, fitted);
    studio_->press(Qt::Key_Backspace, Qt::ShiftModifier);
    QVERIFY(studio_->timeline().viewport().span < fitted / 3);
    studio_->press(Qt::Key_Escape);
    QCOMPARE(studio_->detail("assign"), "96");
  }

  void theOverviewChoosesWhatIsShown() {
    studio_->feedToTheEnd(gpu_pass({.sms = 1, .batches = 2}));
    auto& overview = studio_->find<QWidget>("overview");
    drag(overview, {overview.width() * 0.5, 5}, {overview.width() * 0.75, 5});
    const auto length = static_cast<double>(studio_->session.duration());
    QVERIFY(std::abs(studio_->timeline().viewport().from / length - 0.5) < 0.02);
    QVERIFY(std::abs(studio_->timeline().viewport().to() / length - 0.75) < 0.02);
  }

  void searchAndColoursChangeHowATaskLooks() {
    studio_->feedToTheEnd(gpu_pass({.sms = 1, .batches = 2}));
    const trace::RunPtr run = studio_->runs().front();
    const TaskPick assign{run, run->lanes().front().tasks.items()[0]};
    const TaskPick update{run, run->lanes().front().tasks.items()[3]};
    auto& search = studio_->find<QLineEdit>("search");
    search.setFocus();
    QTest::keyClicks(&search, "upDAte");
    QCOMPARE(colorOf(update), kindColor(1).rgb());
    QVERIFY(colorOf(assign) != kindColor(0).rgb());
    QTest::keyClick(&search, Qt::Key_Return);
    QCOMPARE(std::get<TaskPick>(studio_->cursor.selection()).task, update.task);

    studio_->press(Qt::Key_Escape);
    QCOMPARE(search.text(), "");
    QCOMPARE(colorOf(assign), kindColor(0).rgb());
    studio_->find<QComboBox>("coloring").setCurrentText("By duration");
    const auto [shortest, longest] =
        std::ranges::minmax(run->lanes().front().tasks.items(), {},
                            [](const auto& task) { return task.ended - task.started; });
    QVERIFY(qGray(colorOf(TaskPick{run, shortest})) < qGray(colorOf(TaskPick{run, longest})));
  }

  void aFindingLeadsToItsTaskAndTheCriticalPath() {
    studio_->feedToTheEnd({trace::RunBegin{.run = 1,
                                           .pool = true,
                                           .devices = {{.sms = 2, .workers_per_sm = 1}},
                                           .kinds = {"<b>potrf", "gemm"}},
                           trace::Dependencies{.run = 1, .period = 3, .links = {{1, 0, 2, 1}}},
                           trace::Tasks{1,
                                        {{0, 0, 0, 8000},
                                         {1, 8000, 8100, 9000, {}, {}, 0, 0, 1},
                                         {2, 8000, 8100, 10'000, {}, {}, 1, 1, 1}}},
                           trace::RunEnd{1, 10'000}});
    showAnswers(0);
    auto& findings = studio_->find<QLabel>("findings");
    QVERIFY(findings.text().contains("idle for 40% of the run while &lt;b&gt;potrf ran"));
    emit findings.linkActivated("0");
    QCOMPARE(studio_->detail("Task"), "0");
    const trace::RunPtr run = studio_->runs().front();
    QCOMPARE(studio_->cursor.pathOf(*run)->back().id, 2);
    studio_->timeline().fit();
    QCOMPARE(colorOf(TaskPick{run, run->lanes()[1].tasks.items()[0]}), kindColor(1).rgb());
    QVERIFY(colorOf(TaskPick{run, run->lanes()[0].tasks.items()[1]}) != kindColor(1).rgb());
    studio_->press(Qt::Key_End);
    QCOMPARE(studio_->detail("Waited for"), "<b>potrf, task 0");
  }

  void aBaselineFromAnotherPassOrFileIsAlignedAndSubtracted() {
    const auto pass = [](std::uint32_t number, trace::Time length) {
      return std::vector<trace::Event>{
          trace::RunBegin{
              number, number, number * trace::Time{50'000}, "x", "queue", true, {}, {"gemm"}},
          trace::Tasks{number,
                       {{.started = number * trace::Time{50'000},
                         .ended = number * trace::Time{50'000} + length}}},
          trace::RunEnd{number}};
    };
    studio_->feedToTheEnd(pass(1, 9000));
    showAnswers(3);
    studio_->find<QToolButton>("keepBaseline").click();
    studio_->feedToTheEnd(pass(2, 4000));
    showAnswers(3);
    QCOMPARE(layout().panes.size(), 2);
    QCOMPARE(studio_->find<QLabel>("differenceHeadline").text(),
             "4.00 µs against 9.00 µs for queue (pass 1): −5.00 µs");
    QVERIFY(studio_->find<QLabel>("differenceNote").text().startsWith("One traced run of each"));

    answers().openBaseline(studio_->write("other.json", json), "queue");
    EVENTUALLY(studio_->cursor.baseline().name == "other.json" && answers().isCurrent());
    QCOMPARE(layout().panes.at(1).run->span_names().size(), 3);
    answers().openBaseline(studio_->write("empty.json", "{}"), "queue");
    EVENTUALLY(studio_->banner("problem").contains("empty.json"));
    QCOMPARE(studio_->cursor.baseline().name, "other.json");
  }

  void severalDroppedTracesAreOneJob() {
    studio_->drop({studio_->write("rank0.json", json), studio_->write("rank1.json", json)});
    EVENTUALLY(studio_->runs().size() == 1 && studio_->files.opening().isEmpty());
    QCOMPARE(studio_->runs().at(0)->processes().all().size(), 2);
    studio_->files.close();
    studio_->drop({studio_->folder.path()});
    EVENTUALLY(studio_->runs().size() == 1 && studio_->files.opening().isEmpty());
    QCOMPARE(studio_->runs().at(0)->processes().all().back().rank, 1);
  }

  void tracesStayOpenBehindEachOther() {
    const QString first = studio_->write("a&b.json", json);
    const QString second = studio_->write("second.json", json);
    const auto open = [&](const QString& path) {
      studio_->drop({path});
      EVENTUALLY(studio_->files.state().path == path && studio_->files.opening().isEmpty());
    };
    auto& tabs = studio_->find<QTabBar>("traceTabs");
    open(first);
    QVERIFY(!tabs.isVisible());
    const trace::RunPtr kept = studio_->runs().at(0);
    studio_->timeline().showRange(25'000, 30'000);
    open(second);
    QVERIFY(studio_->timeline().viewport().span > 100'000);
    open(second);
    QCOMPARE(studio_->files.openPaths(), (QStringList{first, second}));
    QVERIFY(tabs.isVisible() && studio_->runs().at(0) != kept);
    QVERIFY_THROWS_EXCEPTION(InputError, studio_->files.outputPlan().add(first.toStdString()));

    QTest::mouseClick(&tabs, Qt::LeftButton, {}, tabs.tabRect(0).center());
    QCOMPARE(studio_->runs().at(0), kept);
    QCOMPARE(studio_->timeline().viewport().from, 25'000);
    QCOMPARE(studio_->timeline().viewport().span, 5000);
    QVERIFY(studio_->banner("source").contains("a&b.json"));
    studio_->trigger("closeTrace");
    QCOMPARE(studio_->files.state().path, second);
    QVERIFY(studio_->timeline().viewport().span > 100'000);
    studio_->trigger("closeTrace");
    QVERIFY(!studio_->session.showsFile() && !tabs.isVisible());
  }

  void aProfileStepsAsideForPoolAndComesBack() {
    openProfile();
    const trace::RunPtr profile = studio_->runs().at(0);
    studio_->trigger("job:pool");
    QVERIFY(!studio_->session.showsFile() && studio_->find<QAction>("job:pool").isChecked());
    studio_->trigger("job:profile");
    QCOMPARE(studio_->runs().at(0), profile);

    studio_->drop({studio_->write("other.json", json)});
    EVENTUALLY(studio_->files.openPaths().size() == 2 && studio_->files.opening().isEmpty());
    auto& tabs = studio_->find<QTabBar>("traceTabs");
    QContextMenuEvent asked{QContextMenuEvent::Mouse, tabs.tabRect(0).center(), {}};
    QCoreApplication::sendEvent(&tabs, &asked);
    studio_->trigger("showBeneath");
    QCOMPARE(layout().panes.size(), 2);
    QCOMPARE(layout().panes.at(1).run, profile);
  }

  void chromeJsonOpensWithItsLaunchGapsAndArrows() {
    studio_->drop({studio_->write("trace.json", json)});
    EVENTUALLY(studio_->runs().size() == 1 && answers().entries().size() == 1 &&
               answers().isCurrent());
    QVERIFY(studio_->find<QLabel>("findings").text().contains("at most 2.00× as fast"));
    studio_->press(Qt::Key_Home);
    QCOMPARE(studio_->detail("Launched"), "<b>scale");
    const Selection kernel = studio_->cursor.related().items.at(0);
    const QRectF place = layout().rectOf(kernel);
    QCOMPARE(studio_->timelineColor({place.left() - 5, place.center().y()}), theme().text.rgb());
    studio_->cursor.select(kernel);
    studio_->press(Qt::Key_Period);
    QCOMPARE(studio_->detail("Duration"), "20.0 µs");
    studio_->press(Qt::Key_Escape);
    QCOMPARE(studio_->detail("sum<at::Half>"), "1");

    const auto& parameters = studio_->find<QDockWidget>("parametersDock");
    QVERIFY(!parameters.isVisible() && studio_->find<QAction>("job:profile").isChecked());
    studio_->trigger("closeTrace");
    QVERIFY(parameters.isVisible());
  }

  void gpusComeFirstAndThenTheThreadThatFeedsThem() {
    openProfile();
    QStringList firstSpans;
    const Pane pane = layout().panes.at(0);
    for (const Band& band : pane.spanBands) {
      if (!band.rows.empty()) {
        firstSpans << QString::fromStdString(pane.run->name_of(band.rows[0].spans->items()[0]));
      }
    }
    QCOMPARE(firstSpans,
             (QStringList{"=sum", "short", "copy", "cudaLaunchKernel", "step", "sleep"}));
  }

  void theSlowestKernelAndTheLongestGapAreOneClickAway() {
    openProfile();
    auto& slowest = studio_->find<QToolButton>("slowestKernel");
    auto& gap = studio_->find<QToolButton>("longestGap");
    QVERIFY(slowest.isVisible() && gap.isVisible());
    QCOMPARE(slowest.text(), "Slowest kernel: 70.0 µs");
    QCOMPARE(gap.text(), "Longest gap: 300 µs");
    studio_->cursor.setPlaying(true);
    slowest.click();
    QVERIFY(!studio_->cursor.isPlaying());
    QCOMPARE(studio_->detail("Duration"), "70.0 µs");
    gap.click();
    const Viewport& viewport = studio_->timeline().viewport();
    QCOMPARE(viewport.from + viewport.span / 2, 250'000);
    QCOMPARE(studio_->detail("Length"), "300 µs");
    QCOMPARE(studio_->detail("Cause"), "host, in step");

    studio_->press(Qt::Key_Escape);
    const QStringList lines = copied().trimmed().split('\n');
    QCOMPARE(lines.size(), 3);
    QCOMPARE(lines[1].section('\t', 1), "'=sum\t'=sum_all\t100000\t300000\t250000\thost, in step");
  }

  void theTableSortsByValueAndARowSelectsExactlyItsSpans() {
    openProfile();
    auto& table = studio_->find<QTableView>("spanRows");
    const auto nameAt = [&](int row) { return table.model()->index(row, 0).data().toString(); };
    QCOMPARE(nameAt(0), "=sum");
    table.sortByColumn(7, Qt::DescendingOrder);
    QCOMPARE((QStringList{nameAt(0), nameAt(1), nameAt(2)}),
             (QStringList{"=sum_all", "=sum", "short"}));

    const Pane pane = layout().panes.at(0);
    const auto kernels = pane.spanBands.at(1).rows.at(0).spans->items();
    const QRgb own = colorOf(SpanPick{pane.run, kernels[1]});
    const QRgb other = colorOf(SpanPick{pane.run, kernels[2]});
    table.selectRow(1);
    studio_->timeline().fit();
    QCOMPARE(colorOf(SpanPick{pane.run, kernels[1]}), own);
    QVERIFY(colorOf(SpanPick{pane.run, kernels[2]}) != other);
    QCOMPARE(copied().section('\n', 1).section('\t', 0, 2), "'=sum\t2\t80000");
    studio_->press(Qt::Key_Period);
    studio_->press(Qt::Key_Period);
    QCOMPARE(std::get<SpanPick>(studio_->cursor.selection()).span, kernels[1]);
  }

  void openingCanBeCancelled() {
    studio_->feedToTheEnd(gpu_pass({.sms = 1, .batches = 1}));
    studio_->drop({studio_->write("trace.json", json)});
    QCOMPARE(studio_->banner("source"), "Reading trace.json");
    studio_->find<Banner>("sourceBanner").findChild<QToolButton*>()->click();
    QTest::qWait(50);
    QCOMPARE(studio_->banner("source"), "");
    QCOMPARE(studio_->taskCount(), 26);
  }

  void blocksFillTheSmsAndTheirKernelExplainsItself() {
    constexpr trace::Time start = 5'000'000'000;
    const auto span = [](Category category, std::uint32_t lane, std::uint32_t arguments) {
      return trace::Span{start, start + 26'000, 0, 0, 1, lane, category, 0, 0, arguments};
    };
    const trace::Span kernel = span(Category::kernel, 7, 1);
    const std::array blocks{span(Category::block, 0, 0), span(Category::block, 2, 2)};
    const trace::Arguments origin{{"operator", "aten::conv2d"},
                                  {"stack", "model.py:41 forward"},
                                  {"grid", "[2, 1, 1]"},
                                  {"registers per thread", 40}};
    std::string bytes = trace::stream_header();
    for (const trace::Event& event : std::initializer_list<trace::Event>{
             trace::RunBegin{.run = 1, .mode = "recorded", .devices = {{"cuda:0", "", true, 4}}},
             trace::Spans{
                 1, {"conv"}, {kernel, blocks[0], blocks[1]}, {origin, {{"end", "inferred"}}}},
             trace::RunEnd{1, 2 * start}}) {
      bytes += trace::encode(event);
    }
    studio_->drop({studio_->write("blocks.cagtp", QByteArray::fromStdString(bytes))});
    EVENTUALLY(answers().entries().size() == 1 && answers().isCurrent() &&
               studio_->files.opening().isEmpty());

    const Pane pane = layout().panes.at(0);
    QCOMPARE(labelsOf(pane.unitBands), (QStringList{"SM 0", "SM 1", "SM 2", "SM 3"}));
    QCOMPARE(studio_->timeline().viewport().from, start);
    const auto pick = [&](std::size_t sm) {
      return SpanPick{pane.run, pane.unitBands.at(sm).rows.at(0).spans->items()[0]};
    };
    QVERIFY(colorOf(pick(0)) != colorOf(pick(2)));
    QVERIFY(studio_->find<QDockWidget>("occupancyDock").isVisible());
    QVERIFY(!studio_->find<QTabBar>("spanTabs").tabRect(7).isEmpty());
    studio_->find<QTabBar>("spanTabs").setCurrentIndex(7);
    const QAbstractItemModel& rows = *studio_->find<QTableView>("spanRows").model();
    QStringList last;
    for (int column = rows.columnCount() - 2; column < rows.columnCount(); ++column) {
      last << rows.headerData(column, Qt::Horizontal).toString()
           << rows.index(0, column).data().toString();
    }
    QCOMPARE(last, (QStringList{"Operator", "aten::conv2d", "Line", "model.py:41"}));

    QTest::mouseClick(&studio_->timeline(), Qt::LeftButton, {},
                      layout().rectOf(pick(2)).center().toPoint());
    QCOMPARE(
        studio_->detail("Its kernel"),
        "2 blocks on 4 SMs; 2 SMs idle for all 26.0 µs. Launched by aten::conv2d, in model.py:41.");
    QCOMPARE(studio_->find<DetailsView>().model().table().rows.at(3).cells,
             (QStringList{"Launch", "grid 2×1×1, 40 registers per thread"}));
    const std::vector<trace::Cell>& cells = studio_->find<SmGrid>().cells();
    QCOMPARE((std::array{cells.at(1).busy_workers, cells.at(2).busy_workers}),
             (std::array{0.0, 1.0}));
  }

  void aGrowingRecordingSaysWhatItsFiguresLeaveOut() {
    constexpr trace::Time start = 5'000'000'000;
    const auto span = [](Category category, trace::Time from) {
      return trace::Span{from, from + 26'000, 0, 0, static_cast<std::uint32_t>(from), 0, category};
    };
    std::string bytes = trace::stream_header();
    for (const trace::Event& event : std::initializer_list<trace::Event>{
             trace::RunBegin{.run = 1, .mode = "recorded", .devices = {{"cuda:0", "", true, 4}}},
             trace::Spans{1,
                          {"conv"},
                          {span(Category::kernel, start), span(Category::block, start),
                           span(Category::kernel, start + 50'000)}},
             trace::Gap{1, start + 50'000, start + 76'000, 900}}) {
      bytes += trace::encode(event);
    }
    studio_->drop({studio_->write("growing.cagtp", QByteArray::fromStdString(bytes))});
    EVENTUALLY(answers().entries().size() == 1 && answers().isCurrent() &&
               studio_->files.opening().isEmpty());

    const QString summary = runSummary(*layout().panes.at(0).run, studio_->session);
    QVERIFY2(summary.contains("3 spans  ·  900 not recorded"), qPrintable(summary));
    const QString caption = studio_->find<QLabel>("occupancyCaption").text();
    QVERIFY2(caption.contains("at least"), qPrintable(caption));
    QCOMPARE(answers().entries().front().periodText({}), "Up to 5.00 s");
  }

  void detailsSayThatACopyIsOfPageableMemory() {
    const auto copy = [](std::uint32_t name, std::uint32_t arguments) {
      return trace::Span{.started = 1 + trace::Time{name} * 5000,
                         .ended = 4000 + trace::Time{name} * 5000,
                         .name = name,
                         .category = Category::copy,
                         .arguments = arguments};
    };
    studio_->feedToTheEnd(
        {trace::RunBegin{.run = 1, .mode = "recorded", .devices = {{.id = "cuda:0", .gpu = true}}},
         trace::Spans{
             1,
             {"Memcpy HtoD (Pageable -> Device)", "copy to host", "Memcpy HtoD (Pinned -> Device)"},
             {copy(0, 0), copy(1, 1), copy(2, 0)},
             {{{"pageable", "destination"}}}},
         trace::RunEnd{1, 20'000}});
    const trace::RunPtr run = studio_->runs().at(0);
    QStringList said;
    for (const trace::Span& span : run->tracks().begin()->second.at(0).items()) {
      studio_->cursor.select(SpanPick{run, span});
      said << studio_->detail("Host memory").section('.', 0, 0);
    }
    QCOMPARE(said, (QStringList{"From pageable memory", "To pageable memory", ""}));
  }

  void detailsShowASpansProcessAndArgumentsAsPlainText() {
    const trace::Span span{.started = 1, .ended = 4000, .lane = 7, .category = Category::kernel};
    trace::Span second = span;
    second.process = 1;
    second.arguments = 1;
    studio_->feedToTheEnd(
        {trace::RunBegin{.run = 1, .mode = "recorded", .devices = {{.id = "cuda:0", .gpu = true}}},
         trace::Lanes{.run = 1, .processes = {{0, 41}, {1, 42, "<i>py</i>", "node7", 3}}},
         trace::Spans{
             1, {"gemm"}, {span, second}, {{{"grid", 120}, {"share", 0.25}, {"op", "<b>%1</b>"}}}},
         trace::Counter{1, "Reads", {0, 2000}, {8, 0}, "B/s", 0, 1}, trace::RunEnd{1, 4000}});
    QCOMPARE(
        labelsOf(layout().panes.at(0).spanBands),
        (QStringList{"Kernels", "Stream 7 · process 41", "Stream 7 · rank 3, <i>py</i> on node7"}));
    QCOMPARE(layout().panes.at(0).topBands.back().counters.at(0).name,
             "cuda:0 · Reads (B/s) · rank 3, <i>py</i> on node7");

    const auto click = [&](std::size_t band) {
      const QPointF point{layout().xOf(2000), layout().panes.at(0).spanBands.at(band).top + 5};
      QTest::mouseClick(&studio_->timeline(), Qt::LeftButton, {}, point.toPoint());
    };
    click(2);
    QCOMPARE(studio_->detail("Process"), "<i>py</i>");
    QCOMPARE(studio_->detail("Process id"), "42");
    QCOMPARE(studio_->detail("Host"), "node7");
    QCOMPARE(studio_->detail("Rank"), "3");
    QCOMPARE(studio_->detail("grid"), "120");
    QCOMPARE(studio_->detail("share"), "0.25");
    QCOMPARE(studio_->detail("op"), "<b>%1</b>");
    click(1);
    QCOMPARE(studio_->detail("Process id"), "41");
    QVERIFY(studio_->detail("Rank").isEmpty());
    QVERIFY(studio_->detail("grid").isEmpty());
  }

  void namedLanesCollapseAndPinAndASimulatedRunReadsInCycles() {
    studio_->feedToTheEnd(
        {trace::RunBegin{.run = 1, .mode = "rtl", .cycles = true},
         trace::Lanes{1, {{Category::stage, 0, 0, "fetch"}, {Category::stage, 0, 1, "distance"}}},
         trace::Spans{
             1,
             {"busy", "stalled: full"},
             {{0, 4000, 0, 0, 0, 0, Category::stage}, {1, 2501, 0, 1, 0, 1, Category::stage}}},
         trace::Counter{1, "FIFO", {0, 2000}, {8, 0}}, trace::RunEnd{1, 4000}});
    QCOMPARE(labelsOf(layout().panes.at(0).spanBands),
             (QStringList{"Stages", "fetch", "distance"}));
    QVERIFY(runSummary(*studio_->runs().at(0), studio_->session).startsWith("4,000 cycles"));
    const Band counter = layout().panes.at(0).topBands.back();
    QVERIFY(studio_->timelineColor({layout().xOf(1000), counter.top + 6}) != theme().sunken.rgb());
    QCOMPARE(studio_->timelineColor({layout().xOf(3000), counter.top + 6}), theme().sunken.rgb());

    const auto click = [&](double x, std::size_t band) {
      QTest::mouseClick(&studio_->timeline(), Qt::LeftButton, {},
                        QPointF{x, layout().panes.at(0).spanBands.at(band).top + 5}.toPoint());
    };
    click(layout().xOf(1000), 2);
    QCOMPARE(studio_->detail("Duration"), "2,500 cycles");
    QCOMPARE(studio_->detail("Mode"), "rtl (simulated)");
    studio_->press(Qt::Key_P);
    click(20, 0);
    QCOMPARE(labelsOf(layout().panes.at(0).spanBands), QStringList{"Stages"});
    QCOMPARE(layout().panes.at(0).topBands.at(0).label, "distance");
  }

  void marksLieBySmUnderTheirKernel() {
    studio_->feedToTheEnd({trace::RunBegin{.run = 1, .devices = {{.gpu = true, .sms = 132}}},
                           trace::Spans{1,
                                        {"kernel", "load"},
                                        {{1, 900, 0, 0, 0, 7, Category::kernel},
                                         {50, 400, 12, 1, 0, 3, Category::mark},
                                         {60, 500, 13, 1, 0, 90, Category::mark}}}});
    const Pane pane = layout().panes.at(0);
    QCOMPARE(labelsOf(pane.unitBands), (QStringList{"SM 3", "SM 90"}));
    QVERIFY(pane.spanBands.back().label.startsWith("Kernels"));
    studio_->cursor.select(layout().itemAt({layout().xOf(200), pane.unitBands[1].top + 5}));
    QCOMPARE(studio_->detail("Block"), "13");
  }

  void aViewIsSavedAsPngAndPdf() {
    studio_->feedToTheEnd(gpu_pass({.sms = 1, .batches = 1}));
    saveView(studio_->timeline(), studio_->folder.filePath("view.png"));
    QCOMPARE(QImage{studio_->folder.filePath("view.png")}.convertToFormat(QImage::Format_RGB32),
             studio_->timeline().grab().toImage().convertToFormat(QImage::Format_RGB32));
    QFile pdf{studio_->folder.filePath("view.pdf")};
    saveView(studio_->timeline(), pdf.fileName());
    QVERIFY(pdf.open(QIODevice::ReadOnly));
    const QByteArray bytes = pdf.readAll();
    QVERIFY(bytes.startsWith("%PDF") && bytes.contains("/Subtype /Image"));
  }

  void aRecordedProgramGetsItsArgumentsAsTheyAre() {
    const QString odd = "a b; $(c) *";
    const QSignalSpy ended{&studio_->files.recording(), &Recording::ended};
    studio_->files.recording().start(
        {"touch", {odd}, studio_->folder.path(), studio_->folder.filePath("r.cagtp")});
    QVERIFY(studio_->banner("source").startsWith("Recording touch"));
    EVENTUALLY(ended.size() == 1);
    if (studio_->banner("problem").contains("libcagtp_record.so")) {
      QSKIP("This build cannot record.");
    }
    QCOMPARE(studio_->banner("problem"), "");
    QVERIFY(QFile::exists(studio_->folder.filePath(odd)));
    EVENTUALLY(studio_->files.state().path.endsWith("r.cagtp"));

    studio_->files.recording().start({"false", {}, {}, studio_->folder.filePath("f.cagtp")});
    EVENTUALLY(studio_->banner("problem").contains("status 1"));
  }
};

}  // namespace cagtp::ui

QTEST_MAIN(cagtp::ui::TimelineTest)
#include "timeline_test.moc"
