#include <cstdlib>
#include <map>
#include <string>
#include <vector>

#include <fcntl.h>
#include <gtest/gtest.h>
#include <nlohmann/json.hpp>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include "engine/data/scene.hpp"
#include "engine/trace/stream.hpp"
#include "tests/support/files.hpp"

namespace cagtp::test {
namespace {

using Json = nlohmann::json;
using Words = std::vector<std::string>;

class CommandLine : public testing::Test {
 protected:
  struct Result {
    int status = -1;
    std::string out;
    std::string err;
  };

  [[nodiscard]] std::string file(const std::string& name) const { return folder_.path() / name; }

  [[nodiscard]] Result cagtp(Words words, const std::string& input = {}) const {
    write_bytes(file("in"), input);
    words.insert(words.begin(), beside("cagtp"));
    std::vector<char*> arguments;
    for (auto& word : words) {
      arguments.push_back(word.data());
    }
    arguments.push_back(nullptr);
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions, 0, file("in").c_str(), O_RDONLY, 0);
    posix_spawn_file_actions_addopen(&actions, 1, file("out").c_str(), O_WRONLY | O_CREAT | O_TRUNC,
                                     0600);
    posix_spawn_file_actions_addopen(&actions, 2, file("err").c_str(), O_WRONLY | O_CREAT | O_TRUNC,
                                     0600);
    pid_t child = 0;
    int status = -1;
    if (posix_spawn(&child, arguments[0], &actions, nullptr, arguments.data(), environ) == 0) {
      waitpid(child, &status, 0);
    }
    posix_spawn_file_actions_destroy(&actions);
    return {WIFEXITED(status) ? WEXITSTATUS(status) : -1, read_bytes(file("out")),
            read_bytes(file("err"))};
  }

  [[nodiscard]] Json json(Words words) const {
    words.emplace_back("--json");
    const Result result = cagtp(words);
    EXPECT_EQ(result.status, 0) << result.err;
    return Json::parse(result.out);
  }

