#include "engine/service/session.hpp"

#include "engine/experiments/registry.hpp"
#include "tests/pool/fixture.hpp"
#include "tests/support/files.hpp"

namespace cagtp::test {
namespace {

using Verb = trace::Request::Verb;
using Outcome = trace::Done::Status;

class Serving : public testing::Test {
 protected:
  ~Serving() override { session_.close(); }

  std::uint64_t ask(Verb verb, const trace::Settings& settings = {}, trace::Region region = {}) {
    session_.accept({++requests_, verb, settings, region});
    return requests_;
  }

  template <class Condition>
  bool eventually(Condition condition) {
    for (int tries = 0; tries < 6000 && !condition(); ++tries) {
      std::this_thread::sleep_for(10ms);
      session_.insist();
    }
    return condition();
  }

  trace::Done done(std::uint64_t request) {
    trace::Done found{.message = "no answer"};
    eventually([&] {
      for (const auto& each : events_.of<trace::Done>()) {
        found = each.request == request ? each : found;
      }
      return found.request == request;
    });
    EXPECT_EQ(found.request, request);
    return found;
  }

  bool compares(const std::string& mode) {
    return eventually([&] {
      const auto all = events_.of<trace::Comparison>();
      return !all.empty() && all.back().pool == mode;
    });
  }

