// Heat spreads along a rod, for many steps. Each task has a piece of the rod, keeps it on the chip
// from step to step, and waits only for its two neighbours.

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <numeric>
#include <vector>

#include <cagtp/pool.hpp>

constexpr int piece = 1024;

CAGTP_HOST_DEVICE inline float spread(float left, float own, float right) {
  return own + 0.25F * (left - 2 * own + right);
}

/// A task writes only its own piece. Its neighbours read a copy of the ends, of which there are two
/// sets: one from the step before, and one being written.
struct Spread {
  static constexpr auto name = "spread";
  static constexpr int shared_bytes = (piece + 2) * sizeof(float);
  static constexpr int kept_bytes = piece * sizeof(float);
  float* rod;
  const float* old_ends;  // two per task, after and before one for the world outside
  float* new_ends;
  int* finds;

  template <class Block>
  CAGTP_HOST_DEVICE void run(Block& block) const {
    const std::size_t task = block.index();
    const cagtp::Kept<float> own = block.keep(rod + task * piece, piece);
    auto* old = block.template shared<float>();
    for (int i = block.thread(); i < piece; i += block.threads()) {
      old[i + 1] = own[i];
    }
    if (block.thread() == 0) {
      old[0] = old_ends[2 * task];
      old[piece + 1] = old_ends[2 * task + 3];
      finds[task] += own.found() ? 1 : 0;
    }
    block.sync();
    for (int i = block.thread(); i < piece; i += block.threads()) {
      const float heat = spread(old[i], old[i + 1], old[i + 2]);
      own.set(i, heat);
      if (i == 0 || i == piece - 1) {
        new_ends[2 * task + (i == 0 ? 1 : 2)] = heat;
      }
    }
  }
  void run_on_cpu(cagtp::Core& core) const { run(core); }
};

int main() {
  constexpr int steps = 200;
  const auto device = cagtp::best_device();
  const auto tasks = static_cast<std::size_t>(device.sms());
  std::vector<float> heat(tasks * piece);
  std::vector<float> first_ends(2 * tasks + 2);
  for (std::size_t i = 0; i < heat.size(); ++i) {
    heat[i] = static_cast<float>(i % 700);
  }
  for (std::size_t end = 0; end < 2 * tasks; ++end) {
    first_ends[end + 1] = heat[end / 2 * piece + end % 2 * (piece - 1)];
  }
  const cagtp::Buffer<float> rod{device, heat};
  const cagtp::Buffer<float> ends[2] = {{device, first_ends}, {device, first_ends}};
  const cagtp::Buffer<int> finds{device, tasks};

  // A round ends with a wait for all tasks, so it has many steps.
  constexpr int steps_a_round = 20;
  cagtp::Plan plan;
  cagtp::Step before;
  for (int s = 0; s < steps_a_round; ++s) {
    const Spread spreading{rod.data(), ends[s % 2].data(), ends[1 - s % 2].data(), finds.data()};
    const cagtp::Step step = plan.add(tasks, spreading, {.keeps = true});
    for (std::size_t t = 0; s > 0 && t < tasks; ++t) {
      for (std::size_t near = t > 0 ? t - 1 : 0; near <= std::min(t + 1, tasks - 1); ++near) {
        plan.order(before[near], step[t]);
      }
    }
    before = step;
  }
  plan.repeat(steps / steps_a_round);

  cagtp::Pool<Spread> pool{device, {.workers_per_sm = 1, .lockstep = true}};
  pool.wait(pool.submit(plan));

  for (int s = 0; s < steps; ++s) {
    float left = 0;
    for (std::size_t i = 0; i < heat.size(); ++i) {
      const float own = heat[i];
      heat[i] = spread(left, own, i + 1 < heat.size() ? heat[i + 1] : 0);
      left = own;
    }
  }
  const bool right = std::ranges::equal(rod.read(), heat,
                                        [](float a, float b) { return std::abs(a - b) < 0.01F; });
  const auto found = finds.read();
  std::printf("On %s, %d of %zu tasks found their piece on the chip: %s.\n", device.id().c_str(),
              std::accumulate(found.begin(), found.end(), 0), tasks * steps,
              right ? "right" : "WRONG");
  return right ? 0 : 1;
}
