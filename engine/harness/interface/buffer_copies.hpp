#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <vector>

#include "engine/runtime/buffer_watch.hpp"

namespace cagtp::detail {

/// What some buffers held at one moment. Those that have since been released are passed over.
class BufferCopies {
 public:
  BufferCopies() = default;
  explicit BufferCopies(const std::vector<std::weak_ptr<const BufferView>>& buffers);

  [[nodiscard]] bool empty() const { return copies_.empty(); }

  void restore() const;

  /// Where the buffers now differ from the copies, as in "2 has 5 at [7], and not 4"; empty if they
  /// do not. Floats and doubles may differ by what another order of sums explains.
  [[nodiscard]] std::string difference() const;

 private:
  struct Copy {
    std::weak_ptr<const BufferView> buffer;
    std::vector<std::byte> bytes;
  };
  std::vector<Copy> copies_;
};

}  // namespace cagtp::detail
