#include "engine/algorithms/fpga/sweep.hpp"

#include <algorithm>
#include <future>
#include <random>
#include <ranges>

#include <fmt/core.h>

#include "engine/algorithms/fpga/accelerator.hpp"
#include "engine/algorithms/networks/network.hpp"
#include "engine/base/units.hpp"
#include "engine/pool/pool_executor.hpp"

namespace cagtp::fpga {
namespace {

constexpr auto cycles_label = "Cycles per pixel (simulated)";

/// Neither cycles nor rates depend on the values, so a scene of noise serves.
networks::Windows noise(int bands) {
  constexpr std::size_t side = 128;
  networks::Windows windows{std::vector<float>(side * side * static_cast<std::size_t>(bands))};
  std::mt19937 random{1};
  std::normal_distribution<float> normal;
  std::ranges::generate(windows.spectra, [&] { return normal(random); });
  for (std::size_t pixel = 0; pixel < side * side; ++pixel) {
    networks::append_window(windows.pixels, 3, side, side, pixel / side, pixel % side);
  }
  return windows;
}

Design simulate(Width width, const IntegerNetwork& network, const networks::Windows& windows) {
  Accelerator accelerator{width};
  accelerator.load(network);
  accelerator.stream(145, {[&](std::size_t p) { return quantise_window(network, windows, p); },
                           [&](std::size_t, const Pixel& pixel, const Activations& found) {
                             if (found != evaluate(network, pixel)) {
                               throw Error{"The RTL differs from the integer reference."};
                             }
                           }});
  return {width, {}, accelerator.usage().cycles_per_pixel(), accelerator.busy_share()};
}

/// The median of five runs after a first, with the pixels already on the device.
MeasuredRate measure(const Device& device, const networks::Architecture& architecture,
                     std::span<const float> weights, const networks::Windows& windows) {
  networks::Predictor predictor{device, architecture};
  predictor.set_weights(weights);
  predictor.load(windows);
  PoolExecutor pool{device, networks::tasks_of(architecture.model), {Variant::device_queue}};
  const auto pixels = static_cast<double>(predictor.predict(pool).classes.size());
  std::array<trace::Time, 5> times{};
  for (trace::Time& time : times) {
    const trace::Time began = trace::now();
    predictor.predict(pool);
    time = trace::now() - began;
  }
  std::ranges::sort(times);
  return {device.id(), device.name(), pixels * 1e9 / static_cast<double>(times[2])};
}

trace::Table table_of(const Sweep& sweep, const SweepOptions& options) {
  trace::Table table{
      .title = "FPGA designs",
      .columns = {"Multipliers", "LUTs", "Flip-flops", "DSPs", "Block RAMs", "Fits a Zynq-7020",
                  "Cycles per pixel", "Multipliers busy", "Pixels per second"},
      .note = fmt::format("Resources are Yosys's for a Xilinx 7-series part, before placement. "
                          "Cycles are simulated, "
                          "for {} bands and {} classes. Pixels per second are projected at {} MHz; "
                          "no timing analysis "
                          "has shown that the design reaches that clock.",
                          options.bands, options.classes, options.megahertz)};
  for (const auto& [width, used, cycles, busy] : sweep.designs) {
    table.rows.push_back({std::to_string(width.multipliers()), units::count(used.luts),
                          units::count(used.flip_flops), units::count(used.dsps),
                          fmt::format("{}", used.block_rams), used.fit(zynq_7020) ? "yes" : "no",
                          fmt::format("{:.0f}", cycles), fmt::format("{:.1f}%", 100 * busy),
                          units::compact(options.megahertz * 1e6 / cycles)});
  }
  for (const MeasuredRate& rate : sweep.rates) {
    table.note += fmt::format(" Measured in floats on {} ({}): {} pixels per second.", rate.device,
                              rate.name, units::compact(rate.pixels_per_second));
  }
  return table;
}

void send_plots(const Sweep& sweep, const SweepOptions& options, trace::Sink& sink) {
  const auto series = [&](std::string name, const auto& value) {
    trace::Series own{.name = std::move(name)};
    for (const Design& design : sweep.designs | std::views::reverse) {
      own.x.push_back(design.cycles_per_pixel);
      own.y.push_back(value(design));
    }
    return own;
  };
  const auto share = [&](const char* name, auto member) {
    return series(name, [&](const Design& design) {
      return 100 * static_cast<double>(design.resources.*member) /
             static_cast<double>(zynq_7020.*member);
    });
  };
  trace::Plot rates{.title = "FPGA, CPU and GPU rates",
                    .x_label = cycles_label,
                    .y_label = "Pixels per second",
                    .log_y = true,
                    .series = {series(fmt::format("FPGA, projected at {} MHz", options.megahertz),
                                      [&](const Design& design) {
                                        return options.megahertz * 1e6 / design.cycles_per_pixel;
                                      })},
                    .note =
                        "The FPGA's rate is a projection in 8 bits, and the others are measured "
                        "in floats, so their ratio is no measured speed-up."};
  for (const MeasuredRate& rate : sweep.rates) {
    rates.series.push_back(series(rate.device + ", measured",
                                  [&](const Design& /*any*/) { return rate.pixels_per_second; }));
  }
  sink.send(std::move(rates));
  sink.send(trace::Plot{
      .title = "FPGA resources",
      .x_label = cycles_label,
      .y_label = "Share of a Zynq-7020, before placement (%)",
      .series = {share("LUTs", &Resources::luts), share("flip-flops", &Resources::flip_flops),
                 share("DSPs", &Resources::dsps), share("block RAM", &Resources::block_rams)},
      .note = "More multipliers buy fewer cycles. Block RAM holds the weights at any width."});
}

}  // namespace

Sweep sweep_widths(const SweepOptions& options, trace::Sink& sink, Interrupt& interrupt) {
  const networks::Architecture architecture{networks::Model::cube_cnn, options.bands,
                                            options.classes, 3};
  require_fit(architecture);
  architecture.validate();
  const std::vector<float> weights = networks::initial_weights(architecture, 0);
  const networks::Windows windows = noise(options.bands);
  const IntegerNetwork network = quantise(architecture, weights, windows.spectra);

  Sweep sweep;
  std::vector<Device> devices = gpus();
  devices.insert(devices.begin(), cpu());
  for (const Device& device : devices) {
    sink.send(trace::Progress{"Timing " + device.id()});
    sweep.rates.push_back(measure(device, architecture, weights, windows));
  }
  for (const Width width : widths) {
    interrupt.check();
    sink.send(trace::Progress{fmt::format("Simulating {} multipliers", width.multipliers())});
    sweep.designs.push_back(simulate(width, network, windows));
  }
  sink.send(trace::Progress{"Synthesising with Yosys, which takes about a minute"});
  std::vector<std::future<Resources>> jobs;
  jobs.reserve(widths.size());
  for (const Width width : widths) {
    jobs.push_back(std::async(std::launch::async, synthesise, width, std::cref(interrupt)));
  }
  for (std::size_t w = 0; w < jobs.size(); ++w) {
    sweep.designs[w].resources = jobs[w].get();
  }
  sink.send(table_of(sweep, options));
  send_plots(sweep, options, sink);
  return sweep;
}

}  // namespace cagtp::fpga
