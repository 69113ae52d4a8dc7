#include "engine/runtime/errors.hpp"
#include "engine/runtime/gpu.hpp"

namespace cagtp::detail {
namespace {

[[noreturn]] void refuse() { throw InputError{survey_gpus().problem}; }

}  // namespace

const GpuSurvey& survey_gpus() {
  static const GpuSurvey none{
      .problem = "This build has no CUDA: install the CUDA toolkit 12.4 or later and build again."};
  return none;
}

std::vector<trace::Fact> gpu_facts(int /*ordinal*/) { refuse(); }
std::vector<trace::Fact> measure_gpu_copies(int /*ordinal*/) { refuse(); }
Memory& gpu_memory(int /*ordinal*/) { refuse(); }
Memory& pinned_memory(int /*ordinal*/) { refuse(); }
int gpu_for_stream(GpuSet /*gpus*/) { refuse(); }
std::shared_ptr<const StreamMark> mark_stream(int /*ordinal*/, const StreamOrder& /*order*/) {
  refuse();
}
Signal request_to_give_way(int /*ordinal*/) { refuse(); }
std::shared_ptr<void> ask_to_give_way(int /*ordinal*/) { refuse(); }
PendingSignal make_signal(int /*ordinal*/) { refuse(); }
void require_uncaptured(int /*ordinal*/, const StreamOrder& /*stream*/) { refuse(); }
void delay_until(int /*ordinal*/, const StreamOrder& /*stream*/, Signal /*signal*/) { refuse(); }
void call_cuda() { refuse(); }
ClockSample sample_gpu_clock(int /*ordinal*/) { refuse(); }

}  // namespace cagtp::detail
