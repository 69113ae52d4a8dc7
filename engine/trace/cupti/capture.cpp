#include "engine/trace/cupti/capture.hpp"

#include <algorithm>
#include <array>
#include <atomic>
#include <mutex>
#include <utility>

#include "engine/base/errors.hpp"
#include "engine/trace/cupti/collector.hpp"

namespace cagtp::trace {
namespace {

/// Small, since CUPTI hands over a buffer only when all the kernels in it have ended.
constexpr std::size_t buffer_bytes = std::size_t{256} << 10U;

// CONCURRENT_KERNEL, never KERNEL, which would run kernels one at a time.
constexpr std::array kinds{CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL, CUPTI_ACTIVITY_KIND_MEMCPY,
                           CUPTI_ACTIVITY_KIND_RUNTIME};

std::atomic<bool> capturing{false};
CUpti_SubscriberHandle subscriber = nullptr;

struct Attachment {
  std::mutex mutex;
  int keepers = 0;
  CudaCall call = nullptr;  // not null while CUPTI is attached
  bool for_good = false;    // detaching could break the program
};
Attachment attachment;

std::atomic<bool> detaching{false};

void CUPTIAPI detach_on_exit(void* /*own*/, CUpti_CallbackDomain /*domain*/,
                             CUpti_CallbackId /*id*/, const void* call) {
  if (static_cast<const CUpti_CallbackData*>(call)->callbackSite == CUPTI_API_EXIT &&
      detaching.exchange(false)) {
    CAGTP_CUPTI(cuptiFinalize)();
  }
}

/// CUPTI lets go safely only as a CUDA call returns.
void detach(CudaCall call) {
  CUpti_SubscriberHandle own = nullptr;
  if (CAGTP_CUPTI(cuptiSubscribe)(&own, detach_on_exit, nullptr) != CUPTI_SUCCESS) {
    return;
  }
  detaching = true;
  CAGTP_CUPTI(cuptiEnableDomain)(1, own, CUPTI_CB_DOMAIN_RUNTIME_API);
  call();
  if (detaching.exchange(false)) {
    CAGTP_CUPTI(cuptiUnsubscribe)(own);
  }
}

/// A graph that CUPTI has seen faults once CUPTI has gone, and so could a kernel that still runs.
bool depends_on_cupti(const Activities& activities) {
  const auto is_graph_call = [](const std::string& name) {
    return name.starts_with("cudaGraph") || name.starts_with("cudaStreamBeginCapture");
  };
  return activities.lost > 0 || std::ranges::any_of(activities.names, is_graph_call) ||
         std::ranges::any_of(activities.launches, [&](const Activities::Launch& launch) {
           return launch.graph != 0 || activities.spans[launch.span].ended == 0;
         });
}

}  // namespace

KeepCupti::KeepCupti() {
  const std::lock_guard lock{attachment.mutex};
  ++attachment.keepers;
}

KeepCupti::~KeepCupti() {
  const std::lock_guard lock{attachment.mutex};
  if (--attachment.keepers == 0 && attachment.call != nullptr && !attachment.for_good) {
    try {
      detach(std::exchange(attachment.call, nullptr));
    } catch (const Error&) {
      attachment.for_good = true;
    }
  }
}

CuptiCapture::CuptiCapture(CudaCall call, bool own_program) : own_program_{own_program} {
  if (capturing.exchange(true)) {
    throw Error{"Another trace of this program holds CUPTI."};
  }
  try {
    subscriber = detail::start_activities(kinds, buffer_bytes);
  } catch (...) {
    capturing = false;
    throw;
  }
  const std::lock_guard lock{attachment.mutex};
  attachment.call = call;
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

Activities CuptiCapture::take(Time asked) const {
  Activities activities = detail::take_activities();
  activities.taken = asked;
  activities.to_host = detail::cupti_to_host();
  activities.lost += detail::take_dropped();
  if (!own_program_ && depends_on_cupti(activities)) {
    const std::lock_guard lock{attachment.mutex};
    attachment.for_good = true;
  }
  return activities;
}

Activities CuptiCapture::so_far(bool forced) const {
  // A kernel that has just ended may still be handed over without its end.
  const Time asked = now() - 100'000;
  CAGTP_CUPTI(cuptiActivityFlushAll)(forced ? CUPTI_ACTIVITY_FLAG_FLUSH_FORCED : 0);
  return take(asked);
}

Activities CuptiCapture::finish() {
  open_ = false;
  detail::stop_activities(subscriber, kinds);
  Activities activities = take(now());
  capturing = false;
  return activities;
}

}  // namespace cagtp::trace
