#include "engine/trace/cupti/collector.hpp"

#include <algorithm>
#include <array>
#include <atomic>
#include <cstdlib>
#include <map>
#include <mutex>
#include <string_view>
#include <utility>
#include <variant>

#include <cupti_driver_cbid.h>
#include <cupti_runtime_cbid.h>

#include "engine/base/demangle.hpp"
#include "engine/trace/argument_names.hpp"
#include "engine/trace/cupti/launch_shape.hpp"

namespace cagtp::trace::detail {
namespace {

constexpr std::size_t max_spans = 16'000'000;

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

struct Migration {
  CUpti_ActivityUnifiedMemoryCounterKind kind;
  const char* name;
};

constexpr std::array<Migration, 3> migrations{
    {{CUPTI_ACTIVITY_UNIFIED_MEMORY_COUNTER_KIND_BYTES_TRANSFER_HTOD, "migration to device"},
     {CUPTI_ACTIVITY_UNIFIED_MEMORY_COUNTER_KIND_BYTES_TRANSFER_DTOH, "migration to host"},
     {CUPTI_ACTIVITY_UNIFIED_MEMORY_COUNTER_KIND_BYTES_TRANSFER_DTOD,
      "migration between devices"}}};

using PageableSide = std::string_view;  // of a copy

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
    std::unique_lock lock{mutex_};
    names_.clear();
    Activities taken = std::exchange(activities_, {});
    const auto shapes = std::exchange(shapes_, {});
    lock.unlock();
    // This may ask the driver, which CUPTI's own thread must not.
    taken.arguments.resize(shapes.size());
    for (const auto& [shape, number] : shapes) {
      if (const auto* launch = std::get_if<LaunchShape>(&shape)) {
        taken.arguments[number - 1] = describe(*launch, sm_limits(launch->device));
      } else if (const auto* side = std::get_if<PageableSide>(&shape)) {
        taken.arguments[number - 1] = {{argument::pageable, std::string{*side}}};
      }
    }
    return taken;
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

  template <class Record>
  void add_copy(const Record& record, const char* name) {
    Span& span = add_span(record, Span::Category::copy, record.streamId);
    span.device = static_cast<std::uint8_t>(record.deviceId);
    span.bytes = record.bytes;
    span.name =
        name_of(span.category, reinterpret_cast<std::uintptr_t>(name), [&] { return name; });
  }

  void add_memcpy(const CUpti_ActivityMemcpy5& copy) {
    add_copy(copy, copy_name(copy.copyKind));
    const bool from = copy.srcKind == CUPTI_ACTIVITY_MEMORY_KIND_PAGEABLE;
    if (from || copy.dstKind == CUPTI_ACTIVITY_MEMORY_KIND_PAGEABLE) {
      const PageableSide side = from ? argument::pageable_source : argument::pageable_destination;
      activities_.spans.back().arguments =
          shapes_.try_emplace(side, shapes_.size() + 1).first->second;
    }
  }

  void add_migration(const CUpti_ActivityUnifiedMemoryCounter2& record) {
    const CUpti_ActivityUnifiedMemoryCounterKind kind = record.counterKind;
    const auto* known = std::ranges::find(migrations, kind, &Migration::kind);
    if (known == migrations.end()) {
      return;
    }
    const bool to_host = kind == CUPTI_ACTIVITY_UNIFIED_MEMORY_COUNTER_KIND_BYTES_TRANSFER_DTOH;
    activities_.spans.push_back(
        {.started = static_cast<Time>(record.start),
         .ended = static_cast<Time>(record.end),
         .bytes = record.value,
         .name = name_of(Span::Category::copy, reinterpret_cast<std::uintptr_t>(known->name),
                         [&] { return known->name; }),
         .lane = no_stream,
         .category = Span::Category::copy,
         .device = static_cast<std::uint8_t>(to_host ? record.srcId : record.dstId)});
  }

  void add_call(const CUpti_ActivityAPI& call, CUpti_CallbackDomain domain) {
    const std::uint32_t name =
        name_of(Span::Category::api, std::uintptr_t{domain} << 24U | call.cbid,
                [&] { return api_name(domain, call.cbid); });
    if (!is_noise(activities_.names[name])) {
      add_span(call, Span::Category::api, call.threadId).name = name;
    }
  }

  void add_kernel(const CUpti_ActivityKernel9& kernel) {
    activities_.launches.push_back({activities_.spans.size(),
                                    static_cast<std::uint32_t>(kernel.gridId), kernel.graphId,
                                    kernel.graphNodeId});
    Span& span = add_span(kernel, Span::Category::kernel, kernel.streamId);
    span.device = static_cast<std::uint8_t>(kernel.deviceId);
    // All records of one kernel share the name's address.
    span.name = name_of(span.category, reinterpret_cast<std::uintptr_t>(kernel.name), [&] {
      return kernel_name(kernel.name != nullptr ? kernel.name : "kernel");
    });
    const auto size = [](std::int32_t value) { return static_cast<std::uint32_t>(value); };
    const LaunchShape shape{{size(kernel.gridX), size(kernel.gridY), size(kernel.gridZ)},
                            {size(kernel.blockX), size(kernel.blockY), size(kernel.blockZ)},
                            kernel.registersPerThread,
                            size(kernel.staticSharedMemory + kernel.dynamicSharedMemory),
                            span.device};
    span.arguments = shapes_.try_emplace(shape, shapes_.size() + 1).first->second;
  }

