// Prefix sums in three batches, each after the last: scan every tile, scan the tiles' totals, and
// add to every tile the total of those before it.

#include <cstdint>
#include <cstdio>
#include <numeric>
#include <random>
#include <vector>

#include <cagtp/pool.hpp>

constexpr int tile = 1024;

/// Task t scans tile t of `values` in place, and leaves its sum in totals[t].
struct ScanTile {
  static constexpr auto name = "scan tile";
  static constexpr int threads = 256;
  static constexpr int shared_bytes = sizeof(std::uint32_t) * 2 * tile;
  std::uint32_t* values;
  std::uint32_t* totals;
  int n;

  template <class Block>
  CAGTP_HOST_DEVICE void run(Block& block) const {
    // A step reads one copy and writes the other, so it needs only one barrier.
    auto* from = block.template shared<std::uint32_t>();
    auto* to = from + tile;
    const int first = static_cast<int>(block.index()) * tile;
    const int count = n - first < tile ? n - first : tile;
    for (int i = block.thread(); i < count; i += block.threads()) {
      from[i] = values[first + i];
    }
    block.sync();
    for (int reach = 1; reach < count; reach *= 2) {
      for (int i = block.thread(); i < count; i += block.threads()) {
        to[i] = i < reach ? from[i] : from[i] + from[i - reach];
      }
      block.sync();
      auto* written = to;
      to = from;
      from = written;
    }
    for (int i = block.thread(); i < count; i += block.threads()) {
      values[first + i] = from[i];
    }
    if (block.thread() == 0) {
      totals[block.index()] = from[count - 1];
    }
  }
  void run_on_cpu(cagtp::Core& core) const { run(core); }
};

/// Task t adds offsets[t] to tile t + 1.
struct AddOffset {
  static constexpr auto name = "add offset";
  std::uint32_t* values;
  const std::uint32_t* offsets;
  int n;

  template <class Block>
  CAGTP_HOST_DEVICE void run(Block& block) const {
    const std::uint32_t offset = offsets[block.index()];
    const int first = static_cast<int>(block.index() + 1) * tile;
    for (int i = first + block.thread(); i < first + tile && i < n; i += block.threads()) {
      values[i] += offset;
    }
  }
  void run_on_cpu(cagtp::Core& core) const { run(core); }
};

int main() {
  constexpr int n = 1'000'003;
  constexpr int tiles = (n + tile - 1) / tile;
  static_assert(tiles <= tile, "one task scans the totals");
  std::vector<std::uint32_t> input(n);
  std::mt19937 random{1};
  for (auto& value : input) {
    value = random() % 1000;
  }

  const auto device = cagtp::best_device();
  const cagtp::Buffer<std::uint32_t> values{device, input};
  const cagtp::Buffer<std::uint32_t> totals{device, tiles};
  const cagtp::Buffer<std::uint32_t> sum{device, 1};

  cagtp::Plan plan;
  const auto scanned = plan.add(tiles, ScanTile{values.data(), totals.data(), n});
  const auto offsets = plan.add(ScanTile{totals.data(), sum.data(), tiles}, {.after = {scanned}});
  plan.add(tiles - 1, AddOffset{values.data(), totals.data(), n}, {.after = {offsets}});

  cagtp::Pool<ScanTile, AddOffset> pool{device, {.variant = cagtp::Variant::double_slot}};
  pool.wait(pool.submit(plan));

  std::vector<std::uint32_t> expected(n);
  std::partial_sum(input.begin(), input.end(), expected.begin());
  const bool right = values.read() == expected && sum.at(0) == expected.back();
  std::printf("On %s, %zu tasks scanned %d values: %s.\n", device.id().c_str(), plan.tasks(), n,
              right ? "right" : "WRONG");
  return right ? 0 : 1;
}
