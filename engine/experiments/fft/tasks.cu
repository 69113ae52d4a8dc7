#include "engine/launches/executors.hpp"
#include "kernels/signal/fft.hpp"

namespace cagtp::experiments {

TaskSet fft_tasks() { return for_every_mode<kernels::fft::Transforms, kernels::fft::AnyPass>(); }

}  // namespace cagtp::experiments
