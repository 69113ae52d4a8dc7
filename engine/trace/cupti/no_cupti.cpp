#include "engine/base/errors.hpp"
#include "engine/trace/cupti/capture.hpp"

namespace cagtp::trace {

KeepCupti::KeepCupti() = default;
KeepCupti::~KeepCupti() = default;

CuptiCapture::CuptiCapture(CudaCall /*call*/, bool own_program) : own_program_{own_program} {
  throw Error{"This build has no CUPTI: the CUDA toolkit's cupti.h was not found."};
}

CuptiCapture::~CuptiCapture() = default;

Activities CuptiCapture::so_far(bool /*forced*/) const { return {}; }

Activities CuptiCapture::finish() {
  open_ = false;
  return {};
}

}  // namespace cagtp::trace
