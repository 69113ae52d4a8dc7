// Counts the steps that take each number to 1. Run it with: cagtp run first_experiment.cu
#include <cagtp/experiment.hpp>

// One task: 1,024 numbers, shared among the threads of a block. On the CPU, a block has one thread.
struct Count {
  static constexpr auto name = "count";
  int* steps;

  CAGTP_HOST_DEVICE void run(auto& block) const {
    for (int i = block.thread(); i < 1024; i += block.threads()) {
      const long long at = block.index() * 1024LL + i;
      int count = 0;
      for (long long n = at + 1; n != 1; ++count) {
        n = n % 2 == 0 ? n / 2 : 3 * n + 1;
      }
      steps[at] = count;
    }
  }
  void run_on_cpu(cagtp::Core& core) const { run(core); }
};

void collatz(cagtp::Trial& trial) {
  const std::size_t tasks = trial.parameter("tasks", 100, "Each has 1,024 numbers", {1, 100000});

  cagtp::Buffer<int> steps{trial.device(), tasks * 1024};
  cagtp::Plan plan;
  plan.add(tasks, Count{steps.data()});
  trial.run(plan, {.check = [&] { return steps.at(27 - 1) == 111; }});
}

CAGTP_MAIN(collatz, Count)
