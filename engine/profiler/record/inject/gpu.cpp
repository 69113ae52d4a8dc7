#include "engine/profiler/record/inject/gpu.hpp"

#include <algorithm>
#include <array>
#include <atomic>
#include <map>
#include <memory>
#include <optional>
#include <string_view>

#include <cupti_callbacks.h>
#include <cupti_driver_cbid.h>
#include <cupti_runtime_cbid.h>
#include <fmt/format.h>

#include "engine/profiler/record/inject/agent.hpp"
#include "engine/trace/cupti/collector.hpp"

namespace cagtp::trace::detail {
namespace {

/// Small, since CUPTI holds a whole buffer back until every kernel in it has ended.
constexpr std::size_t buffer_bytes = std::size_t{128} << 10U;

constexpr std::array kinds{CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL, CUPTI_ACTIVITY_KIND_MEMCPY,
                           CUPTI_ACTIVITY_KIND_MEMCPY2,           CUPTI_ACTIVITY_KIND_MEMSET,
                           CUPTI_ACTIVITY_KIND_RUNTIME,           CUPTI_ACTIVITY_KIND_DRIVER};

std::atomic<CUpti_SubscriberHandle> subscriber{nullptr};
thread_local std::optional<std::uint32_t> expected_launch;

std::atomic<const std::string*> why_no_migrations{nullptr};

std::uint64_t CUPTIAPI steady_time() { return static_cast<std::uint64_t>(now()); }

bool is_launch(std::string_view call) {
  return call.find("LaunchKernel") != std::string::npos ||
         call.find("LaunchCooperativeKernel") != std::string::npos;
}

bool opens_context(std::string_view call) {
  return call.starts_with("cuDevicePrimaryCtxRetain") || call.starts_with("cuCtxCreate");
}

void on_launch(const CUpti_CallbackData& call) {
  if (const auto launch = expected_launch; launch && call.symbolName != nullptr) {
    Agent::get().link.add({.started = now(),
                           .correlation = call.correlationId,
                           .lane = *launch,
                           .category = Span::Category::mark},
                          kernel_name(call.symbolName));
    expected_launch.reset();
  }
}

/// CUPTI takes the request for migrations only after the driver has started, which is after us.
void on_context() {
  static std::atomic<bool> tried{false};
  try {
    if (!tried.exchange(true)) {
      start_migrations();
    }
  } catch (const Error& error) {
    why_no_migrations = new std::string{error.what()};
  }
}

void CUPTIAPI on_callback(void* /*user*/, CUpti_CallbackDomain domain, CUpti_CallbackId /*id*/,
                          const void* data) {
  const auto* call = static_cast<const CUpti_CallbackData*>(data);
  const bool api = domain == CUPTI_CB_DOMAIN_RUNTIME_API || domain == CUPTI_CB_DOMAIN_DRIVER_API;
  if (domain == CUPTI_CB_DOMAIN_RESOURCE || (api && opens_context(call->functionName))) {
    on_context();
  } else if (api) {
    on_launch(*call);
  }
}

void watch(CUpti_CallbackDomain domain, CUpti_CallbackId ids, bool (*wanted)(std::string_view)) {
  for (CUpti_CallbackId id = 1; id < ids; ++id) {
    if (wanted(api_name(domain, id))) {
      CAGTP_CUPTI(cuptiEnableCallback)(1, subscriber, domain, id);
    }
  }
}

/// Passes CUPTI's records on, with a span around the kernels of each launch of a graph.
class Forwarder {
 public:
  void operator()(bool last) {
    announce_gpus();
    forward(false);
    if (last) {
      Agent::get().link.send(Done{});
      forward(true);
    }
  }

