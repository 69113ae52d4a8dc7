#include "engine/experiments/classify/shared_map.hpp"

#include <optional>

#include "engine/harness/followers.hpp"

namespace cagtp::experiments::classification {
namespace {

/// Gives every rank all that mapping takes, to the bit. The bindings name every field, so that a
/// new one cannot be forgotten.
void share_model(const Ranks& ranks, Model& model) {
  const auto share = [&](auto&... fields) { (ranks.broadcast(fields), ...); };
  auto& [bands, kept, window, averaged, scaling, mean, axes, calibration] = model.preprocessing;
  share(bands, kept, window, averaged, scaling.origins, scaling.units, mean, axes,
        calibration.scale, calibration.offset, model.classes);
  if (ranks.any(model.network.has_value())) {
    auto& [architecture, weights] = model.network ? *model.network : model.network.emplace();
    share(architecture, weights);
  }
  if (ranks.any(model.machine.has_value())) {
    auto& [kernel, features, labels, counts, vectors, coefficients, rho] =
        model.machine ? *model.machine : model.machine.emplace();
    share(kernel, features, labels, counts, vectors, coefficients, rho);
  }
}

Map joined_rows(const Ranks& ranks, const Map& own) {
  const std::uint64_t tasks = ranks.reduced(own.tasks);
  return {ranks.gather(own.classes), ranks.gather(own.confidence), tasks, ranks.gather(own.spots)};
}

class MappingPart final : public Instance {
 public:
  explicit MappingPart(const Setup& setup) : setup_{setup} {}

  bool advance(Executor& executor) override {
    const Ranks& ranks = setup_.dataset->ranks;
    Model model;
    share_model(ranks, model);
    if (!mapper_ || model.preprocessing != preprocessing_) {
      preprocessing_ = model.preprocessing;
      mapper_.emplace(setup_, preprocessing_);
    }
    joined_rows(ranks, mapper_->map_rows(executor, model));
    return false;
  }

  // The leader checks the whole map.
  void reset(Executor& /*executor*/, Purpose /*purpose*/) override {}
  Outcome check() override { return {}; }

 private:
  const Setup setup_;
  Preprocessing preprocessing_;
  std::optional<Mapper> mapper_;
};

}  // namespace

Map map_on_ranks(const Ranks& ranks, const Mapper& mapper, Executor& executor, const Model& model) {
  Map map;
  followers::order(ranks, {followers::Verb::advance}, &executor, [&] {
    Model sent = model;
    share_model(ranks, sent);
    map = joined_rows(ranks, mapper.map_rows(executor, model));
  });
  return map;
}

std::unique_ptr<Instance> mapping_part(const Setup& setup) {
  return std::make_unique<MappingPart>(setup);
}

}  // namespace cagtp::experiments::classification
