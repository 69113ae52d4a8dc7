// The Sanitizer's callbacks. Those of launches and resources come with the driver's locks held, so
// they only take notes. Whatever needs the driver is done as the API call around them begins or
// ends.

#include <shared_mutex>

#include <unistd.h>

#include "engine/profiler/record/inject/agent.hpp"
#include "engine/profiler/record/inject/blocks.hpp"
#include "engine/profiler/record/inject/blocks/api_calls.hpp"
#include "engine/profiler/record/inject/blocks/graphs.hpp"
#include "engine/profiler/record/inject/blocks/watched_context.hpp"
#include "engine/profiler/record/inject/gpu.hpp"
#include "engine/profiler/record/inject/memory_use.hpp"
#include "engine/trace/argument_names.hpp"

namespace cagtp::trace::detail {
namespace {

using ContextPtr = std::shared_ptr<WatchedContext>;

/// What a thread's current call of CUDA has brought so far.
struct Call {
  int depth = 0;         // the runtime calls the driver
  int driver_depth = 0;  // and the driver may call itself
  Span span;
  std::int64_t bytes = 0;
  std::shared_lock<std::shared_mutex> in_driver;
  std::unique_lock<std::recursive_mutex> ending_context;
  ApiCall::Launch launch;
  OriginPtr origin;
  CUfunction launched = nullptr;
  ContextPtr context;
  Submission submission;
  bool captured = false;             // the gate was open
  std::vector<WatchedLaunch> nodes;  // as the driver has reported them
  Graphs::Contents graph;
};

/// Never destroyed, since destructors of the program call CUDA after those of its thread have run.
Call& this_call() {
  thread_local Call* const call = new Call;
  return *call;
}

class Watcher {
 public:
  void on_api(const Sanitizer_CallbackData& data, bool of_driver) {
    const ApiCall& api = ApiCall::of(data.functionName);
    Call& call = this_call();
    const OwnCalls own;
    if (data.callbackSite == SANITIZER_API_ENTER) {
      if (call.depth++ == 0 && !api.noise) {
        thread_local const auto thread = static_cast<std::uint32_t>(gettid());
        call.span = {.started = now(),
                     .correlation = ++correlations_,
                     .lane = thread,
                     .category = Span::Category::api};
      }
      const bool outermost = of_driver && call.driver_depth++ == 0;
      if (outermost || api.role == ApiCall::Role::end_context) {
        enter(api, data, call);
      }
      if (outermost && api.role != ApiCall::Role::wait && !call.in_driver) {
        call.in_driver = std::shared_lock{code_};
      }
    } else if (call.depth > 0) {
      const bool outermost = of_driver && call.driver_depth == 1;
      call.driver_depth -= of_driver && call.driver_depth > 0 ? 1 : 0;
      if (outermost) {
        const std::shared_lock held = std::move(call.in_driver);
        leave(api, data, call);
      }
      if (--call.depth == 0) {
        end_call(api, call);
      }
    }
  }

  void on_launch(const Sanitizer_LaunchData& data, const Sanitizer_GraphNodeLaunchData* node) {
    Call& call = this_call();
    WatchedLaunch launch{modules_.function(data.function, data.module, data.functionName),
                         {{data.gridDim_x, data.gridDim_y, data.gridDim_z},
                          {data.blockDim_x, data.blockDim_y, data.blockDim_z},
                          0,
                          call.launch.shape.shared_memory,
                          data.device}};
    const void* told = nullptr;
    // The driver has kernels of its own, which it launches within other calls.
    if (call.context && (node == nullptr || node->isGraphUpload == 0)) {
      launch.stream = number_of(data.hStream);
      launch.grid = static_cast<std::uint32_t>(data.gridId);
      call.submission.stream = node != nullptr ? number_of(data.hApiStream) : launch.stream;
      if (node != nullptr) {
        call.submission.graph = graphs_.identify(node->graphExec, node->node, launch);
        launch.function->module->pinned = true;
        call.nodes.push_back(launch);
      } else {
        launch.origin = std::move(call.origin);
        call.launched = data.function;
        announce_marks(call.span.correlation, data.functionName);
      }
      told = call.submission.listing ? call.context->directory()
                                     : call.context->place(launch, call.captured);
      if (!call.submission.listing) {
        call.submission.launches.push_back(std::move(launch));
      }
    } else if (const ContextPtr context = node != nullptr ? find(data.context) : nullptr) {
      told = context->directory();
    }
    CAGTP_SANITIZER(sanitizerSetLaunchCallbackData)(data.hLaunch, data.function, data.hStream,
                                                    told);
  }

