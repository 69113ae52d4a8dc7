#include "ui/model/scene/live_map.hpp"

#include <utility>

#include "engine/base/text.hpp"
#include "engine/trace/protocol/mapping.hpp"

namespace cagtp::ui {
namespace {

constexpr int panMs = 120;
constexpr int pauseMs = 500;

int stepOf(const QRect& region, Controller::Verb verb) {
  return static_cast<int>(trace::draft_step(regionOf(region), verb));
}

}  // namespace

LiveMap::LiveMap(Controller& controller, Projects& projects, SceneDocument& document)
    : controller_(controller), projects_(projects), document_(document) {
  panned_.setSingleShot(true);
  paused_.setSingleShot(true);
  connect(&panned_, &QTimer::timeout, this, &LiveMap::renew);
  connect(&paused_, &QTimer::timeout, this, &LiveMap::refine);
  connect(&document, &SceneDocument::labelsChanged, this, &LiveMap::renew);
  connect(&document, &SceneDocument::sceneChanged, this, &LiveMap::giveWay);
  connect(&controller, &Controller::drafted, this, &LiveMap::take);
  connect(&controller, &Controller::answered, this,
          [this](Controller::Verb verb, Controller::Status status) {
            // Another request has cut the draft short.
            due_ =
                due_ || (verb == Controller::Verb::draft && status == Controller::Status::stopped);
            proceed();
          });
  connect(&controller, &Controller::serverLost, this, [this] { asked_.reset(); });
}

void LiveMap::setOn(bool on) {
  on_ = on;
  on ? renew() : giveWay();
}

void LiveMap::setView(const QRect& pixels) {
  const bool wasHidden = std::exchange(view_, pixels).isEmpty();
  if (draft_ && !pixels.isEmpty() &&
      (!draft_->classes.region.contains(pixels) ||
       draft_->classes.step > stepOf(pixels, Controller::Verb::draft))) {
    panned_.start(panMs);
  } else if (wasHidden) {
    proceed();
  }
}

void LiveMap::giveWay() {
  draft_ = nullptr;
  asked_.reset();
  due_ = false;
  panned_.stop();
  paused_.stop();
  emit changed();
}

bool LiveMap::canTrain() const {
  return document_.scene() != nullptr &&
         std::ranges::count_if(document_.labels().map.names, [this](const auto& entry) {
           return document_.editor().pixels_of(entry.first) > 0;
         }) >= 2;
}

void LiveMap::renew() {
  if (!on_ || !canTrain()) {
    giveWay();
    return;
  }
  due_ = true;
  paused_.stop();
  proceed();
}

bool LiveMap::mayAsk() const {
  return on_ && canTrain() && !view_.isEmpty() && projects_.isInUse() && !controller_.activity();
}

/// One quick draft at a time, so that fast strokes do not starve the map.
void LiveMap::proceed() {
  const bool waits =
      asked_ && asked_->verb == Controller::Verb::draft && controller_.isPending(asked_->request);
  if (due_ && !waits && mayAsk()) {
    due_ = false;
    const bool small = stepOf(document_.bounds(), Controller::Verb::draft) == 1;
    ask(Controller::Verb::draft, small ? document_.bounds() : view_ & document_.bounds());
  }
}

void LiveMap::refine() {
  if (draft_ && mayAsk() && controller_.isSettled()) {
    const bool small = stepOf(document_.bounds(), Controller::Verb::refine) == 1;
    ask(Controller::Verb::refine, small ? document_.bounds() : view_ & document_.bounds());
  }
}

void LiveMap::ask(Controller::Verb verb, const QRect& region) {
  asked_ = {controller_.draft(verb, regionOf(region)), verb, region};
}

void LiveMap::take(std::uint64_t request, const trace::Image& image) {
  if (!asked_ || asked_->request != request) {
    return;
  }
  if (image.role == trace::Image::Role::confidence) {
    asked_->confidence = image.pixels;
    return;
  }
  Draft draft{{asked_->region, stepOf(asked_->region, asked_->verb), image},
              std::move(asked_->confidence),
              {},
              asked_->verb == Controller::Verb::draft};
  if (draft.classes.at(asked_->region.bottomRight()) + 1 != image.pixels.size() ||
      draft.confidence.size() != image.pixels.size()) {
    return;
  }
  for (const auto& [value, id] : image.classes) {
    draft.ids[value] = parse<std::uint16_t>(id).value_or(0);
  }
  if (draft.quick && !due_) {
    paused_.start(pauseMs);
  }
  draft_ = std::make_unique<const Draft>(std::move(draft));
  emit changed();
}

}  // namespace cagtp::ui
