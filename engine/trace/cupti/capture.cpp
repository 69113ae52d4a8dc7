#include "engine/trace/cupti/capture.hpp"

#include <array>
#include <atomic>

#include "engine/base/errors.hpp"
#include "engine/trace/cupti/collector.hpp"

namespace cagtp::trace {
namespace {

constexpr std::size_t buffer_bytes = std::size_t{4} << 20U;

// CONCURRENT_KERNEL, never KERNEL, which would run kernels one at a time.
constexpr std::array kinds{CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL, CUPTI_ACTIVITY_KIND_MEMCPY,
                           CUPTI_ACTIVITY_KIND_RUNTIME};

std::atomic<bool> capturing{false};
CUpti_SubscriberHandle subscriber = nullptr;

}  // namespace

CuptiCapture::CuptiCapture() {
  if (capturing.exchange(true)) {
    throw Error{"Another trace of this program holds CUPTI."};
  }
  try {
    subscriber = detail::start_activities(kinds, buffer_bytes);
  } catch (...) {
    capturing = false;
    throw;
  }
}

CuptiCapture::~CuptiCapture() {
  if (open_) {
    try {
      finish();
    } catch (const Error&) {
      capturing = false;
    }
  }
}

Activities CuptiCapture::finish() {
  open_ = false;
  const Time to_host = detail::cupti_to_host();
  const std::size_t dropped = detail::take_dropped();
  detail::stop_activities(subscriber, kinds);
  Activities activities = detail::take_activities();
  activities.to_host = to_host;
  activities.lost += dropped;
  capturing = false;
  return activities;
}

}  // namespace cagtp::trace
