#pragma once

#include <QObject>
#include <QTimer>
#include <array>
#include <optional>

#include "ui/model/scene/scene_document.hpp"

namespace cagtp::ui {

/// A map that follows the labels. It is no run, has no scores and is not kept.
struct Draft {
  Patch classes;
  std::vector<std::uint8_t> confidence;
  std::array<std::uint16_t, 256> ids{};  // of the picture's values
  bool quick = true;
};

/// While it is on, asks for a quick draft of the part in view after each stroke, and after a pause
/// for one by the chosen model.
class LiveMap : public QObject {
  Q_OBJECT

 public:
  LiveMap(Controller& controller, Projects& projects, SceneDocument& document);

  void setOn(bool on);
  [[nodiscard]] bool isOn() const { return on_; }
  /// Empty while the map is out of sight.
  void setView(const QRect& pixels);
  /// Null if there is none, or a run has been shown since.
  [[nodiscard]] const Draft* draft() const { return draft_.get(); }
  void giveWay();
  /// Whether two classes have pixels.
  [[nodiscard]] bool canTrain() const;

 signals:
  void changed();

 private:
  struct Asked {
    std::uint64_t request;
    Controller::Verb verb;
    QRect region;
    std::vector<std::uint8_t> confidence = {};
  };

  void renew();
  void proceed();
  void refine();
  void ask(Controller::Verb verb, const QRect& region);
  void take(std::uint64_t request, const trace::Image& image);
  [[nodiscard]] bool mayAsk() const;

  Controller& controller_;
  Projects& projects_;
  SceneDocument& document_;
  std::unique_ptr<const Draft> draft_;
  std::optional<Asked> asked_;
  QRect view_;
  QTimer panned_;
  QTimer paused_;
  bool on_ = false;
  bool due_ = false;
};

}  // namespace cagtp::ui
