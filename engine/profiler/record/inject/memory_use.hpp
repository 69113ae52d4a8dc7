#pragma once

#include <map>
#include <mutex>

#include "engine/trace/events.hpp"

namespace cagtp::trace::detail {

/// The memory that a process has allocated on each GPU, as counters. Any thread may call it.
class MemoryUse {
 public:
  void change(int device, Time time, std::int64_t bytes) {
    const std::scoped_lock lock(mutex_);
    Gpu& gpu = gpus_[device];
    gpu.bytes = std::max<std::int64_t>(gpu.bytes + bytes, 0);
    gpu.times.push_back(time);
    gpu.values.push_back(static_cast<double>(gpu.bytes));
  }

  void flush(Sink& sink) {
    const std::scoped_lock lock(mutex_);
    for (auto& [device, gpu] : gpus_) {
      if (!gpu.times.empty()) {
        sink.send(Counter{.name = "GPU memory in use",
                          .times = std::exchange(gpu.times, {}),
                          .values = std::exchange(gpu.values, {}),
                          .unit = "B",
                          .device = static_cast<std::int16_t>(device)});
      }
    }
  }

 private:
  struct Gpu {
    std::int64_t bytes = 0;
    std::vector<Time> times;
    std::vector<double> values;
  };

  std::mutex mutex_;
  std::map<int, Gpu> gpus_;
};

}  // namespace cagtp::trace::detail
