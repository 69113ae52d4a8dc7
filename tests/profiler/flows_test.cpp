#include <map>
#include <set>

#include <nlohmann/json.hpp>

#include "engine/profiler/export/export.hpp"
#include "engine/profiler/import/job.hpp"
#include "tests/profiler/trace_texts.hpp"

namespace cagtp::trace {
namespace {

class Flows : public test::WithFiles {
 protected:
  using Pairs = std::vector<std::pair<std::string, std::string>>;

  static std::string point(const std::string& phase, int id, int tid, int ts) {
    return R"({"cat":"c","name":"a flow","pid":1,"ph":)" + phase + R"(,"id":)" +
           std::to_string(id) + R"(,"tid":)" + std::to_string(tid) + R"(,"ts":)" +
           std::to_string(ts) + "}";
  }

  static std::string text() {
    using test::slice_text;
    return test::trace_text(
        {slice_text("x", "outer", 1, 10, 30), slice_text("x", "post", 1, 12, 4, R"("Queue":"IO")"),
         slice_text("x", "pass", 1, 50, 10, R"("size":128)", 4),
         slice_text("x", "take", 1, 70, 5, R"("size":1280)", 5),
         slice_text("cuda_runtime", "launch", 1, 80, 2, R"("correlation":9)"),
         slice_text("kernel", "work", 1, 90, 2, R"("correlation":9)", 7), point(R"("f")", 1, 5, 65),
         point(R"("s")", 1, 3, 13), point(R"("t")", 1, 4, 55), point(R"("s")", 2, 3, 20),
         point(R"("f","bp":"e")", 2, 4, 59), point(R"("s")", 3, 3, 80),
         point(R"("f","bp":"e")", 3, 7, 90), point(R"("s")", 4, 3, 45),
         R"({"ph":"X","name":"give","pid":1,"ts":100,"dur":1,"bind_id":"0x1","flow_out":true})",
         R"({"ph":"X","name":"get","pid":2,"ts":105,"dur":1,"bind_id":"0x1","flow_in":true})"});
  }

  static RunIndex index_of(const test::Gathered& gathered) {
    RunIndex run{gathered.all<RunBegin>().at(0)};
    for (const Spans& spans : gathered.all<Spans>()) {
      run.add(spans);
    }
    run.place_waiting();
    return run;
  }

  static Pairs arrows(const test::Gathered& gathered) {
    const RunIndex run = index_of(gathered);
    const Search all{run, ""};
    Pairs pairs;
    for (Item item = all.next({}, true); item.index() != 0; item = all.next(item, true)) {
      for (const Span& to : along_flows(run, std::get<Span>(item), true, 9)) {
        pairs.emplace_back(run.name_of(std::get<Span>(item)), run.name_of(to));
      }
    }
    return pairs;
  }

  const Pairs expected{{"outer", "pass"}, {"post", "pass"}, {"pass", "take"}, {"give", "get"}};
};

TEST_F(Flows, JoinTheSpansThatTheyTouchAndSurviveEveryExport) {
  const test::Gathered trace = open(text());
  EXPECT_EQ(arrows(trace), expected);
  EXPECT_EQ(trace.oddities().at("not_shown"), 1U);
  for (const char* name : {"a.json", "a.pftrace", "a.cagtp"}) {
    export_trace([&](const auto& consume) { std::ranges::for_each(trace.events, consume); },
                 folder.path() / name, {});
    EXPECT_EQ(arrows(test::Gathered{folder.path() / name}), expected) << name;
  }

  // Other viewers see them too, and the one from the call to its kernel.
  const auto exported = nlohmann::json::parse(test::read_bytes(folder.path() / "a.json"));
  std::map<int, std::vector<double>> times;
  for (const auto& event : exported.at("traceEvents")) {
    if (event.at("ph") == "s" || event.at("ph") == "f") {
      times[event.at("id")].push_back(event.at("ts"));
    }
  }
  std::set<std::vector<double>> ends;
  for (const auto& [id, both] : times) {
    ends.insert(both);
  }
  EXPECT_EQ(ends,
            (std::set<std::vector<double>>{{10, 50}, {12, 50}, {50, 70}, {80, 90}, {100, 105}}));
}

TEST_F(Flows, OfAJobsFilesStayApart) {
  test::Gathered job;
  open_traces({write("rank0.json", text()), write("rank1.json", text())},
              [&](Event event) { job.send(std::move(event)); });
  EXPECT_EQ(arrows(job).size(), 2 * expected.size());
}

TEST_F(Flows, ArgumentsAreSearched) {
  const RunIndex run = index_of(open(text()));
  for (const auto& [words, count] : std::map<std::string, std::uint64_t>{
           {"io", 1}, {"queue=Io", 1}, {"size=io", 0}, {"128", 1}, {"size=", 2}, {"a_flow#1", 2}}) {
    EXPECT_EQ(Search(run, words).count(), count) << words;
  }
  EXPECT_EQ(run.name_of(std::get<Span>(Search(run, "size=1280").next({}, true))), "take");
}

}  // namespace
}  // namespace cagtp::trace
