#include "engine/base/output_plan.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "engine/base/errors.hpp"
#include "engine/base/output_file.hpp"
#include "engine/base/text.hpp"

namespace cagtp {
namespace {

namespace fs = std::filesystem;

/// Neither need exist.
bool same_file(const fs::path& one, const fs::path& other) {
  std::error_code ignored;
  const auto place = [&](const fs::path& path) {
    const fs::path whole = fs::absolute(follow_links(path), ignored);
    const fs::path plain = fs::weakly_canonical(whole, ignored);
    return plain.empty() ? whole : plain;
  };
  return fs::equivalent(one, other, ignored) || place(one) == place(other);
}

}  // namespace

void OutputPlan::add(const fs::path& named) {
  claim(named);
  // Opening a pipe would wait for its reader, and closing it would end that reader's input.
  if (std::error_code ignored; !fs::is_fifo(named, ignored)) {
    const OutputFile never_committed{named};
  }
}

void OutputPlan::add_trace(const fs::path& named) {
  check_not_an_input(named);
  if (!lowercase(named.native()).ends_with(".cagtp") && !is_stream(named)) {
    throw InputError{
        fmt::format("Cannot write a trace to {}: its name must end in .cagtp. `cagtp export` "
                    "gives other formats.",
                    named.string())};
  }
  add(named);
}

void OutputPlan::add_companion(const fs::path& companion, const fs::path& named, bool ours) {
  check_not_an_input(companion);
  std::error_code missing;
  if (!fs::exists(fs::symlink_status(companion, missing))) {
    claim(companion);
    return;
  }
  if (!ours) {
    throw InputError{
        fmt::format("Saving {} would replace or remove {}, which is not part of an earlier output "
                    "of that name. Choose another name, or move that file.",
                    named.string(), companion.string())};
  }
  add(companion);
}

void OutputPlan::check_not_an_input(const fs::path& path) const {
  for (const fs::path& input : inputs_) {
    if (std::error_code missing; fs::equivalent(path, input, missing)) {
      throw InputError{fmt::format("{} is an input. Write to another file.", path.string())};
    }
  }
}

void OutputPlan::claim(const fs::path& path) {
  check_not_an_input(path);
  if (is_stream(path)) {
    return;
  }
  if (std::ranges::any_of(outputs_,
                          [&](const fs::path& other) { return same_file(path, other); })) {
    throw InputError{fmt::format("Two outputs would both write {}. Give one of them another name.",
                                 path.string())};
  }
  outputs_.push_back(path);
}

}  // namespace cagtp
