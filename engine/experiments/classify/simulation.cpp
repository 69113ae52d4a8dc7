#include "engine/experiments/classify/simulation.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <sstream>

#include <fmt/core.h>

#include "engine/algorithms/fpga/stage_trace.hpp"
#include "engine/algorithms/fpga/sweep.hpp"
#include "engine/base/units.hpp"
#include "engine/data/class_map.hpp"

namespace cagtp::experiments::classification {
namespace {

using learning::percent;

constexpr std::size_t calibration_pixels = 512;
constexpr trace::Time picture_interval = 300'000'000;

trace::Region parse_region(std::string text, const data::Scene& scene) {
  if (plain_name(text).empty()) {
    return {0, 0, static_cast<std::uint32_t>(scene.rows),
            static_cast<std::uint32_t>(scene.columns)};
  }
  const std::string given = text;
  std::ranges::replace_if(text, [](char c) { return c == ',' || c == ';'; }, ' ');
  std::istringstream numbers{text};
  std::int64_t row = 0;
  std::int64_t column = 0;
  std::int64_t rows = 0;
  std::int64_t columns = 0;
  if (!(numbers >> row >> column >> rows >> columns) || !(numbers >> std::ws).eof()) {
    throw InputError{fmt::format(
        "region: '{}' is not four whole numbers. Write ROW,COLUMN,ROWS,COLUMNS, like 0,0,20,30.",
        given)};
  }
  const auto inside = [](std::int64_t first, std::int64_t count, std::size_t size) {
    return first >= 0 && count > 0 && count <= static_cast<std::int64_t>(size) - first;
  };
  if (!inside(row, rows, scene.rows) || !inside(column, columns, scene.columns)) {
    throw InputError{
        fmt::format("region: {} is empty, or reaches outside the {} × {} pixels of {}. "
                    "Rows and columns count from 0.",
                    given, scene.rows, scene.columns, scene.name)};
  }
  return {static_cast<std::uint32_t>(row), static_cast<std::uint32_t>(column),
          static_cast<std::uint32_t>(rows), static_cast<std::uint32_t>(columns)};
}

/// Spectra around training pixels; on another scene, around pixels spread over it.
std::vector<float> calibration(const data::Scene& scene, const Model& model) {
  const auto& trained = model.origin.pixels;
  const bool same = !trained.empty() && trained.back() < scene.pixels() &&
                    model.origin.fingerprint == learning::fingerprint_of(scene);
  const std::size_t count = same ? trained.size() : scene.pixels();
  std::vector<std::uint32_t> pixels;
  for (std::size_t at = 0; at < count; at += count / calibration_pixels + 1) {
    pixels.push_back(same ? trained[at] : static_cast<std::uint32_t>(at));
  }
  return read_pixels(scene, pixels, model.preprocessing).windows.spectra;
}

/// The first of the highest scores, and its softmax probability.
std::pair<std::size_t, double> decide(const std::vector<std::int32_t>& scores, double step) {
  const auto best = std::ranges::max_element(scores);
  double total = 0;
  for (const double score : scores) {
    total += std::exp((score - *best) * step);
  }
  return {best - scores.begin(), 1 / total};
}

void synthesize(const Setup& setup) {
  fpga::SweepOptions options{.megahertz = setup.parameters.real("clock-mhz")};
  if (setup.dataset != nullptr) {
    options.bands = static_cast<int>(setup.dataset->scene.bands);
    if (const auto& truth = setup.dataset->truth) {
      options.classes = std::max(2, static_cast<int>(data::ids_in(*truth).size()));
    }
  }
  fpga::sweep_widths(options, setup.sink, setup.interrupt);
}

}  // namespace

std::vector<ParameterInfo> simulation_parameters() {
  std::vector<std::string> choices;
  for (const std::size_t width : {1, 0, 2}) {
    choices.push_back(std::to_string(fpga::widths.at(width).multipliers()));
  }
  std::vector all{
      text_parameter("region", "Region",
                     "On fpga-sim: the pixels to simulate, as ROW,COLUMN,ROWS,COLUMNS from 0. "
                     "Empty is the whole scene, at some hundred pixels per second."),
      choice_parameter("multipliers", "Multipliers", choices,
                       "On fpga-sim: the accelerator's width. 47 and 116 fit a Zynq-7020."),
      real_parameter("clock-mhz", "Clock", 100, {1, 1000}, "MHz",
                     "On fpga-sim: the clock at which pixels per second are projected.")};
  all.front().type = ParameterInfo::Type::region;
  for (ParameterInfo& info : all) {
    info.applies = {{.subject = trace::Condition::Subject::device, .values = {fpga::simulator_id}}};
  }
  return all;
}

Simulator simulator() {
  return {.id = fpga::simulator_id,
          .name = "Simulated FPGA, fed by the CPU",
          .hardware = "FPGA",
          .unavailable = fpga::no_simulator_reason(),
          .facts = {{"Runs", "classify with cube-cnn in 8 bits, as RTL under Verilator"},
                    {"Limits",
                     fmt::format("{} bands, {} classes", fpga::max_bands, fpga::max_classes)}},
          .defaults = {{"model", "cube-cnn"}},  // the one that the accelerator runs
          .verdict = "The RTL agrees with the integer reference, bit for bit.",
          .synthesize = synthesize};
}

Simulation::Simulation(const Setup& setup, const Model& model, const std::string& kind)
    : setup_{setup},
      region_{parse_region(setup.parameters.text("region"), setup.dataset->scene)},
      width_{*std::ranges::find(fpga::widths, std::stoi(setup.parameters.text("multipliers")),
                                &fpga::Width::multipliers)} {
  fpga::require_fit({kind == "cube-cnn" ? networks::Model::cube_cnn : networks::Model::residual,
                     static_cast<int>(model.preprocessing.features()),
                     static_cast<int>(model.classes.size())});
}

std::vector<std::uint32_t> Simulation::pixels_of(std::uint32_t row) const {
  std::vector<std::uint32_t> pixels(region_.columns);
  std::iota(pixels.begin(), pixels.end(),
            (region_.row + row) * setup_.dataset->scene.columns + region_.column);
  return pixels;
}

Map Simulation::map(Executor& executor, const Model& model, const Report& report, bool watched) {
  const data::Scene& scene = setup_.dataset->scene;
  if (!model.network) {
    throw InputError{"The accelerator needs a network. Set model=cube-cnn."};
  }
  const fpga::IntegerNetwork network = fpga::quantise(
      model.network->architecture, model.network->weights, calibration(scene, model));
  fpga::Accelerator accelerator{width_};
  accelerator.load(network);
  const auto in_floats = make_classifier(setup_.device, model);

  Map map{std::vector<ClassId>(scene.pixels()), std::vector<std::uint8_t>(scene.pixels())};
  map.not_asked = scene.pixels() - std::size_t{region_.rows} * region_.columns;
  Map float_map = map;
  mismatches_ = 0;
  Strip strip;
  fpga::Host host{
      .pixel = [&](std::size_t p) { return fpga::quantise_window(network, strip.windows, p); },
      .done =
          [&](std::size_t p, const fpga::Pixel& pixel, const fpga::Activations& found) {
            setup_.interrupt.check();
            mismatches_ += found == fpga::evaluate(network, pixel) ? 0 : 1;
            const auto [best, probability] = decide(found.scores, network.score_step);
            map.classes[strip.pixels[p]] = model.classes.at(best);
            map.confidence[strip.pixels[p]] =
                static_cast<std::uint8_t>(std::lround(255 * probability));
          }};
  std::optional<fpga::StageTrace> stages;
  if (watched) {
    stages.emplace(setup_.sink,
                   trace::RunBegin{.experiment = "classify",
                                   .mode = fmt::format("{} multipliers", width_.multipliers()),
                                   .devices = {{setup_.device.id(), "Simulated FPGA"}},
                                   .parameters = setup_.parameters.all()});
    host.watch = [&](std::uint64_t cycle, const fpga::Outputs& seen) { stages->add(cycle, seen); };
  }

  // The pipeline drains after each strip, so a narrow region goes several rows at a time.
  const std::size_t strip_pixels = 128;
  trace::Time shown = 0;
  for (std::uint32_t row = 0; row < region_.rows;) {
    setup_.sink.send(trace::Progress{fmt::format("Simulating row {} of {}", row + 1, region_.rows),
                                     static_cast<double>(row) / region_.rows});
    std::vector<std::uint32_t> pixels;
    while (row < region_.rows && pixels.size() < strip_pixels) {
      std::ranges::copy(pixels_of(row++), std::back_inserter(pixels));
    }
    strip = read_pixels(scene, pixels, model.preprocessing);
    if (!strip.pixels.empty()) {
      const Labels labels = in_floats->classify(executor, strip);
      for (std::size_t p = 0; p < strip.pixels.size(); ++p) {
        float_map.classes[strip.pixels[p]] = model.classes.at(labels.classes[p]);
      }
      map.tasks += labels.tasks;
      accelerator.stream(strip.pixels.size(), host);
    }
    if (stages && (row == region_.rows || trace::now() - shown > picture_interval)) {
      report.send_pictures(map, model,
                           fmt::format("cube-cnn in 8 bits, {} simulated cycles",
                                       units::count(accelerator.usage().cycles)),
                           stages->run(), stages->now());
      shown = trace::now();
    }
  }
  if (accelerator.usage().pixels == 0) {
    throw InputError{"No pixel of the region has a value in every band. Choose another region."};
  }
  conclude(accelerator, score(map, report.split(), *setup_.dataset),
           score(float_map, report.split(), *setup_.dataset));
  return map;
}

void Simulation::conclude(const fpga::Accelerator& accelerator, const learning::Scores& integers,
                          const learning::Scores& floats) {
  const fpga::Usage& usage = accelerator.usage();
  const double megahertz = setup_.parameters.real("clock-mhz");
  const double projected = megahertz * 1e6 / usage.cycles_per_pixel();
  metrics_ = {{"mismatches", static_cast<double>(mismatches_)},
              {"cycles_per_pixel", usage.cycles_per_pixel()},
              {"multipliers_busy", accelerator.busy_share()},
              {"simulated_pixels", static_cast<double>(usage.pixels)},
              {"projected_pixels_per_second", projected}};
  trace::Table table{
      .title = "FPGA simulation",
      .columns = {"Figure", "Value"},
      .rows = {{"Pixels", units::count(usage.pixels)},
               {"Pixels where a layer differs from the integer reference",
                units::count(mismatches_)},
               {"Cycles per pixel, simulated", fmt::format("{:.0f}", usage.cycles_per_pixel())},
               {fmt::format("Pixels per second, projected at {} MHz", megahertz),
                units::compact(projected)},
               {fmt::format("Busy share of the {} multipliers, simulated", width_.multipliers()),
                percent(accelerator.busy_share())}},
      .note = fmt::format("The run's seconds are the simulator's, not the hardware's. The timeline "
                          "shows the first {} pixels.",
                          fpga::StageTrace::traced_pixels)};
  if (floats.total() > 0) {
    metrics_["float_accuracy"] = floats.overall();
    table.rows.push_back({"Accuracy in 8 bits", percent(integers.overall())});
    table.rows.push_back({"Accuracy in floats, on the same pixels", percent(floats.overall())});
  }
  trace::Table stages{.title = "Pipeline stages",
                      .columns = {"Stage", "Working", "Stalled", "Waiting for input"},
                      .note =
                          "Shares of all simulated cycles. A stage stalls when the next one is "
                          "not ready for its result."};
  for (std::size_t stage = 0; stage < fpga::stage_names.size(); ++stage) {
    const auto share = [&](std::uint64_t cycles) {
      return percent(static_cast<double>(cycles) / static_cast<double>(usage.cycles));
    };
    stages.rows.push_back({fpga::stage_names[stage], share(usage.working[stage]),
                           share(usage.stalled[stage]),
                           share(usage.cycles - usage.working[stage] - usage.stalled[stage])});
  }
  setup_.sink.send(std::move(table));
  setup_.sink.send(std::move(stages));
}

std::string Simulation::problem() const {
  return mismatches_ == 0 ? ""
                          : fmt::format("The RTL differs from the integer reference at {} pixels.",
                                        units::count(mismatches_));
}

}  // namespace cagtp::experiments::classification
