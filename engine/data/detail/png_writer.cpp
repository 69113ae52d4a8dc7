#include "engine/data/detail/png_writer.hpp"

#include <algorithm>
#include <cmath>
#include <memory>
#include <optional>

#include <cairo.h>
#include <fmt/core.h>

#include "engine/base/errors.hpp"
#include "engine/data/detail/words.hpp"

namespace cagtp::data::detail {
namespace {

/// A small map grows by a whole factor, and a large one shows every nth pixel.
constexpr std::size_t shortest_side = 720;
constexpr std::size_t longest_side = 4096;
constexpr std::size_t most_entries = 256;
constexpr std::uint32_t white = 0xffffff;

/// A white picture, with black text of `em` pixels in the system's sans-serif font.
class Canvas {
 public:
  Canvas(std::size_t width, std::size_t height, std::size_t em)
      : surface_{cairo_image_surface_create(CAIRO_FORMAT_RGB24, static_cast<int>(width),
                                            static_cast<int>(height)),
                 cairo_surface_destroy},
        pen_{cairo_create(surface_.get()), cairo_destroy} {
    check(cairo_status(pen_.get()));
    cairo_set_source_rgb(pen_.get(), 1, 1, 1);
    cairo_paint(pen_.get());
    cairo_surface_flush(surface_.get());
    cairo_set_source_rgb(pen_.get(), 0, 0, 0);
    cairo_select_font_face(pen_.get(), "sans-serif", CAIRO_FONT_SLANT_NORMAL,
                           CAIRO_FONT_WEIGHT_NORMAL);
    cairo_set_font_size(pen_.get(), static_cast<double>(em));
    // A desktop's settings may ask for coloured edges, which suit only its own screen.
    cairo_font_options_t* options = cairo_font_options_create();
    cairo_font_options_set_antialias(options, CAIRO_ANTIALIAS_GRAY);
    cairo_set_font_options(pen_.get(), options);
    cairo_font_options_destroy(options);
  }

  /// Sets the pixels themselves: a map has millions of squares.
  void fill(std::size_t x, std::size_t y, std::size_t side, std::uint32_t color) {
    unsigned char* pixels = cairo_image_surface_get_data(surface_.get());
    const auto stride = static_cast<std::size_t>(cairo_image_surface_get_stride(surface_.get()));
    for (std::size_t row = y; row < y + side; ++row) {
      std::fill_n(reinterpret_cast<std::uint32_t*>(pixels + row * stride) + x, side, color);
    }
  }

  /// Nothing if Cairo refuses the text, which spoils this canvas.
  [[nodiscard]] std::optional<std::size_t> width_of(const std::string& text) const {
    cairo_text_extents_t extents{};
    cairo_text_extents(pen_.get(), text.c_str(), &extents);
    if (cairo_status(pen_.get()) != CAIRO_STATUS_SUCCESS) {
      return std::nullopt;
    }
    return static_cast<std::size_t>(std::ceil(extents.x_advance));
  }

  void write(std::size_t left, std::size_t baseline, const std::string& text) {
    cairo_surface_mark_dirty(surface_.get());
    cairo_move_to(pen_.get(), static_cast<double>(left), static_cast<double>(baseline));
    cairo_show_text(pen_.get(), text.c_str());
    cairo_surface_flush(surface_.get());
  }

  [[nodiscard]] std::string png() const {
    check(cairo_status(pen_.get()));
    std::string bytes;
    const auto append = [](void* to, const unsigned char* data, unsigned length) {
      static_cast<std::string*>(to)->append(reinterpret_cast<const char*>(data), length);
      return CAIRO_STATUS_SUCCESS;
    };
    check(cairo_surface_write_to_png_stream(surface_.get(), append, &bytes));
    return bytes;
  }

 private:
  static void check(cairo_status_t status) {
    if (status != CAIRO_STATUS_SUCCESS) {
      throw Error{fmt::format("The map cannot be drawn: {}. Choose another format.",
                              cairo_status_to_string(status))};
    }
  }

  std::unique_ptr<cairo_surface_t, void (*)(cairo_surface_t*)> surface_;
  std::unique_ptr<cairo_t, void (*)(cairo_t*)> pen_;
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
    const std::string shown = drawable(shortened(name));
    legend.push_back({map.colors.at(id), numbered ? shown : fmt::format("{} ({})", shown, id)});
  }
  if (std::ranges::count(map.classes, 0) != 0) {
    legend.push_back({white, "Unclassified"});
  }
  return legend;
}

}  // namespace

std::string drawable(std::string text) {
  if (!Canvas{1, 1, 1}.width_of(text)) {
    std::ranges::replace_if(text, [](unsigned char byte) { return byte >= 0x80; }, '?');
  }
  return text;
}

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
  const Canvas ruler{1, 1, em};
  for (const LegendEntry& entry : legend) {
    column_width = std::max(column_width, line + ruler.width_of(entry.text).value_or(0) + em);
  }
  const std::size_t left = columns * zoom + 2 * em;
  Canvas canvas{left + (legend.size() + in_column - 1) / in_column * column_width,
                std::max(rows * zoom, in_column * line) + 2 * em, em};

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
    canvas.write(x + line, y + em * 7 / 8, legend[i].text);
  }
  return canvas.png();
}

}  // namespace cagtp::data::detail
