#include "engine/datasets/project/label_editor.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include <fmt/core.h>

#include "engine/base/errors.hpp"
#include "engine/data/class_map.hpp"
#include "engine/datasets/labels.hpp"
#include "engine/trace/palette.hpp"

namespace cagtp::project {
namespace {

using learning::ClassId;

/// The latest step can be undone whatever its size.
constexpr std::size_t most_undone_pixels = 32'000'000;
constexpr std::size_t most_steps = 1000;

/// The indexes from `count` whose centres lie in [from, to).
std::pair<std::size_t, std::size_t> centres_within(double from, double to, std::size_t count) {
  const auto index = [&](double place) {
    return static_cast<std::size_t>(
        std::clamp(std::ceil(place - 0.5), 0.0, static_cast<double>(count)));
  };
  return {index(from), index(to)};
}

}  // namespace

data::ClassLayers editable_labels(const Dataset& dataset) {
  const data::Scene& scene = dataset.scene;
  data::ClassLayers labels{dataset.truth.value_or(data::GroundTruth{scene.rows, scene.columns}),
                           dataset.split,
                           {},
                           !dataset.truth || dataset.classes_by_name};
  data::GroundTruth& map = labels.map;
  map.classes.resize(scene.pixels());
  labels.uses.resize(scene.pixels(), learning::training);
  for (std::size_t p = 0; p < scene.pixels(); ++p) {
    if (map.classes[p] == 0 && labels.uses[p] == learning::unused) {
      labels.uses[p] = learning::training;
    }
  }
  const std::set<ClassId> ids = ids_in(map);
  const auto absent = [&](const auto& entry) { return !ids.contains(entry.first); };
  std::erase_if(map.names, absent);
  std::erase_if(map.colors, absent);
  for (const ClassId id : ids) {
    map.names.try_emplace(id, learning::name_in({}, id));
    map.colors.try_emplace(id, trace::class_color(id));
  }
  return labels;
}

LabelEditor::LabelEditor(data::ClassLayers labels)
    : labels_{std::move(labels)}, counts_(UINT16_MAX + 1) {
  labels_.uses.resize(labels_.map.classes.size(), learning::training);
  for (const ClassId id : labels_.map.classes) {
    ++counts_[id];
  }
  begin_step();
}

void LabelEditor::brush(Point from, Point to, double radius, Paint paint) {
  const double length = std::hypot(to.x - from.x, to.y - from.y);
  if (length > 0) {
    const double x = (to.y - from.y) / length * radius;
    const double y = (from.x - to.x) / length * radius;
    polygon(std::array<Point, 4>{{{from.x + x, from.y + y},
                                  {to.x + x, to.y + y},
                                  {to.x - x, to.y - y},
                                  {from.x - x, from.y - y}}},
            paint);
  }
  for (const Point end : {from, to}) {
    const auto [top, bottom] = centres_within(end.y - radius, end.y + radius, labels_.map.rows);
    for (std::size_t row = top; row < bottom; ++row) {
      const double down = static_cast<double>(row) + 0.5 - end.y;
      const double half = std::sqrt(std::max(0.0, radius * radius - down * down));
      fill_row(row, end.x - half, end.x + half, paint);
    }
    // A thin brush may miss the centre of the very pixel that it is on.
    if (end.y >= 0 && end.y < static_cast<double>(labels_.map.rows)) {
      fill_row(static_cast<std::size_t>(end.y), std::floor(end.x), std::floor(end.x) + 1, paint);
    }
  }
}

void LabelEditor::polygon(std::span<const Point> corners, Paint paint) {
  if (corners.size() < 3) {
    return;
  }
  const auto [highest, lowest] = std::ranges::minmax(corners, {}, &Point::y);
  const auto [top, bottom] = centres_within(highest.y, lowest.y, labels_.map.rows);
  std::vector<double> crossings;
  for (std::size_t row = top; row < bottom; ++row) {
    const double y = static_cast<double>(row) + 0.5;
    crossings.clear();
    for (Point a = corners.back(); const Point b : corners) {
      if ((a.y <= y) != (b.y <= y)) {
        crossings.push_back(a.x + (y - a.y) / (b.y - a.y) * (b.x - a.x));
      }
      a = b;
    }
    std::ranges::sort(crossings);
    for (std::size_t i = 0; i + 1 < crossings.size(); i += 2) {
      fill_row(row, crossings[i], crossings[i + 1], paint);
    }
  }
}

void LabelEditor::fill_row(std::size_t row, double from, double to, Paint paint) {
  const auto [first, end] = centres_within(from, to, labels_.map.columns);
  for (std::size_t column = first; column < end; ++column) {
    const auto at = static_cast<std::uint32_t>(row * labels_.map.columns + column);
    // A pixel that an imported mask left out is wanted once it has been drawn on.
    const auto use = labels_.uses[at] == learning::testing ? learning::testing : learning::training;
    change({at, paint.id.value_or(labels_.map.classes[at]), paint.use.value_or(use)});
  }
}

ClassId LabelEditor::add_class(const std::string& name) {
  const learning::ClassNames& names = labels_.map.names;
  auto id = static_cast<ClassId>(names.empty() ? 1 : names.rbegin()->first + 1);
  while (id == 0 || names.contains(id)) {
    if (id++ == UINT16_MAX) {
      throw InputError{"There are 65,535 classes, which is the most. Merge some."};
    }
  }
  rename(id, name);
  recolour(id, trace::class_color(id));
  return id;
}

void LabelEditor::rename(ClassId id, const std::string& name) {
  if (name.empty()) {
    throw InputError{"A class needs a name."};
  }
  for (const auto& [other, taken] : labels_.map.names) {
    if (other != id && taken == name) {
      throw InputError{
          fmt::format("There is already a class {}. Choose another name, or merge them.", name)};
    }
  }
  labels_.map.names[id] = name;
}

void LabelEditor::recolour(ClassId id, std::uint32_t color) {
  labels_.map.colors[id] = color & 0xffffffU;
}

void LabelEditor::merge(ClassId id, ClassId into) {
  if (id == into) {
    return;
  }
  for (std::uint32_t at = 0; at < labels_.uses.size(); ++at) {
    if (labels_.map.classes[at] == id) {
      change({at, into, labels_.uses[at]});
    }
  }
  labels_.map.names.erase(id);
  labels_.map.colors.erase(id);
}

void LabelEditor::replace(const data::ClassLayers& labels) {
  for (std::uint32_t at = 0; at < labels_.uses.size(); ++at) {
    change({at, labels.map.classes.at(at), labels.uses.at(at)});
  }
  labels_.map.names = labels.map.names;
  labels_.map.colors = labels.map.colors;
  labels_.by_name = labels.by_name;
}

void LabelEditor::change(Pixel pixel) {
  if (pixel.id != labels_.map.classes[pixel.at] || pixel.use != labels_.uses[pixel.at]) {
    exchange(open_.pixels.emplace_back(pixel));
  }
}

void LabelEditor::exchange(Pixel& pixel) {
  ++counts_[pixel.id];
  std::swap(pixel.id, labels_.map.classes[pixel.at]);
  std::swap(pixel.use, labels_.uses[pixel.at]);
  --counts_[pixel.id];
}

void LabelEditor::begin_step() {
  open_ = {{}, labels_.map.names, labels_.map.colors, labels_.by_name};
}

bool LabelEditor::end_step() {
  if (open_.pixels.empty() && open_.names == labels_.map.names &&
      open_.colors == labels_.map.colors) {
    return false;
  }
  std::size_t pixels = done_.emplace_back(std::move(open_)).pixels.size();
  begin_step();
  undone_.clear();
  std::size_t kept = 1;
  for (; kept < std::min(done_.size(), most_steps); ++kept) {
    pixels += done_[done_.size() - 1 - kept].pixels.size();
    if (pixels > most_undone_pixels) {
      break;
    }
  }
  done_.erase(done_.begin(), done_.end() - static_cast<std::ptrdiff_t>(kept));
  return true;
}

bool LabelEditor::move_step(std::deque<Step>& from, std::deque<Step>& to) {
  const bool ended = end_step();
  if (from.empty()) {
    return ended;
  }
  Step& step = to.emplace_back(std::move(from.back()));
  from.pop_back();
  std::ranges::reverse(step.pixels);
  for (Pixel& pixel : step.pixels) {
    exchange(pixel);
  }
  std::swap(step.names, labels_.map.names);
  std::swap(step.colors, labels_.map.colors);
  std::swap(step.by_name, labels_.by_name);
  begin_step();
  return true;
}

}  // namespace cagtp::project
