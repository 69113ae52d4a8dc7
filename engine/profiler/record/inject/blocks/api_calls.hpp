#pragma once

#include <cstdint>
#include <string>

#include "engine/profiler/record/inject/blocks/sanitizer.hpp"
#include "engine/trace/cupti/launch_shape.hpp"

namespace cagtp::trace::detail {

/// What a function of CUDA's runtime or driver means to a recording of blocks.
struct ApiCall {
  enum class Role : std::uint8_t {
    other,
    wait,  // it neither loads nor launches code
    launch,
    launch_graph,
    begin_capture,
    end_capture,
    instantiate,
    update_graph,
    end_context,
    profiler,
  };

  std::string name;  // without its version
  Role role = Role::other;
  bool noise = false;
  bool per_thread = false;  // stream 0 is the calling thread's own

  /// Only the driver's functions have a role, other than cudaDeviceReset. The reference lasts.
  static const ApiCall& of(const char* function);

  /// The parameters of one with the role `launch` or `launch_graph`.
  struct Launch {
    CUfunction function = nullptr;
    CUstream stream = nullptr;
    LaunchShape shape;
    CUgraphExec graph = nullptr;
  };
  [[nodiscard]] Launch launch_of(const void* parameters) const;

  /// The first parameters of every version of cuGraphInstantiate.
  struct Instantiation {
    CUgraphExec* executable;
    CUgraph graph;
  };
};

}  // namespace cagtp::trace::detail
