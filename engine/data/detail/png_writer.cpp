#include "engine/data/detail/png_writer.hpp"

#include <algorithm>
#include <array>

#include <fmt/core.h>
#include <png.h>

#include "engine/base/errors.hpp"
#include "engine/data/detail/font.hpp"
#include "engine/data/detail/words.hpp"

namespace cagtp::data::detail {
namespace {

/// A small map grows by a whole factor, and a large one shows every nth pixel.
constexpr std::size_t shortest_side = 720;
constexpr std::size_t longest_side = 4096;
constexpr std::size_t most_entries = 256;
constexpr std::uint32_t white = 0xffffff;

class Canvas {
 public:
  Canvas(std::size_t width, std::size_t height)
      : pixels_(width * height, {255, 255, 255}), width_(width), height_(height) {}

  void fill(std::size_t x, std::size_t y, std::size_t side, std::uint32_t color) {
    const auto part = [&](unsigned shift) { return static_cast<std::uint8_t>(color >> shift); };
    for (std::size_t row = y; row < y + side; ++row) {
      std::fill_n(&pixels_[row * width_ + x], side, Pixel{part(16), part(8), part(0)});
    }
  }

  void write(Font& font, std::size_t left, std::size_t baseline, const std::string& text) {
    font.draw(text, [&](std::ptrdiff_t across, std::ptrdiff_t down, std::uint8_t coverage) {
      const std::size_t x = left + static_cast<std::size_t>(across);
      const std::size_t y = baseline + static_cast<std::size_t>(down);
      if (x < width_ && y < height_) {
        for (std::uint8_t& part : pixels_[y * width_ + x]) {
          part = static_cast<std::uint8_t>(part * (255 - coverage) / 255);
        }
      }
    });
  }

  [[nodiscard]] std::string png() const {
    png_image image{.version = PNG_IMAGE_VERSION,
                    .width = static_cast<png_uint_32>(width_),
                    .height = static_cast<png_uint_32>(height_),
                    .format = PNG_FORMAT_RGB};
    png_alloc_size_t size = PNG_IMAGE_PNG_SIZE_MAX(image);
    std::string bytes(size, '\0');
    if (png_image_write_to_memory(&image, bytes.data(), &size, 0, pixels_.data(), 0, nullptr) ==
        0) {
      throw Error{
          fmt::format("The map cannot be drawn: {}. Choose another format.", image.message)};
    }
    bytes.resize(size);
    return bytes;
  }

 private:
  using Pixel = std::array<std::uint8_t, 3>;
  std::vector<Pixel> pixels_;
  std::size_t width_;
  std::size_t height_;
};

struct LegendEntry {
  std::uint32_t color;
  std::string text;
};

std::vector<LegendEntry> legend_of(const GroundTruth& map) {
  std::vector<LegendEntry> legend;
  for (const auto& [id, name] : map.names) {
    if (legend.size() == most_entries) {
      legend.push_back({white, fmt::format("and {} more", map.names.size() - most_entries)});
      break;
    }
    const bool numbered = name.ends_with(fmt::format(" {}", id));
    legend.push_back({map.colors.at(id),
                      numbered ? shortened(name) : fmt::format("{} ({})", shortened(name), id)});
  }
  if (std::ranges::count(map.classes, 0) != 0) {
    legend.push_back({white, "Unclassified"});
  }
  return legend;
}

}  // namespace

std::string encode_png(const GroundTruth& map) {
  const std::size_t side = std::max(map.rows, map.columns);
  const std::size_t step = (side + longest_side - 1) / longest_side;
  const std::size_t zoom = (shortest_side + side - 1) / side;
  const std::size_t rows = (map.rows + step - 1) / step;
  const std::size_t columns = (map.columns + step - 1) / step;
  const std::size_t em = std::max(rows, columns) * zoom / 44;
  const std::size_t line = em * 3 / 2;

  const std::vector<LegendEntry> legend = legend_of(map);
  const std::size_t in_column =
      std::min(legend.size(), std::max<std::size_t>(rows * zoom / line, 29));
  std::size_t column_width = 0;
  Font font{em};
  for (const LegendEntry& entry : legend) {
    column_width = std::max(column_width, line + font.draw(entry.text) + em);
  }
  const std::size_t left = columns * zoom + 2 * em;
  Canvas canvas{left + (legend.size() + in_column - 1) / in_column * column_width,
                std::max(rows * zoom, in_column * line) + 2 * em};

  std::vector<std::uint32_t> color_of(UINT16_MAX + 1, white);
  for (const auto& [id, color] : map.colors) {
    color_of[id] = color;
  }
  for (std::size_t row = 0; row < rows; ++row) {
    for (std::size_t column = 0; column < columns; ++column) {
      canvas.fill(em + column * zoom, em + row * zoom, zoom,
                  color_of[map.classes[(row * map.columns + column) * step]]);
    }
  }
  for (std::size_t i = 0; i < legend.size(); ++i) {
    const std::size_t x = left + i / in_column * column_width;
    const std::size_t y = em + i % in_column * line;
    canvas.fill(x, y, em, 0x606060);
    canvas.fill(x + 1, y + 1, em - 2, legend[i].color);
    canvas.write(font, x + line, y + em * 7 / 8, legend[i].text);
  }
  return canvas.png();
}

}  // namespace cagtp::data::detail
