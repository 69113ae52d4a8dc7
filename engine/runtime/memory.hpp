#pragma once

#include <cstddef>
#include <cstdint>
#include <utility>

#include "engine/runtime/device.hpp"
#include "engine/runtime/stream_order.hpp"

namespace cagtp {

enum class Place : std::uint8_t {
  device,  // the GPU's own memory; host memory for a CPU or for several processors
  host,    // host memory that the device reaches too
};

namespace detail {

/// One kind of memory. No call waits for a resident kernel, unless memory has run out.
class Memory {
 public:
  virtual ~Memory() = default;
  /// Aligned to 256. Throws Error, with the sizes, if there is not that much.
  virtual void* allocate(std::size_t bytes) = 0;
  virtual void release(void* block, std::size_t bytes) noexcept = 0;
  /// Either side may be host memory. The bytes have arrived when it returns.
  virtual void copy(void* to, const void* from, std::size_t bytes);

  /// From or to pinned memory, without waiting. It comes before any later copy.
  virtual void copy_soon(void* to, const void* from, std::size_t bytes);

  virtual void clear(void* block, std::size_t bytes);
  [[nodiscard]] virtual bool host_reaches() const { return true; }
};

GpuSet gpus_of(const Device& device);

Memory& memory_of(const Processor& processor, Place place);
Memory& memory_of(const Device& device, Place place);

/// Owns a block of a Memory.
class Allocation {
 public:
  Allocation() = default;
  Allocation(Memory& memory, std::size_t bytes)
      : memory_{&memory}, block_{bytes > 0 ? memory.allocate(bytes) : nullptr}, bytes_{bytes} {}
  Allocation(Allocation&& other) noexcept { swap(other); }
  Allocation& operator=(Allocation&& other) noexcept {
    Allocation{std::move(other)}.swap(*this);
    return *this;
  }
  ~Allocation() {
    if (block_ != nullptr) {
      memory_->release(block_, bytes_);
    }
  }

  static Allocation zeroed(Memory& memory, std::size_t bytes);
  static Allocation copy_of(Memory& memory, const void* from, std::size_t bytes);

  template <class T = std::byte>
  [[nodiscard]] T* as() const {
    return static_cast<T*>(block_);
  }
  [[nodiscard]] std::size_t bytes() const { return bytes_; }
  [[nodiscard]] Memory* memory() const { return memory_; }

  /// Both throw InputError if the range does not lie in the block.
  void write(std::size_t offset, const void* from, std::size_t bytes) const;
  void read(std::size_t offset, void* to, std::size_t bytes) const;

 private:
  void swap(Allocation& other) noexcept {
    std::swap(memory_, other.memory_);
    std::swap(block_, other.block_);
    std::swap(bytes_, other.bytes_);
  }

  Memory* memory_ = nullptr;
  void* block_ = nullptr;
  std::size_t bytes_ = 0;
};

/// count × size, or InputError if that overflows.
std::size_t array_bytes(std::size_t count, std::size_t size);

}  // namespace detail
}  // namespace cagtp
