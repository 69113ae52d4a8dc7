#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <string>
#include <variant>
#include <vector>

#include <gtest/gtest.h>

#include "engine/trace/file.hpp"
#include "tests/support/files.hpp"

namespace cagtp::test {
namespace {

std::string read_doc(const char* name) {
  return read_bytes(std::filesystem::path{CAGTP_DOCS} / name);
}

/// The squares of the quadtree example. One splits if the rim passes between its corner pixels.
int squares_under(int left, int top, int side) {
  const auto inside = [](int x, int y) { return x * x + y * y < 1700 * 1700; };
  if (side == 16 || !inside(left, top) || inside(left + side - 1, top + side - 1)) {
    return 1;
  }
  const int half = side / 2;
  return 1 + squares_under(left, top, half) + squares_under(left + half, top, half) +
         squares_under(left, top + half, half) + squares_under(left + half, top + half, half);
}

TEST(FirstProgram, IsUnderThirtyLines) {
  const std::string program = read_doc("examples/first_task.cu");
  ASSERT_NE(program.find("int main()"), std::string::npos);
  EXPECT_LT(std::ranges::count(program, '\n'), 30);
}

TEST(FirstProgram, IsInTheManualWordForWord) {
  const std::string block = "```cpp\n" + read_doc("examples/first_task.cu") + "```\n";
  EXPECT_NE(read_doc("library.md").find(block), std::string::npos);
}

TEST(FirstExperiment, IsUnderFortyLinesAndInTheManualWordForWord) {
  const std::string program = read_doc("examples/first_experiment.cu");
  ASSERT_NE(program.find("CAGTP_MAIN"), std::string::npos);
  EXPECT_LT(std::ranges::count(program, '\n'), 40);
  EXPECT_NE(read_doc("own-experiments.md").find("```cpp\n" + program + "```\n"), std::string::npos);
}

TEST(QuadtreeExample, TracesEverySquareAndMarksAllButTheFirstAsSpawned) {
  const TemporaryFolder folder;
  const auto file = folder.path() / "quadtree.cagtp";
  const std::string command = "'" CAGTP_QUADTREE "' '" + file.string() + "'";
  // NOLINTNEXTLINE(bugprone-command-processor): the command is made of the build's own paths
  ASSERT_EQ(std::system(command.c_str()), 0);

  trace::RunBegin begin;
  int tasks = 0;
  int spawned = 0;
  bool ended = false;
  trace::read_file(file, [&](const trace::Event& event) {
    if (const auto* run = std::get_if<trace::RunBegin>(&event)) {
      begin = *run;
    } else if (const auto* batch = std::get_if<trace::Tasks>(&event)) {
      for (const auto& record : batch->records) {
        ++tasks;
        spawned += (record.flags & trace::TaskRecord::spawned) != 0 ? 1 : 0;
      }
    }
    ended = ended || std::holds_alternative<trace::RunEnd>(event);
  });

  EXPECT_EQ(begin.experiment, "example_quadtree");
  EXPECT_EQ(begin.mode, "device-queue");
  EXPECT_EQ(begin.kinds, std::vector<std::string>{"paint"});
  EXPECT_EQ(tasks, squares_under(0, 0, 2048));
  EXPECT_EQ(spawned, tasks - 1);
  EXPECT_TRUE(ended);
}

}  // namespace
}  // namespace cagtp::test
