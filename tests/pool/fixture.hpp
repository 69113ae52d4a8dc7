#pragma once

#include <algorithm>
#include <chrono>
#include <mutex>
#include <string>
#include <thread>
#include <tuple>
#include <vector>

#include <gtest/gtest.h>

#include "engine/pool/pool_base.hpp"
#include "engine/trace/events.hpp"
#include "tests/pool/tasks.hpp"

namespace cagtp::test {

using namespace std::chrono_literals;
using Cells = Buffer<std::uint32_t>;

/// Skips the test if `id` names a GPU and there is none.
#define CAGTP_NEED_DEVICE(id)                                                       \
  if (std::string{id}.find("cuda") != std::string::npos && cagtp::gpus().empty()) { \
    GTEST_SKIP() << cagtp::no_gpu_reason();                                         \
  }

inline std::string test_name(std::string text) {
  std::ranges::replace_if(text, [](unsigned char c) { return std::isalnum(c) == 0; }, '_');
  return text;
}

using PoolCase = std::tuple<std::string, Variant>;

/// A test that runs for a device and a variant.
class PoolTest : public testing::TestWithParam<PoolCase> {
 public:
  static std::string name(const testing::TestParamInfo<PoolCase>& info) {
    return test_name(std::get<0>(info.param) + "_" + std::string{name_of(std::get<1>(info.param))});
  }

 protected:
  void SetUp() override { CAGTP_NEED_DEVICE(std::get<0>(GetParam())) }

  static Device on() { return device(std::get<0>(GetParam())); }
  static int fewest_sms() { return std::ranges::min(on().processors(), {}, &Processor::sms).sms; }
  static Variant variant() { return std::get<1>(GetParam()); }

  /// A partitioned pool gets two groups that both run every kind, unless told otherwise.
  static PoolBase open(PoolOptions options = {}, TaskSet tasks = all_tasks()) {
    options.variant = variant();
    options.timeout = std::min<Duration>(options.timeout, 60s);
    if (variant() == Variant::partitioned && options.partitions.empty()) {
      const int sms = options.sms > 0 ? options.sms : fewest_sms();
      options.partitions = {{(sms + 1) / 2}};
      if (sms > 1) {
        options.partitions.push_back({sms / 2});
      }
    }
    return {on(), std::move(tasks), options};
  }
};

inline auto every_variant_on(const std::vector<std::string>& devices) {
  return testing::Combine(testing::ValuesIn(devices), testing::ValuesIn(variants));
}

inline auto device_queue_on(const std::vector<std::string>& devices) {
  return testing::Combine(testing::ValuesIn(devices), testing::Values(Variant::device_queue));
}

/// The host's side of Gate tasks. It opens when it goes, so a failed test does not hang.
class Barrier {
 public:
  explicit Barrier(const Device& device, std::size_t tasks = 1)
      : words_{device, tasks + 1, Place::host} {}
  Barrier(const Barrier&) = delete;
  Barrier& operator=(const Barrier&) = delete;
  ~Barrier() { open(); }

  [[nodiscard]] Gate task() const { return {words_.data()}; }
  void open() { detail::store(words_.data()[0], 1); }

  [[nodiscard]] bool await_entry(std::size_t index = 0) const {
    for (int tries = 0; tries < 20'000 && detail::load(words_.data()[1 + index]) == 0; ++tries) {
      std::this_thread::sleep_for(1ms);
    }
    return detail::load(words_.data()[1 + index]) != 0;
  }

 private:
  Buffer<int> words_;
};

/// Keeps every event.
class Events final : public trace::Sink {
 public:
  void send(trace::Event event) override {
    const std::lock_guard lock{mutex_};
    events_.push_back(std::move(event));
  }

  template <class T>
  [[nodiscard]] std::vector<T> of() const {
    const std::lock_guard lock{mutex_};
    std::vector<T> found;
    for (const auto& event : events_) {
      if (const auto* own = std::get_if<T>(&event)) {
        found.push_back(*own);
      }
    }
    return found;
  }

  template <class Visit>
  void replay(Visit visit) const {
    const std::lock_guard lock{mutex_};
    std::ranges::for_each(events_, visit);
  }

  [[nodiscard]] std::vector<trace::TaskRecord> tasks() const {
    std::vector<trace::TaskRecord> records;
    for (const auto& event : of<trace::Tasks>()) {
      records.insert(records.end(), event.records.begin(), event.records.end());
    }
    return records;
  }

 private:
  mutable std::mutex mutex_;
  std::vector<trace::Event> events_;
};

}  // namespace cagtp::test
