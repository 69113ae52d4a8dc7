#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "app/cagtp/commands.hpp"
#include "engine/algorithms/fpga/sweep.hpp"
#include "engine/service/terminal.hpp"

namespace cagtp::app {

using namespace service;

int synth_command(const SynthArguments& arguments, bool json) {
  TerminalSink sink;
  Interrupt never;
  const fpga::Sweep sweep =
      fpga::sweep_widths({arguments.bands, arguments.classes, arguments.megahertz}, sink, never);
  sink.clear_progress();
  const trace::Table& table = sink.tables().at(0);
  if (!json) {
    auto rows = table.rows;
    rows.insert(rows.begin(), table.columns);
    print_table(rows);
    fmt::print("\n{}\n", table.note);
    return 0;
  }
  Json object{{"bands", arguments.bands},
              {"classes", arguments.classes},
              {"clock_mhz", arguments.megahertz},
              {"note", table.note}};
  for (const auto& [width, used, cycles, busy] : sweep.designs) {
    object["designs"].push_back(
        {{"multipliers", width.multipliers()},
         {"luts", used.luts},
         {"flip_flops", used.flip_flops},
         {"dsps", used.dsps},
         {"block_rams", used.block_rams},
         {"fits_zynq_7020", used.fit(fpga::zynq_7020)},
         {"cycles_per_pixel", cycles},
         {"multipliers_busy", busy},
         {"projected_pixels_per_second", arguments.megahertz * 1e6 / cycles}});
  }
  for (const fpga::MeasuredRate& rate : sweep.rates) {
    object["measured_pixels_per_second"][rate.device] = rate.pixels_per_second;
  }
  print_json(object);
  return 0;
}

}  // namespace cagtp::app
