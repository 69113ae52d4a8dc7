#include "ui/pool/tour/stops.hpp"

#include <QFile>
#include <algorithm>
#include <cmath>

#include "ui/common/text.hpp"

namespace cagtp::ui {
namespace {

trace::Settings run(const char* experiment, const char* mode, const char* against,
                    std::map<std::string, std::string> parameters, const char* device = "") {
  return {experiment, device, mode, against, {}, {}, std::move(parameters)};
}

constexpr auto perTask = "A task took {pool.task} in {pool} and {standard.task} in {standard}.";
constexpr auto perRun = "The run took {pool.time} in {pool} and {standard.time} in {standard}.";

void fillIn(QString& words, const QString& role, const trace::ModeResult& mode) {
  const auto tasks = static_cast<double>(std::max<std::uint64_t>(mode.tasks, 1));
  words.replace('{' + role + '}', text(mode.mode))
      .replace('{' + role + ".time}", secondsText(mode.seconds))
      .replace('{' + role + ".task}", secondsText(mode.seconds / tasks));
  for (const auto& [name, value] : mode.metrics) {
    words.replace("{%" + text(name) + '}', QString::number(100 * value, 'f', 1) + '%')
        .replace("{#" + text(name) + '}', countText(std::llround(std::abs(value))));
  }
}

}  // namespace

const std::vector<Stop>& tourStops() {
  static const std::vector<Stop> stops{
      {"launch", "What does a launch cost?",
       run("round-trip", "queue", "streams", {{"tasks", "200"}}), "comparison",
       "One empty task at a time, sent and waited for. All of its time is overhead. The lower bar "
       "launches a kernel for each (on a CPU, a thread). The upper one hands it to a worker that "
       "is already there, by writing to memory.",
       perTask},
      {"queue", "queue: a scheduler fills the slots",
       run("dispatch", "queue", "streams", {{"tasks", "3000"}, {"task-us", "10"}}), "occupancy",
       "Each cell is a SM or a CPU worker, and each mark in it a slot. A host thread scans the "
       "slots and refills those that have finished. Press Space to replay the run slowly.",
       perTask},
      {"direct", "direct: no scheduler in between",
       run("round-trip", "direct", "streams", {{"tasks", "200"}}), "comparison",
       "The first stop again, but the caller writes into a free slot itself. That saves the "
       "hand-over to a scheduler thread, and the caller pays by doing its work.",
       perTask},
      {"double-slot", "double-slot: the next task is waiting",
       run("dispatch", "double-slot", "streams", {{"tasks", "3000"}, {"task-us", "10"}}),
       "timeline",
       "With one slot, a worker idles until the host has seen its task end. With two, the host "
       "refills one while the other runs. Zoom in with W to see the gaps between tasks.",
       perTask},
      {"partitioned", "partitioned: groups of SMs",
       run("mixed", "partitioned", "streams", {{"jobs", "200"}}), "occupancy",
       "The SMs are split into groups, each with its own queue and its own kinds of task, so one "
       "kind cannot crowd out another. Each group keeps to one colour.",
       perRun},
      {"device-queue", "device-queue: no host between tasks",
       run("chain", "device-queue", "fastest", {{"tasks", "1000"}}), "timeline",
       "Each task waits for the one before. The workers now release each other, so the chain "
       "never goes back to the host. Click a task to see what it waited for.",
       perTask},
      {"loss", "When the pool loses", run("dispatch", "device-queue", "grid", {{"tasks", "5000"}}),
       "comparison",
       "If all tasks are alike and known beforehand, one launch with a block for each is hard to "
       "beat: a GPU's own scheduler hands out blocks faster than any queue in memory.",
       perRun},
      {"cholesky", "Cholesky: a graph of tiles", run("cholesky", "device-queue", "library", {}),
       "result",
       "Each tile of the matrix is updated as soon as the tiles that it needs are done. Replay the "
       "run and watch the front move down the diagonal. Answers shows the critical path.",
       perRun},
      {"mixed", "Mixed tasks, one by one",
       run("mixed", "device-queue", "fastest", {{"jobs", "200"}}), "timeline",
       "Sparse products and option prices arrive in random order, and none is held back to make a "
       "batch. In the pool both colours share every lane. Below, each is a launch of its own.",
       perRun},
      {"kmeans", "K-means on a scene",
       run("kmeans", "device-queue", "fastest", {{"starts", "1"}, {"iterations", "30"}}), "result",
       "Pixels with like spectra form clusters, without any labels. Compare the map with the "
       "ground truth, and click a pixel for its spectrum. Step runs one iteration.",
       "{#iterations} iterations took {pool.time} in {pool} and {standard.time} in {standard}."},
      {"classify", "Training a network",
       run("classify", "device-queue", "none", {{"model", "cube-cnn"}, {"steps", "400"}}), "result",
       "A small network trains briefly on some labelled pixels, and the map sharpens. Mind the "
       "baseline: on a random split, a pixel's place alone gives its class away.",
       "It gets {%accuracy} of the test pixels right. Copying the nearest training pixel's label "
       "gets {%nearest_training_pixel}."},
      {"fpga", "The same network on an FPGA",
       run("classify", "queue", "none", {{"steps", "400"}, {"region", "10,10,25,25"}}, "fpga-sim"),
       "timeline",
       "The CPU trains the network, rounds it to 8 bits and streams a region through simulated "
       "hardware. Each lane is a stage of the pipeline, in clock cycles. Zoom in to see one stall "
       "while the next is busy.",
       "A pixel takes {#cycles_per_pixel} simulated cycles, with the multipliers "
       "{%multipliers_busy} busy. Accuracy is {%accuracy}, and {%float_accuracy} in floats."}};
  return stops;
}

QString figuresOf(const Stop& stop, const trace::Comparison& comparison) {
  const auto& modes = comparison.modes;
  const auto pool = std::ranges::find(modes, stop.settings.mode, &trace::ModeResult::mode);
  if (comparison.experiment != stop.settings.experiment || pool == modes.end() || !pool->verified) {
    return {};
  }
  QString words = stop.figures;
  fillIn(words, "pool", *pool);
  const auto standard = std::ranges::find(modes, comparison.standard, &trace::ModeResult::mode);
  if (standard == modes.end()) {
    return words.contains('{') ? text(comparison.headline) : words;
  }
  fillIn(words, "standard", *standard);
  return (words.contains('{') ? QString{} : words + ' ') + text(comparison.headline);
}

QString recordingOf(const Stop& stop) {
  const QString path = ":/recordings/tour/" + stop.name + ".cagtp";
  return QFile::exists(path) ? path : QString{};
}

}  // namespace cagtp::ui
