#pragma once

#include <array>
#include <cstdint>

namespace cagtp::trace {

/// 0xRRGGBB of a picture's class, from 1, in the window and in exported maps.
constexpr std::uint32_t class_color(int value) {
  // No set this large is safe by hue alone, so neighbours also differ in lightness.
  constexpr std::array<std::uint32_t, 20> colors{0xee3377, 0x0072b2, 0xf0e442, 0xaa4499, 0x999933,
                                                 0x44aa99, 0xffaabb, 0x88ccee, 0x661100, 0xd55e00,
                                                 0xe6b566, 0x332288, 0xbbe8c4, 0x117733, 0x9988dd,
                                                 0x882255, 0xdddddd, 0x225555, 0xcc6677, 0x777777};
  const auto index = static_cast<std::uint32_t>(value - 1);
  const std::uint32_t color = colors[index % 20];
  const std::uint32_t darkness = 4 + index / 20 % 4;
  const auto part = [&](std::uint32_t shift) {
    return (color >> shift & 255U) * 4 / darkness << shift;
  };
  return part(16) | part(8) | part(0);
}

}  // namespace cagtp::trace
