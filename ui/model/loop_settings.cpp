#include "ui/model/loop_settings.hpp"

namespace cagtp::ui {

void LoopSettings::add(std::uint64_t request, const trace::Settings& settings) {
  sent_[request] = settings;
}

bool LoopSettings::adopt(std::uint64_t request) {
  if (!sent_.contains(request)) {
    return false;
  }
  const bool givenUp = request < running_ && running_ == sent_.rbegin()->first;
  if (request < running_) {
    sent_.erase(sent_.upper_bound(request), sent_.upper_bound(running_));
  }
  running_ = request;
  return givenUp;
}

bool LoopSettings::refuse(std::uint64_t request) {
  return request > running_ && sent_.erase(request) > 0 && request > sent_.rbegin()->first;
}

}  // namespace cagtp::ui
