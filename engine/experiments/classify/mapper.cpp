#include "engine/experiments/classify/mapper.hpp"

#include <algorithm>
#include <cmath>
#include <future>

#include <fmt/core.h>

#include "engine/base/divide_up.hpp"
#include "engine/experiments/classify/shared_map.hpp"

namespace cagtp::experiments::classification {
namespace {

constexpr std::size_t verified_pixels = 16;

/// The first and the last are among them, where mistakes at an edge would show.
std::vector<std::size_t> spread_over(std::size_t count) {
  std::vector<std::size_t> places(std::min(count, verified_pixels));
  for (std::size_t i = 1; i < places.size(); ++i) {
    places[i] = i * (count - 1) / (places.size() - 1);
  }
  return places;
}

std::size_t rows_that_fit(const data::Scene& scene, const Preprocessing& preprocessing,
                          std::size_t bytes) {
  const auto window = static_cast<std::size_t>(preprocessing.window);
  constexpr auto hidden = static_cast<std::size_t>(networks::Architecture::hidden_units);
  const std::size_t values_a_pixel =
      scene.bands + preprocessing.features() + window * window + hidden;
  return std::clamp<std::size_t>(bytes / sizeof(float) / values_a_pixel / scene.columns, 1,
                                 scene.rows);
}

}  // namespace

Mapper::Mapper(const Setup& setup, const Preprocessing& preprocessing, std::size_t strip_bytes)
    : setup_{setup},
      preprocessing_{preprocessing},
      rows_{setup.dataset->ranks.part(setup.dataset->scene.rows)},
      strip_rows_{rows_that_fit(setup.dataset->scene, preprocessing, strip_bytes)} {
  const data::Scene& scene = setup.dataset->scene;
  if (strip_rows_ >= divide_up(scene.rows, setup.dataset->ranks.size())) {
    whole_ = rows_.count > 0 ? read_strip(scene, rows_.first, rows_.count, preprocessing) : Strip{};
  }
}

Map Mapper::map(Executor& executor, const Model& model) const {
  const Ranks& ranks = setup_.dataset->ranks;
  return ranks.alone() ? map_rows(executor, model) : map_on_ranks(ranks, *this, executor, model);
}

Map Mapper::map_rows(Executor& executor, const Model& model) const {
  const data::Scene& scene = setup_.dataset->scene;
  const auto classifier = make_classifier(setup_.device, model);
  const std::size_t pixels = rows_.count * scene.columns;
  Map map{std::vector<ClassId>(pixels), std::vector<std::uint8_t>(pixels)};
  const auto classify = [&](const Strip& strip) {
    if (strip.pixels.empty()) {
      return;
    }
    const Labels labels = classifier->classify(executor, strip);
    for (std::size_t p = 0; p < strip.pixels.size(); ++p) {
      const std::size_t at = strip.pixels[p] - rows_.first * scene.columns;
      map.classes[at] = model.classes.at(labels.classes[p]);
      map.confidence[at] = confidence_level(labels.confidence[p]);
    }
    for (const std::size_t p : spread_over(strip.pixels.size())) {
      map.spots.push_back({strip.pixels[p], labels.confidence[p]});
    }
    map.tasks += labels.tasks;
  };
  if (whole_) {
    classify(*whole_);
    return map;
  }
  const auto read_from = [&](std::size_t row) {
    return std::async(std::launch::async, [&, row] {
      return read_strip(scene, rows_.first + row, std::min(strip_rows_, rows_.count - row),
                        preprocessing_);
    });
  };
  auto next = read_from(0);
  // The ranks meet at each strip, so that all soon hear of a stop or a failure.
  for (std::size_t row = 0; setup_.dataset->ranks.any(row < rows_.count); row += strip_rows_) {
    if (row >= rows_.count) {
      continue;
    }
    setup_.sink.send(trace::Progress{fmt::format("Mapping row {} of {}", row + 1, rows_.count),
                                     static_cast<double>(row) / static_cast<double>(rows_.count)});
    const Strip strip = next.get();
    setup_.interrupt.check();
    if (row + strip_rows_ < rows_.count) {
      next = read_from(row + strip_rows_);
    }
    classify(strip);
  }
  return map;
}

std::string Mapper::verify(const Map& map, const Model& model) const {
  std::vector<std::uint32_t> pixels;
  Labels found;
  for (const std::size_t spot : spread_over(map.spots.size())) {
    const auto [pixel, confidence] = map.spots[spot];
    pixels.push_back(pixel);
    found.classes.push_back(static_cast<std::uint16_t>(
        std::ranges::find(model.classes,
                          (map.unfiltered.empty() ? map.classes : map.unfiltered)[pixel]) -
        model.classes.begin()));
    found.confidence.push_back(confidence);
  }
  const Strip sample = read_pixels(setup_.dataset->scene, pixels, preprocessing_);
  if (sample.pixels != pixels) {
    return "The map gives a class to a pixel that lacks a value.";
  }
  return make_classifier(setup_.device, model)->verify(sample, found);
}

}  // namespace cagtp::experiments::classification
