#pragma once

#include <algorithm>
#include <cstddef>
#include <span>
#include <type_traits>
#include <utility>

namespace cagtp::trace {

/// As `realloc`, for a block of `from` bytes. A large one has pages of its own, so it grows without
/// being copied and leaves no hole in the heap. Throws std::bad_alloc, but not if `to` is 0.
void* resize_block(void* block, std::size_t from, std::size_t to);

/// A vector of plain records, of which only those in use take memory once there are many.
template <class T>
class Store {
  static_assert(std::is_trivially_copyable_v<T>);

 public:
  Store() = default;
  Store(const Store& other) {
    reallocate(other.size_);
    size_ = other.size_;
    std::ranges::copy(other.all(), data_);
  }
  Store(Store&& other) noexcept { swap(other); }
  Store& operator=(Store other) noexcept {
    swap(other);
    return *this;
  }
  ~Store() { reallocate(0); }  // NOLINT(bugprone-exception-escape)

  [[nodiscard]] std::span<const T> all() const { return {data_, size_}; }
  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] const T& operator[](std::size_t index) const { return data_[index]; }
  [[nodiscard]] T& back() { return data_[size_ - 1]; }

  void push_back(T value) {
    if (size_ == capacity_) {
      reallocate(size_ + size_ / 2 + 4);
    }
    data_[size_++] = value;
  }

  void truncate(std::size_t size) { size_ = std::min(size, size_); }
  void shrink_to_fit() { reallocate(size_); }

 private:
  void swap(Store& other) noexcept {
    std::swap(data_, other.data_);
    std::swap(size_, other.size_);
    std::swap(capacity_, other.capacity_);
  }

  void reallocate(std::size_t capacity) {
    data_ = static_cast<T*>(resize_block(data_, capacity_ * sizeof(T), capacity * sizeof(T)));
    capacity_ = capacity;
  }

  T* data_ = nullptr;
  std::size_t size_ = 0;
  std::size_t capacity_ = 0;
};

}  // namespace cagtp::trace
