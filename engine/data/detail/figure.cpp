#include "engine/data/detail/figure.hpp"

#include <algorithm>
#include <cmath>
#include <memory>
#include <numbers>

#include <cairo-pdf.h>
#include <cairo-svg.h>
#include <fmt/core.h>

#include "engine/base/errors.hpp"
#include "engine/data/detail/png_writer.hpp"
#include "engine/data/ground_scale.hpp"

namespace cagtp::data::detail {
namespace figure {
namespace {

// In points. With a short legend, the figure is as wide as a journal's page.
constexpr double map_side = 320;
constexpr double em = 9;
constexpr double line = 13;
constexpr double margin = 6;
constexpr double tick = 3;
constexpr double left = margin + 2 * line + tick;
constexpr double least_width = 150;
constexpr double png_dots_per_point = 300.0 / 72;
constexpr std::size_t legend_lines = 28;
constexpr std::size_t most_classes = 112;
constexpr std::size_t longest_name = 200;  // bytes
// Viewers smooth a picture that they enlarge, so a small map is enlarged here.
constexpr std::size_t least_pixels = 1400;
constexpr std::size_t most_pixels = 8192;

using Surface = std::unique_ptr<cairo_surface_t, void (*)(cairo_surface_t*)>;

Surface owned(cairo_surface_t* surface) { return {surface, cairo_surface_destroy}; }

class Pen {
 public:
  explicit Pen(cairo_surface_t* surface) : pen_{cairo_create(surface), cairo_destroy} {
    cairo_select_font_face(*this, "sans-serif", CAIRO_FONT_SLANT_NORMAL, CAIRO_FONT_WEIGHT_NORMAL);
    cairo_set_font_size(*this, em);
    cairo_set_line_width(*this, 0.6);
    cairo_font_options_t* options = cairo_font_options_create();
    cairo_font_options_set_antialias(options, CAIRO_ANTIALIAS_GRAY);
    cairo_font_options_set_hint_metrics(options, CAIRO_HINT_METRICS_OFF);
    cairo_set_font_options(*this, options);
    cairo_font_options_destroy(options);
  }

  operator cairo_t*() const { return pen_.get(); }

  [[nodiscard]] double width_of(const std::string& text) const {
    cairo_text_extents_t extents{};
    cairo_text_extents(*this, text.c_str(), &extents);
    return extents.x_advance;
  }

  /// `before` is the share of the text that comes before the point.
  void write(double x, double y, const std::string& text, double before = 0) const {
    cairo_move_to(*this, x - before * width_of(text), y);
    cairo_show_text(*this, text.c_str());
  }

  void box(double x, double y, double width, double height, std::uint32_t color) const {
    const auto part = [&](unsigned shift) { return (color >> shift & 255U) / 255.0; };
    cairo_rectangle(*this, x, y, width, height);
    cairo_set_source_rgb(*this, part(16), part(8), part(0));
    cairo_fill_preserve(*this);
    cairo_set_source_rgb(*this, 0, 0, 0);
    cairo_stroke(*this);
  }

