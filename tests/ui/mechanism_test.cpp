#include <set>

#include "tests/ui/studio.hpp"
#include "ui/pool/mechanism/mechanism_view.hpp"

namespace cagtp::ui {

using namespace std::chrono_literals;
using testing::Studio;

/// The mechanism view, on constructed runs and on real ones.
class MechanismTest : public QObject {
  Q_OBJECT

  /// Two tasks on one worker. The second is put into its slot at `filled`.
  void feed(const std::string& mode, std::uint32_t slotCount, trace::Time filled) {
    const auto second = static_cast<std::uint8_t>(slotCount - 1);
    studio_->feedToTheEnd(
        {trace::RunBegin{.run = 1,
                         .mode = mode,
                         .pool = mode != "streams",
                         .devices = {{"cuda:0", "GPU", true, 1, 1, slotCount}},
                         .kinds = {"work"}},
         trace::Tasks{1,
                      {{0, 10, 100, 500, {50, 100}, {600, 500}},
                       {1, 20, 700, 900, {filled, 700}, {950, 900}, 0, 0, 0, 0, second}}},
         trace::RunEnd{1, 1000}});
  }

  [[nodiscard]] QStringList captions() const {
    const auto& caption = studio_->find<QLabel>("mechanismCaption");
    QStringList all;
    for (studio_->trigger("firstEvent"); !all.contains(caption.text());
         studio_->press(Qt::Key_BracketRight)) {
      all << caption.text();
    }
    return all;
  }

  [[nodiscard]] Mechanism mechanism() const {
    const std::optional<Mechanism> shown = studio_->find<MechanismView>().mechanism();
    if (!shown) {
      qFatal("The run has no tasks");
    }
    return *shown;
  }

  std::unique_ptr<Studio> studio_;

 private slots:
  void init() { studio_ = std::make_unique<Studio>(ServerOptions{localServerCommand(), 60s, 60s}); }
  void cleanup() { studio_ = nullptr; }

  void queueStepsThroughEveryEventInOrder() {
    feed("queue", 1, 650);
    const QString worker = "worker 0 on SM 0";
    QCOMPARE(captions(),
             (QStringList{
                 "At 10 ns: Task 0 is free to run, and joins the queue.",
                 "At 20 ns: Task 1 is free to run, and joins the queue.",
                 "At 50 ns: The scheduler fills the slot of " + worker + " with task 0.",
                 "At 100 ns: Task 0 starts on " + worker + '.',
                 "At 500 ns: Task 0 ends on " + worker + ", after 400 ns.",
                 "At 600 ns: The scheduler sees that task 0 has ended, which frees the slot of " +
                     worker + '.',
                 "At 650 ns: The scheduler fills the slot of " + worker + " with task 1.",
                 "At 700 ns: Task 1 starts on " + worker + ", 200 ns after the last one there.",
                 "At 900 ns: Task 1 ends on " + worker + ", after 200 ns.",
                 "At 950 ns: The scheduler sees that task 1 has ended, which frees the slot of " +
                     worker + '.'}));
    studio_->press(Qt::Key_BracketLeft);
    QVERIFY(studio_->cursor.playhead() == 900);

    const Mechanism::Group unseen = mechanism().stateAt(550).groups.at(0);
    QCOMPARE(unseen.waiting.at(0).id, 1);
    QCOMPARE(unseen.workers.at(0).held.at(0)->id, 0);
    QCOMPARE(unseen.workers.at(0).running, nullptr);
  }

  void doubleSlotHoldsTheNextTaskWhileOneRuns() {
    feed("double-slot", 2, 200);
    const Mechanism::Group group = mechanism().stateAt(300).groups.at(0);
    QCOMPARE(group.waitingCount, 0);
    QCOMPARE(group.workers.at(0).running->id, 0);
    QCOMPARE(group.workers.at(0).held.at(1)->id, 1);
    QCOMPARE(captions().filter("already in its slot").size(), 1);
  }

  void eachModeTellsOnlyOfItsOwnParts_data() {
    QTest::addColumn<QString>("mode");
    QTest::addColumn<int>("events");
    QTest::newRow("direct") << "direct" << 10;
    QTest::newRow("device-queue") << "device-queue" << 6;
    QTest::newRow("streams") << "streams" << 6;
  }

  void eachModeTellsOnlyOfItsOwnParts() {
    QFETCH(const QString, mode);
    QFETCH(const int, events);
    feed(mode.toStdString(), 1, 650);
    const QStringList told = captions();
    QCOMPARE(told.size(), events);
    QVERIFY(told.filter("scheduler").empty());
    QCOMPARE(told.filter("waits for a worker").empty(), mode != "device-queue");
    QCOMPARE(told.filter("slot").empty(), mode != "direct");
  }

  void partitionsAreInferredFromTheKindsThatRan() {
    trace::Tasks tasks{1};
    // Worker 2 joins the kinds of workers 0 and 1.
    for (const auto& [worker, kind] :
         {std::pair<std::uint16_t, std::uint8_t>{0, 0}, {1, 1}, {2, 0}, {2, 1}, {3, 2}}) {
      const auto time = static_cast<trace::Time>(100 * (tasks.records.size() + 1));
      tasks.records.push_back(
          {tasks.records.size(), 1, time, time + 50, {}, {}, worker, worker, kind});
    }
    studio_->feedToTheEnd(
        {trace::RunBegin{.run = 1, .mode = "partitioned", .pool = true, .kinds = {"a", "b", "c"}},
         tasks, trace::RunEnd{1, 1000}});
    const Mechanism::State state = mechanism().stateAt(5);
    QCOMPARE(state.groups.size(), 2);
    QCOMPARE(state.groups[0].kinds, "a, b");
    QCOMPARE(state.groups[0].waitingCount, 4);
    QCOMPARE(state.groups[1].kinds, "c");
    QVERIFY(mechanism().explanation().contains("inferred"));
  }

  void everyTaskOfARealRunStartsAndEndsOnce() {
    studio_->controller.connectToServer({.experiment = "dispatch",
                                         .device = "cpu:2",
                                         .against = "none",
                                         .parameters = {{"tasks", "8"}, {"task-us", "5"}}});
    EVENTUALLY(studio_->controller.isSettled());
    for (const char* mode : {"queue", "direct", "double-slot", "partitioned", "device-queue"}) {
      studio_->controller.setMode(mode);
      studio_->trigger("run");
      EVENTUALLY(studio_->controller.isSettled());
      const Mechanism real = mechanism();
      std::set<std::uint64_t> ran;
      for (auto time = real.eventBeside(-1, true); time; time = real.eventBeside(*time, true)) {
        QVERIFY(!real.caption(*time).isEmpty());
        for (const Mechanism::Group& group : real.stateAt(*time).groups) {
          for (const Mechanism::Worker& worker : group.workers) {
            if (worker.running != nullptr) {
              ran.insert(worker.running->id);
            }
          }
        }
      }
      QCOMPARE(ran.size(), 8);
      QCOMPARE(real.stateAt(real.run().last()).ended, 8);
    }
  }
};

}  // namespace cagtp::ui

QTEST_MAIN(cagtp::ui::MechanismTest)
#include "mechanism_test.moc"
