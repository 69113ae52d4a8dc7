// Paints a quarter disc by recursion: a square that the rim crosses spawns its four quarters. The
// host submits one task and never learns the shape of the tree.
//
// example_quadtree [FILE.cagtp] also writes a trace, for cagtp-studio.

#include <cstdint>
#include <cstdio>

#include <cagtp/pool.hpp>

constexpr int width = 1900;
constexpr int height = 1500;
constexpr int radius = 1700;
constexpr std::uint8_t paper = 1;
constexpr std::uint8_t ink = 2;

CAGTP_HOST_DEVICE std::uint8_t colour_at(int x, int y) {
  return x * x + y * y < radius * radius ? ink : paper;
}

struct Paint {
  static constexpr auto name = "paint";
  static constexpr int smallest = 16;
  std::uint8_t* image;
  int left, top, side;

  template <class Block>
  CAGTP_HOST_DEVICE void run(Block& block) const {
    if (side < 1 || (side & (side - 1)) != 0) {
      block.fail("the side of a square must be a power of two", side);
      return;
    }
    const std::uint8_t nearest = colour_at(left, top);
    const bool plain = nearest == colour_at(left + side - 1, top + side - 1);
    if (!plain && side > smallest) {
      // Every call of spawn makes a task, so each quarter belongs to one thread.
      const int half = side / 2;
      for (int quarter = block.thread(); quarter < 4; quarter += block.threads()) {
        block.spawn(Paint{image, left + quarter % 2 * half, top + quarter / 2 * half, half});
      }
      return;
    }
    for (int i = block.thread(); i < side * side; i += block.threads()) {
      if (const int x = left + i % side, y = top + i / side; x < width && y < height) {
        image[y * width + x] = plain ? nearest : colour_at(x, y);
      }
    }
  }
  void run_on_cpu(cagtp::Core& core) const { run(core); }
};

int main(int argc, char** argv) try {
  const auto device = cagtp::best_device();
  const cagtp::Buffer<std::uint8_t> image{device, std::size_t{width} * height};
  cagtp::Pool<Paint> pool{device, {.variant = cagtp::Variant::device_queue}};
  if (argc > 1) {
    pool.trace_to(argv[1]);
  }
  pool.wait(pool.submit(Paint{image.data(), 0, 0, 2048}));
  pool.end_trace();

  const auto pixels = image.read();
  bool right = true;
  for (int i = 0; i < width * height; ++i) {
    right = right && pixels[i] == colour_at(i % width, i / width);
  }
  std::printf("On %s, spawned tasks painted %d by %d pixels: %s.\n", device.id().c_str(), width,
              height, right ? "right" : "WRONG");
  return right ? 0 : 1;
} catch (const cagtp::Error& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
