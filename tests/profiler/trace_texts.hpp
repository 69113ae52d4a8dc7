#pragma once

#include <string>
#include <vector>

#include <gtest/gtest.h>

#include "engine/profiler/analysis/answers.hpp"
#include "tests/profiler/gathered.hpp"
#include "tests/support/files.hpp"

namespace cagtp::test {

/// An event of Chrome JSON. `args` are its members, without braces.
inline std::string slice_text(const std::string& category, const std::string& name, int pid,
                              long ts, long dur, const std::string& args = {}, int tid = 3) {
  using std::to_string;
  return R"({"ph":"X",)" + (category.empty() ? "" : R"("cat":")" + category + "\",") +
         R"("name":")" + name + R"(","pid":)" + to_string(pid) + R"(,"tid":)" + to_string(tid) +
         R"(,"ts":)" + to_string(ts) + R"(,"dur":)" + to_string(dur) + R"(,"args":{)" + args + "}}";
}

inline std::string trace_text(const std::vector<std::string>& events,
                              const std::string& header = {}, const std::string& comma = ",\n") {
  std::string list;
  for (const std::string& event : events) {
    list += (list.empty() ? "" : comma) + event;
  }
  return "{" + header + R"("traceEvents":[)" + list + "]}";
}

/// Of its only run.
inline trace::Answers answers_of(const Gathered& gathered) {
  trace::RunIndex run{gathered.all<trace::RunBegin>().at(0)};
  for (const trace::Lanes& lanes : gathered.all<trace::Lanes>()) {
    run.add(lanes);
  }
  for (const trace::Spans& spans : gathered.all<trace::Spans>()) {
    run.add(trace::for_analysis(spans));
  }
  run.add(gathered.all<trace::RunEnd>().at(0));
  return trace::analyse(run);
}

class WithFiles : public ::testing::Test {
 protected:
  std::filesystem::path write(const std::string& name, std::string_view bytes) {
    write_bytes(folder.path() / name, bytes);
    return folder.path() / name;
  }
  Gathered open(std::string_view bytes) { return Gathered{write("trace", bytes)}; }

  TemporaryFolder folder;
};

}  // namespace cagtp::test
