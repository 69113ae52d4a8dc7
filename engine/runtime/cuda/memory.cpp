#include <algorithm>
#include <bit>
#include <map>
#include <mutex>
#include <vector>

#include <fmt/core.h>

#include "engine/base/units.hpp"
#include "engine/runtime/cuda/api.hpp"
#include "engine/runtime/gpu.hpp"

namespace cagtp::detail {
namespace {

/// Kept even while no pool is open, so that small buffers come and go without a CUDA call.
constexpr std::size_t idle_cache_bytes = std::size_t{128} << 20U;

/// Rounds up by at most an eighth, so that similar requests share blocks.
std::size_t size_class(std::size_t bytes) {
  const std::size_t unit = std::max<std::size_t>(256, std::bit_floor(bytes) / 8);
  return (bytes + unit - 1) / unit * unit;
}

class CachedMemory;

struct Caches {
  std::mutex mutex;  // guards these and every cache
  int keepers = 0;
  std::vector<CachedMemory*> all;
};

Caches& caches() {
  static auto& caches = *new Caches;  // outlives static buffers
  return caches;
}

/// cudaFree and cudaFreeHost wait for every running kernel, so released blocks wait here.
class CachedMemory : public Memory {
 public:
  explicit CachedMemory(int ordinal) : ordinal_{ordinal} {
    const std::lock_guard lock{caches().mutex};
    caches().all.push_back(this);
  }

  void* allocate(std::size_t bytes) final {
    const std::size_t size = size_class(bytes);
    {
      const std::lock_guard lock{caches().mutex};
      if (const auto found = spare_.find(size); found != spare_.end()) {
        spare_bytes_ -= size;
        return spare_.extract(found).mapped();
      }
    }
    const OnGpu on{ordinal_};
    void* block = nullptr;
    if (obtain(&block, size) == cudaErrorMemoryAllocation) {
      cudaGetLastError();
      trim(0);
      if (obtain(&block, size) == cudaErrorMemoryAllocation) {
        cudaGetLastError();
        throw Error{shortage(bytes)};
      }
    }
    check(block == nullptr ? cudaPeekAtLastError() : cudaSuccess, "allocating memory");
    return block;
  }

  void release(void* block, std::size_t bytes) noexcept final {
    {
      const std::lock_guard lock{caches().mutex};
      spare_.emplace(size_class(bytes), block);
      spare_bytes_ += size_class(bytes);
      if (caches().keepers > 0) {
        return;
      }
    }
    trim(idle_cache_bytes);
  }

  /// Frees the largest spare blocks until at most `keep` bytes are left.
  void trim(std::size_t keep) noexcept {
    std::unique_lock lock{caches().mutex};
    while (spare_bytes_ > keep) {
      const auto largest = spare_.extract(std::prev(spare_.end()));
      spare_bytes_ -= largest.key();
      lock.unlock();
      try {
        const OnGpu on{ordinal_};
        give_back(largest.mapped());
      } catch (const Error&) {
        return;  // the driver has gone, and its memory with it
      }
      lock.lock();
    }
  }

 protected:
  const int ordinal_;

 private:
  virtual cudaError_t obtain(void** block, std::size_t bytes) = 0;
  virtual void give_back(void* block) noexcept = 0;
  virtual std::string shortage(std::size_t bytes) = 0;

  std::multimap<std::size_t, void*> spare_;
  std::size_t spare_bytes_ = 0;
};

class PinnedMemory final : public CachedMemory {
 public:
  using CachedMemory::CachedMemory;

 private:
  cudaError_t obtain(void** block, std::size_t bytes) override {
    return cudaHostAlloc(block, bytes, cudaHostAllocPortable | cudaHostAllocMapped);
  }
  void give_back(void* block) noexcept override { cudaFreeHost(block); }
  std::string shortage(std::size_t bytes) override {
    return fmt::format("The host cannot pin {} of memory.", units::bytes(bytes));
  }
};

class GpuMemory final : public CachedMemory {
 public:
  explicit GpuMemory(int ordinal) : CachedMemory{ordinal}, stream_{make_stream(ordinal)} {}

  void copy(void* to, const void* from, std::size_t bytes) override {
    const OnGpu on{ordinal_};
    copy_soon(to, from, bytes);
    check(cudaStreamSynchronize(stream_.get()), "copying");
  }

  void copy_soon(void* to, const void* from, std::size_t bytes) override {
    const OnGpu on{ordinal_};
    check(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, stream_.get()), "copying");
  }

  /// By copies: cudaMemset may launch a kernel, which would wait for a resident one.
  void clear(void* block, std::size_t bytes) override {
    static const auto& zeros =
        *new Allocation{Allocation::zeroed(pinned_memory(ordinal_), 2U << 20U)};
    const OnGpu on{ordinal_};
    for (std::size_t at = 0; at < bytes; at += zeros.bytes()) {
      check(cudaMemcpyAsync(static_cast<std::byte*>(block) + at, zeros.as(),
                            std::min(zeros.bytes(), bytes - at), cudaMemcpyDefault, stream_.get()),
            "clearing memory");
    }
    check(cudaStreamSynchronize(stream_.get()), "clearing memory");
  }

  [[nodiscard]] bool host_reaches() const override { return false; }

 private:
  cudaError_t obtain(void** block, std::size_t bytes) override { return cudaMalloc(block, bytes); }
  void give_back(void* block) noexcept override { cudaFree(block); }
  std::string shortage(std::size_t bytes) override {
    std::size_t free = 0;
    std::size_t total = 0;
    cudaMemGetInfo(&free, &total);
    return fmt::format("cuda:{} has no memory for another {}: {} of its {} are free.", ordinal_,
                       units::bytes(bytes), units::bytes(free), units::bytes(total));
  }

  Stream stream_;
};

template <class Kind>
Memory& one_per_gpu(int ordinal) {
  static std::mutex mutex;
  static auto& memories = *new std::map<int, Kind>;
  const std::lock_guard lock{mutex};
  return memories.try_emplace(ordinal, ordinal).first->second;
}

}  // namespace

Memory& gpu_memory(int ordinal) { return one_per_gpu<GpuMemory>(ordinal); }

Memory& pinned_memory(int ordinal) { return one_per_gpu<PinnedMemory>(ordinal); }

KeepMemory::KeepMemory() {
  const std::lock_guard lock{caches().mutex};
  ++caches().keepers;
}

KeepMemory::~KeepMemory() {
  std::unique_lock lock{caches().mutex};
  if (--caches().keepers == 0) {
    const auto all = caches().all;
    lock.unlock();
    for (auto* cache : all) {
      cache->trim(idle_cache_bytes);
    }
  }
}

}  // namespace cagtp::detail
