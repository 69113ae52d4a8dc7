// The other side of cagtp::marks.

#include <bit>
#include <map>
#include <mutex>

#include <fmt/core.h>
#include <sys/mman.h>

#include "engine/base/errors.hpp"
#include "engine/profiler/record/inject/agent.hpp"
#include "engine/profiler/record/inject/gpu.hpp"

namespace cagtp::trace::detail {
namespace {

/// Before a program's first CUDA call there is no context, and the runtime would take this one.
unsigned long long context_id() {
  CUcontext context = nullptr;
  if (CAGTP_DRIVER(cuCtxGetCurrent)(&context) != CUDA_SUCCESS || context == nullptr) {
    CUdevice device = 0;
    check(CAGTP_DRIVER(cuInit)(0));
    check(CAGTP_DRIVER(cuDeviceGet)(&device, 0));
    check(CAGTP_DRIVER(cuDevicePrimaryCtxRetain)(&context, device));
    check(CAGTP_DRIVER(cuCtxSetCurrent)(context));
  }
  unsigned long long id = 0;
  check(CAGTP_DRIVER(cuCtxGetId)(context, &id));
  return id;
}

/// Launches no kernel and frees nothing, since both would wait for a resident kernel.
Marks new_board() {
  const OutsideCapture outside;
  CUdevice device = 0;
  check(CAGTP_DRIVER(cuCtxGetDevice)(&device));
  // Kernels may write it until the process ends.
  static auto& boards = *new std::vector<SharedBoard>;
  const SharedBoard& shared =
      boards.emplace_back(SharedBoard::make(static_cast<std::uint8_t>(device)));
  ::madvise(shared.cells(), SharedBoard::bytes, MADV_DONTFORK);

  constexpr std::size_t claim_bytes = board::lanes * sizeof(std::uint32_t);
  CUdeviceptr cells = 0;
  CUdeviceptr claims = 0;
  CUstream stream = nullptr;
  check(CAGTP_DRIVER(cuMemHostRegister)(shared.cells(), SharedBoard::bytes,
                                        CU_MEMHOSTREGISTER_DEVICEMAP));
  check(CAGTP_DRIVER(cuMemHostGetDevicePointer)(&cells, shared.cells(), 0));
  check(CAGTP_DRIVER(cuMemAlloc)(&claims, claim_bytes));
  check(CAGTP_DRIVER(cuStreamCreate)(&stream, CU_STREAM_NON_BLOCKING));
  check(CAGTP_DRIVER(cuMemcpyHtoDAsync)(claims, shared.cells(), claim_bytes, stream));  // zeros
  check(CAGTP_DRIVER(cuStreamSynchronize)(stream));
  check(CAGTP_DRIVER(cuStreamDestroy)(stream));

  announce_gpus();
  Agent::get().link.send(shared);
  return {.cells = std::bit_cast<board::Cell*>(cells),
          .claims = std::bit_cast<std::uint32_t*>(claims)};
}

Marks next_marks(std::span<const char* const> names) {
  static std::mutex mutex;
  static auto& by_context = *new std::map<unsigned long long, Marks>;
  const unsigned long long context = context_id();
  const std::scoped_lock lock(mutex);
  // A context whose board has failed keeps an empty entry, and is not tried again.
  const auto [entry, fresh] = by_context.try_emplace(context);
  if (fresh) {
    entry->second = new_board();
  }
  Marks marks = Agent::get().link.next_marks(names);
  marks.cells = entry->second.cells;
  marks.claims = entry->second.claims;
  expect_launch(marks.launch);
  return marks;
}

}  // namespace
}  // namespace cagtp::trace::detail

extern "C" void cagtp_marks_1(const char* const* names, std::size_t count, cagtp::Marks* marks) {
  using namespace cagtp::trace::detail;
  try {
    *marks = next_marks({names, count});
  } catch (const std::exception& error) {
    static std::once_flag once;
    std::call_once(
        once, [&] { Agent::get().warn(std::string("Marks are not recorded. ") + error.what()); });
  }
}
