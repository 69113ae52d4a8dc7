#include <cmath>
#include <csignal>
#include <random>
#include <set>

#include <nlohmann/json.hpp>

#include "engine/data/scene.hpp"
#include "engine/trace/file.hpp"
#include "tests/app/user.hpp"

namespace cagtp::test {
namespace {

class OnRanks : public User {
 protected:
  static constexpr std::size_t rows = 37;
  static constexpr std::size_t columns = 30;
  static constexpr std::size_t bands = 6;

  /// Overlapping classes in values that FP32 sums round. The first third of the rows is masked, so
  /// one of three ranks has no pixel, and the last band varies only from one half to the other.
  OnRanks() {
    std::mt19937 random;
    std::vector<float> values;
    data::GroundTruth truth{rows, columns};
    for (std::size_t p = 0; p < rows * columns; ++p) {
      truth.classes.push_back(static_cast<std::uint16_t>(1 + p % columns / 10));
      for (std::size_t band = 0; band + 1 < bands; ++band) {
        const float noise = static_cast<float>(random() % 10'000) / 7001;
        values.push_back(p < 13 * columns ? NAN : noise + (band == truth.classes[p] ? 1.1F : 0));
      }
      values.push_back(p < 25 * columns ? 0.1F : 0.3F);
    }
    std::string header = "{'descr': '<f4', 'fortran_order': False, 'shape': (37, 30, 6), }";
    header.resize(117, ' ');
    write_bytes(at("scene.npy"),
                std::string{"\x93NUMPY\1\0\x76\0", 10} + header + '\n' +
                    std::string{reinterpret_cast<const char*>(values.data()), 4 * values.size()});
    data::write_class_map(at("truth.npy"), truth);
  }

  /// On loopback. `programs` are mpirun's own last arguments.
  [[nodiscard]] ChildProcess launch(Command programs,
                                    const std::filesystem::path& input = "/dev/null") const {
    programs.insert(programs.begin(), {"mpirun", "--oversubscribe", "--allow-run-as-root",
                                       "--bind-to", "none", "--timeout", "120"});
    return ChildProcess{programs,
                        {.variables = {{"TMPDIR", scratch()},
                                       {"OMPI_MCA_pml", "ob1"},
                                       {"OMPI_MCA_btl", "self,tcp"},
                                       {"OMPI_MCA_btl_tcp_if_include", "lo"},
                                       {"OMPI_MCA_oob_tcp_if_include", "lo"}},
                         .folder = at(""),
                         .input = input,
                         .output = aside("out"),
                         .errors = aside("err")}};
  }

  static Command on(int ranks, Command words) {
    words.insert(words.begin(), {"-n", std::to_string(ranks), beside("cagtp")});
    return words;
  }

  [[nodiscard]] nlohmann::json printed() const {
    return nlohmann::json::parse(read_bytes(aside("out")));
  }

  /// Each number of ranks must write the bytes, and report the metrics, of a run without mpirun.
  void expect_same(Command words, const std::string& output, const std::vector<int>& sizes) const {
    words.insert(words.end(), {"--json", "--output", output});
    ASSERT_EQ(cagtp(words), 0) << said();
    const std::string alone = read_bytes(at(output));
    const nlohmann::json run = printed().at("runs").at(0);
    for (const int ranks : sizes) {
      SCOPED_TRACE(ranks);
      std::filesystem::remove(at(output));
      ASSERT_EQ(launch(on(ranks, words)).wait(), 0) << said();
      EXPECT_EQ(printed().at("ranks"), ranks);
      EXPECT_TRUE(read_bytes(at(output)) == alone);
      for (const auto& [name, value] : run.at("metrics").items()) {
        EXPECT_NEAR(printed().at("runs").at(0).at("metrics").at(name), value,
                    1e-12 * value.get<double>())
            << name;
      }
    }
  }

  static Command on_scene(const std::string& experiment, const Command& more,
                          const std::string& device = "cpu:1") {
    Command words{"run", experiment, "--input", "scene.npy", "--labels", "truth.npy"};
    words.insert(words.end(), {"--device", device, "--mode", "device-queue", "--repeats", "1"});
    words.insert(words.end(), more.begin(), more.end());
    return words;
  }
};

TEST_F(OnRanks, KMeansGivesTheMapOfOneProcess) {
  expect_same(on_scene("kmeans", {"--set", "k=5", "--set", "starts=4", "--set", "scale=standard"}),
              "map.npy", {1, 2, 3});
}

TEST_F(OnRanks, KMeansGivesATablesClustersWhereSomeStayEmpty) {
  std::string table = "x,y\n";
  for (int row = 0; row < 330; ++row) {
    table += std::to_string(row * row % 7) + ".1," + std::to_string(row / 200) + ".7\n";
  }
  write_bytes(at("table.csv"), table);
  expect_same(run("kmeans", {"--input", "table.csv", "--set", "k=9", "--set", "starts=2"}), "k.csv",
              {4});
}

TEST_F(OnRanks, AnEmptyClusterGetsTheFarthestPointOfAnyRank) {
  // The starts draw from a third of the rows, and so miss most of the seven that stand out.
  std::string table;
  for (int row = 1; row <= 100'000; ++row) {
    table += std::to_string(row % 14'000 == 0 ? row : 0) + ",1\n";
  }
  write_bytes(at("table.csv"), table);
  expect_same(run("kmeans", {"--input", "table.csv", "--set", "k=8", "--set", "starts=1"}), "k.csv",
              {3});
  EXPECT_EQ(printed().at("runs").at(0).at("metrics").at("clusters"), 8);
}

TEST_F(OnRanks, ClassifyGivesTheMapOfOneProcess) {
  expect_same(on_scene("classify", {"--set", "model=svm", "--set", "window=3", "--set",
                                    "train-share=0.3", "--set", "components=4"}),
              "map.npy", {1, 2, 3});
  expect_same(on_scene("classify",
                       {"--set", "model=cube-cnn", "--set", "steps=5", "--set", "train-share=0.3"}),
              "map.npy", {2});
}

TEST_F(OnRanks, TwoRanksShareAGpu) {
  if (cagtp({"run", "round-trip", "--device", "cuda:0", "--mode", "queue", "--repeats", "1"}) !=
      0) {
    GTEST_SKIP() << "There is no GPU";
  }
  expect_same(
      on_scene("kmeans", {"--set", "k=5", "--set", "starts=2", "--trace", "t.cagtp"}, "cuda:0"),
      "map.npy", {2});
  ASSERT_EQ(cagtp({"stats", "t.cagtp", "--json"}), 0);
  EXPECT_EQ(printed().at("gpus").size(), 2U);
  expect_same(on_scene("classify", {"--set", "steps=5", "--set", "train-share=0.3"}, "cuda:0"),
              "map.npy", {2});
}

TEST_F(OnRanks, OneTraceHoldsEveryRanksTasksAndCalls) {
  ASSERT_EQ(launch(on(2, on_scene("kmeans", {"--set", "k=3", "--set", "starts=1", "--trace",
                                             "t.cagtp", "--json"})))
                .wait(),
            0)
      << said();
  const nlohmann::json run = printed().at("runs").at(0);
  std::set<std::uint64_t> ids;
  std::set<int> devices;
  trace::read_file(at("t.cagtp"), [&](const trace::Event& event) {
    if (const auto* tasks = std::get_if<trace::Tasks>(&event)) {
      for (const trace::TaskRecord& task : tasks->records) {
        ids.insert(task.id);
        devices.insert(task.device);
      }
    }
  });
  EXPECT_EQ(ids.size(), run.at("tasks"));
  EXPECT_EQ(devices, (std::set{0, 1}));
  ASSERT_EQ(cagtp({"stats", "t.cagtp", "--json"}), 0) << said();
  // Calls match only where they overlap, so this needs both ranks on one clock.
  EXPECT_EQ(printed().at("runs").at(0).at("collectives").size(),
            run.at("metrics").at("iterations"));
}

TEST_F(OnRanks, ARankThatFailsNamesItselfAndTheCause) {
  // A value that only the last rank reads.
  std::string scene = read_bytes(at("scene.npy"));
  const float huge = 1e30F;
  scene.replace(scene.size() - 8, 4, reinterpret_cast<const char*>(&huge), 4);
  write_bytes(at("scene.npy"), scene);
  const int status = launch(on(2, on_scene("kmeans", {}))).wait();
  EXPECT_EQ(WEXITSTATUS(status), 2);
  EXPECT_NE(said().find("cagtp: Rank 1 on "), std::string::npos) << said();
  EXPECT_NE(said().find("holds the value 1e+30"), std::string::npos) << said();
}

TEST_F(OnRanks, ARankThatDiesEndsTheJobAndEarlierOutputsStay) {
  write_bytes(at("map.npy"), "earlier");
  write_bytes(at("t.cagtp"), "earlier");
  const auto before = files();
  const Command words = on_scene("kmeans", {"--set", "stop=never", "--set", "iterations=100000",
                                            "--output", "map.npy", "--trace", "t.cagtp"});
  Command programs{"-n",
                   "2",
                   "sh",
                   "-c",
                   R"(echo $$ > "$0$OMPI_COMM_WORLD_RANK"; exec "$@")",
                   aside("pid"),
                   beside("cagtp")};
  programs.insert(programs.end(), words.begin(), words.end());
  ChildProcess job = launch(programs);
  ASSERT_TRUE(eventually([&] { return files().size() > before.size(); })) << said();
  kill(std::stoi(read_bytes(aside("pid1"))), SIGKILL);
  EXPECT_NE(job.wait(), 0);
  EXPECT_NE(said().find("rank 1"), std::string::npos) << said();
  EXPECT_NE(said().find("signal 9"), std::string::npos) << said();
  EXPECT_TRUE(files() == before);
}

TEST_F(OnRanks, RanksWithDifferentArgumentsAreRefusedUnlessEachRunsAlone) {
  const auto both = [&](const Command& more) {
    Command programs;
    for (const std::string k : {"2", "3"}) {
      Command one = on(1, on_scene("kmeans", {"--set", "k=" + k, "--output", k + ".npy"}));
      one.insert(one.end(), more.begin(), more.end());
      programs.insert(programs.end(), one.begin(), one.end());
      programs.emplace_back(":");
    }
    programs.pop_back();
    return launch(programs).wait();
  };
  EXPECT_NE(both({}), 0);
  EXPECT_NE(said().find("different arguments"), std::string::npos) << said();
  EXPECT_EQ(both({"--alone"}), 0) << said();
  EXPECT_NE(read_bytes(at("2.npy")), read_bytes(at("3.npy")));
}

}  // namespace
}  // namespace cagtp::test