  void on_resource(Sanitizer_CallbackId id, const void* data) {
    const auto* context = static_cast<const Sanitizer_ResourceContextData*>(data);
    const auto* module = static_cast<const Sanitizer_ResourceModuleData*>(data);
    const auto* stream = static_cast<const Sanitizer_ResourceStreamData*>(data);
    const auto* memory = static_cast<const Sanitizer_ResourceMemoryData*>(data);
    const bool programs = OwnCalls::depth() == 0;
    const OwnCalls own;
    switch (id) {
      case SANITIZER_CBID_RESOURCE_CONTEXT_CREATION_FINISHED:
        return check(CAGTP_SANITIZER(sanitizerAddPatches)(patch_image(), context->context));
      case SANITIZER_CBID_RESOURCE_CONTEXT_DESTROY_STARTING:
        return forget(context->context);
      case SANITIZER_CBID_RESOURCE_MODULE_LOADED:
        if (!BlockTable::is_loading()) {
          modules_.add(module->module, module->context, modules_.is_wide(this_call().launch.shape));
        }
        return;
      case SANITIZER_CBID_RESOURCE_MODULE_UNLOAD_STARTING:
        return modules_.remove(module->module);
      case SANITIZER_CBID_RESOURCE_STREAM_DESTROY_STARTING:
        return forget(*stream);
      case SANITIZER_CBID_RESOURCE_DEVICE_MEMORY_ALLOC:
      case SANITIZER_CBID_RESOURCE_MEMORY_ALLOC_ASYNC:
        return programs ? note_memory(*memory, true) : void();
      case SANITIZER_CBID_RESOURCE_DEVICE_MEMORY_FREE:
      case SANITIZER_CBID_RESOURCE_MEMORY_FREE_ASYNC:
        return programs ? note_memory(*memory, false) : void();
      default:
        return;
    }
  }

  void on_waited(Sanitizer_CallbackId id, const Sanitizer_SynchronizeData& data) {
    const Call& call = this_call();
    if (const ContextPtr context = find(data.context); context && call.span.started != 0) {
      context->note_waited(call.span.started, id == SANITIZER_CBID_SYNCHRONIZE_STREAM_SYNCHRONIZED
                                                  ? std::optional{number_of(data.hStream)}
                                                  : std::nullopt);
    }
  }

  Graphs& graphs() { return graphs_; }

  void collect(bool last) {
    const std::scoped_lock collecting(collecting_);
    std::unique_lock lock(mutex_);
    const auto contexts = contexts_;
    lock.unlock();
    // Calls go before their kernels, which a capture keeps by them.
    Agent::get().link.flush();
    memory_.flush(Agent::get().link);
    for (const auto& [handle, context] : contexts) {
      if (context) {
        context->collect(last);
      }
    }
  }

 private:
  ContextPtr find(CUcontext handle) {
    const std::scoped_lock lock(mutex_);
    const auto found = contexts_.find(handle);
    return found != contexts_.end() ? found->second : nullptr;
  }

