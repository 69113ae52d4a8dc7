#include "engine/trace/cupti/capture.hpp"

#include <array>
#include <atomic>
#include <cstdlib>
#include <map>
#include <memory>
#include <mutex>
#include <utility>

#include <cupti_activity.h>
#include <cupti_callbacks.h>
#include <cupti_runtime_cbid.h>
#include <cxxabi.h>
#include <dlfcn.h>
#include <fmt/core.h>

#include "engine/trace/errors.hpp"

namespace cagtp::trace {
namespace {

constexpr std::size_t buffer_bytes = std::size_t{4} << 20U;
constexpr std::size_t max_spans = 16'000'000;

// CONCURRENT_KERNEL, never KERNEL, which would run kernels one at a time.
constexpr std::array kinds{CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL, CUPTI_ACTIVITY_KIND_MEMCPY,
                           CUPTI_ACTIVITY_KIND_RUNTIME};

/// CUPTI is loaded on first use, so that programs start where it is not installed.
class Library {
 public:
  template <class Function>
  Function* find(const char* name) const {
    void* symbol = dlsym(handle_, name);
    if (symbol == nullptr) {
      throw Error{fmt::format("This CUPTI has no {}.", name)};
    }
    return reinterpret_cast<Function*>(symbol);
  }

 private:
  static void* load() {
    for (const char* name : {CAGTP_CUPTI_PATH, CAGTP_CUPTI_NAME}) {
      if (void* handle = dlopen(name, RTLD_NOW)) {
        return handle;
      }
    }
    throw Error{fmt::format("CUPTI cannot be loaded: {}.", dlerror())};
  }
  void* handle_ = load();
};

const Library& library() {
  static const Library loaded;
  return loaded;
}

#define CAGTP_CUPTI(name) library().find<decltype(name)>(#name)

void check(CUptiResult result) {
  if (result == CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED) {
    throw Error{"Another profiler holds CUPTI."};
  }
  if (result != CUPTI_SUCCESS) {
    const char* text = "unknown error";
    CAGTP_CUPTI(cuptiGetResultString)(result, &text);
    throw Error{fmt::format("CUPTI refused to record: {}.", text)};
  }
}

/// "void ns::kernel<ns::Task>(ns::Arguments)" becomes "kernel<Task>" for our own namespaces.
std::string kernel_name(const char* mangled) {
  const std::unique_ptr<char, decltype(&std::free)> demangled{
      abi::__cxa_demangle(mangled, nullptr, nullptr, nullptr), &std::free};
  std::string name = demangled ? demangled.get() : mangled;
  for (const std::string noise :
       {"void ", "(anonymous namespace)::", "cagtp::detail::", "cagtp::kernels::", "cagtp::"}) {
    for (std::size_t at = 0; (at = name.find(noise, at)) != std::string::npos;) {
      name.erase(at, noise.size());
    }
  }
  return name.substr(0, name.find('('));
}

std::string api_name(CUpti_CallbackId id) {
  const char* text = "CUDA call";
  CAGTP_CUPTI(cuptiGetCallbackName)(CUPTI_CB_DOMAIN_RUNTIME_API, id, &text);
  const std::string name = text;
  return name.substr(0, name.rfind("_v"));
}

const char* copy_name(std::uint8_t kind) {
  switch (kind) {
    case CUPTI_ACTIVITY_MEMCPY_KIND_HTOD:
      return "copy to device";
    case CUPTI_ACTIVITY_MEMCPY_KIND_DTOH:
      return "copy to host";
    case CUPTI_ACTIVITY_MEMCPY_KIND_DTOD:
      return "copy within device";
    default:
      return "copy";
  }
}

/// Calls that do no work, or that a waiting thread makes again and again.
bool is_noise(CUpti_CallbackId id) {
  return id == CUPTI_RUNTIME_TRACE_CBID_cudaGetDevice_v3020 ||
         id == CUPTI_RUNTIME_TRACE_CBID_cudaGetLastError_v3020 ||
         id == CUPTI_RUNTIME_TRACE_CBID_cudaStreamQuery_v3020 ||
         id == CUPTI_RUNTIME_TRACE_CBID_cudaEventQuery_v3020;
}

/// Gathers what CUPTI's thread delivers.
class Collector {
 public:
  void take(std::uint8_t* buffer, std::size_t bytes) {
    const auto next = CAGTP_CUPTI(cuptiActivityGetNextRecord);
    const std::lock_guard lock{mutex_};
    for (CUpti_Activity* record = nullptr; next(buffer, bytes, &record) == CUPTI_SUCCESS;) {
      if (activities_.spans.size() < max_spans) {
        add(*record);
      } else {
        ++activities_.lost;
      }
    }
  }

  Activities hand_over() {
    const std::lock_guard lock{mutex_};
    names_.clear();
    return std::exchange(activities_, {});
  }

 private:
  template <class MakeName>
  std::uint32_t name_of(Span::Category category, std::uintptr_t key, MakeName make_name) {
    const auto [entry, added] =
        names_.try_emplace({category, key}, static_cast<std::uint32_t>(activities_.names.size()));
    if (added) {
      activities_.names.push_back(make_name());
    }
    return entry->second;
  }

