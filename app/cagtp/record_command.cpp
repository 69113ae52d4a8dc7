#include <cstdio>
#include <filesystem>

#include <fmt/core.h>
#include <strings.h>

#include "app/cagtp/commands.hpp"
#include "engine/base/errors.hpp"
#include "engine/base/units.hpp"
#include "engine/profiler/record/record.hpp"

namespace cagtp::app {
namespace {

namespace fs = std::filesystem;

/// Beside the program in a build, and in the library folder once installed.
fs::path find_library() {
  const fs::path folder = fs::read_symlink("/proc/self/exe").parent_path();
  for (const fs::path& place : {folder, folder / CAGTP_LIBRARIES_FROM_PROGRAMS}) {
    if (const fs::path library = place / "libcagtp_record.so"; exists(library)) {
      return canonical(library);
    }
  }
  throw Error(fmt::format(
      "Recording needs libcagtp_record.so, which is not in {}. It is built where CMake finds the "
      "CUDA toolkit with CUPTI.",
      folder.string()));
}

}  // namespace

int record_command(const std::string& program, std::vector<std::string> arguments,
                   const std::string& output) {
  // The file is emptied at once, so a slip such as `-o train.py` must not pass.
  if (strcasecmp(fs::path{output}.extension().c_str(), ".cagtp") != 0) {
    throw InputError(fmt::format(
        "Cannot record to {}: its name must end in .cagtp. `cagtp export` gives other formats.",
        output));
  }
  arguments.insert(arguments.begin(), program);
  std::uint64_t slices = 0;
  std::uint64_t kernels = 0;
  const int status =
      trace::record({arguments, output, find_library()}, [&](const trace::Event& event) {
        if (const auto* spans = std::get_if<trace::Spans>(&event)) {
          slices += spans->spans.size();
          for (const trace::Span& span : spans->spans) {
            kernels += span.category == trace::Span::Category::kernel ? 1 : 0;
          }
        }
        const auto* notice = std::get_if<trace::Notice>(&event);
        if (notice != nullptr && notice->level != trace::Notice::Level::info) {
          std::fprintf(stderr, "cagtp: %s\n", notice->text.c_str());
        }
      });
  const std::string what = slices == 0 ? "The program did not use CUDA or NVTX."
                                       : fmt::format("Slices: {}, of which kernels: {}.",
                                                     units::count(slices), units::count(kernels));
  std::fprintf(stderr, "cagtp: Wrote %s. %s\n", output.c_str(), what.c_str());
  return status;
}

}  // namespace cagtp::app