 private:
  void forward(bool last) {
    CAGTP_CUPTI(cuptiActivityFlushAll)(last ? CUPTI_ACTIVITY_FLAG_FLUSH_FORCED : 0);
    Activities activities = take_activities();
    Link& link = Agent::get().link;
    ++calls_;
    explain_missing_migrations(activities.names);
    for (Span& span : activities.spans) {
      span.lane = span.lane == no_stream ? migration_lane : span.lane;
    }
    for (const auto& [at, grid, graph] : activities.launches) {
      Span& kernel = activities.spans[at];
      kernel.bytes = grid;
      if (graph != 0 && kernel.started != 0 && kernel.ended != 0) {
        extend_graph(kernel, graph);
      }
    }
    if (!activities.spans.empty()) {
      link.send(Spans{.names = std::move(activities.names), .spans = std::move(activities.spans)});
      end_graphs(calls_);
    }
    if (const std::uint64_t lost = activities.lost + take_dropped(); lost != 0) {
      link.send(RunEnd{.unknown_spans = lost});
    }
    end_graphs(last ? calls_ + 1 : calls_ - quiet_calls);
    link.flush();
  }

  /// Only a program that uses managed memory is told.
  static void explain_missing_migrations(const std::vector<std::string>& names) {
    const auto allocates = [](const std::string& name) {
      return name == "cudaMallocManaged" || name == "cuMemAllocManaged";
    };
    if (why_no_migrations != nullptr && std::ranges::any_of(names, allocates)) {
      const std::unique_ptr<const std::string> why{why_no_migrations.exchange(nullptr)};
      Agent::get().warn("Migrations of unified memory are not recorded. " + *why);
    }
  }

  /// A launch's kernels may come in several buffers. It is whole once others follow, or none do.
  static constexpr std::int64_t quiet_calls = 40;

  struct Graph {
    Span span;
    std::uint32_t id = 0;
    std::int64_t last_call = 0;
  };

  void extend_graph(const Span& kernel, std::uint32_t id) {
    const Span first{.started = kernel.started,
                     .correlation = kernel.correlation,
                     .lane = graph_lane,
                     .category = Span::Category::range,
                     .device = kernel.device};
    Graph& graph = graphs_.try_emplace(kernel.correlation, Graph{first, id}).first->second;
    graph.span.started = std::min(graph.span.started, kernel.started);
    graph.span.ended = std::max(graph.span.ended, kernel.ended);
    graph.last_call = calls_;
  }

  void end_graphs(std::int64_t before_call) {
    std::erase_if(graphs_, [&](const auto& entry) {
      const Graph& graph = entry.second;
      if (graph.last_call < before_call) {
        Agent::get().link.add(graph.span, fmt::format("graph {}", graph.id));
      }
      return graph.last_call < before_call;
    });
  }

  std::int64_t calls_ = 0;
  std::map<std::uint32_t, Graph> graphs_;  // by correlation
};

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

void expect_launch(std::uint32_t launch) {
  // Programs without marks pay for no callback at a launch.
  static std::once_flag once;
  if (subscriber != nullptr) {
    std::call_once(once, [] {
      watch(CUPTI_CB_DOMAIN_RUNTIME_API, CUPTI_RUNTIME_TRACE_CBID_SIZE, is_launch);
      watch(CUPTI_CB_DOMAIN_DRIVER_API, CUPTI_DRIVER_TRACE_CBID_SIZE, is_launch);
    });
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
      subscriber = start_activities(kinds, buffer_bytes, on_callback, steady_time);
      watch(CUPTI_CB_DOMAIN_DRIVER_API, CUPTI_DRIVER_TRACE_CBID_SIZE, opens_context);
      // The runtime may open a context by ways of its own.
      CAGTP_CUPTI(cuptiEnableCallback)(1, subscriber, CUPTI_CB_DOMAIN_RESOURCE,
                                       CUPTI_CBID_RESOURCE_CONTEXT_CREATED);
      agent.keep_flushing(Forwarder{});
    } catch (const std::exception& error) {
      agent.warn(std::string("Kernels, copies and API calls are not recorded. ") + error.what());
    }
  });
  return 1;
}
