#include <filesystem>

#include <fmt/core.h>

#include "app/cagtp/commands.hpp"
#include "engine/base/errors.hpp"
#include "engine/base/launcher.hpp"
#include "engine/base/output_plan.hpp"
#include "engine/base/printable.hpp"
#include "engine/base/units.hpp"
#include "engine/profiler/decimal_time.hpp"
#include "engine/profiler/record/record.hpp"
#include "engine/trace/cupti/counter_sampler.hpp"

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

trace::RecordOptions options_of(const RecordArguments& arguments) {
  using Ends = trace::RecordOptions::Ends;
  const auto time_of = [](const std::string& text, trace::Time otherwise, const char* option) {
    const trace::Time time = text.empty() ? otherwise : trace::parse_time(text);
    if (!text.empty() && time == 0 && option != nullptr) {
      throw InputError(fmt::format("{} cannot be 0.", option));
    }
    return time;
  };
  trace::RecordOptions options = arguments.options;
  options.ends = arguments.block_ends == "measured"   ? Ends::measured
                 : arguments.block_ends == "inferred" ? Ends::inferred
                                                      : Ends::automatic;
  if (arguments.counters) {
    options.counter_interval = time_of(
        arguments.counter_interval, trace::CounterSampler::default_interval, "--counter-interval");
  }
  if (!arguments.capture.empty()) {
    options.set_trigger(arguments.capture);
  }
  options.delay = time_of(arguments.delay, 0, nullptr);
  options.duration = time_of(arguments.duration, 0, "--duration");
  options.check();
  return options;
}

}  // namespace

int record_command(const RecordArguments& arguments) {
  // A bad name is told first, also by a build that cannot record.
  const std::string output = with_rank_and_host(arguments.output);
  OutputPlan{}.add_trace(output);
  if (output == arguments.output && launch_of().value_or(Launch{}).rank == 1) {
    say("Each rank needs a file of its own. In its name, %r stands for the rank.");
  }
  const trace::RecordOptions options = options_of(arguments);
  trace::Recording recording{arguments.arguments, output, find_library(), arguments.with_data,
                             options};
  recording.command.insert(recording.command.begin(), arguments.program);
  std::uint64_t slices = 0;
  std::uint64_t kernels = 0;
  std::uint64_t blocks = 0;
  const int status = trace::record(recording, [&](const trace::Event& event) {
    if (const auto* spans = std::get_if<trace::Spans>(&event)) {
      slices += spans->spans.size();
      for (const trace::Span& span : spans->spans) {
        kernels += span.category == trace::Span::Category::kernel ? 1 : 0;
        blocks += span.category == trace::Span::Category::block ? 1 : 0;
      }
    } else if (const auto* tasks = std::get_if<trace::Tasks>(&event)) {
      slices += tasks->records.size();
    }
    const auto* notice = std::get_if<trace::Notice>(&event);
    if (notice != nullptr && notice->level != trace::Notice::Level::info) {
      say(notice->text);
    }
  });
  const std::string what =
      slices != 0 ? fmt::format("Slices: {}, of which kernels: {}{}.", units::count(slices),
                                units::count(kernels),
                                options.blocks ? ", and blocks: " + units::count(blocks) : "")
      : options.is_partial() ? "It is empty."
                             : "The program did not use CUDA or NVTX.";
  say(fmt::format("Wrote {}. {}", output, what));
  return status;
}

}  // namespace cagtp::app
