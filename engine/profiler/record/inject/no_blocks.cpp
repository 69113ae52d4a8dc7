#include "engine/base/errors.hpp"
#include "engine/profiler/record/inject/blocks.hpp"

namespace cagtp::trace::detail {

void record_blocks() {
  throw Error{
      "This build has no --blocks: the Compute Sanitizer's sanitizer_patching.h was not found. "
      "Install it with the CUDA toolkit, or let ./run fetch it, and build again."};
}

}  // namespace cagtp::trace::detail
