#include "engine/service/draft.hpp"

#include <algorithm>

#include "engine/harness/run_config.hpp"

namespace cagtp::service {
namespace {

/// A draft follows every stroke, so its remarks and its progress would be noise.
class PicturesOnly final : public trace::Sink {
 public:
  explicit PicturesOnly(trace::Sink& next) : next_{next} {}

  void send(trace::Event event) override {
    if (std::holds_alternative<trace::Image>(event)) {
      next_.send(std::move(event));
    }
  }

 private:
  trace::Sink& next_;
};

}  // namespace

void send_draft(const Registry& registry, const trace::Request& request, Datasets& datasets,
                trace::Sink& sink, Interrupt& interrupt) {
  const auto& all = registry.experiments();
  const auto drafter = std::ranges::find_if(all, [](auto& each) { return each.draft != nullptr; });
  if (drafter == all.end()) {
    throw InputError{"No experiment of this program drafts maps."};
  }
  trace::Settings settings = request.settings;
  if (plain_name(std::exchange(settings.experiment, drafter->info.name)) != drafter->info.name) {
    if (request.verb == trace::Request::Verb::refine) {
      return;
    }
    std::erase_if(settings.parameters, [&](const auto& given) {
      return std::ranges::none_of(drafter->info.parameters, [&](const ParameterInfo& info) {
        return info.affects_reading && info.name == plain_name(given.first);
      });
    });
  }
  if (registry.simulating(settings.device) != nullptr) {
    settings.device = "cpu";
  }
  const RunConfig config{registry, settings};
  const auto dataset = config.dataset(datasets);
  PicturesOnly pictures{sink};
  drafter->draft({config.device, config.parameters, dataset.get(), pictures, interrupt, *drafter},
                 request);
}

}  // namespace cagtp::service
