#include <fstream>

#include <nlohmann/json.hpp>
#include <sys/resource.h>

#include "tests/app/user.hpp"

namespace cagtp::test {
namespace {

class StatsCommand : public User {
 protected:
  void write_kernel(const std::string& name, int microseconds) const {
    write_bytes(at(name), R"([{"ph":"X","cat":"kernel","name":"k","pid":0,"ts":3,"dur":)" +
                              std::to_string(microseconds) + "}]");
  }
  [[nodiscard]] nlohmann::json printed() const {
    return nlohmann::json::parse(read_bytes(aside("out")));
  }
};

TEST_F(StatsCommand, FailAboveFailsOnlyBeyondItsLimit) {
  write_kernel("old.json", 200);
  write_kernel("new.json", 214);
  write_bytes(at("host.json"), R"([{"ph":"X","ts":3,"dur":1}])");
  EXPECT_EQ(cagtp({"stats", "new.json", "--against", "old.json", "--fail-above", "7"}), 0);
  EXPECT_EQ(cagtp({"stats", "old.json", "--against", "new.json", "--fail-above", "0"}), 0);
  EXPECT_EQ(cagtp({"stats", "new.json", "--against", "old.json", "--fail-above", "6.5", "--json"}),
            1);
  EXPECT_NE(said().find("7.00%"), std::string::npos);
  EXPECT_EQ(printed()["differences"][0]["baseline_kernel_ns"], 200'000);
  EXPECT_TRUE(
      is_refused({"stats", "new.json", "--against", "host.json", "--fail-above", "5"}, "none"));
  EXPECT_TRUE(is_refused({"stats", "new.json", "--fail-above", "5"}, "--against"));
}

TEST_F(StatsCommand, AFolderIsExportedAsOneTraceAndItsFilesAreInputs) {
  write_kernel("rank4.json", 11);
  write_kernel("rank5.json", 13);
  EXPECT_TRUE(is_refused({"export", ".", "-o", "rank5.json"}, "is an input"));
  ASSERT_EQ(cagtp({"export", ".", "-o", "job.cagtp"}), 0) << said();
  ASSERT_EQ(cagtp({"stats", "job.cagtp", "--json"}), 0) << said();
  EXPECT_EQ(printed()["gpus"][1]["rank"], 5);
  EXPECT_EQ(printed()["gpus"][1]["kernel_ns"], 13'000);
}

TEST_F(StatsCommand, APartIsSummedAndExportedByTimeOrByRange) {
  write_bytes(at("t.json"), R"([{"ph":"X","cat":"kernel","name":"k","pid":0,"ts":0,"dur":5},
      {"ph":"X","cat":"user_annotation","name":"step","pid":9,"ts":90,"dur":30},
      {"ph":"X","cat":"kernel","name":"k","pid":0,"ts":100,"dur":7},
      {"ph":"X","cat":"kernel","name":"k","pid":0,"ts":200,"dur":11}])");
  ASSERT_EQ(cagtp({"stats", "t.json", "--from", "50us", "--json"}), 0) << said();
  EXPECT_EQ(printed()["kernel_ns"], 18'000);
  EXPECT_EQ(printed()["gpus"][0]["kernel_ns"], 18'000);
  ASSERT_EQ(cagtp({"stats", "t.json", "--range", "step", "--json"}), 0) << said();
  EXPECT_EQ(printed()["kernel_ns"], 7000);
  ASSERT_EQ(cagtp({"export", "t.json", "--to", "150us", "-o", "part.cagtp"}), 0) << said();
  ASSERT_EQ(cagtp({"stats", "part.cagtp", "--json"}), 0) << said();
  EXPECT_EQ(printed()["kernel_ns"], 12'000);
  EXPECT_TRUE(is_refused({"export", "t.json", "--range", "no", "-o", "x.cagtp"}, "no range named"));
}

#ifdef CAGTP_HAS_CUDA
TEST_F(StatsCommand, APoolInARecordedProgramShowsItsTasks) {
  ASSERT_EQ(cagtp({"record", "-o", "t.cagtp", "--", beside("cagtp"), "run", "chain", "--device",
                   "cpu:2", "--mode", "queue", "--repeats", "1"}),
            0)
      << said();
  ASSERT_EQ(cagtp({"stats", "t.cagtp", "--json"}), 0) << said();
  EXPECT_EQ(printed()["runs"][1]["mode"], "queue");
  EXPECT_GE(printed()["runs"][1]["tasks"], 10'000);
  EXPECT_TRUE(std::filesystem::is_empty(scratch()));
}
#endif

TEST_F(StatsCommand, ManyDistinctNamesTakeLittleMemory) {
  {
    std::ofstream file{at("names.jsonl")};
    for (int name = 0; name < 200'000; ++name) {
      file << R"({"ph":"X","cat":"kernel","pid":0,"dur":1,"name":"generated_kernel_number_)" << name
           << R"(","ts":)" << 2 * name + 1 << "}\n";
    }
  }
  rusage before{};
  getrusage(RUSAGE_CHILDREN, &before);
  ASSERT_EQ(cagtp({"stats", "names.jsonl", "--json"}), 0) << said();
  EXPECT_NE(read_bytes(aside("out")).find("number_199999"), std::string::npos);
  // The figure is the most of any child so far.
  rusage after{};
  getrusage(RUSAGE_CHILDREN, &after);
  EXPECT_LE(after.ru_maxrss, std::max(before.ru_maxrss, 200'000'000L / 1024));
}

}  // namespace
}  // namespace cagtp::test
