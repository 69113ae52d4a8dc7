#include "engine/base/errors.hpp"
#include "engine/trace/cupti/capture.hpp"

namespace cagtp::trace {

CuptiCapture::CuptiCapture() {
  throw Error{"This build has no CUPTI: the CUDA toolkit's cupti.h was not found."};
}

CuptiCapture::~CuptiCapture() = default;

Activities CuptiCapture::finish() {
  open_ = false;
  return {};
}

}  // namespace cagtp::trace
