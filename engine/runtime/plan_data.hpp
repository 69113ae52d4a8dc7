#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <mutex>
#include <vector>

#include "engine/runtime/plan.hpp"

namespace cagtp::detail {

struct Batch {
  const TaskType* type = nullptr;  // null for a host step
  std::size_t offset = 0;          // into PlanData::descriptors, or into PlanData::host_steps
  std::uint32_t stride = 0;        // 0 where the tasks share a descriptor
  std::uint32_t count = 0;
  std::uint32_t position = 0;  // tasks in earlier batches
  int completion_queue = no_queue;
  Affinity affinity;
  Priority priority = Priority::normal;
  bool even = false;
  bool keeps = false;
  bool overwrites_kept = false;
  std::uint32_t sums_from = none;

  static constexpr std::uint32_t none = UINT32_MAX;
};

struct Dependency {
  Step earlier;
  Step later;
};

/// Bytes that grow at the end, in memory that the host reaches. New ones are not cleared.
class Descriptors {
 public:
  /// Past the end, so that a reader may take a fixed number of bytes from any descriptor.
  static constexpr std::size_t padding = 64;

  Descriptors();
  explicit Descriptors(Memory& memory) : block_{memory, 0} {}
  Descriptors(const Descriptors& other);
  Descriptors& operator=(Descriptors&&) noexcept = default;

  void resize(std::size_t size);
  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] std::byte* data() const { return block_.as(); }
  const std::byte& operator[](std::size_t at) const { return data()[at]; }
  [[nodiscard]] Memory& memory() const { return *block_.memory(); }

 private:
  Allocation block_;
  std::size_t size_ = 0;
};

/// What executors have made of a plan, kept until the plan changes or its executor closes.
class PlanCache {
 public:
  PlanCache() = default;
  PlanCache(const PlanCache& /*other*/) {}
  PlanCache& operator=(const PlanCache&) = delete;

  /// What `make` returned when `owner` first asked.
  template <class T, class Make>
  std::shared_ptr<T> get(const std::shared_ptr<void>& owner, Make make) {
    const std::lock_guard lock{mutex_};
    for (const auto& entry : entries_) {
      if (!entry.owner.owner_before(owner) && !owner.owner_before(entry.owner)) {
        return std::static_pointer_cast<T>(entry.value);
      }
    }
    std::erase_if(entries_, [](const Entry& entry) { return entry.owner.expired(); });
    std::shared_ptr<T> value = make();
    entries_.push_back({owner, value});
    return value;
  }

  void clear() { entries_.clear(); }

 private:
  struct Entry {
    std::weak_ptr<void> owner;
    std::shared_ptr<void> value;
  };
  std::mutex mutex_;
  std::vector<Entry> entries_;
};

/// Dependencies point from earlier batches to later ones, so batch order is a valid run order.
struct PlanData {
  std::vector<Batch> batches;
  /// `sums_from` is among these as a whole dependency, which covers those `beside_sums` on the same
  /// batch. Only a pool's lanes tell them apart.
  std::vector<Dependency> dependencies;
  std::vector<Dependency> beside_sums;
  Descriptors descriptors;  // each batch's begin at a multiple of 16
  std::vector<std::function<void()>> host_steps;
  std::uint32_t tasks = 0;
  std::uint32_t rounds = 1;
  int* flag = nullptr;
  Memory* flag_memory = nullptr;
  mutable PlanCache cache;

  [[nodiscard]] bool is_one_task() const {
    return tasks == 1 && batches.size() == 1 && rounds == 1 && flag == nullptr;
  }

  /// Whether the plan has a flag and it is set. Call it between rounds.
  [[nodiscard]] bool flag_is_set() const;
  void clear_flag() const;

  /// For each batch, the batches that any of its tasks waits for, each named once.
  [[nodiscard]] std::vector<std::vector<std::uint32_t>> batch_predecessors() const;
};

}  // namespace cagtp::detail