 private:
  TemporaryFolder folder_;
};

TEST_F(CommandLine, ReleasedModelsGiveTheResultsThatTheyGaveThen) {
  const auto data = shared_data();
  if (!data) {
    GTEST_SKIP() << "CAGTP_TEST_DATA is not set";
  }
  const auto metrics = [&](const char* experiment, const char* model, const char* input,
                           const char* labels = nullptr) {
    Words words{"run",         experiment, "--device",
                "cpu:2",       "--mode",   "queue",
                "--repeats",   "1",        "--input",
                *data / input, "--set",    "load=" + (*data / "released" / model).string()};
    if (labels != nullptr) {
      words.insert(words.end(), {"--labels", *data / labels});
    }
    return json(words)["runs"][0]["metrics"];
  };
  const Json potsdam = metrics("classify", "potsdam.model", "scenes/potsdam/tile.tif",
                               "scenes/potsdam/tile_labels.tif");
  EXPECT_EQ(potsdam["test_pixels"], 290);
  EXPECT_DOUBLE_EQ(potsdam["accuracy"].get<double>(), 157.0 / 290);
  const Json salinas = metrics("classify", "salinas.model", "scenes/SalinasA_corrected.mat",
                               "scenes/SalinasA_gt.mat");
  EXPECT_EQ(salinas["test_pixels"], 4813);
  EXPECT_DOUBLE_EQ(salinas["accuracy"].get<double>(), 4776.0 / 4813);
  EXPECT_DOUBLE_EQ(metrics("svm", "guide.model", "libsvm/svmguide1.t")["accuracy"].get<double>(),
                   0.9615);
}

TEST_F(CommandLine, ChromeJsonIsInspectedSummedUpAndExportedInPart) {
  write_bytes(file("t.json"), R"([{"ph":"X","ts":5,"dur":1},{"ph":"X","ts":9,"dur":1})");
  EXPECT_EQ(json({"inspect", file("t.json")})["kind"], "trace");
  EXPECT_EQ(json({"stats", file("t.json")})["oddities"]["no_closing_bracket"], 1);
  ASSERT_EQ(cagtp({"export", file("t.json"), "-o", file("u.json"), "--from", "2us"}).status, 0);
  EXPECT_EQ(json({"stats", file("u.json")})["slices"], 1);
  EXPECT_EQ(cagtp({"export", file("t.json"), "-o", file("u.json"), "--to", "2"}).status, 2);
}

TEST_F(CommandLine, RecordPassesArgumentsOutputAndStatusOnUnchanged) {
  EXPECT_EQ(cagtp({"record", "-o", file("train.py"), "--", "true"}).status, 2);
  const Result result = cagtp({"record", "-o", file("r.cagtp"), "--", "sh", "-c",
                               R"(echo "$@"; exit 5)", "sh", "[a,b]", "--help"});
  if (result.err.find("needs libcagtp_record.so") != std::string::npos) {
    GTEST_SKIP() << "This build has no CUPTI";
  }
  EXPECT_EQ(result.status, 5);
  EXPECT_EQ(result.out, "[a,b] --help\n");
}

TEST_F(CommandLine, RunTraceStatsAndExportAgree) {
  const Json run = json({"run", "kmeans", "--device", "cpu:2", "--mode", "queue,grid", "--set",
                         "k=4", "--set", "starts=1", "--set", "iterations=5", "--repeats", "1",
                         "--trace", file("a b.cagtp"), "--output", file("map.npy")});
  EXPECT_EQ(run["experiment"], "kmeans");
  EXPECT_EQ(run["device"], "cpu:2");
  EXPECT_EQ(run["parameters"]["k"], 4);
  ASSERT_EQ(run["runs"].size(), 2);
  int tasks = 0;
  for (const Json& mode : run["runs"]) {
    EXPECT_EQ(mode["verified"], true);
    EXPECT_GT(mode["seconds"], 0);
    EXPECT_EQ(mode["metrics"]["inertia"], run["runs"][0]["metrics"]["inertia"]);
    tasks += mode["tasks"].get<int>();
  }

  const Json stats = json({"stats", file("a b.cagtp")});
  EXPECT_EQ(stats["tasks"], tasks);
  EXPECT_EQ(stats["dropped"], 0);
  for (const Json& traced : stats["runs"]) {
    const Json& workers = traced["workers"];
    const auto part = [&](const char* key) { return workers[key].get<std::int64_t>(); };
    EXPECT_GT(part("running_ns"), 0);
    EXPECT_EQ(part("running_ns") + part("dependency_ns") + part("host_ns") + part("dispatch_ns"),
              part("whole_ns"));
    EXPECT_LE(traced["critical_path"]["lower_bound_ns"], part("whole_ns") / part("count"));
  }
  const Json against = json({"stats", file("a b.cagtp"), "--against", file("a b.cagtp")});
  EXPECT_EQ(against["differences"].size(), stats["runs"].size());
  EXPECT_EQ(against["differences"][0]["durations"][0]["change_ns"], 0);
  ASSERT_EQ(cagtp({"export", file("a b.cagtp"), "-o", file("a.json")}).status, 0);
  const Json events = Json::parse(read_bytes(file("a.json")))["traceEvents"];
  EXPECT_EQ(
      std::ranges::count_if(events, [](const Json& e) { return e.value("cat", "") == "task"; }),
      tasks);

  const Json map = json({"inspect", file("map.npy")});
  EXPECT_EQ(map["shape"][0], 145);
  EXPECT_EQ(map["shape"][1], 145);

  const std::string whole = read_bytes(file("a b.cagtp"));
  write_bytes(file("cut.cagtp"), whole.substr(0, whole.size() - 5));
  const Result cut = cagtp({"stats", file("cut.cagtp"), "--json"});
  EXPECT_EQ(cut.status, 0);
  EXPECT_EQ(Json::parse(cut.out)["tasks"], tasks);
  EXPECT_NE(cut.err, "");
}

TEST_F(CommandLine, EveryListedExperimentRunsWithNoFlags) {
  const Json listed = json({"list"})["experiments"];
  EXPECT_GE(listed.size(), 6);
  for (const Json& experiment : listed) {
    // Those take minutes here, and have tests of their own on smaller work.
    if (experiment["long_runs"] == true) {
      continue;
    }
    const Json run = json({"run", experiment["name"], "--repeats", "1"});
    EXPECT_GE(run["runs"].size(), 3) << experiment["name"];
    EXPECT_GT(run["comparison"]["speedup"], 0) << experiment["name"];
  }
}

TEST_F(CommandLine, SaysOnceWhyItRunsOnTheCpu) {
  setenv("CUDA_VISIBLE_DEVICES", "", 1);
  const Result result = cagtp({"run", "round-trip", "--set", "tasks=3", "--json"});
  const Json devices = json({"devices"});
  unsetenv("CUDA_VISIBLE_DEVICES");
  EXPECT_EQ(Json::parse(result.out)["device"], "cpu");
  EXPECT_EQ(result.err,
            "cagtp: " + devices["no_gpu"].get<std::string>() + " Running on the cpu device.\n");
  EXPECT_EQ(devices["devices"][0]["id"], "cpu");
}

TEST_F(CommandLine, BenchGivesSecondsByCaseAndMode) {
  const Json bench = json({"bench", "round-trip", "--device", "cpu:1", "--mode", "direct,streams"});
  const Json& seconds = bench["cases"]["round-trip"];
  EXPECT_EQ(seconds.size(), 2);
  EXPECT_DOUBLE_EQ(bench["ratios"]["round-trip"]["ratio"].get<double>(),
                   seconds["streams"].get<double>() / seconds["direct"].get<double>());
  EXPECT_TRUE(bench["commit"].is_string());
}

TEST_F(CommandLine, BadUsageOrInputExitsWith2AndNamesTheCause) {
  write_bytes(file("text.mat"), "not a matrix");
  write_bytes(file("old.cagtp"), "kept");
  write_bytes(file("raw.hdr"), "ENVI\n");
  data::write_class_map(file("tiny.npy"), {2, 2, {1, 2, 3, 4}});
  for (const auto& [words, cause] : std::vector<std::pair<Words, std::string>>{
           {{}, "Subcommands"},
           {{"run", "kmaens"}, "kmeans"},
           {{"run", "chain", "--mode", "fast"}, "double-slot"},
           {{"run", "chain", "--device", "cpu", "--mode", "graph"}, "need a GPU"},
           {{"run", "chain", "--device", "cuda:77"}, "no cuda:77"},
           {{"run", "chain", "--set", "tasks"}, "NAME=VALUE"},
           {{"run", "chain", "--input", file("tiny.npy")}, "no use for --input"},
           {{"run", "kmeans", "--input", file("text.mat")}, "text.mat"},
           {{"run", "kmeans", "--labels", file("tiny.npy")}, "145"},
           {{"run", "kmeans", "--input", file("tiny.npy"), "--labels", file("tiny.npy"), "--trace",
             file("old.cagtp")},
            "only 4"},
           {{"run", "kmeans", "--input", file("tiny.npy"), "--output", file("tiny.npy")},
            "an input"},
           {{"run", "kmeans", "--output", file("map.doc")}, ".npy"},
           {{"run", "kmeans", "--input", file("raw.dat"), "--output", file("raw.img")},
            "raw.hdr is an input"},
           {{"run", "chain", "--split", file("tiny.npy")}, "no use for --split"},
           {{"bench", "dispatch", "--set", "tasks=5"}, "no parameter 'tasks'"},
           {{"stats", file("text.mat")}, "text.mat"}}) {
    const Result result = cagtp(words);
    EXPECT_EQ(result.status, 2) << cause;
    EXPECT_NE(result.err.find(cause), std::string::npos) << result.err;
  }
  EXPECT_EQ(read_bytes(file("old.cagtp")), "kept");
}

TEST_F(CommandLine, TableIsReadScoredAndSaved) {
  write_bytes(file("train.csv"), "Pets\nkind;x;y\ncat;0;0,5\ncat;0,5;0\ndog;4;4,5\ndog;4,5;4\n");
  write_bytes(file("test.csv"), "y,x,kind\n4,4,dog\n0,0,cat\n0,0.5,dog\n");
  const Json table = json({"inspect", file("train.csv")});
  EXPECT_EQ(table["kind"], "table");
  EXPECT_EQ(table["shape"], (Json{4, 2}));
  EXPECT_EQ(table["sum"], 18);

  const Result run =
      cagtp({"run", "svm", "--device", "cpu:2", "--mode", "grid", "--repeats", "1", "--input",
             file("train.csv"), "--test", file("test.csv"), "--set", "label=kind", "--output",
             file("a.model"), "--output", file("a.csv"), "--json"});
  ASSERT_EQ(run.status, 0) << run.err;
  EXPECT_NE(run.err.find("Row 1 was passed over"), std::string::npos) << run.err;
  const Json result = Json::parse(run.out);
  EXPECT_DOUBLE_EQ(result["runs"][0]["metrics"]["accuracy"].get<double>(), 2.0 / 3);
  EXPECT_TRUE(result["tables"].contains("Accuracy by class"));
  EXPECT_EQ(result["heat_maps"]["Confusion matrix"]["values"], (Json{1, 0, 1, 1}));
  EXPECT_NE(read_bytes(file("a.model")), "");
  EXPECT_NE(read_bytes(file("a.csv")).find("dog"), std::string::npos);

  const Words load{"run", "svm",     "--device",       "cpu:2", "--repeats",
                   "1",   "--input", file("test.csv"), "--set", "load=" + file("a.model")};
  const Json parameters = json(load)["parameters"];
  EXPECT_EQ(parameters["load"], file("a.model"));
  const std::string text = cagtp(load).out;
  EXPECT_NE(text.find("every mode\naccuracy          0.666667\n"), std::string::npos) << text;
  EXPECT_NE(text.find("Confusion matrix"), std::string::npos) << text;
}

TEST_F(CommandLine, ServeAnswersABadLineAndEndsWithItsInput) {
  const Result result = cagtp({"serve"}, "\r\nhello\n");
  EXPECT_EQ(result.status, 0);
  trace::Decoder decoder;
  decoder.feed(result.out);
  std::vector<trace::Done> answers;
  while (const auto event = decoder.next()) {
    if (const auto* done = std::get_if<trace::Done>(&*event)) {
      answers.push_back(*done);
    }
  }
  ASSERT_EQ(answers.size(), 1);
  EXPECT_EQ(answers[0].status, trace::Done::Status::bad_input);
}

}  // namespace
}  // namespace cagtp::test
