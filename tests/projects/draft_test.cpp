#include "engine/experiments/registry.hpp"
#include "engine/trace/protocol/requests.hpp"
#include "tests/support/fields.hpp"

namespace cagtp::experiments {
namespace {

using Verb = trace::Request::Verb;

class Drafts : public test::OnEachDevice {
 protected:
  /// The ids that the draft gives its pixels; none if it sends no map.
  std::vector<int> drafted(Verb verb, const trace::Region& region,
                           const test::Values& values = {}) {
    test::Events events;
    Interrupt never;
    const RunConfig config{built_in(),
                           {.experiment = "classify", .device = GetParam(), .parameters = values}};
    config.experiment->draft(
        {config.device, config.parameters, &dataset, events, never, *config.experiment},
        {.verb = verb, .region = region});
    std::vector<int> ids;
    for (const trace::Image& image : events.of<trace::Image>()) {
      for (std::size_t p = 0; image.role == trace::Image::Role::map && p < image.pixels.size();
           ++p) {
        ids.push_back(std::stoi(image.classes.at(image.pixels[p])));
      }
    }
    return ids;
  }

  Dataset dataset = test::fields();
};

TEST_P(Drafts, MapTheirRegionAlone) {
  const std::vector ids{1, 10, 10, 10, 10, 10, 10, 300};
  EXPECT_EQ(drafted(Verb::draft, {0, 5, 1, 8}), ids);
  EXPECT_EQ(drafted(Verb::refine, {0, 5, 1, 8}, {{"model", "svm"}}), ids);
  EXPECT_EQ(drafted(Verb::refine, {3, 8, 1, 2}, {{"steps", "200"}, {"window", "3"}}),
            GetParam().starts_with("cuda") ? std::vector(2, 10) : std::vector<int>{});
  EXPECT_THROW(drafted(Verb::draft, {0, 5, 1, 14}), InputError);
}

TEST_P(Drafts, OfALargeRegionTakeEveryNthPixel) {
  dataset = test::fields(0, 4000);
  const std::vector<int> ids = drafted(Verb::draft, {0, 1, 4000, 17});
  ASSERT_EQ(ids.size(), 2000 * 9);
  EXPECT_EQ(std::vector(ids.end() - 9, ids.end()),
            (std::vector{1, 1, 1, 10, 10, 10, 300, 300, 300}));
}

TEST_P(Drafts, NeverTrainOnTestPixels) {
  for (std::size_t p = 0; p < dataset.scene.pixels(); ++p) {
    dataset.split.push_back(p % 18 < 12 ? 1 : 2);
  }
  EXPECT_EQ(std::ranges::count(drafted(Verb::draft, {0, 0, 12, 18}), 300), 0);
}

INSTANTIATE_TEST_SUITE_P(On, Drafts, test::both_devices, test::named_by_device);

}  // namespace
}  // namespace cagtp::experiments
