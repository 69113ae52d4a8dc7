#pragma once

#include <cstddef>
#include <initializer_list>
#include <memory>
#include <span>
#include <type_traits>
#include <vector>

#include "engine/runtime/buffer_watch.hpp"
#include "engine/runtime/device.hpp"
#include "engine/runtime/memory.hpp"

namespace cagtp {

/// An array that tasks on one device can use. It must outlive the tasks that use it.
///
/// A copy comes after the work that it `follows`, by default that of the caller's default stream.
/// Making, copying and releasing the array never wait for a pool's tasks.
template <class T>
class Buffer {
  static_assert(std::is_trivially_copyable_v<T>);

 public:
  Buffer() = default;

  /// Zeros.
  Buffer(const Device& device, std::size_t size, Place place = Place::device,
         const StreamOrder& follows = {})
      : gpus_{detail::gpus_of(device)} {
    detail::await_streams(gpus_, follows);
    block_ = detail::Allocation::zeroed(detail::memory_of(device, place),
                                        detail::array_bytes(size, sizeof(T)));
    watched_ = detail::BufferWatch::tell(detail::BufferView::of<T>(block_));
  }

  Buffer(const Device& device, const std::vector<T>& values, Place place = Place::device,
         const StreamOrder& follows = {})
      : gpus_{detail::gpus_of(device)},
        block_{detail::memory_of(device, place), values.size() * sizeof(T)} {
    write(values, 0, follows);
    watched_ = detail::BufferWatch::tell(detail::BufferView::of<T>(block_));
  }

  /// For tasks. The host may follow it too if the buffer is in host memory.
  [[nodiscard]] T* data() const { return block_.as<T>(); }
  [[nodiscard]] std::size_t size() const { return block_.bytes() / sizeof(T); }

  void write(std::span<const T> values, std::size_t first = 0, const StreamOrder& follows = {}) {
    detail::await_streams(gpus_, follows);
    block_.write(detail::array_bytes(first, sizeof(T)), values.data(), values.size_bytes());
  }
  void write(std::initializer_list<T> values, std::size_t first = 0,
             const StreamOrder& follows = {}) {
    write(std::span<const T>{values.begin(), values.size()}, first, follows);
  }
  void read(std::span<T> values, std::size_t first = 0, const StreamOrder& follows = {}) const {
    detail::await_streams(gpus_, follows);
    block_.read(detail::array_bytes(first, sizeof(T)), values.data(), values.size_bytes());
  }
  [[nodiscard]] std::vector<T> read(const StreamOrder& follows = {}) const {
    std::vector<T> values(size());
    read(values, 0, follows);
    return values;
  }
  [[nodiscard]] T at(std::size_t index, const StreamOrder& follows = {}) const {
    T value{};
    read({&value, 1}, index, follows);
    return value;
  }

  [[nodiscard]] const detail::Allocation& allocation() const { return block_; }

 private:
  detail::GpuSet gpus_ = 0;
  detail::Allocation block_;
  std::shared_ptr<const detail::BufferView> watched_;
};

}  // namespace cagtp
