#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <vector>

#include "engine/profiler/record/options.hpp"
#include "engine/trace/events.hpp"

namespace cagtp::trace {

struct Recording {
  std::vector<std::string> command;
  std::filesystem::path output;
  std::filesystem::path library;  // that CUDA and NVTX load into the program
  bool with_data = false;         // the program's arguments go into the file
  RecordOptions options;
};

/// Runs the program, and writes what it and its children do on GPUs to a file that grows. `observe`
/// sees each event. Returns the exit status, or 128 plus the signal that ended the program.
///
/// Call it while no other thread takes signals: it passes this process's on to the program.
/// Throws InputError, leaving an earlier file as it was, if the recording cannot begin.
int record(const Recording& recording, const std::function<void(const Event&)>& observe);

}  // namespace cagtp::trace