  void add_allocation(const CUpti_ActivityMemory3& memory) {
    const auto bytes = static_cast<std::int64_t>(memory.bytes);
    const bool freed = memory.memoryOperationType == CUPTI_ACTIVITY_MEMORY_OPERATION_TYPE_RELEASE;
    const bool on_host = memory.memoryKind == CUPTI_ACTIVITY_MEMORY_KIND_PAGEABLE ||
                         memory.memoryKind == CUPTI_ACTIVITY_MEMORY_KIND_PINNED;
    activities_.allocations.push_back({static_cast<Time>(memory.timestamp), freed ? -bytes : bytes,
                                       memory.correlationId,
                                       on_host ? -1 : static_cast<int>(memory.deviceId)});
  }

  // Later versions of these records only add fields at the end.
  void add(const CUpti_Activity& record) {
    if (record.kind == CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL) {
      add_kernel(reinterpret_cast<const CUpti_ActivityKernel9&>(record));
    } else if (record.kind == CUPTI_ACTIVITY_KIND_MEMORY2) {
      add_allocation(reinterpret_cast<const CUpti_ActivityMemory3&>(record));
    } else if (record.kind == CUPTI_ACTIVITY_KIND_MEMCPY) {
      add_memcpy(reinterpret_cast<const CUpti_ActivityMemcpy5&>(record));
    } else if (record.kind == CUPTI_ACTIVITY_KIND_MEMCPY2) {
      add_copy(reinterpret_cast<const CUpti_ActivityMemcpyPtoP4&>(record), "copy between devices");
    } else if (record.kind == CUPTI_ACTIVITY_KIND_MEMSET) {
      add_copy(reinterpret_cast<const CUpti_ActivityMemset4&>(record), "fill");
    } else if (record.kind == CUPTI_ACTIVITY_KIND_UNIFIED_MEMORY_COUNTER) {
      add_migration(reinterpret_cast<const CUpti_ActivityUnifiedMemoryCounter2&>(record));
    } else if (record.kind == CUPTI_ACTIVITY_KIND_RUNTIME) {
      add_call(reinterpret_cast<const CUpti_ActivityAPI&>(record), CUPTI_CB_DOMAIN_RUNTIME_API);
    } else if (record.kind == CUPTI_ACTIVITY_KIND_DRIVER) {
      add_call(reinterpret_cast<const CUpti_ActivityAPI&>(record), CUPTI_CB_DOMAIN_DRIVER_API);
    }
  }

  std::mutex mutex_;
  Activities activities_;
  std::map<std::pair<Span::Category, std::uintptr_t>, std::uint32_t> names_;
  /// With their numbers as arguments.
  std::map<std::variant<LaunchShape, PageableSide>, std::uint32_t> shapes_;
};

Collector& collector() {
  static auto& one = *new Collector;  // CUPTI's thread may outlive static objects
  return one;
}

std::atomic<std::size_t> bytes_to_lend{0};

void CUPTIAPI lend_buffer(std::uint8_t** buffer, std::size_t* bytes, std::size_t* max_records) {
  const std::size_t buffer_bytes = bytes_to_lend;
  *buffer = static_cast<std::uint8_t*>(std::aligned_alloc(8, buffer_bytes));
  *bytes = *buffer != nullptr ? buffer_bytes : 0;
  *max_records = 0;
}

void CUPTIAPI take_buffer(CUcontext /*context*/, std::uint32_t /*stream*/, std::uint8_t* buffer,
                          std::size_t /*bytes*/, std::size_t used) {
  collector().take(buffer, used);
  std::free(buffer);
}

/// Spares the program the making of records that would be dropped, where CUPTI is recent enough.
void skip_noise(CUpti_CallbackDomain domain, CUpti_CallbackId ids, const char* switch_name) {
  auto* enable = cupti().try_find<CUptiResult(CUpti_CallbackId, std::uint8_t)>(switch_name);
  for (CUpti_CallbackId id = 1; enable != nullptr && id < ids; ++id) {
    if (is_noise(api_name(domain, id))) {
      enable(id, 0);
    }
  }
}

}  // namespace

