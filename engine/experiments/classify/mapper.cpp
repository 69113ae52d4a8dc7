#include "engine/experiments/classify/mapper.hpp"

#include <algorithm>
#include <cmath>
#include <future>

#include <fmt/core.h>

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
      strip_rows_{rows_that_fit(setup.dataset->scene, preprocessing, strip_bytes)} {
  if (const data::Scene& scene = setup.dataset->scene; strip_rows_ == scene.rows) {
    whole_ = read_strip(scene, 0, scene.rows, preprocessing);
  }
}

Map Mapper::map(Executor& executor, const Model& model) const {
  const data::Scene& scene = setup_.dataset->scene;
  const auto classifier = make_classifier(setup_.device, model);
  Map map{std::vector<ClassId>(scene.pixels()), std::vector<std::uint8_t>(scene.pixels())};
  const auto classify = [&](const Strip& strip) {
    if (strip.pixels.empty()) {
      return;
    }
    const Labels labels = classifier->classify(executor, strip);
    for (std::size_t p = 0; p < strip.pixels.size(); ++p) {
      const float confidence = labels.confidence[p] > 0 ? std::min(labels.confidence[p], 1.0F) : 0;
      map.classes[strip.pixels[p]] = model.classes.at(labels.classes[p]);
      map.confidence[strip.pixels[p]] = static_cast<std::uint8_t>(std::lround(255 * confidence));
    }
    for (const std::size_t p : spread_over(strip.pixels.size())) {
      map.spots.emplace_back(strip.pixels[p], labels.confidence[p]);
    }
    map.tasks += labels.tasks;
  };
  if (whole_) {
    classify(*whole_);
    return map;
  }
  const auto read_from = [&](std::size_t row) {
    return std::async(std::launch::async, [&, row] {
      return read_strip(scene, row, std::min(strip_rows_, scene.rows - row), preprocessing_);
    });
  };
  auto next = read_from(0);
  for (std::size_t row = 0; row < scene.rows; row += strip_rows_) {
    setup_.sink.send(trace::Progress{fmt::format("Mapping row {} of {}", row + 1, scene.rows),
                                     static_cast<double>(row) / static_cast<double>(scene.rows)});
    const Strip strip = next.get();
    setup_.interrupt.check();
    if (row + strip_rows_ < scene.rows) {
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
        std::ranges::find(model.classes, map.classes[pixel]) - model.classes.begin()));
    found.confidence.push_back(confidence);
  }
  const Strip sample = read_pixels(setup_.dataset->scene, pixels, preprocessing_);
  if (sample.pixels != pixels) {
    return "The map gives a class to a pixel that lacks a value.";
  }
  return make_classifier(setup_.device, model)->verify(sample, found);
}

}  // namespace cagtp::experiments::classification
