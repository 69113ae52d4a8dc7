// A program whose experiment goes wrong on purpose.
#include "engine/launches/executors.hpp"
#include "engine/service/commands.hpp"

namespace cagtp {
namespace {

struct Poke {
  static constexpr auto name = "poke";
  static constexpr bool writes_host_memory = false;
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

Experiment faulty() {
  return {.info = {.name = "faulty",
                   .title = "Faulty",
                   .group = "Tests",
                   .parameters = {choice_parameter("fault", "Fault", {"none", "address", "memory"},
                                                   "")}},
          .tasks = [](const Parameters&) { return for_every_mode<Poke>(); },
          .make = [](const Setup& setup) -> std::unique_ptr<Instance> {
            return std::make_unique<Faulty>(setup);
          }};
}

}  // namespace
}  // namespace cagtp

// NOLINTNEXTLINE(bugprone-exception-escape): the test sees that as the child's death.
int main() { return cagtp::service::serve_command(cagtp::Registry{{cagtp::faulty()}}); }
