// Fits a line to points by gradient descent. A step needs only three sums over all tasks of the
// step before, and a prologue fetches each thread's point while those are still being formed.

#include <cmath>
#include <cstdio>
#include <optional>
#include <vector>

#include <cagtp/pool.hpp>

struct Point {
  double x;
  double y;
};

/// Task t has 32 points. It contributes its share of the next slope and offset, and of the error.
struct Descend {
  static constexpr auto name = "descend";
  static constexpr int threads = 32;
  static constexpr bool reads_sums = true;
  const Point* points;
  const cagtp::Sums* before;
  cagtp::Sums* after;
  std::uint32_t tasks;

  [[nodiscard]] CAGTP_HOST_DEVICE cagtp::Sums share(Point point, const cagtp::Sums& line) const {
    const double miss = line.at[0] * point.x + line.at[1] - point.y;
    const double count = 1.0 * threads * tasks;
    return {
        {(line.at[0] - miss * point.x) / count, (line.at[1] - miss) / count, miss * miss / count}};
  }

#if defined(__CUDACC__)
  /// No task writes the points, so it may read them at any time.
  template <class Block>
  __device__ Point prologue(Block& block) const {
    return points[block.index() * threads + block.thread()];
  }

  template <class Block>
  __device__ void run(Block& block, Point point) const {
    cagtp::Sums own = share(point, block.total(before, tasks));
    for (double& sum : own.at) {
      for (int distance = 1; distance < threads; distance *= 2) {
        sum += __shfl_xor_sync(0xffffffffU, sum, distance);
      }
    }
    if (block.thread() == 0) {
      block.contribute(after, own);
    }
  }
#endif

  void run_on_cpu(cagtp::Core& core) const {
    const cagtp::Sums line = core.total(before, tasks);
    cagtp::Sums own{};
    for (int i = 0; i < threads; ++i) {
      own += share(points[core.index() * threads + i], line);
    }
    core.contribute(after, own);
  }
};

int main() {
  const auto device = cagtp::best_device();
  const auto tasks = static_cast<std::uint32_t>(device.sms());
  std::vector<Point> given(std::size_t{Descend::threads} * tasks);
  for (std::size_t i = 0; i < given.size(); ++i) {
    const double x = 2.0 * static_cast<double>(i) / static_cast<double>(given.size()) - 1;
    given[i] = {x, 3 * x + 2};
  }
  const cagtp::Buffer<Point> points{device, given};
  const cagtp::Buffer<cagtp::Sums> parts[2] = {{device, tasks}, {device, tasks}};

  cagtp::Plan plan;
  std::optional<cagtp::Step> before;
  for (int s = 0; s < 10; ++s) {
    before =
        plan.add(tasks, Descend{points.data(), parts[s % 2].data(), parts[1 - s % 2].data(), tasks},
                 {.sums_from = before});
  }
  plan.repeat(10);

  cagtp::Pool<Descend> pool{device};
  pool.wait(pool.submit(plan));

  cagtp::Sums line{};
  for (const cagtp::Sums& part : parts[0].read()) {
    line += part;
  }
  const bool right = std::abs(line.at[0] - 3) + std::abs(line.at[1] - 2) < 1e-9;
  std::printf("On %s, the line is %.6f x + %.6f: %s.\n", device.id().c_str(), line.at[0],
              line.at[1], right ? "right" : "WRONG");
  return right ? 0 : 1;
}
