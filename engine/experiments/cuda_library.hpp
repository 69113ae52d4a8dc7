#pragma once

#include "engine/trace/shared_library.hpp"

namespace cagtp::experiments {

/// One of the toolkit's libraries, such as "cublas". The build defines CAGTP_CUDA_LIBRARIES.
inline detail::SharedLibrary<> cuda_library(const char* name, int version) {
  const std::string file = fmt::format("lib{}.so.{}", name, version);
  return {file, CAGTP_CUDA_LIBRARIES "/" + file,
          "The library mode needs it. Install it, or use other modes."};
}

}  // namespace cagtp::experiments
