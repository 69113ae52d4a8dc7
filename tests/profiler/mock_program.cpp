// Says to `cagtp record` what the injected library would say of a program on a GPU.

#include <array>
#include <chrono>
#include <csignal>
#include <cstdlib>
#include <string>
#include <thread>

#include <sys/wait.h>
#include <unistd.h>

#ifdef CAGTP_HAS_NVTX
#include <nvtx3/nvToolsExt.h>
#endif
#if defined(CAGTP_HAS_NVTX) && __has_include(<nvtx3/nvToolsExtPayload.h>)
#include <nvtx3/nvToolsExtPayload.h>
#define CAGTP_HAS_PAYLOADS
#endif

#include "engine/profiler/record/link.hpp"
#include "tests/profiler/mock_gpu.hpp"

namespace cagtp::test {
namespace {

using namespace std::chrono_literals;
using Category = trace::Span::Category;

enum Step { load, compute };

struct Program {
  Program() {
    link.send(
        trace::RunBegin{.devices = {{.id = "uuid", .name = "Mock", .gpu = true, .sms = 132}}});
    link.send(gpu.shared);
  }

  Marks launch() {
    const Marks marks = link.next_marks(std::array{"load", "compute"});
    link.add({.started = trace::now(),
              .correlation = 7,
              .lane = marks.launch,
              .category = Category::mark},
             "megakernel");
    link.flush();
    return gpu.with_pointers(marks);
  }

  /// CUPTI's clock is 67 µs early.
  void report_kernel(trace::Time started) {
    link.add({.started = started - 67'000,
              .ended = trace::now() - 67'000,
              .bytes = MockGpu::grid_id,
              .correlation = 7,
              .lane = 13,
              .category = Category::kernel},
             "megakernel");
    link.flush();
  }

  trace::detail::Link link;
  MockBoard gpu;
};

void run_kernel(std::chrono::milliseconds length) {
  Program program;
  const Marks marks = program.launch();
  const trace::Time started = trace::now();
  for (MockGpu::block_index = 0; MockGpu::block_index < 2; ++MockGpu::block_index) {
    Marker marker{marks};
    {
      const Mark mark{marker, load};
    }
    const Mark mark{marker, compute};
    std::this_thread::sleep_for(length / 2);
  }
  program.report_kernel(started);
}

void hang() {
  Program program;
  const Marks marks = program.launch();
  Marker first{marks};
  const Mark outer{first, compute};
  const Mark inner{first, load};
  MockGpu::block_index = 1;
  Marker second{marks};
  {
    const Mark done{second, load};
  }
  program.link.send(trace::Notice{.text = "pid " + std::to_string(getpid())});
  std::this_thread::sleep_for(20s);
}

/// CUPTI has lost the times of two kernels, and a third still runs when the program ends.
void lose_times() {
  Program program;
  const auto report = [&](const char* name, std::uint32_t correlation, trace::Time time) {
    program.link.add({.started = time,
                      .ended = time,
                      .correlation = correlation,
                      .lane = 13,
                      .category = Category::kernel},
                     name);
    program.link.flush();
  };
  report("lost", 1, 0);
  report("fine", 3, trace::now());
  program.link.send(trace::Done{});
  report("overtaken", 2, 0);
  report("running", 4, 0);
}

#ifdef CAGTP_HAS_NVTX
void ranges() {
  nvtxNameOsThreadA(static_cast<std::uint32_t>(gettid()), "main");
  nvtxRangePushA("never popped");
  nvtxRangePushW(L"wide µ");
#ifdef CAGTP_HAS_PAYLOADS
  const nvtxPayloadData_t payload{NVTX_PAYLOAD_ENTRY_TYPE_CSTRING, SIZE_MAX, "by payload"};
  nvtxRangePushPayload(nullptr, &payload, 1);
#else
  nvtxRangePushA("by payload");
#endif
  nvtxRangePop();
  nvtxRangePop();
  const auto domain = nvtxDomainCreateA("library");
  nvtxEventAttributes_t event{.messageType = NVTX_MESSAGE_TYPE_REGISTERED};
  event.message.registered = nvtxDomainRegisterStringA(domain, "registered");
  nvtxDomainRangeEnd(domain, nvtxDomainRangeStartEx(domain, &event));
  if (fork() == 0) {
    nvtxMarkA("in a fork");
    std::exit(0);
  }
  wait(nullptr);
  std::raise(SIGTERM);
}

/// As PyTorch names its operators, and a record_function.
void operators() {
  nvtxMarkA("aten::empty, op_id = 1");
  nvtxRangePushA("step, op_id = 2");
  nvtxMarkA("aten::mm, seq = 7, op_id = 3, sizes = [[8, 4], [4, 2]], input_op_ids = [(0,-1)]");
  nvtxMarkA("MmBackward0, seq = 7, op_id = 4");
  nvtxRangePop();
  nvtxMarkA("later");
}
#endif

}  // namespace
}  // namespace cagtp::test

int main(int argc, char** argv) {
  using namespace cagtp::test;
  const std::string what = argc > 1 ? argv[1] : "";
  if (what == "hang") {
    hang();
  } else if (what == "lose") {
    lose_times();
#ifdef CAGTP_HAS_NVTX
  } else if (what == "ranges") {
    ranges();
  } else if (what == "operators") {
    operators();
#endif
  } else {
    run_kernel(what == "long" ? 1200ms : 2ms);
  }
  return 3;
}
