// A bitonic sort as a chain of batches, which the device queue follows without the host.
//
// Each merge begins by comparing mirrored places, so every comparison puts the smaller key first.
// Keys past the end then act as infinities that never move, and the length can be anything.

#include <algorithm>
#include <cstdint>
#include <cstdio>
#include <random>
#include <vector>

#include <cagtp/pool.hpp>

constexpr int tile = 2048;

/// Orders keys[i] and keys[i ^ mask], for each i of the tile at `first` that is the lower place.
template <class Block>
CAGTP_HOST_DEVICE void order_pairs(Block& block, std::uint32_t* keys, int n, int first, int mask) {
  for (int i = first + block.thread(); i < first + tile; i += block.threads()) {
    if (const int j = i ^ mask; i < j && j < n && keys[j] < keys[i]) {
      const std::uint32_t larger = keys[i];
      keys[i] = keys[j];
      keys[j] = larger;
    }
  }
}

/// One step whose pairs lie in different tiles.
struct AcrossTiles {
  static constexpr auto name = "across tiles";
  static constexpr int threads = 256;
  std::uint32_t* keys;
  int n;
  int mask;

  template <class Block>
  CAGTP_HOST_DEVICE void run(Block& block) const {
    order_pairs(block, keys, n, static_cast<int>(block.index()) * tile, mask);
  }
  void run_on_cpu(cagtp::Core& core) const { run(core); }
};

/// Sorts one tile in shared memory. A tile that is bitonic already needs only the last steps.
struct WithinTile {
  static constexpr auto name = "within tile";
  static constexpr int threads = 256;
  static constexpr int shared_bytes = tile * sizeof(std::uint32_t);
  std::uint32_t* keys;
  int n;
  bool bitonic;

  template <class Block>
  CAGTP_HOST_DEVICE void run(Block& block) const {
    auto* own = block.template shared<std::uint32_t>();
    const int first = static_cast<int>(block.index()) * tile;
    const int count = n - first < tile ? n - first : tile;
    for (int i = block.thread(); i < count; i += block.threads()) {
      own[i] = keys[first + i];
    }
    block.sync();
    for (int size = bitonic ? tile : 2; size <= tile; size *= 2) {
      for (int stride = size / 2; stride > 0; stride /= 2) {
        order_pairs(block, own, count, 0, !bitonic && stride == size / 2 ? size - 1 : stride);
        block.sync();
      }
    }
    for (int i = block.thread(); i < count; i += block.threads()) {
      keys[first + i] = own[i];
    }
  }
  void run_on_cpu(cagtp::Core& core) const { run(core); }
};

int main() {
  constexpr int n = 300'007;
  constexpr int tiles = (n + tile - 1) / tile;
  std::vector<std::uint32_t> input(n);
  std::mt19937 random{1};
  for (auto& key : input) {
    key = random();
  }

  const auto device = cagtp::best_device();
  const cagtp::Buffer<std::uint32_t> keys{device, input};

  cagtp::Plan plan;
  auto last = plan.add(tiles, WithinTile{keys.data(), n, false});
  for (int size = 2 * tile; size / 2 < n; size *= 2) {
    for (int stride = size / 2; stride >= tile; stride /= 2) {
      const int mask = stride == size / 2 ? size - 1 : stride;
      last = plan.add(tiles, AcrossTiles{keys.data(), n, mask}, {.after = {last}});
    }
    last = plan.add(tiles, WithinTile{keys.data(), n, true}, {.after = {last}});
  }

  cagtp::Pool<AcrossTiles, WithinTile> pool{device, {.variant = cagtp::Variant::device_queue}};
  pool.wait(pool.submit(plan));

  std::sort(input.begin(), input.end());
  const bool right = keys.read() == input;
  std::printf("On %s, %zu tasks sorted %d keys: %s.\n", device.id().c_str(), plan.tasks(), n,
              right ? "right" : "WRONG");
  return right ? 0 : 1;
}
