#include <cstdio>
#include <numeric>

#include <cagtp/pool.hpp>

struct Squares {
  static constexpr auto name = "squares";
  int* out;
  int n;

  CAGTP_HOST_DEVICE void run(auto& block) const {
    for (int i = block.thread(); i < n; i += block.threads()) {
      out[i] = i * i;
    }
  }
  void run_on_cpu(cagtp::Core& core) const { run(core); }
};

int main() {
  const auto device = cagtp::best_device();
  const cagtp::Buffer<int> squares{device, 1000};
  cagtp::Pool<Squares> pool{device};
  pool.wait(pool.submit(Squares{squares.data(), 1000}));

  const auto values = squares.read();
  const int sum = std::accumulate(values.begin(), values.end(), 0);
  std::printf("On %s, the squares below 1000 add up to %d.\n", device.id().c_str(), sum);
  return sum == 999 * 1000 * 1999 / 6 ? 0 : 1;
}
