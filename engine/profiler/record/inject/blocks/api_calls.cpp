#include "engine/profiler/record/inject/blocks/api_calls.hpp"

#include <array>
#include <mutex>
#include <unordered_map>

#include "engine/trace/cupti/collector.hpp"

namespace cagtp::trace::detail {
namespace {

using Role = ApiCall::Role;

Role role_of(std::string_view name) {
  static constexpr auto beginnings = std::to_array<std::pair<std::string_view, Role>>({
      {"cuLaunchCooperativeKernelMulti", Role::other},
      {"cuLaunchKernel", Role::launch},
      {"cuLaunchCooperativeKernel", Role::launch},
      {"cuGraphLaunch", Role::launch_graph},
      {"cuStreamBeginCapture", Role::begin_capture},
      {"cuStreamEndCapture", Role::end_capture},
      {"cuGraphInstantiate", Role::instantiate},
      {"cuGraphExecUpdate", Role::update_graph},
      {"cuGraphExecKernelNodeSetParams", Role::update_graph},
      {"cuGraphExecNodeSetParams", Role::update_graph},
      {"cuGraphExecChildGraphNodeSetParams", Role::update_graph},
      {"cuCtxDestroy", Role::end_context},
      {"cuDevicePrimaryCtxRe", Role::end_context},
      {"cudaDeviceReset", Role::end_context},
      {"cuProfilerSt", Role::profiler},
  });
  for (const auto& [beginning, role] : beginnings) {
    if (name.starts_with(beginning) && name != "cuDevicePrimaryCtxRetain") {
      return role;
    }
  }
  return name.ends_with("Synchronize") || name.ends_with("Query") ? Role::wait : Role::other;
}

// The driver's parameters, which its metadata header declares for every version of each function.
struct PlainLaunch {
  CUfunction function;
  std::array<std::uint32_t, 3> grid;
  std::array<std::uint32_t, 3> block;
  std::uint32_t shared_memory;
  CUstream stream;
};

struct ConfiguredLaunch {
  const CUlaunchConfig* config;
  CUfunction function;
};

struct GraphLaunch {
  CUgraphExec graph;
  CUstream stream;
};

}  // namespace

const ApiCall& ApiCall::of(const char* function) {
  // A name is a constant, so its address tells it apart. Each thread's few slots spare it the lock.
  thread_local std::array<std::pair<const char*, const ApiCall*>, 251> recent{};
  auto& slot = recent[reinterpret_cast<std::uintptr_t>(function) % recent.size()];
  if (slot.first != function) {
    static std::mutex mutex;
    static auto& all = *new std::unordered_map<const char*, ApiCall>;
    const std::scoped_lock lock(mutex);
    const auto [entry, fresh] = all.try_emplace(function);
    if (fresh) {
      const std::string_view whole = function;
      const std::string name{whole.substr(0, whole.find('_', whole.find("cu")))};
      entry->second = {name, role_of(name), is_noise(name), whole.find("_pt") != std::string::npos};
    }
    slot = {function, &entry->second};
  }
  return *slot.second;
}

ApiCall::Launch ApiCall::launch_of(const void* parameters) const {
  Launch launch;
  if (role == Role::launch_graph) {
    auto [graph, stream] = *static_cast<const GraphLaunch*>(parameters);
    launch = {.stream = stream, .graph = graph};
  } else if (!name.ends_with("Ex")) {
    const auto& plain = *static_cast<const PlainLaunch*>(parameters);
    launch = {plain.function, plain.stream, {plain.grid, plain.block, 0, plain.shared_memory}};
  } else if (auto [config, function] = *static_cast<const ConfiguredLaunch*>(parameters);
             config != nullptr) {
    launch = {function,
              config->hStream,
              {{config->gridDimX, config->gridDimY, config->gridDimZ},
               {config->blockDimX, config->blockDimY, config->blockDimZ},
               0,
               config->sharedMemBytes}};
  }
  launch.stream = per_thread && launch.stream == nullptr ? CU_STREAM_PER_THREAD : launch.stream;
  return launch;
}

}  // namespace cagtp::trace::detail
