#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include <gtest/gtest.h>

#include "engine/profiler/detail/operators.hpp"
#include "engine/profiler/record/record.hpp"
#include "tests/profiler/gathered.hpp"
#include "tests/support/files.hpp"

namespace cagtp::test {

inline std::string text_of(const NamedSpan& span, const char* argument) {
  return std::string{trace::detail::text_argument(span.facts, argument)};
}

/// Records programs with options.
class Recorded : public ::testing::Test {
 protected:
  Gathered record(std::vector<std::string> command, const trace::RecordOptions& options) {
    const auto path = folder.path() / "a.cagtp";
    status = trace::record({std::move(command), path, beside("libcagtp_record.so"), false, options},
                           [](const trace::Event&) {});
    return Gathered{path};
  }

  static bool says(const Gathered& trace, const std::string& words) {
    return std::ranges::any_of(trace.all<trace::Notice>(), [&](const trace::Notice& notice) {
      return notice.text.find(words) != std::string::npos;
    });
  }

  TemporaryFolder folder;
  int status = 0;
};

}  // namespace cagtp::test
