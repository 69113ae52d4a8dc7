#include "engine/profiler/record/options.hpp"

#include <cstdlib>
#include <regex>

#include "engine/base/errors.hpp"
#include "engine/base/text.hpp"

namespace cagtp::trace {
namespace {

void with_variables(auto& options, const auto& visit) {
  visit("CAGTP_RECORD_BLOCKS", options.blocks);
  visit("CAGTP_RECORD_KERNELS", options.kernels);
  visit("CAGTP_RECORD_ENDS", options.ends);
  visit("CAGTP_RECORD_COUNTERS", options.counter_interval);
  visit("CAGTP_RECORD_PYTORCH", options.pytorch);
  visit("CAGTP_RECORD_STACKS", options.stacks);
  visit("CAGTP_RECORD_TRIGGER", options.trigger);
  visit("CAGTP_RECORD_RANGE", options.range);
  visit("CAGTP_RECORD_FROM", options.delay);
  visit("CAGTP_RECORD_DURATION", options.duration);
}

}  // namespace

void RecordOptions::set_trigger(const std::string& text) {
  constexpr std::string_view prefix = "nvtx:";
  if (text == "profiler") {
    trigger = Trigger::profiler;
  } else if (text.starts_with(prefix) && text.size() > prefix.size()) {
    trigger = Trigger::range;
    range = text.substr(prefix.size());
  } else {
    throw InputError("--capture takes profiler, for cudaProfilerStart and Stop, or nvtx:NAME.");
  }
}

void RecordOptions::check() const {
  if (blocks && counter_interval != 0) {
    throw InputError(
        "--blocks and --counters cannot be combined: counters need CUPTI, which cannot share a "
        "process with the Compute Sanitizer's API. Record twice.");
  }
  if (delay < 0 || duration < 0) {
    throw InputError("--delay and --duration cannot be negative.");
  }
  if (counter_interval != 0 && (counter_interval < 1000 || counter_interval > 1'000'000'000)) {
    throw InputError("--counter-interval must lie between 1us and 1s.");
  }
  try {
    std::regex{}.assign(kernels);
  } catch (const std::regex_error& error) {
    throw InputError("--kernels needs a regular expression, such as 'gemm|softmax': " +
                     std::string{error.what()});
  }
}

std::map<std::string, std::string> RecordOptions::to_environment(Time began) const {
  RecordOptions shifted = *this;
  shifted.delay += is_partial() ? began : 0;
  std::map<std::string, std::string> variables;
  with_variables(shifted, [&]<class T>(const char* name, const T& value) {
    if constexpr (std::is_same_v<T, std::string>) {
      variables[name] = value;
    } else {
      variables[name] = std::to_string(static_cast<std::int64_t>(value));
    }
  });
  return variables;
}

RecordOptions RecordOptions::from_environment() {
  RecordOptions options;
  with_variables(options, []<class T>(const char* name, T& value) {
    const char* found = std::getenv(name);
    const std::string text = found != nullptr ? found : "";
    if constexpr (std::is_same_v<T, std::string>) {
      value = text;
    } else {
      value = static_cast<T>(parse<std::int64_t>(text).value_or(0));
    }
  });
  return options;
}

}  // namespace cagtp::trace
