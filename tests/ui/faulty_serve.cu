// `cagtp serve` with experiments that go wrong on purpose. This registry takes the place of the
// library's.
#include "app/commands.hpp"
#include "engine/experiments/experiment.hpp"
#include "engine/experiments/modes.hpp"
#include "engine/experiments/task_set.hpp"

namespace cagtp::experiments {
namespace {

struct Poke {
  static constexpr auto name = "poke";
  volatile int* place;

  template <class Block>
  CAGTP_HOST_DEVICE void run(Block& /*block*/) const {
    *place = 1;
  }
  void run_on_cpu(Core& core) const { run(core); }
};

class Faulty final : public Instance {
 public:
  explicit Faulty(const Setup& setup)
      : cell_{setup.device,
              setup.parameters.text("fault") == "memory" ? std::size_t{1} << 44U : 1} {
    plan_.add(Poke{setup.parameters.text("fault") == "address" ? nullptr : cell_.data()});
  }
  void reset(Executor& /*executor*/, Purpose /*purpose*/) override {}
  bool advance(Executor& executor) override {
    executor.run(plan_);
    return false;
  }
  Outcome check() override { return {1, {}, cell_.read()[0] == 1 ? "" : "The task did not run."}; }

 private:
  Buffer<int> cell_;
  Plan plan_;
};

}  // namespace

const std::vector<Experiment>& all_experiments() {
  static const std::vector<Experiment> all = [] {
    std::vector parameters = pool_parameters();
    parameters.push_back(choice_parameter("fault", "Fault", {"none", "address", "memory"}, ""));
    return std::vector<Experiment>{
        {{.name = "faulty", .title = "Faulty", .group = "Tests", .parameters = parameters},
         [](const Parameters&) { return for_every_mode<Poke>(); },
         [](const Parameters&, Variant, int) { return PoolShape{}; },
         [](const Setup& setup) -> std::unique_ptr<Instance> {
           return std::make_unique<Faulty>(setup);
         }}};
  }();
  return all;
}

const Experiment& find_experiment(const std::string& /*name*/) { return all_experiments().front(); }

}  // namespace cagtp::experiments

// NOLINTNEXTLINE(bugprone-exception-escape): the test sees that as the child's death.
int main() { return cagtp::app::serve_command(); }