CUpti_SubscriberHandle start_activities(std::span<const CUpti_ActivityKind> kinds,
                                        std::size_t buffer_bytes, CUpti_CallbackFunc callback,
                                        CUpti_TimestampCallbackFunc clock) {
  // Subscribing is how profilers find out about each other.
  CUpti_SubscriberHandle subscriber = nullptr;
  check(CAGTP_CUPTI(cuptiSubscribe)(&subscriber, callback, nullptr));
  bytes_to_lend = buffer_bytes;
  try {
    // So that API calls share a lane with the host spans of their thread.
    CAGTP_CUPTI(cuptiSetThreadIdType)(CUPTI_ACTIVITY_THREAD_ID_TYPE_SYSTEM);
    if (clock != nullptr) {
      check(CAGTP_CUPTI(cuptiActivityRegisterTimestampCallback)(clock));
    }
    check(CAGTP_CUPTI(cuptiActivityRegisterCallbacks)(lend_buffer, take_buffer));
    for (const auto kind : kinds) {
      check(CAGTP_CUPTI(cuptiActivityEnable)(kind));
    }
    skip_noise(CUPTI_CB_DOMAIN_RUNTIME_API, CUPTI_RUNTIME_TRACE_CBID_SIZE,
               "cuptiActivityEnableRuntimeApi");
    skip_noise(CUPTI_CB_DOMAIN_DRIVER_API, CUPTI_DRIVER_TRACE_CBID_SIZE,
               "cuptiActivityEnableDriverApi");
  } catch (...) {
    stop_activities(subscriber, kinds);
    throw;
  }
  return subscriber;
}

void start_migrations() {
  std::array<CUpti_ActivityUnifiedMemoryCounterConfig, migrations.size()> counters{};
  std::ranges::transform(migrations, counters.begin(), [](const Migration& migration) {
    return CUpti_ActivityUnifiedMemoryCounterConfig{
        .scope = CUPTI_ACTIVITY_UNIFIED_MEMORY_COUNTER_SCOPE_PROCESS_ALL_DEVICES,
        .kind = migration.kind,
        .enable = 1};
  });
  check(CAGTP_CUPTI(cuptiActivityConfigureUnifiedMemoryCounter)(counters.data(), counters.size()));
  check(CAGTP_CUPTI(cuptiActivityEnable)(CUPTI_ACTIVITY_KIND_UNIFIED_MEMORY_COUNTER));
}

void stop_activities(CUpti_SubscriberHandle subscriber, std::span<const CUpti_ActivityKind> kinds) {
  for (const auto kind : kinds) {
    CAGTP_CUPTI(cuptiActivityDisable)(kind);
  }
  CAGTP_CUPTI(cuptiActivityFlushAll)(CUPTI_ACTIVITY_FLAG_FLUSH_FORCED);
  CAGTP_CUPTI(cuptiUnsubscribe)(subscriber);
}

Activities take_activities() { return collector().hand_over(); }

std::size_t take_dropped() {
  std::size_t dropped = 0;
  CAGTP_CUPTI(cuptiActivityGetNumDroppedRecords)(nullptr, 0, &dropped);
  return dropped;
}

Time cupti_to_host() {
  const auto timestamp = CAGTP_CUPTI(cuptiGetTimestamp);
  std::uint64_t cupti_time = 0;
  timestamp(&cupti_time);  // the first call is slow
  const Time before = now();
  timestamp(&cupti_time);
  return before + (now() - before) / 2 - static_cast<Time>(cupti_time);
}

std::string kernel_name(const char* mangled) {
  std::string name = demangled(mangled);
  for (const std::string noise :
       {"void ", "(anonymous namespace)::", "cagtp::detail::", "cagtp::kernels::", "cagtp::"}) {
    for (std::size_t at = 0; (at = name.find(noise, at)) != std::string::npos;) {
      name.erase(at, noise.size());
    }
  }
  // Template arguments may hold parentheses too, so only the last pair goes.
  int depth = 0;
  for (std::size_t at = name.ends_with(')') ? name.size() : 0; at-- > 0;) {
    depth += name[at] == ')' ? 1 : name[at] == '(' ? -1 : 0;
    if (depth == 0) {
      return name.substr(0, at);
    }
  }
  return name;
}

bool is_noise(std::string_view call) {
  static constexpr std::array<std::string_view, 19> beginnings{
      "cudaGetDevice",
      "cudaThreadExchangeStreamCaptureMode",
      "cudaStreamIsCapturing",
      "cudaGetLastError",
      "cudaPeekAtLastError",
      "cudaStreamQuery",
      "cudaEventQuery",
      "cudaDeviceGet",
      "cudaGetDriverEntryPoint",
      "cudaGetErrorString",
      "cuGet",
      "cuDevicePrimaryCtxGetState",
      "cuDeviceGet",
      "cuCtxGet",
      "cuKernelGet",
      "cuPointerGet",
      "cuStreamGetCtx",
      "cuStreamQuery",
      "cuEventQuery"};
  return std::ranges::any_of(beginnings, [&](auto noise) { return call.starts_with(noise); });
}

std::string api_name(CUpti_CallbackDomain domain, CUpti_CallbackId id) {
  const char* text = nullptr;
  CAGTP_CUPTI(cuptiGetCallbackName)(domain, id, &text);
  const std::string name = text != nullptr ? text : "CUDA call";
  return name.substr(0, name.rfind("_v"));
}

}  // namespace cagtp::trace::detail
