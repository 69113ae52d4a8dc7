#include <cstdlib>
#include <fstream>

#include <nlohmann/json.hpp>

#include "engine/trace/file.hpp"
#include "tests/app/user.hpp"

/// `cagtp run FILE`, and the experiments that read files through the same interface.
namespace cagtp::test {
namespace {

class OwnFile : public User {
 protected:
  OwnFile() {
    setenv("XDG_CACHE_HOME", aside("cache").c_str(), 1);
    setenv("CAGTP_COMPILE_FLAGS", "-O0", 1);
    setenv("CUDACXX", "", 1);
  }

  void write(const std::string& name, const std::string& text) const {
    std::ofstream{at(name)} << text;
  }
  [[nodiscard]] bool has_said(const std::string& words) const {
    return said().find(words) != std::string::npos;
  }
  [[nodiscard]] nlohmann::json first_run() const {
    return nlohmann::json::parse(read_bytes(aside("out"))).at("runs").at(0);
  }
};

TEST_F(OwnFile, IsBuiltOnlyWhenItOrAHeaderHasChanged) {
  write("my count.hpp", "constexpr int count = 3;\n");
  write("my own.cu", R"(#include <cagtp/experiment.hpp>
#include <cagtp/pool.hpp>
#include "my count.hpp"
struct Idle { static constexpr auto name = "idle"; void run_on_cpu(cagtp::Core&) const {} };
void idle(cagtp::Trial& trial) {
  std::puts("chatter");
  cagtp::Plan plan;
  plan.add(count * trial.parameter("times", 1, ""), Idle{});
  trial.run(plan);
}
CAGTP_MAIN(idle, Idle))");
  ASSERT_EQ(cagtp(run("my own.cu", {"--json"})), 0) << said();
  EXPECT_TRUE(has_said("Building") && has_said("CPU alone") && has_said("chatter")) << said();
  EXPECT_EQ(first_run().at("tasks"), 3);

  ASSERT_EQ(cagtp(run(at("./my own.cu"), {"--json", "--set", "times=5"})), 0) << said();
  EXPECT_FALSE(has_said("Building"));
  EXPECT_EQ(first_run().at("tasks"), 15);

  write("my count.hpp", "constexpr int count = 4;\n");
  ASSERT_EQ(cagtp(run("my own.cu", {"--json"})), 0) << said();
  EXPECT_EQ(first_run().at("tasks"), 4);
  EXPECT_TRUE(std::filesystem::is_empty(scratch()));
}

TEST_F(OwnFile, TheExampleSearchesAGraph) {
  write("g.mtx", "%%MatrixMarket matrix coordinate pattern symmetric\n6 6 4\n2 1\n3 2\n4 3\n5 1\n");
  ASSERT_EQ(cagtp(run(CAGTP_DOCS "/examples/breadth_first.cu", {"--input", "g.mtx", "--json"})), 0)
      << said();
  EXPECT_EQ(first_run().at("metrics").at("depth"), 3);
}

TEST_F(OwnFile, ThatDoesNotBuildGivesTheCompilersWords) {
  write("a.cpp", "\nint x = nothing;\n");
  EXPECT_TRUE(is_refused({"run", "a.cpp"}, "a.cpp:2:9: error:"));
  write("a.cpp", "int x;\n");
  EXPECT_TRUE(is_refused({"run", "a.cpp"}, "CAGTP_MAIN"));
  EXPECT_TRUE(is_refused({"list", "missing.cu"}, "missing.cu is not a file"));
}

TEST_F(OwnFile, ThatIsSentMayNotLeaveItsFolder) {
  write("input", "@source 0 9 1\n../out.cux");
  EXPECT_NE(start({"serve", "-"}, at("input")).wait(), 0);
  EXPECT_TRUE(has_said("cannot be a file of an experiment")) << said();
  EXPECT_TRUE(std::filesystem::is_empty(scratch()));
}

TEST_F(OwnFile, ThatIsSearchedStaysOutOfATraceAndIsNeverReplaced) {
  write("text.csv", "a secret");
  write("patterns", "secret\n");
  const auto search = [](Command more) {
    more.insert(more.end(), {"--input", "text.csv", "--set", "patterns=patterns"});
    return run("match", more);
  };
  const auto trace_has_tables = [&] {
    bool found = false;
    trace::read_file(at("t.cagtp"), [&](const trace::Event& event) {
      found = found || std::holds_alternative<trace::Table>(event);
    });
    return found;
  };
  ASSERT_EQ(cagtp(search({"--trace", "t.cagtp", "--json"})), 0) << said();
  EXPECT_EQ(first_run().at("metrics").at("matches"), 1);
  EXPECT_FALSE(trace_has_tables());
  ASSERT_EQ(cagtp(search({"--trace", "t.cagtp", "--with-data"})), 0) << said();
  EXPECT_TRUE(trace_has_tables());
  EXPECT_TRUE(is_refused(search({"--output", "text.csv"}), "text.csv"));
}

}  // namespace
}  // namespace cagtp::test