  /// A context is set up before its first launch. One that fails keeps a null entry.
  ContextPtr watch(CUcontext handle) {
    if (ContextPtr known = find(handle); known || handle == nullptr) {
      return known;
    }
    const std::scoped_lock setting_up(setting_up_);
    std::unique_lock lock(mutex_);
    if (const auto [entry, fresh] = contexts_.try_emplace(handle); !fresh) {
      return entry->second;
    }
    lock.unlock();
    const OutsideCapture outside;
    announce_gpus();
    const auto context = std::make_shared<WatchedContext>(handle, modules_);
    lock.lock();
    return contexts_[handle] = context;
  }

  void forget(CUcontext handle) {
    modules_.remove_all_of(handle);
    const std::scoped_lock lock(mutex_);
    contexts_.erase(handle);
  }

  void forget(const Sanitizer_ResourceStreamData& stream) {
    if (const ContextPtr context = find(stream.context)) {
      context->note_destroyed(number_of(stream.hStream));
    }
    const std::scoped_lock lock(mutex_);
    streams_.erase(stream.hStream);
  }

  std::uint32_t number_of(Sanitizer_StreamHandle stream) {
    const std::scoped_lock lock(mutex_);
    std::uint32_t& number = streams_[stream];
    return number = number != 0 ? number : ++stream_count_;
  }

  void note_memory(const Sanitizer_ResourceMemoryData& memory, bool allocated) {
    const auto bytes = static_cast<std::int64_t>(memory.size);
    if ((memory.flags & (SANITIZER_MEMORY_FLAG_MODULE | SANITIZER_MEMORY_FLAG_PEER)) == 0) {
      this_call().bytes += bytes;
      memory_.change(memory.device, now(), allocated ? bytes : -bytes);
    }
  }

  /// Code can change only while none runs and no other thread is in the driver. If that is not so
  /// now, a later call tries again.
  void change_patches(CUcontext handle, WatchedContext& context) {
    if (captures_ > 0 || !modules_.has_changes(handle)) {
      return;
    }
    if (const std::unique_lock alone{code_, std::try_to_lock}; alone && context.is_idle()) {
      modules_.apply_changes(handle);
    }
  }

  bool is_capturing(CUstream stream) const {
    CUstreamCaptureStatus status = CU_STREAM_CAPTURE_STATUS_NONE;
    return captures_ > 0 && (CAGTP_DRIVER(cuStreamIsCapturing)(stream, &status) != CUDA_SUCCESS ||
                             status != CU_STREAM_CAPTURE_STATUS_NONE);
  }

  /// Rows were set aside by the graph's last launch, and it may have been updated since.
  void reconcile(CUgraphExec graph, Submission& submission, std::vector<WatchedLaunch> nodes) {
    for (std::size_t at = 0; at < std::min(nodes.size(), submission.launches.size()); ++at) {
      if (WatchedLaunch& launch = submission.launches[at]; launch.grid == nodes[at].grid) {
        launch.function = nodes[at].function;
        launch.shape = nodes[at].shape;
      }
    }
    graphs_.remember(graph, std::move(nodes));
  }

  void before_launch(const ApiCall& api, const Sanitizer_CallbackData& data, Call& call) {
    call.context = watch(data.context);
    call.launch = api.launch_of(data.functionParams);
    if (!call.context) {
      return;
    }
    if (api.role == ApiCall::Role::launch && captures_ == 0 &&
        modules_.is_wide(call.launch.shape)) {
      const std::shared_lock loading{code_};
      if (const auto function = modules_.load(call.launch.function)) {
        modules_.give_up_exits(*function->module);
      }
    }
    change_patches(data.context, *call.context);
    call.origin = api.role == ApiCall::Role::launch ? launch_origin() : nullptr;
    call.captured = Agent::get().gate.is_open(call.span.started);
    if (api.role == ApiCall::Role::launch_graph && !is_capturing(call.launch.stream)) {
      call.submission.launches = graphs_.launches_of(call.launch.graph);
      call.context->prepare_replay(call.submission, call.captured, call.launch.stream);
    }
  }

