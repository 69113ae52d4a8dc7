#pragma once

#include <QImage>
#include <vector>

#include "ui/profile/timeline/layout.hpp"
#include "ui/profile/timeline/palette.hpp"

namespace cagtp::ui {

/// An item that is large enough for its name or its marks, or for the hatching of a stall.
struct Caption {
  QRectF rect;
  QRgb background = 0;
  bool task = false;
  bool marked = false;     // a task that failed, or a stall
  bool overlaid = false;   // others may lie on top of it
  std::uint8_t marks = 0;  // a task's flags among `markedFlags`
  std::uint32_t name = 0;  // a kind, or a span's name
};

/// Writes the tasks and spans of some bands straight into the image, on two threads.
std::vector<Caption> rasterize(QImage& image, const TimelineLayout& layout,
                               const trace::RunIndex& run, const Palette& palette,
                               const std::vector<Band>& bands, const QRect& area);

}  // namespace cagtp::ui
