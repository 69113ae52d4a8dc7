#include "engine/runtime/memory.hpp"

#include <bit>
#include <cstring>
#include <new>

#include <fmt/core.h>

#include "engine/base/units.hpp"
#include "engine/runtime/errors.hpp"
#include "engine/runtime/gpu.hpp"

namespace cagtp::detail {
namespace {

class HostMemory final : public Memory {
 public:
  void* allocate(std::size_t bytes) override {
    void* block = ::operator new(bytes, alignment, std::nothrow);
    if (block == nullptr) {
      throw Error{fmt::format("The host has no {} of memory to spare.", units::bytes(bytes))};
    }
    return block;
  }
  void release(void* block, std::size_t /*bytes*/) noexcept override {
    ::operator delete(block, alignment);
  }

 private:
  static constexpr std::align_val_t alignment{256};
};

Memory& host_memory() {
  static auto& memory = *new HostMemory;  // outlives static buffers
  return memory;
}

void require_within(std::size_t offset, std::size_t bytes, std::size_t size) {
  if (offset > size || bytes > size - offset) {
    throw InputError{
        fmt::format("{} bytes at offset {} do not fit a buffer of {} bytes.", bytes, offset, size)};
  }
}

}  // namespace

void Memory::copy(void* to, const void* from, std::size_t bytes) { std::memcpy(to, from, bytes); }

void Memory::copy_soon(void* to, const void* from, std::size_t bytes) { copy(to, from, bytes); }

void Memory::clear(void* block, std::size_t bytes) { std::memset(block, 0, bytes); }

GpuSet gpus_of(const Device& device) {
  GpuSet gpus = 0;
  for (const Processor& processor : device.processors()) {
    gpus |= processor.gpu ? GpuSet{1} << processor.ordinal : 0;
  }
  return gpus;
}

Memory& memory_of(const Processor& processor, Place place) {
  if (!processor.gpu) {
    return host_memory();
  }
  return place == Place::device ? gpu_memory(processor.ordinal) : pinned_memory(processor.ordinal);
}

Memory& memory_of(const Device& device, Place place) {
  if (!device.several()) {
    return memory_of(device.processors().front(), place);
  }
  return device.has_gpu() ? pinned_memory(std::countr_zero(gpus_of(device))) : host_memory();
}

Allocation Allocation::zeroed(Memory& memory, std::size_t bytes) {
  Allocation allocation{memory, bytes};
  if (bytes > 0) {
    memory.clear(allocation.block_, bytes);
  }
  return allocation;
}

Allocation Allocation::copy_of(Memory& memory, const void* from, std::size_t bytes) {
  Allocation allocation{memory, bytes};
  allocation.write(0, from, bytes);
  return allocation;
}

void Allocation::write(std::size_t offset, const void* from, std::size_t bytes) const {
  require_within(offset, bytes, bytes_);
  if (bytes > 0) {
    memory_->copy(as() + offset, from, bytes);
  }
}

void Allocation::read(std::size_t offset, void* to, std::size_t bytes) const {
  require_within(offset, bytes, bytes_);
  if (bytes > 0) {
    memory_->copy(to, as() + offset, bytes);
  }
}

std::size_t array_bytes(std::size_t count, std::size_t size) {
  if (count > (std::size_t{1} << 56U) / size) {
    throw InputError{fmt::format("No memory holds {} elements of {} bytes.", count, size)};
  }
  return count * size;
}

}  // namespace cagtp::detail