  Events events_;
  service::Session session_{experiments::built_in(), events_};
  std::uint64_t requests_ = 0;
  std::jthread thread_{[this] { session_.serve(); }};
  trace::Settings small_{
      .experiment = "stencil", .device = "cpu:2", .parameters = {{"tasks", "264"}}};
};

TEST_F(Serving, LoopChangesModeWithoutEnding) {
  const auto loop = ask(Verb::loop, small_);
  ASSERT_TRUE(compares("queue"));

  // One is refused at once, the other only when the pool is opened.
  trace::Settings bad = small_;
  bad.mode = "fastest";
  EXPECT_EQ(done(ask(Verb::set, bad)).status, Outcome::bad_input);
  bad.mode = "direct";
  bad.parameters["sms"] = "9";
  EXPECT_EQ(done(ask(Verb::set, bad)).status, Outcome::ok);
  ASSERT_TRUE(eventually([&] { return !events_.of<trace::Notice>().empty(); }));
  EXPECT_NE(events_.of<trace::Notice>()[0].text.find("9 SMs"), std::string::npos);

  small_.mode = "double-slot";
  EXPECT_EQ(done(ask(Verb::set, small_)).status, Outcome::ok);
  ASSERT_TRUE(compares("double-slot"));
  const auto runs = events_.of<trace::RunBegin>();
  EXPECT_TRUE(runs[0].pool && !runs[1].pool && runs[0].pass == runs[1].pass);

  // The passes that follow are traced, and keep the times of the first.
  const std::size_t before = events_.of<trace::Comparison>().size();
  ASSERT_TRUE(eventually([&] { return events_.of<trace::Comparison>().size() > before + 3; }));
  EXPECT_GE(events_.of<trace::RunBegin>().size(), runs.size() + 6);
  EXPECT_EQ(events_.of<trace::Comparison>().at(before + 2),
            events_.of<trace::Comparison>().at(before));

  const auto behind = ask(Verb::describe);
  EXPECT_EQ(done(ask(Verb::stop)).status, Outcome::ok);
  EXPECT_EQ(done(loop).status, Outcome::stopped);
  EXPECT_EQ(done(behind).status, Outcome::stopped);
}

TEST_F(Serving, LoopGoesBackToSettingsWhoseFirstPassWasInterrupted) {
  const auto loop = ask(Verb::loop, small_);
  ASSERT_TRUE(compares("queue"));
  trace::Settings endless = small_;
  endless.mode = "direct";
  endless.parameters = {{"tasks", "500000"}, {"task-us", "5000"}};
  const auto slow = ask(Verb::set, endless);
  ASSERT_TRUE(eventually([&] { return events_.of<trace::RunBegin>().back().mode == "direct"; }));
  small_.parameters["sms"] = "9";
  const auto refused = ask(Verb::set, small_);
  const std::vector<trace::Adopted> expected{{loop}, {slow}, {refused}, {slow}};
  EXPECT_TRUE(eventually([&] { return events_.of<trace::Adopted>() == expected; }));
}

TEST_F(Serving, LoopTakesOnlyTheChangesThatFollowItsRequest) {
  trace::Settings other = small_;
  other.mode = "direct";
  ask(Verb::set, other);
  const auto first = ask(Verb::loop, small_);
  ASSERT_TRUE(compares("queue"));
  ask(Verb::stop);
  ask(Verb::loop, small_);
  const auto change = ask(Verb::set, other);
  ASSERT_TRUE(compares("direct"));
  EXPECT_EQ(events_.of<trace::Adopted>().front().request, first);
  EXPECT_EQ(events_.of<trace::Adopted>().back().request, change);
}

TEST_F(Serving, StopEndsALongRunAndTheNextOneWorks) {
  trace::Settings endless = small_;
  endless.parameters = {{"tasks", "500000"}, {"task-us", "5000"}};
  const auto run = ask(Verb::run, endless);
  ASSERT_TRUE(eventually([&] { return !events_.tasks().empty(); }));
  ask(Verb::stop);
  EXPECT_EQ(done(run).status, Outcome::stopped);
  EXPECT_EQ(events_.of<trace::RunEnd>().size(), 1);
  EXPECT_EQ(done(ask(Verb::run, small_)).status, Outcome::ok);
}

TEST_F(Serving, BadFileIsNamedAndTheSceneStillAnswers) {
  const auto refused =
      done(ask(Verb::preview, {.experiment = "kmeans", .input = "/no/such/scene.mat"}));
  EXPECT_EQ(refused.status, Outcome::bad_input);
  EXPECT_NE(refused.message.find("scene.mat"), std::string::npos);

  EXPECT_EQ(done(ask(Verb::region, {.experiment = "kmeans"}, {72, 48, 1, 1})).status, Outcome::ok);
  const auto spectrum = events_.of<trace::Plot>().at(0).series.at(0).y;
  ASSERT_EQ(spectrum.size(), 200);
  EXPECT_EQ(spectrum[1], 3995);  // as SciPy reads that pixel
  EXPECT_EQ(done(ask(Verb::region, {.experiment = "kmeans"}, {145, 0, 1, 1})).status,
            Outcome::bad_input);
}

TEST_F(Serving, PixelIsShownBesideItsClassAndBandsAreChosen) {
  const trace::Settings scene{.experiment = "kmeans"};
  ASSERT_EQ(done(ask(Verb::region, scene, {0, 0, 1, 1})).status, Outcome::ok);
  EXPECT_EQ(events_.of<trace::Plot>().at(0).series.at(1).name, "mean of Corn-mintill");
  EXPECT_NE(events_.of<trace::Plot>().at(0).note.find("830 pixels"), std::string::npos);

  session_.accept(
      {.id = 8, .verb = Verb::picture, .settings = scene, .composite = {7, 7, 200, 0.25}});
  ASSERT_EQ(done(8).status, Outcome::ok);
  const trace::Image picture = events_.of<trace::Image>().at(0);
  EXPECT_EQ(picture.caption, "Bands 7, 7 and 200");
  const auto white = static_cast<double>(std::ranges::count(picture.pixels, 255));
  EXPECT_NEAR(white / static_cast<double>(picture.pixels.size()), 0.25, 0.02);
  session_.accept({.id = 9, .verb = Verb::picture, .settings = scene, .composite = {201}});
  EXPECT_NE(done(9).message.find("1 to 200"), std::string::npos);
}

TEST_F(Serving, TableIsPreviewedAsItWasRead) {
  const TemporaryFolder folder;
  write_bytes(folder.path() / "a.csv", "x;y;kind\n1,5;2;cat\n3;4;dog\n");
  ASSERT_EQ(
      done(ask(Verb::preview, {.experiment = "svm", .input = folder.path() / "a.csv"})).status,
      Outcome::ok);
  EXPECT_EQ(events_.of<trace::Table>().at(0).rows.at(0),
            (std::vector<std::string>{"cat", "1.5", "2"}));
  EXPECT_EQ(events_.of<trace::Scatter>().at(0).x, (std::vector<double>{1.5, 3}));
}

TEST_F(Serving, RunUsesAModelFileAsItIsNow) {
  const TemporaryFolder folder;
  write_bytes(folder.path() / "rows", "1 1:1\n2 1:-1\n");
  const auto accuracy_with = [&](const std::string& vector) {
    write_bytes(folder.path() / "a.model",
                "svm_type c_svc\nkernel_type linear\nnr_class 2\ntotal_sv 1\nrho 0\nlabel 1 2\n"
                "nr_sv 1 0\nSV\n1 " +
                    vector + '\n');
    const auto run = ask(Verb::run, {.experiment = "svm",
                                     .device = "cpu:1",
                                     .against = "none",
                                     .input = folder.path() / "rows",
                                     .parameters = {{"load", folder.path() / "a.model"}}});
    EXPECT_EQ(done(run).message, "");
    return events_.of<trace::Comparison>().back().modes.at(0).metrics.at("accuracy");
  };
  EXPECT_EQ(accuracy_with("1:1"), 1);
  EXPECT_EQ(accuracy_with("1:-1"), 0);
}

TEST_F(Serving, ResultIsSavedAfterOneStep) {
  const TemporaryFolder folder;
  const auto save = [&] {
    session_.accept({.id = ++requests_, .verb = Verb::save, .path = folder.path() / "map.npy"});
    return done(requests_);
  };
  EXPECT_EQ(save().status, Outcome::bad_input);
  ask(Verb::step,
      {.experiment = "kmeans", .device = "cpu:2", .parameters = {{"k", "2"}, {"starts", "1"}}});
  ASSERT_EQ(save().message, "");
  EXPECT_EQ(data::read_scene(folder.path() / "map.npy").pixels(), 145 * 145);
}

}  // namespace
}  // namespace cagtp::test
