#pragma once

#include <QRgb>
#include <algorithm>
#include <bit>
#include <cstdint>
#include <vector>

namespace cagtp::ui {

/// Blue, green, red and 1, which one instruction scales or adds together. Only whole numbers below
/// 2^24 are ever summed, so the sums are exact.
using Ink = float __attribute__((vector_size(16)));

inline Ink inkOf(QRgb color) {
  return Ink{static_cast<float>(qBlue(color)), static_cast<float>(qGreen(color)),
             static_cast<float>(qRed(color)), 1};
}

inline QRgb rgbOf(Ink ink) {
  using Whole = std::int32_t __attribute__((vector_size(16)));
  using Bytes = std::uint8_t __attribute__((vector_size(4)));
  return std::bit_cast<QRgb>(__builtin_convertvector(__builtin_convertvector(ink, Whole), Bytes)) |
         0xff000000U;
}

/// One line of pixels, on which the items of several lanes are summed. An item costs the same
/// whatever its width, because only the changes from pixel to pixel are stored.
class Scanline {
 public:
  static constexpr int parts = 256;  // of a pixel

  explicit Scanline(int width) : steps_(static_cast<std::size_t>(width) + 2), width_(width) {}

  /// Covers [left, right), in parts of a pixel. Both lie within the line.
  void cover(int left, int right, Ink ink) {
    addEdge(left, ink);
    addEdge(right, -ink);
  }

  /// Changes what covers pixel `x` and all after it.
  void step(int x, Ink change) { steps_[static_cast<std::size_t>(x)] += change; }

  /// Writes the line, and empties it. A pixel is opaque when it is covered `rows` times over, and
  /// one that holds anything at all is at least `faintest` opaque.
  void flush(QRgb* pixels, int rows, float faintest, QRgb background) {
    const Ink behind = inkOf(background);
    const Ink none{};
    const Ink one = none + 1;
    const float rise = (1 - faintest) / static_cast<float>(rows * parts);
    Ink sum{};
    Ink* steps = steps_.data();
    for (int x = 0; x < width_; ++x) {
      sum += steps[x];
      steps[x] = none;
      // No branches: whether a pixel is empty cannot be predicted.
      const Ink cover{sum[3], sum[3], sum[3], sum[3]};
      const Ink alpha = (cover < one ? cover : one) * faintest + cover * rise;
      const Ink color = sum / (cover > one ? cover : one);
      pixels[x] = rgbOf(behind + (color - behind) * (alpha < one ? alpha : one) + 0.5F);
    }
    steps[width_] = steps[width_ + 1] = none;
  }

 private:
  void addEdge(int x, Ink ink) {
    const auto pixel = static_cast<std::size_t>(x) / parts;
    const Ink past = ink * static_cast<float>(static_cast<std::size_t>(x) % parts);
    steps_[pixel] += ink * float{parts} - past;
    steps_[pixel + 1] += past;
  }

  std::vector<Ink> steps_;
  int width_;
};

}  // namespace cagtp::ui
