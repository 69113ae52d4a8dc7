#include <set>

#include "engine/data/scene.hpp"
#include "engine/trace/detail/payload.hpp"
#include "engine/trace/file.hpp"
#include "engine/trace/privacy.hpp"
#include "tests/app/user.hpp"

namespace cagtp::test {
namespace {

using Role = trace::Image::Role;

class Sharing : public User {
 protected:
  struct Contents {
    std::string bytes;  // of all events, unpacked
    std::set<Role> pictures;
    std::set<std::string> plots;
    bool scatter = false;
    bool tasks = false;
    bool compared = false;
    bool lacks_data = false;

    [[nodiscard]] bool holds(const char* text) const { return bytes.find(text) != bytes.npos; }
  };

  [[nodiscard]] Contents traced(const std::string& experiment, Command more) const {
    more.insert(more.end(), {"--trace", "t.cagtp"});
    EXPECT_EQ(cagtp(run(experiment, more)), 0) << said();
    Contents found;
    trace::read_file(at("t.cagtp"), [&](const trace::Event& event) {
      trace::detail::to_payloads(
          event, [&](std::uint16_t /*type*/, std::string_view bytes) { found.bytes += bytes; });
      if (const auto* image = std::get_if<trace::Image>(&event)) {
        found.pictures.insert(image->role);
      } else if (const auto* plot = std::get_if<trace::Plot>(&event)) {
        found.plots.insert(plot->title);
      } else if (const auto* begin = std::get_if<trace::RunBegin>(&event)) {
        found.lacks_data = trace::lacks_data(*begin);
      }
      found.scatter = found.scatter || std::holds_alternative<trace::Scatter>(event);
      found.tasks = found.tasks || std::holds_alternative<trace::Tasks>(event);
      found.compared = found.compared || std::holds_alternative<trace::Comparison>(event);
    });
    return found;
  }

  static Command quick(Command more) {
    more.insert(more.end(), {"--set", "k=2", "--set", "starts=1", "--set", "iterations=2"});
    return more;
  }
};

TEST_F(Sharing, ATablesCellsNamesAndClassesGoInOnlyWhenAskedFor) {
  std::string table = "salary,absences,diagnosis\n";
  for (int row = 0; row < 12; ++row) {
    table += std::to_string(738211 + 17 * row * row) + ',' + std::to_string(row % 2 * 9 + row % 3) +
             (row % 2 == 0 ? ",asthma\n" : ",migraine\n");
  }
  write_bytes(at("staff.csv"), table);
  const Contents safe = traced("svm", {"--input", "staff.csv", "--set", "scale=standard"});
  const Contents whole =
      traced("svm", {"--input", "staff.csv", "--set", "scale=standard", "--with-data"});
  for (const char* secret : {"738211", "salary", "diagnosis", "asthma", "migraine"}) {
    EXPECT_FALSE(safe.holds(secret)) << secret;
    EXPECT_TRUE(whole.holds(secret)) << secret;
  }
  EXPECT_TRUE(safe.holds("staff.csv") && safe.tasks && safe.compared && safe.lacks_data);
  EXPECT_FALSE(safe.scatter);
  EXPECT_TRUE(whole.scatter && !whole.lacks_data);
}

TEST_F(Sharing, ASceneLeavesNoPictureButItsCurvesStay) {
  data::write_class_map(at("scene.npy"), {2, 3, {1, 2, 3, 70, 80, 90}});
  data::write_class_map(at("truth.npy"), {2, 3, {1, 1, 1, 2, 2, 2}});
  const Contents safe = traced("kmeans", quick({"--input", "scene.npy", "--labels", "truth.npy"}));
  EXPECT_EQ(safe.pictures, std::set<Role>{});
  EXPECT_EQ(safe.plots, std::set<std::string>{"Inertia"});
  EXPECT_EQ(
      traced("kmeans", quick({"--input", "scene.npy", "--labels", "truth.npy", "--with-data"}))
          .pictures,
      (std::set{Role::scene, Role::truth, Role::map}));
}

TEST_F(Sharing, TheBuiltInSceneStaysButNotTheUsersLabelsOfIt) {
  const Contents built_in = traced("kmeans", quick({}));
  EXPECT_EQ(built_in.pictures, (std::set{Role::scene, Role::truth, Role::map}));
  EXPECT_FALSE(built_in.lacks_data);
  data::write_class_map(at("survey.npy"), data::sample_ground_truth());
  EXPECT_EQ(traced("kmeans", quick({"--labels", "survey.npy"})).pictures, std::set{Role::scene});
}

TEST_F(Sharing, AGeneratedMatrixStaysAndTheUsersDoesNot) {
  write_bytes(at("k.mtx"), "%%MatrixMarket matrix coordinate real general\n2 2 2\n1 1 6\n2 2 7\n");
  const Contents own = traced("cg", {"--input", "k.mtx"});
  EXPECT_EQ(own.pictures, std::set<Role>{});
  EXPECT_TRUE(own.plots.contains("Residual"));
  EXPECT_EQ(traced("cg", {"--set", "n=64"}).pictures, std::set{Role::sparsity});
}

TEST(Redaction, LeavesOutASpectrumANoticeAndWhatACheckQuotes) {
  trace::Redactor redactor;
  const trace::Plot spectrum{.title = "Spectrum"};
  EXPECT_TRUE(redactor.redact(spectrum));
  EXPECT_TRUE(redactor.redact(trace::Dataset{.name = "mine.tif"}));
  EXPECT_FALSE(redactor.redact(spectrum));
  EXPECT_FALSE(redactor.redact(trace::Notice{.text = "Row 3 holds 51.5"}));
  const auto comparison = std::get<trace::Comparison>(
      redactor.redact(trace::Comparison{.modes = {{.problem = "51.5"}}, .reason = "51.5"})
          .value_or(trace::Heartbeat{}));
  EXPECT_EQ((comparison.reason + comparison.modes.at(0).problem).find("51.5"), std::string::npos);
}

}  // namespace
}  // namespace cagtp::test