  void before_instantiation(const Sanitizer_CallbackData& data, Call& call) {
    {
      const std::shared_lock loading{code_};
      call.graph = graphs_.contents_of(
          static_cast<const ApiCall::Instantiation*>(data.functionParams)->graph, modules_);
    }
    for (const WatchedLaunch& kernel : call.graph.kernels) {
      LaunchShape shape = kernel.shape;
      shape.registers = kernel.function->registers;
      shape.shared_memory += kernel.function->shared_memory;
      modules_.prepare_for_graph(*kernel.function, shape);
    }
    if (const ContextPtr context = watch(data.context)) {
      change_patches(data.context, *context);
    }
  }

  void enter(const ApiCall& api, const Sanitizer_CallbackData& data, Call& call) {
    using enum ApiCall::Role;
    if (api.role == launch || api.role == launch_graph) {
      before_launch(api, data, call);
    } else if (api.role == instantiate) {
      before_instantiation(data, call);
    } else if (api.role == begin_capture) {
      watch(data.context);
      note_graph_begins();
    } else if (api.role == end_context && !call.ending_context) {
      call.ending_context = std::unique_lock{collecting_};
      collect(false);
    } else if (api.role == profiler) {
      obey_profiler_call(api.name);
    }
  }

  void after_launch(bool succeeded, Call& call) {
    const ContextPtr context = std::exchange(call.context, nullptr);
    const ApiCall::Launch launch = std::exchange(call.launch, {});
    Submission submission = std::exchange(call.submission, {});
    if (submission.launches.empty()) {
      if (succeeded && captures_ > 0 && launch.function != nullptr) {
        graphs_.note_captured(launch.stream);
      }
      return;
    }
    if (launch.graph != nullptr) {
      reconcile(launch.graph, submission, std::exchange(call.nodes, {}));
    } else {
      Modules::ask_resources(call.launched, *submission.launches.back().function);
    }
    submission.correlation = call.span.correlation;
    submission.called = call.span.started;
    submission.over = !succeeded;
    if (launch.stream != CU_STREAM_PER_THREAD) {
      submission.handle = launch.stream;
    }
    context->submit(std::move(submission), launch.stream);
  }

  void leave(const ApiCall& api, const Sanitizer_CallbackData& data, Call& call) {
    using enum ApiCall::Role;
    const bool succeeded = *static_cast<const CUresult*>(data.functionReturnValue) == CUDA_SUCCESS;
    if (api.role == launch || api.role == launch_graph) {
      after_launch(succeeded, call);
    } else if (api.role == instantiate && succeeded) {
      const Graphs::Contents contents = std::exchange(call.graph, {});
      graphs_.add(*static_cast<const ApiCall::Instantiation*>(data.functionParams)->executable,
                  contents);
      for (const WatchedLaunch& kernel : contents.kernels) {
        kernel.function->module->pinned = true;
      }
      if (!contents.whole) {
        modules_.pin_all();
      }
    } else if (api.role == update_graph) {
      modules_.pin_all();
    } else if (api.role == begin_capture && succeeded) {
      ++captures_;
    } else if (api.role == end_capture && captures_ > 0) {
      --captures_;
    }
  }

  static void end_call(const ApiCall& api, Call& call) {
    call.ending_context = {};
    const std::int64_t bytes = std::exchange(call.bytes, 0);
    if (Span span = std::exchange(call.span, {}); span.started != 0) {
      span.ended = now();
      Agent::get().link.add(span, api.name,
                            bytes != 0 ? Arguments{{argument::bytes, bytes}} : Arguments{});
    }
  }

