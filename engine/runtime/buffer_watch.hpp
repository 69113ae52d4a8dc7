#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <type_traits>
#include <vector>

#include "engine/runtime/memory.hpp"

namespace cagtp::detail {

/// A Buffer without its type.
struct BufferView {
  enum class Holds : std::uint8_t { exact_values, floats, doubles };
  Memory* memory;
  void* block;
  std::size_t bytes;
  std::size_t element_bytes;
  Holds holds;

  template <class T>
  static BufferView of(const Allocation& allocation) {
    return {allocation.memory(), allocation.as(), allocation.bytes(), sizeof(T),
            std::is_same_v<T, float>    ? Holds::floats
            : std::is_same_v<T, double> ? Holds::doubles
                                        : Holds::exact_values};
  }
};

/// Learns of the Buffers that this thread makes while it lives.
class BufferWatch {
 public:
  BufferWatch();
  BufferWatch(const BufferWatch&) = delete;
  BufferWatch& operator=(const BufferWatch&) = delete;
  ~BufferWatch();

  /// The Buffer keeps the result, which is null if nothing watches.
  static std::shared_ptr<const BufferView> tell(const BufferView& made);

  /// In the order of their making. One that has been released has expired.
  [[nodiscard]] const std::vector<std::weak_ptr<const BufferView>>& made() const { return made_; }

 private:
  std::vector<std::weak_ptr<const BufferView>> made_;
};

}  // namespace cagtp::detail
