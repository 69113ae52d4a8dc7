#include "engine/harness/interface/buffer_copies.hpp"

#include <algorithm>
#include <cmath>
#include <span>

#include <fmt/core.h>

namespace cagtp::detail {
namespace {

constexpr double float_tolerance = 1e-4;
constexpr double double_tolerance = 1e-9;

std::vector<std::byte> bytes_of(const BufferView& buffer) {
  std::vector<std::byte> bytes(buffer.bytes);
  if (!bytes.empty()) {
    buffer.memory->copy(bytes.data(), buffer.block, buffer.bytes);
  }
  return bytes;
}

/// An element near 0 may be what is left of larger terms, so the typical size counts too. That is
/// the median, which a few huge values such as "unreached" do not move.
template <class T>
std::string real_difference(std::span<const std::byte> now_bytes,
                            std::span<const std::byte> then_bytes, double tolerance) {
  const std::span now{reinterpret_cast<const T*>(now_bytes.data()), now_bytes.size() / sizeof(T)};
  const std::span then{reinterpret_cast<const T*>(then_bytes.data()), now.size()};
  std::vector<T> sizes(then.size());
  std::ranges::transform(then, sizes.begin(),
                         [](T value) { return std::abs(value) < T{1e30F} ? std::abs(value) : 0; });
  const auto middle = sizes.begin() + (std::ssize(sizes) - 1) / 2;
  std::ranges::nth_element(sizes, middle);
  for (std::size_t i = 0; i < now.size(); ++i) {
    const bool same =
        std::isfinite(then[i])
            ? std::abs(now[i] - then[i]) <= tolerance * std::max(std::abs(then[i]), *middle)
            : now[i] == then[i] || (std::isnan(now[i]) && std::isnan(then[i]));
    if (!same) {
      return fmt::format("has {} at [{}], and not {}", now[i], i, then[i]);
    }
  }
  return {};
}

}  // namespace

BufferCopies::BufferCopies(const std::vector<std::weak_ptr<const BufferView>>& buffers) {
  for (const auto& buffer : buffers) {
    if (const auto view = buffer.lock()) {
      copies_.push_back({buffer, bytes_of(*view)});
    }
  }
}

void BufferCopies::restore() const {
  for (const auto& [buffer, bytes] : copies_) {
    if (const auto view = buffer.lock()) {
      view->memory->copy(view->block, bytes.data(), bytes.size());
    }
  }
}

std::string BufferCopies::difference() const {
  for (std::size_t number = 0; number < copies_.size(); ++number) {
    const auto view = copies_[number].buffer.lock();
    const std::vector<std::byte>& then = copies_[number].bytes;
    const std::vector<std::byte> now = view ? bytes_of(*view) : then;
    if (now == then) {
      continue;
    }
    const auto first = static_cast<std::size_t>(std::ranges::mismatch(now, then).in1 - now.begin());
    const std::string found =
        view->holds == BufferView::Holds::floats
            ? real_difference<float>(now, then, float_tolerance)
        : view->holds == BufferView::Holds::doubles
            ? real_difference<double>(now, then, double_tolerance)
            : fmt::format("has another value at [{}]", first / view->element_bytes);
    if (!found.empty()) {
      return fmt::format("{} {}", number + 1, found);
    }
  }
  return {};
}

}  // namespace cagtp::detail
