#pragma once

#include <QElapsedTimer>
#include <deque>
#include <tuple>

#include "ui/profile/timeline/viewport.hpp"

namespace cagtp::ui {

/// The stretches of time that the timeline has shown, to go back and forth among.
class ZoomHistory {
 public:
  /// Call it before the viewport changes. Steps that follow closely on one another are one move.
  void note(const Viewport& viewport, bool step) {
    const bool continued = step && sinceStep_.isValid() && sinceStep_.elapsed() < pauseMs;
    step ? sinceStep_.start() : sinceStep_.invalidate();
    if (!continued && (back_.empty() || back_.back() != placeOf(viewport))) {
      back_.push_back(placeOf(viewport));
    }
    if (back_.size() > mostPlaces) {
      back_.pop_front();
    }
    ahead_.clear();
  }

  [[nodiscard]] bool canGo(bool forward) const { return !(forward ? ahead_ : back_).empty(); }

  void go(bool forward, Viewport& viewport) {
    std::deque<Place>& from = forward ? ahead_ : back_;
    if (!from.empty()) {
      (forward ? back_ : ahead_).push_back(placeOf(viewport));
      std::tie(viewport.from, viewport.span, viewport.fitted) = from.back();
      from.pop_back();
      sinceStep_.invalidate();
    }
  }

 private:
  using Place = std::tuple<double, double, bool>;
  static constexpr int pauseMs = 700;
  static constexpr std::size_t mostPlaces = 100;

  static Place placeOf(const Viewport& viewport) {
    return {viewport.from, viewport.span, viewport.fitted};
  }

  std::deque<Place> back_;
  std::deque<Place> ahead_;
  QElapsedTimer sinceStep_;
};

}  // namespace cagtp::ui
