// A sum as a tree of tasks. Each task waits only for those whose results it adds up, so a level
// can begin before the one below it has ended.

#include <cstdint>
#include <cstdio>
#include <numeric>
#include <random>
#include <vector>

#include <cagtp/pool.hpp>

constexpr int tile = 512;

/// Task t adds up tile t of `in`, into out[t].
struct SumTile {
  static constexpr auto name = "sum tile";
  static constexpr int threads = 128;
  static constexpr int shared_bytes = threads * sizeof(std::uint64_t);
  const std::uint64_t* in;
  std::uint64_t* out;
  int n;

  template <class Block>
  CAGTP_HOST_DEVICE void run(Block& block) const {
    auto* sums = block.template shared<std::uint64_t>();
    const int me = block.thread();
    const int first = static_cast<int>(block.index()) * tile;
    std::uint64_t sum = 0;
    for (int i = first + me; i < first + tile && i < n; i += block.threads()) {
      sum += in[i];
    }
    sums[me] = sum;
    for (int half = block.threads() / 2; half > 0; half /= 2) {
      block.sync();
      if (me < half) {
        sums[me] += sums[me + half];
      }
    }
    if (me == 0) {
      out[block.index()] = sums[0];
    }
  }
  void run_on_cpu(cagtp::Core& core) const { run(core); }
};

int main() {
  std::vector<std::uint64_t> values(1'000'003);
  std::mt19937 random{1};
  for (auto& value : values) {
    value = random();
  }

  const auto device = cagtp::best_device();
  std::vector<cagtp::Buffer<std::uint64_t>> levels;
  levels.emplace_back(device, values);

  cagtp::Plan plan;
  for (cagtp::Step below; levels.back().size() > 1;) {
    const std::uint64_t* in = levels.back().data();
    const std::size_t n = levels.back().size();
    const auto& out = levels.emplace_back(device, (n + tile - 1) / tile);
    const cagtp::Step level = plan.add(out.size(), SumTile{in, out.data(), static_cast<int>(n)});
    if (level.batch > 0) {
      for (std::size_t i = 0; i < n; ++i) {
        plan.order(below[i], level[i / tile]);
      }
    }
    below = level;
  }

  cagtp::Pool<SumTile> pool{device, {.variant = cagtp::Variant::device_queue}};
  pool.wait(pool.submit(plan));

  const bool right =
      levels.back().at(0) == std::accumulate(values.begin(), values.end(), std::uint64_t{0});
  std::printf("On %s, %zu tasks summed %zu values: %s.\n", device.id().c_str(), plan.tasks(),
              values.size(), right ? "right" : "WRONG");
  return right ? 0 : 1;
}
