#include "engine/algorithms/dense/library.hpp"

namespace cagtp::dense {

template <class T>
std::unique_ptr<Library<T>> open_library(const Device& device) {
#if defined(CAGTP_HAS_CUDA)
  if (device.has_gpu()) {
    return open_gpu_library<T>(device.processors().front().ordinal);
  }
#endif
  return open_cpu_library<T>(device.sms());
}

template std::unique_ptr<Library<float>> open_library(const Device&);
template std::unique_ptr<Library<double>> open_library(const Device&);

}  // namespace cagtp::dense