  template <class Record>
  Span& add_span(const Record& record, Span::Category category, std::uint32_t lane) {
    return activities_.spans.emplace_back(Span{.started = static_cast<Time>(record.start),
                                               .ended = static_cast<Time>(record.end),
                                               .correlation = record.correlationId,
                                               .lane = lane,
                                               .category = category});
  }

  // Later versions of these records only add fields at the end.
  void add(const CUpti_Activity& record) {
    if (record.kind == CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL) {
      const auto& kernel = reinterpret_cast<const CUpti_ActivityKernel9&>(record);
      Span& span = add_span(kernel, Span::Category::kernel, kernel.streamId);
      span.device = static_cast<std::uint8_t>(kernel.deviceId);
      // All records of one kernel share the name's address.
      span.name = name_of(span.category, reinterpret_cast<std::uintptr_t>(kernel.name), [&] {
        return kernel_name(kernel.name != nullptr ? kernel.name : "kernel");
      });
    } else if (record.kind == CUPTI_ACTIVITY_KIND_MEMCPY) {
      const auto& copy = reinterpret_cast<const CUpti_ActivityMemcpy5&>(record);
      Span& span = add_span(copy, Span::Category::copy, copy.streamId);
      span.device = static_cast<std::uint8_t>(copy.deviceId);
      span.bytes = copy.bytes;
      span.name = name_of(span.category, copy.copyKind, [&] { return copy_name(copy.copyKind); });
    } else if (record.kind == CUPTI_ACTIVITY_KIND_RUNTIME) {
      const auto& call = reinterpret_cast<const CUpti_ActivityAPI&>(record);
      if (!is_noise(call.cbid)) {
        Span& span = add_span(call, Span::Category::api, call.threadId);
        span.name = name_of(span.category, call.cbid, [&] { return api_name(call.cbid); });
      }
    }
  }

  std::mutex mutex_;
  Activities activities_;
  std::map<std::pair<Span::Category, std::uintptr_t>, std::uint32_t> names_;
};

Collector& collector() {
  static auto& one = *new Collector;  // CUPTI's thread may outlive static objects
  return one;
}

void CUPTIAPI lend_buffer(std::uint8_t** buffer, std::size_t* bytes, std::size_t* max_records) {
  *buffer = static_cast<std::uint8_t*>(std::aligned_alloc(8, buffer_bytes));
  *bytes = *buffer != nullptr ? buffer_bytes : 0;
  *max_records = 0;
}

void CUPTIAPI take_buffer(CUcontext /*context*/, std::uint32_t /*stream*/, std::uint8_t* buffer,
                          std::size_t /*bytes*/, std::size_t used) {
  collector().take(buffer, used);
  std::free(buffer);
}

std::atomic<bool> capturing{false};
CUpti_SubscriberHandle subscriber = nullptr;

void stop_capture() {
  for (const auto kind : kinds) {
    CAGTP_CUPTI(cuptiActivityDisable)(kind);
  }
  CAGTP_CUPTI(cuptiActivityFlushAll)(CUPTI_ACTIVITY_FLAG_FLUSH_FORCED);
  CAGTP_CUPTI(cuptiUnsubscribe)(subscriber);
  capturing = false;
}

}  // namespace

CuptiCapture::CuptiCapture() {
  const auto subscribe = CAGTP_CUPTI(cuptiSubscribe);
  if (capturing.exchange(true)) {
    throw Error{"Another trace of this program holds CUPTI."};
  }
  // Subscribing is how profilers find out about each other; no callback is enabled.
  if (const auto result = subscribe(&subscriber, nullptr, nullptr); result != CUPTI_SUCCESS) {
    capturing = false;
    check(result);
  }
  try {
    // So that API calls share a lane with the host spans of their thread.
    CAGTP_CUPTI(cuptiSetThreadIdType)(CUPTI_ACTIVITY_THREAD_ID_TYPE_SYSTEM);
    check(CAGTP_CUPTI(cuptiActivityRegisterCallbacks)(lend_buffer, take_buffer));
    for (const auto kind : kinds) {
      check(CAGTP_CUPTI(cuptiActivityEnable)(kind));
    }
  } catch (...) {
    stop_capture();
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
  const auto timestamp = CAGTP_CUPTI(cuptiGetTimestamp);
  std::uint64_t cupti_time = 0;
  timestamp(&cupti_time);  // the first call is slow
  const Time before = now();
  timestamp(&cupti_time);
  const Time host_time = before + (now() - before) / 2;

  std::size_t dropped = 0;
  CAGTP_CUPTI(cuptiActivityGetNumDroppedRecords)(nullptr, 0, &dropped);
  stop_capture();
  Activities activities = collector().hand_over();
  activities.to_host = host_time - static_cast<Time>(cupti_time);
  activities.lost += dropped;
  return activities;
}

}  // namespace cagtp::trace