 private:
  std::unique_ptr<cairo_t, void (*)(cairo_t*)> pen_;
};

/// 1, 2 or 5 times a power of ten.
double round_below(double value) {
  const double power = std::pow(10, std::floor(std::log10(value)));
  return power * (value >= 5 * power ? 5 : value >= 2 * power ? 2 : 1);
}

/// The values at the two ends of an edge, from its left or lower end.
struct Axis {
  double from;
  double to;
  std::string title;
};

std::pair<Axis, Axis> axes_of(const GroundTruth& map, const GroundScale& ground) {
  const auto columns = static_cast<double>(map.columns);
  const auto rows = static_cast<double>(map.rows);
  const auto corner = ground.map_place(0, rows);
  const auto right = ground.map_place(columns, rows);
  const auto top = ground.map_place(0, 0);
  // Along the edges of a grid that is turned far, these coordinates hardly change.
  if (!corner || !right || !top ||
      !(std::abs((*right)[0] - (*corner)[0]) > std::abs((*right)[1] - (*corner)[1])) ||
      !(std::abs((*top)[1] - (*corner)[1]) > 0)) {
    return {{0, columns, "Column"}, {rows, 0, "Row"}};
  }
  const bool degrees = ground.in_degrees();
  const std::string unit = ground.pixel_size(map.rows / 2).stated ? " (m)" : "";
  return {{(*corner)[0], (*right)[0], degrees ? "Longitude (°)" : "Easting" + unit},
          {(*corner)[1], (*top)[1], degrees ? "Latitude (°)" : "Northing" + unit}};
}

/// Along the x axis from the origin, with its words on the side that `outwards` points to.
void draw_axis(const Pen& pen, const Axis& axis, double length, double outwards) {
  const auto baseline = [&](double lines) {
    return outwards * (tick + lines * line) + (outwards > 0 ? -3 : em + 1);
  };
  const auto [low, high] = std::minmax(axis.from, axis.to);
  const double step = round_below((high - low) * std::min(1.0, 130 / length));
  const int decimals = std::max(0, static_cast<int>(std::ceil(-std::log10(step) - 1e-9)));
  for (int index = 0; index < 16; ++index) {
    const double value = (std::ceil(low / step) + index) * step;
    if (value <= high) {
      const double at = (value - axis.from) / (axis.to - axis.from) * length;
      cairo_move_to(pen, at, 0);
      cairo_line_to(pen, at, outwards * tick);
      cairo_stroke(pen);
      const std::string words = fmt::format("{:.{}f}", value + 0.0, decimals);
      const double half = std::min(pen.width_of(words), length) / 2;
      pen.write(std::clamp(at, half - margin, length - half + margin), baseline(1), words, 0.5);
    }
  }
  pen.write(length / 2, baseline(2), axis.title, 0.5);
}

void draw_scale_bar(const Pen& pen, double y, double points_per_pixel, double metres_per_pixel) {
  const bool known = metres_per_pixel > 0;
  const double points_per_unit = points_per_pixel / (known ? metres_per_pixel : 1);
  const double units = std::max(round_below(90 / points_per_unit), known ? 0.0 : 1.0);
  const double half = units * points_per_unit / 2;
  pen.box(left, y - 5, half, 4, 0x000000);
  pen.box(left + half, y - 5, half, 4, 0xffffff);
  pen.write(left + 2 * half + 4, y,
            !known          ? fmt::format("{:.0f} pixel{}", units, units > 1 ? "s" : "")
            : units >= 1000 ? fmt::format("{:g} km", units / 1000)
                            : fmt::format("{:g} m", units));
}

void draw_map(const Pen& pen, const GroundTruth& map, double width, double height) {
  const std::size_t longest = std::max(map.rows, map.columns);
  const std::size_t growth = (least_pixels + longest - 1) / longest;
  const std::size_t step = (longest + most_pixels - 1) / most_pixels;
  const std::size_t columns = (map.columns * growth + step - 1) / step;
  const std::size_t rows = (map.rows * growth + step - 1) / step;
  std::vector<std::uint32_t> colors(UINT16_MAX + 1, 0xffffff);
  for (const auto& [id, color] : map.colors) {
    colors[id] = color;
  }
  const Surface picture = owned(cairo_image_surface_create(
      CAIRO_FORMAT_RGB24, static_cast<int>(columns), static_cast<int>(rows)));
  auto* pixels = reinterpret_cast<std::uint32_t*>(cairo_image_surface_get_data(picture.get()));
  for (std::size_t row = 0; pixels != nullptr && row < rows; ++row) {
    const std::uint16_t* classes = &map.classes[row * step / growth * map.columns];
    for (std::size_t column = 0; column < columns; ++column) {
      *pixels++ = colors[classes[column * step / growth]];
    }
  }
  cairo_surface_mark_dirty(picture.get());
  cairo_save(pen);
  cairo_translate(pen, left, margin);
  cairo_scale(pen, width / static_cast<double>(columns), height / static_cast<double>(rows));
  cairo_set_source_surface(pen, picture.get(), 0, 0);
  cairo_pattern_set_filter(cairo_get_source(pen), CAIRO_FILTER_NEAREST);
  cairo_paint(pen);
  cairo_restore(pen);
  cairo_rectangle(pen, left, margin, width, height);
  cairo_stroke(pen);
}

using Entries = std::vector<std::pair<std::uint32_t, std::string>>;

Entries entries_of(const GroundTruth& map) {
  Entries entries;
  for (const auto& [id, name] : map.names) {
    entries.emplace_back(map.colors.at(id), drawable(name.substr(0, longest_name)));
  }
  if (entries.size() > most_classes) {
    entries.resize(most_classes - 2);
    entries.emplace_back(0xffffff, fmt::format("and {} more", map.names.size() - entries.size()));
  }
  if (std::ranges::count(map.classes, 0) > 0) {
    entries.emplace_back(0xffffff, "No class");
  }
  return entries;
}

cairo_status_t append(void* to, const unsigned char* data, unsigned length) {
  static_cast<std::string*>(to)->append(reinterpret_cast<const char*>(data), length);
  return CAIRO_STATUS_SUCCESS;
}

/// A PDF's or an SVG's bytes arrive by the time that it is finished.
Surface page_of(FigureFormat format, double width, double height, std::string& bytes) {
  if (format != FigureFormat::png) {
    const auto create = format == FigureFormat::pdf ? cairo_pdf_surface_create_for_stream
                                                    : cairo_svg_surface_create_for_stream;
    return owned(create(append, &bytes, width, height));
  }
  Surface page = owned(cairo_image_surface_create(CAIRO_FORMAT_RGB24,
                                                  static_cast<int>(width * png_dots_per_point),
                                                  static_cast<int>(height * png_dots_per_point)));
  cairo_surface_set_device_scale(page.get(), png_dots_per_point, png_dots_per_point);
  return page;
}

std::string encode(const GroundTruth& map, const Georeference& georeference, FigureFormat format) {
  const GroundScale ground{{"the map", map.rows, map.columns, georeference}};
  const GroundScale::Size pixel = ground.pixel_size(map.rows / 2);
  // Pixels of equal degrees are not square on the ground.
  const double aspect = pixel.area > 0 ? pixel.area / (pixel.width * pixel.width) : 1;
  const auto columns = static_cast<double>(map.columns);
  const double tall = static_cast<double>(map.rows) * aspect;
  const double scale = map_side / std::max(columns, tall);
  const double width = columns * scale;
  const double height = tall * scale;

  const Entries entries = entries_of(map);
  const std::string system = drawable(ground.system_name());
  const Pen measure{owned(cairo_image_surface_create(CAIRO_FORMAT_RGB24, 1, 1)).get()};
  double column_width = 0;
  for (const auto& [color, name] : entries) {
    column_width = std::max(column_width, measure.width_of(name) + line + margin);
  }
  const double legend_left =
      left + std::max({width, least_width, measure.width_of(system)}) + 2 * margin;
  const double bar = margin + height + tick + 3 * line + 2;
  const double legend_columns = std::ceil(static_cast<double>(entries.size()) / legend_lines);
  const auto legend_rows = static_cast<double>(std::min(entries.size(), legend_lines));

  std::string bytes;
  const Surface page = page_of(
      format, legend_left + legend_columns * column_width,
      std::max(bar + (system.empty() ? 0 : line), margin + legend_rows * line) + margin, bytes);
  const Pen pen{page.get()};
  cairo_set_source_rgb(pen, 1, 1, 1);
  cairo_paint(pen);
  cairo_set_source_rgb(pen, 0, 0, 0);
  draw_map(pen, map, width, height);
  const auto [across, up] = axes_of(map, ground);
  cairo_save(pen);
  cairo_translate(pen, left, margin + height);
  draw_axis(pen, across, width, 1);
  cairo_rotate(pen, -std::numbers::pi / 2);
  draw_axis(pen, up, height, -1);
  cairo_restore(pen);
  draw_scale_bar(pen, bar, scale, pixel.width);
  pen.write(left, bar + line, system);
  for (std::size_t index = 0; index < entries.size(); ++index) {
    const std::size_t column = index / legend_lines;
    const double x = legend_left + static_cast<double>(column) * column_width;
    const double y = margin + static_cast<double>(index % legend_lines) * line;
    pen.box(x, y, em, em, entries[index].first);
    pen.write(x + line, y + em - 1.2, entries[index].second);
  }
  cairo_status_t status = cairo_status(pen);
  if (status == CAIRO_STATUS_SUCCESS && format == FigureFormat::png) {
    status = cairo_surface_write_to_png_stream(page.get(), append, &bytes);
  }
  cairo_surface_finish(page.get());
  if (status != CAIRO_STATUS_SUCCESS) {
    throw Error{fmt::format("The figure cannot be drawn: {}. Choose another format.",
                            cairo_status_to_string(status))};
  }
  return bytes;
}

}  // namespace
}  // namespace figure

std::string encode_figure(const GroundTruth& map, const Georeference& georeference,
                          FigureFormat format) {
  return figure::encode(map, georeference, format);
}

}  // namespace cagtp::data::detail
