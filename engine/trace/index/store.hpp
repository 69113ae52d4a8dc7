#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdlib>
#include <new>
#include <span>
#include <type_traits>
#include <utility>

namespace cagtp::trace {

/// A vector of plain records that grows by `realloc`, which moves a large block's pages instead of
/// copying them. A trace therefore never needs room for its records twice.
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
  ~Store() { std::free(data_); }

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
    if (capacity == 0) {
      return;
    }
    void* block = std::realloc(data_, capacity * sizeof(T));
    if (block == nullptr) {
      throw std::bad_alloc{};
    }
    data_ = static_cast<T*>(block);
    capacity_ = capacity;
  }

  T* data_ = nullptr;
  std::size_t size_ = 0;
  std::size_t capacity_ = 0;
};

}  // namespace cagtp::trace