  Modules modules_{Agent::get().options};
  Graphs graphs_;
  MemoryUse memory_;
  std::atomic<std::uint32_t> correlations_{0};
  std::atomic<int> captures_{0};
  std::shared_mutex code_;           // shared by the calls that may load or launch
  std::recursive_mutex collecting_;  // also held while a context may be ending
  std::mutex setting_up_;
  std::mutex mutex_;  // guards the rest, and is never held across a call of CUDA
  std::map<CUcontext, ContextPtr> contexts_;
  std::map<Sanitizer_StreamHandle, std::uint32_t> streams_;
  std::uint32_t stream_count_ = 0;
};

Watcher& watcher() {
  static auto& one = *new Watcher;
  return one;
}

std::atomic<bool> called_back{false};

void on_graph(Sanitizer_CallbackId id, const void* data) {
  const auto* node = static_cast<const Sanitizer_GraphNodeLaunchData*>(data);
  if (id == SANITIZER_CBID_GRAPHS_NODE_LAUNCH_BEGIN &&
      node->nodeType == CU_GRAPH_NODE_TYPE_KERNEL) {
    watcher().on_launch(node->launchData, node);
  } else if (id == SANITIZER_CBID_GRAPHS_GRAPHEXEC_DESTROYING) {
    watcher().graphs().remove(static_cast<const Sanitizer_GraphExecData*>(data)->graphExec);
  }
}

void SANITIZERAPI on_sanitizer(void* /*own*/, Sanitizer_CallbackDomain domain,
                               Sanitizer_CallbackId id, const void* data) try {
  if (!called_back.load(std::memory_order_relaxed)) {
    called_back = true;
  }
  if (domain == SANITIZER_CB_DOMAIN_RESOURCE) {
    watcher().on_resource(id, data);
  } else if (OwnCalls::depth() != 0) {
    return;
  } else if (domain == SANITIZER_CB_DOMAIN_LAUNCH && id == SANITIZER_CBID_LAUNCH_BEGIN) {
    watcher().on_launch(*static_cast<const Sanitizer_LaunchData*>(data), nullptr);
  } else if (domain == SANITIZER_CB_DOMAIN_GRAPHS) {
    on_graph(id, data);
  } else if (domain == SANITIZER_CB_DOMAIN_SYNCHRONIZE) {
    watcher().on_waited(id, *static_cast<const Sanitizer_SynchronizeData*>(data));
  } else if (domain == SANITIZER_CB_DOMAIN_DRIVER_API ||
             domain == SANITIZER_CB_DOMAIN_RUNTIME_API) {
    watcher().on_api(*static_cast<const Sanitizer_CallbackData*>(data),
                     domain == SANITIZER_CB_DOMAIN_DRIVER_API);
  }
} catch (const std::exception& error) {
  static std::once_flag once;
  std::call_once(once,
                 [&] { Agent::get().warn(std::string{"Kernels are left out. "} + error.what()); });
}

}  // namespace

void record_blocks() {
  watcher();
  Sanitizer_SubscriberHandle subscriber = nullptr;
  check(CAGTP_SANITIZER(sanitizerSubscribe)(&subscriber, on_sanitizer, nullptr));
  for (const auto domain : {SANITIZER_CB_DOMAIN_DRIVER_API, SANITIZER_CB_DOMAIN_RUNTIME_API,
                            SANITIZER_CB_DOMAIN_RESOURCE, SANITIZER_CB_DOMAIN_SYNCHRONIZE,
                            SANITIZER_CB_DOMAIN_LAUNCH, SANITIZER_CB_DOMAIN_GRAPHS}) {
    check(CAGTP_SANITIZER(sanitizerEnableDomain)(1, subscriber, domain));
  }
  Agent::get().keep_flushing([](bool last) {
    const OwnCalls own;
    announce_gpus();
    watcher().collect(last);
    // Behind CUPTI, the Sanitizer accepts a subscriber and never calls it.
    if (last && !called_back) {
      Agent::get().warn(
          "No kernel was recorded, since another tool holds this process. Turn torch.profiler and "
          "Nsight off.");
    }
  });
}

}  // namespace cagtp::trace::detail
