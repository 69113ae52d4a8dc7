#include "engine/profiler/record/machine.hpp"

#include <array>
#include <string>

#include "engine/base/shared_library.hpp"

namespace cagtp::trace::detail {
namespace {

/// NVML comes with the driver, and its header with a toolkit that this build may lack. Its calls
/// return 0 when they succeed.
class Nvml {
 public:
  using Gpu = void*;

  template <class... Arguments>
  bool call(const char* name, Arguments... arguments) const {
    auto* function = library_.try_find<int(Arguments...)>(name);
    return function != nullptr && function(arguments...) == 0;
  }

  [[nodiscard]] RunDevice describe(Gpu gpu) const {
    // "GPU-8f3a…-…" becomes the digits that CUDA gives.
    std::string uuid = text("nvmlDeviceGetUUID", gpu);
    uuid.erase(0, uuid.find('-'));
    std::erase(uuid, '-');
    return {.id = uuid, .name = text("nvmlDeviceGetName", gpu), .gpu = true};
  }

 private:
  std::string text(const char* name, Gpu gpu) const {
    std::array<char, 256> buffer{};
    call(name, gpu, buffer.data(), static_cast<unsigned>(buffer.size() - 1));
    return buffer.data();
  }

  cagtp::detail::SharedLibrary<> library_{"NVML", "libnvidia-ml.so.1"};
};

}  // namespace

std::vector<RunDevice> machine_gpus() try {
  const Nvml nvml;
  if (!nvml.call("nvmlInit_v2")) {
    return {};
  }
  std::vector<RunDevice> gpus;
  std::vector<RunDevice> instances;
  unsigned count = 0;
  nvml.call("nvmlDeviceGetCount_v2", &count);
  for (unsigned index = 0; index < count; ++index) {
    Nvml::Gpu gpu = nullptr;
    if (!nvml.call("nvmlDeviceGetHandleByIndex_v2", index, &gpu)) {
      continue;
    }
    gpus.push_back(nvml.describe(gpu));
    unsigned places = 0;
    nvml.call("nvmlDeviceGetMaxMigDeviceCount", gpu, &places);
    for (unsigned place = 0; place < places; ++place) {
      if (Nvml::Gpu part = nullptr;
          nvml.call("nvmlDeviceGetMigDeviceHandleByIndex", gpu, place, &part)) {
        instances.push_back(nvml.describe(part));
      }
    }
  }
  nvml.call("nvmlShutdown");
  gpus.insert(gpus.end(), instances.begin(), instances.end());
  return gpus;
} catch (const Error&) {
  return {};
}

}  // namespace cagtp::trace::detail
