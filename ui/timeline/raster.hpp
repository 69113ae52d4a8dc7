#pragma once

#include <QImage>
#include <algorithm>
#include <cmath>
#include <vector>

namespace cagtp::ui {

/// One line of pixels, on which the slices of several lanes are summed. A slice costs the same
/// whatever its width, because only the changes from pixel to pixel are stored.
class Scanline {
 public:
  explicit Scanline(int width) : steps_(static_cast<std::size_t>(width) + 2), width_(width) {}

  /// Covers [left, right) with `density`, from 0 to 1.
  void add(double left, double right, double density, QRgb color) {
    addEdge(left, density, color);
    addEdge(right, -density, color);
  }

  /// Writes the line, and empties it. `weight` is the density of a pixel that is wholly covered.
  /// A pixel that holds anything at all is at least `faintest` opaque.
  void flush(QRgb* pixels, double weight, double faintest, QRgb background) {
    Sum sum;
    for (int x = 0; x < width_; ++x) {
      sum.add(steps_[static_cast<std::size_t>(x)], 1);
      if (sum.cover < 1e-7) {
        pixels[x] = background;
        continue;
      }
      const double alpha = faintest + (1 - faintest) * std::min(1.0, sum.cover / weight);
      const auto blend = [&](double channel, int behind) {
        return static_cast<int>(behind + (channel / sum.cover - behind) * alpha);
      };
      pixels[x] = qRgb(blend(sum.red, qRed(background)), blend(sum.green, qGreen(background)),
                       blend(sum.blue, qBlue(background)));
    }
    std::ranges::fill(steps_, Sum{});
  }

 private:
  struct Sum {
    double red = 0;
    double green = 0;
    double blue = 0;
    double cover = 0;

    void add(const Sum& other, double times) {
      red += other.red * times;
      green += other.green * times;
      blue += other.blue * times;
      cover += other.cover * times;
    }
  };

  void addEdge(double x, double density, QRgb color) {
    x = std::clamp<double>(x, 0, width_);
    const auto pixel = static_cast<std::size_t>(x);
    const double past = x - static_cast<double>(pixel);
    const Sum unit{1.0 * qRed(color), 1.0 * qGreen(color), 1.0 * qBlue(color), 1};
    steps_[pixel].add(unit, density * (1 - past));
    steps_[pixel + 1].add(unit, density * past);
  }

  std::vector<Sum> steps_;
  int width_;
};

}  // namespace cagtp::ui
