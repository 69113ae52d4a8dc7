#include "engine/algorithms/probes/model.hpp"
#include "engine/algorithms/probes/probe_instance.hpp"

namespace cagtp::experiments {
namespace {

class Chain final : public probes::ProbeInstance {
 public:
  explicit Chain(const Setup& setup)
      : ProbeInstance{
            setup,
            {probes::task_count(setup.parameters), 16, probes::task_count(setup.parameters),
             setup.parameters.text("build") == "timed"}} {}

  std::optional<double> predict(Executor& executor) override {
    return probes::fit_chain(executor, setup_.device, size_.build_timed)
        .seconds(size_.tasks, task_length() * 1e-9);
  }

 private:
  void build(Plan& plan, std::uint32_t first, std::uint32_t count) override {
    probes::add_chain(plan, first, count, task_length(), cells());
  }

  [[nodiscard]] std::vector<std::uint32_t> seed_cells() const override {
    std::vector<std::uint32_t> seed(size_.tasks + 1);
    seed[0] = 1;
    return seed;
  }

  [[nodiscard]] std::vector<std::uint32_t> expected_cells() const override {
    std::vector<std::uint32_t> values = seed_cells();
    for (std::uint32_t i = 0; i < size_.units; ++i) {
      probes::chain_link(i, 0, values.data()).mix();
    }
    return values;
  }
};

}  // namespace

Experiment chain() {
  return {.info = {.name = "chain",
                   .title = "Chain",
                   .group = "Dispatch",
                   .summary =
                       "Each task waits for the one before it, so the time over the tasks is the "
                       "cost of one dependency.",
                   .look_for = "In the slot variants every link goes to the host and back. In "
                               "device-queue one worker runs link after link. With round-robin the "
                               "chain walks across the workers.",
                   .parameters = {probes::tasks_parameter(10'000, 1e6),
                                  probes::length_parameter(0, "How long each task lasts."),
                                  probes::build_parameter(true)}},
          .tasks = [](const Parameters&) { return probes::link_tasks(); },
          .make = [](const Setup& setup) -> std::unique_ptr<Instance> {
            return std::make_unique<Chain>(setup);
          }};
}

}  // namespace cagtp::experiments
