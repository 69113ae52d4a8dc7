// A transpose with one task per tile. Each tile goes through shared memory, so that neighbouring
// threads both read and write neighbouring addresses.

#include <cstdio>
#include <numeric>
#include <vector>

#include <cagtp/pool.hpp>

constexpr int tile = 32;

struct TransposeTile {
  static constexpr auto name = "transpose tile";
  static constexpr int threads = 256;
  static constexpr int pitch = tile + 1;  // spreads a column over all banks
  static constexpr int shared_bytes = sizeof(float) * tile * pitch;
  const float* in;  // rows × columns, row by row
  float* out;
  int rows, columns;
  int top, left;

  template <class Block>
  CAGTP_HOST_DEVICE void run(Block& block) const {
    auto* held = block.template shared<float>();
    for (int i = block.thread(); i < tile * tile; i += block.threads()) {
      if (const int r = i / tile, c = i % tile; top + r < rows && left + c < columns) {
        held[r * pitch + c] = in[(top + r) * columns + left + c];
      }
    }
    block.sync();
    for (int i = block.thread(); i < tile * tile; i += block.threads()) {
      if (const int r = i % tile, c = i / tile; top + r < rows && left + c < columns) {
        out[(left + c) * rows + top + r] = held[r * pitch + c];
      }
    }
  }
  void run_on_cpu(cagtp::Core& core) const { run(core); }
};

int main() {
  constexpr int rows = 1000;
  constexpr int columns = 777;
  constexpr int down = (rows + tile - 1) / tile;
  constexpr int across = (columns + tile - 1) / tile;
  std::vector<float> matrix(std::size_t{rows} * columns);
  std::iota(matrix.begin(), matrix.end(), 1.0F);

  const auto device = cagtp::best_device();
  const cagtp::Buffer<float> in{device, matrix};
  const cagtp::Buffer<float> out{device, matrix.size()};

  cagtp::Plan plan;
  plan.generate(std::size_t{down} * across,
                [&](std::size_t t) {
                  const int top = static_cast<int>(t) / across * tile;
                  const int left = static_cast<int>(t) % across * tile;
                  return TransposeTile{in.data(), out.data(), rows, columns, top, left};
                },
                {.even = true});

  cagtp::Pool<TransposeTile> pool{device};
  pool.wait(pool.submit(plan));

  const auto turned = out.read();
  bool right = true;
  for (std::size_t i = 0; i < matrix.size(); ++i) {
    right = right && turned[i % columns * rows + i / columns] == matrix[i];
  }
  std::printf("On %s, %zu tasks transposed %d by %d values: %s.\n", device.id().c_str(),
              plan.tasks(), rows, columns, right ? "right" : "WRONG");
  return right ? 0 : 1;
}
