#pragma once

#include <cmath>
#include <cstdint>
#include <functional>
#include <memory>
#include <mutex>
#include <random>
#include <vector>

#include "engine/experiments/trial.hpp"

namespace cagtp::test {

using Values = std::map<std::string, std::string>;

/// Upright fields of classes 1, 10 and 300 under a row without labels. Each class has its own
/// spectrum, and the seed draws the noise.
inline experiments::Dataset fields(unsigned seed = 0, std::size_t rows = 12) {
  constexpr std::size_t columns = 18;
  constexpr std::size_t bands = 8;
  constexpr std::uint16_t ids[] = {1, 10, 300};
  data::Scene scene{.name = "fields", .rows = rows, .columns = columns, .bands = bands};
  data::GroundTruth truth{rows, columns, {}, {{10, "=Corn"}}, {{10, 0xffcc00}}};
  std::mt19937 random{seed};
  for (std::size_t p = 0; p < scene.pixels(); ++p) {
    const std::size_t field = p % columns / 6;
    truth.classes.push_back(p < columns ? 0 : ids[field]);
    for (std::size_t band = 0; band < bands; ++band) {
      scene.values.push_back(
          static_cast<float>((band % 3 == field ? 3000 : 1000) + random() % 300));
    }
  }
  return {.scene = scene, .truth = truth};
}

/// Keeps every event but the tasks'.
class Events final : public trace::Sink {
 public:
  void send(trace::Event event) override {
    if (on_event) {
      on_event(event);
    }
    const std::lock_guard lock{mutex_};
    if (!std::holds_alternative<trace::Tasks>(event)) {
      events_.push_back(std::move(event));
    }
  }

  template <class Event>
  [[nodiscard]] std::vector<Event> all() const {
    std::vector<Event> found;
    for (const auto& event : events_) {
      if (const auto* own = std::get_if<Event>(&event)) {
        found.push_back(*own);
      }
    }
    return found;
  }

  [[nodiscard]] bool said(const std::string& words) const {
    std::string text;
    for (const auto& notice : all<trace::Notice>()) {
      text += notice.text;
    }
    return text.find(words) != std::string::npos;
  }

  std::function<void(const trace::Event&)> on_event;

 private:
  std::mutex mutex_;
  std::vector<trace::Event> events_;
};

}  // namespace cagtp::test
