#include <filesystem>
#include <numeric>

#include <cagtp/pool.hpp>

struct Number {
  static constexpr auto name = "number";
  unsigned* out;
  void run_on_cpu(cagtp::Core& core) const { out[core.index()] = core.index() + 1; }
};

// The trace makes the linker need the library's own dependencies.
int main() {
  const auto device = cagtp::cpu(2);
  const cagtp::Buffer<unsigned> numbers{device, 100};
  cagtp::Plan plan;
  plan.add(numbers.size(), Number{numbers.data()});

  cagtp::Pool<Number> pool{device};
  pool.trace_to("consumer.cagtp");
  pool.wait(pool.submit(plan));
  pool.end_trace();

  const auto values = numbers.read();
  const bool right = std::accumulate(values.begin(), values.end(), 0U) == 5050;
  return right && std::filesystem::file_size("consumer.cagtp") > 0 ? 0 : 1;
}
