#include "engine/algorithms/fpga/synthesis.hpp"

#include <csignal>
#include <filesystem>
#include <fstream>
#include <sstream>
#include <thread>

#include <fmt/core.h>

#include "engine/base/child_process.hpp"
#include "engine/base/temporary_folder.hpp"

namespace cagtp::fpga {

/// All of kernels/fpga/, in a file that CMake writes.
extern const char* const verilog;

namespace {

/// Runs the script in the folder, with what it says going to the file `log` there.
bool run_yosys(const std::string& folder, const std::string& script, const Interrupt& interrupt) {
  ChildProcess yosys{{"yosys", "-qq", "-p", script},
                     {.folder = folder,
                      .input = "/dev/null",
                      .output = "log",
                      .errors = "log",
                      .remedy = "Install the yosys package."}};
  while (!yosys.poll()) {
    if (interrupt.raised()) {
      yosys.send(SIGKILL);
    }
    std::this_thread::sleep_for(std::chrono::milliseconds{50});
  }
  interrupt.check();
  return yosys.wait() == 0;
}

/// The list that follows the last "Number of cells:", which is the whole design's.
std::map<std::string, std::uint64_t> read_cells(std::istream& report) {
  std::map<std::string, std::uint64_t> cells;
  for (std::string line; std::getline(report, line);) {
    std::istringstream words{line};
    std::string cell;
    if (line.find("Number of cells:") != std::string::npos) {
      cells.clear();
    } else if (std::uint64_t count = 0; words >> cell >> count) {
      cells[cell] = count;
    }
  }
  return cells;
}

}  // namespace

Resources resources_of(const std::map<std::string, std::uint64_t>& cells) {
  // Carry chains and wide multiplexers come with their slices, and buffers with the pins.
  static const std::map<std::string, Resources> costs{{"LUT1", {1}},
                                                      {"LUT2", {1}},
                                                      {"LUT3", {1}},
                                                      {"LUT4", {1}},
                                                      {"LUT5", {1}},
                                                      {"LUT6", {1}},
                                                      {"INV", {1}},
                                                      {"SRL16E", {1}},
                                                      {"SRLC32E", {1}},
                                                      {"RAM32M", {4}},
                                                      {"RAM64M", {4}},
                                                      {"RAM32X1D", {2}},
                                                      {"RAM64X1D", {2}},
                                                      {"RAM128X1D", {4}},
                                                      {"RAM64X1S", {1}},
                                                      {"RAM128X1S", {2}},
                                                      {"RAM256X1S", {4}},
                                                      {"FDRE", {0, 1}},
                                                      {"FDSE", {0, 1}},
                                                      {"FDCE", {0, 1}},
                                                      {"FDPE", {0, 1}},
                                                      {"DSP48E1", {0, 0, 1}},
                                                      {"RAMB18E1", {0, 0, 0, 0.5}},
                                                      {"RAMB36E1", {0, 0, 0, 1}},
                                                      {"CARRY4", {}},
                                                      {"MUXF7", {}},
                                                      {"MUXF8", {}},
                                                      {"BUFG", {}}};
  Resources total;
  for (const auto& [cell, count] : cells) {
    const auto cost = costs.find(cell);
    if (cost == costs.end()) {
      throw Error{fmt::format("Yosys has left {} cells of the unknown type {}.", count, cell)};
    }
    total.luts += count * cost->second.luts;
    total.flip_flops += count * cost->second.flip_flops;
    total.dsps += count * cost->second.dsps;
    total.block_rams += static_cast<double>(count) * cost->second.block_rams;
  }
  return total;
}

Resources synthesise(Width width, const Interrupt& interrupt) {
  const TemporaryFolder folder{"synth"};
  std::ofstream{folder.path() / "design.v"} << verilog;
  // The hierarchy is kept, so a module that is used a hundred times is synthesised once.
  const std::string script = fmt::format(
      "read_verilog -defer design.v; chparam -set FILTER_LANES {} -set DENSE_LANES {} "
      "$abstract\\cube_cnn; "
      "synth_xilinx -family xc7 -top cube_cnn -noiopad; tee -o report stat",
      width.filter_lanes, width.dense_lanes);
  const bool ran = run_yosys(folder.path(), script, interrupt);
  std::ifstream report{folder.path() / "report"};
  const auto cells = read_cells(report);
  if (!ran || cells.empty()) {
    std::ostringstream log;
    log << std::ifstream{folder.path() / "log"}.rdbuf();
    throw Error{"Yosys gave no list of cells. " + log.str()};
  }
  return resources_of(cells);
}

}  // namespace cagtp::fpga
