#include "engine/profiler/record/inject/gpu.hpp"

#include <array>
#include <atomic>
#include <optional>
#include <string_view>

#include <cupti_callbacks.h>
#include <cupti_driver_cbid.h>
#include <cupti_runtime_cbid.h>
#include <fmt/format.h>

#include "engine/profiler/record/inject/agent.hpp"
#include "engine/profiler/record/inject/blocks.hpp"
#include "engine/profiler/record/inject/counters.hpp"
#include "engine/profiler/record/inject/forwarder.hpp"
#include "engine/trace/cupti/collector.hpp"

namespace cagtp::trace::detail {
namespace {

/// Small, since CUPTI holds a whole buffer back until every kernel in it has ended.
constexpr std::size_t buffer_bytes = std::size_t{128} << 10U;

constexpr std::array kinds{CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL,
                           CUPTI_ACTIVITY_KIND_MEMCPY,
                           CUPTI_ACTIVITY_KIND_MEMCPY2,
                           CUPTI_ACTIVITY_KIND_MEMSET,
                           CUPTI_ACTIVITY_KIND_RUNTIME,
                           CUPTI_ACTIVITY_KIND_DRIVER,
                           CUPTI_ACTIVITY_KIND_MEMORY2};

std::atomic<CUpti_SubscriberHandle> subscriber{nullptr};
thread_local std::optional<std::uint32_t> expected_launch;

Forwarder& forwarder() {
  static auto& one = *new Forwarder;
  return one;
}

std::uint64_t CUPTIAPI steady_time() { return static_cast<std::uint64_t>(now()); }

bool opens_context(std::string_view call) {
  return call.starts_with("cuDevicePrimaryCtxRetain") || call.starts_with("cuCtxCreate");
}

bool begins_graph(std::string_view call) {
  return call.find("BeginCapture") != std::string::npos || call.ends_with("GraphCreate");
}

/// CUPTI takes the request for migrations only after the driver has started, which is after us.
void on_context() {
  static std::atomic<bool> tried{false};
  try {
    if (!tried.exchange(true)) {
      start_migrations();
    }
  } catch (const Error& error) {
    forwarder().note_no_migrations(error.what());
  }
}

std::uint64_t id_of(CUgraphNode node) {
  std::uint64_t id = 0;
  CAGTP_CUPTI(cuptiGetGraphNodeId)(node, &id);
  return id;
}

void on_resource(CUpti_CallbackId id, const CUpti_ResourceData& resource) {
  const auto* graph = static_cast<const CUpti_GraphData*>(resource.resourceDescriptor);
  if (id == CUPTI_CBID_RESOURCE_CONTEXT_CREATED) {
    on_context();
  } else if (id == CUPTI_CBID_RESOURCE_GRAPHNODE_CREATED) {
    forwarder().note_node(id_of(graph->node));
  } else if (id == CUPTI_CBID_RESOURCE_GRAPHNODE_CLONED) {
    forwarder().note_clone(id_of(graph->node), id_of(graph->originalNode));
  } else if (id == CUPTI_CBID_RESOURCE_GRAPHNODE_DESTROY_STARTING) {
    forwarder().forget_node(id_of(graph->node));
  }
}

void on_call(const CUpti_CallbackData& call) {
  const std::string_view name = call.functionName;
  const bool entering = call.callbackSite == CUPTI_API_ENTER;
  if (is_launch(name)) {
    if (name.find("Graph") == std::string::npos) {
      announce_marks(call.correlationId, call.symbolName);
    }
    std::uint32_t device = 0;
    if (entering && Agent::get().options.counter_interval != 0 && call.context != nullptr &&
        CAGTP_CUPTI(cuptiGetDeviceId)(call.context, &device) == CUPTI_SUCCESS) {
      sample_counters(static_cast<int>(device));
    }
    if (entering) {
      forwarder().note_launch(call.correlationId);
    }
  } else if (opens_context(name)) {
    on_context();
  } else if (begins_graph(name)) {
    note_graph_begins();
  } else if (entering) {
    obey_profiler_call(name);
  }
}

void CUPTIAPI on_callback(void* /*user*/, CUpti_CallbackDomain domain, CUpti_CallbackId id,
                          const void* data) {
  if (domain == CUPTI_CB_DOMAIN_RESOURCE) {
    on_resource(id, *static_cast<const CUpti_ResourceData*>(data));
  } else if (domain == CUPTI_CB_DOMAIN_RUNTIME_API || domain == CUPTI_CB_DOMAIN_DRIVER_API) {
    on_call(*static_cast<const CUpti_CallbackData*>(data));
  }
}

void watch(CUpti_CallbackDomain domain, CUpti_CallbackId ids, bool (*wanted)(std::string_view)) {
  for (CUpti_CallbackId id = 1; id < ids; ++id) {
    if (wanted(api_name(domain, id))) {
      CAGTP_CUPTI(cuptiEnableCallback)(1, subscriber, domain, id);
    }
  }
}

void watch_launches() {
  static std::once_flag once;
  std::call_once(once, [] {
    watch(CUPTI_CB_DOMAIN_RUNTIME_API, CUPTI_RUNTIME_TRACE_CBID_SIZE, is_launch);
    watch(CUPTI_CB_DOMAIN_DRIVER_API, CUPTI_DRIVER_TRACE_CBID_SIZE, is_launch);
  });
}

void record_with_cupti() {
  Agent& agent = Agent::get();
  subscriber = start_activities(kinds, buffer_bytes, on_callback, steady_time);
  watch(CUPTI_CB_DOMAIN_DRIVER_API, CUPTI_DRIVER_TRACE_CBID_SIZE, opens_context);
  watch(CUPTI_CB_DOMAIN_DRIVER_API, CUPTI_DRIVER_TRACE_CBID_SIZE, begins_graph);
  watch(CUPTI_CB_DOMAIN_RUNTIME_API, CUPTI_RUNTIME_TRACE_CBID_SIZE, begins_graph);
  watch(CUPTI_CB_DOMAIN_DRIVER_API, CUPTI_DRIVER_TRACE_CBID_SIZE, is_profiler_call);
  watch(CUPTI_CB_DOMAIN_RUNTIME_API, CUPTI_RUNTIME_TRACE_CBID_SIZE, is_profiler_call);
  // The runtime may open a context by ways of its own.
  for (const CUpti_CallbackId id :
       {CUPTI_CBID_RESOURCE_CONTEXT_CREATED, CUPTI_CBID_RESOURCE_GRAPHNODE_CREATED,
        CUPTI_CBID_RESOURCE_GRAPHNODE_CLONED, CUPTI_CBID_RESOURCE_GRAPHNODE_DESTROY_STARTING}) {
    CAGTP_CUPTI(cuptiEnableCallback)(1, subscriber, CUPTI_CB_DOMAIN_RESOURCE, id);
  }
  // A plain recording pays for no callback at a launch.
  if (agent.options.stacks || agent.options.counter_interval != 0) {
    watch_launches();
  }
  agent.keep_flushing([](bool last) {
    announce_gpus();
    forwarder().forward(false);
    if (last) {
      Agent::get().link.send(Done{});
      forwarder().forward(true);
    }
  });
}

bool try_blocks() try {
  record_blocks();
  return true;
} catch (const Error& error) {
  Agent::get().warn(std::string{"Blocks are not recorded. "} + error.what());
  return false;
}

}  // namespace

void announce_gpus() {
  static std::mutex mutex;
  static bool announced = false;
  const std::scoped_lock lock(mutex);
  int count = 0;
  if (announced || CAGTP_DRIVER(cuDeviceGetCount)(&count) != CUDA_SUCCESS) {
    return;
  }
  announced = true;
  RunBegin begin;
  for (int ordinal = 0; ordinal < count; ++ordinal) {
    CUdevice device = 0;
    CUuuid uuid{};
    std::array<char, 256> name{};
    int sms = 0;
    CAGTP_DRIVER(cuDeviceGet)(&device, ordinal);
    CAGTP_DRIVER(cuDeviceGetUuid)(&uuid, device);
    CAGTP_DRIVER(cuDeviceGetName)(name.data(), static_cast<int>(name.size()) - 1, device);
    CAGTP_DRIVER(cuDeviceGetAttribute)(&sms, CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, device);
    const auto* bytes = reinterpret_cast<const unsigned char*>(uuid.bytes);
    begin.devices.push_back({.id = fmt::format("{:02x}", fmt::join(bytes, bytes + sizeof uuid, "")),
                             .name = name.data(),
                             .gpu = true,
                             .sms = static_cast<std::uint32_t>(sms)});
  }
  Agent::get().link.send(std::move(begin));
}

void name_stream(CUstream stream, const std::string& name) {
  CUcontext context = nullptr;
  std::uint32_t id = 0;
  std::uint32_t device = 0;
  if (subscriber != nullptr && CAGTP_DRIVER(cuStreamGetCtx)(stream, &context) == CUDA_SUCCESS &&
      CAGTP_CUPTI(cuptiGetStreamIdEx)(context, stream, 0, &id) == CUPTI_SUCCESS &&
      CAGTP_CUPTI(cuptiGetDeviceId)(context, &device) == CUPTI_SUCCESS) {
    announce_gpus();
    Agent::get().link.send(
        Lanes{.names = {{Span::Category::kernel, static_cast<std::uint8_t>(device), id, name}}});
  }
}

bool is_launch(std::string_view call) {
  return call.find("LaunchKernel") != std::string::npos ||
         call.find("LaunchCooperativeKernel") != std::string::npos ||
         call.find("GraphLaunch") != std::string::npos;
}

bool is_profiler_call(std::string_view call) {
  return call.ends_with("ProfilerStart") || call.ends_with("ProfilerStop");
}

void obey_profiler_call(std::string_view call) {
  Agent& agent = Agent::get();
  if (agent.options.trigger == RecordOptions::Trigger::profiler && is_profiler_call(call)) {
    call.ends_with("Start") ? agent.gate.enter(now()) : agent.gate.leave(now());
    counters_follow_gate();
  }
}

void announce_marks(std::uint32_t correlation, const char* symbol) {
  if (const auto launch = expected_launch; launch && symbol != nullptr) {
    Agent::get().link.add({.started = now(),
                           .correlation = correlation,
                           .lane = *launch,
                           .category = Span::Category::mark},
                          kernel_name(symbol));
    expected_launch.reset();
  }
}

void expect_launch(std::uint32_t launch) {
  if (subscriber != nullptr) {
    watch_launches();
  }
  expected_launch = launch;
}

}  // namespace cagtp::trace::detail

/// Called by the driver as CUDA starts. Whatever fails, the program goes on.
extern "C" int InitializeInjection() {
  using namespace cagtp::trace::detail;
  static std::once_flag once;
  std::call_once(once, [] {
    Agent& agent = Agent::get();
    try {
      driver();  // not from a thread of ours, which might wait for the loader while it holds a lock
      if (!agent.options.blocks || !try_blocks()) {
        record_with_cupti();
      }
    } catch (const std::exception& error) {
      agent.warn(std::string("Kernels, copies and API calls are not recorded. ") + error.what());
    }
  });
  return 1;
}
