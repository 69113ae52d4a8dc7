#include "engine/service/experiment.hpp"

#include <cstdlib>

#include "engine/base/printable.hpp"
#include "engine/harness/interface/declarations.hpp"
#include "engine/service/command_line.hpp"
#include "engine/service/results_stream.hpp"

namespace cagtp {

int experiment_main(const Definition& definition, int argc, char** argv) try {
  // Without kernels, a GPU would be the default device and refuse every run.
  if (definition.tasks().queue_kernel == nullptr) {
    setenv("CUDA_VISIBLE_DEVICES", "", 1);
  }
  if (std::any_of(argv + 1, argv + argc,
                  [](std::string_view word) { return word == "--json" || word == "serve"; })) {
    service::reserve_standard_output();
  }
  const Registry registry{{experiment_of(definition)}};
  const trace::ExperimentInfo& info = registry.experiments().front().info;
  service::CommandLine line{registry, info.name, info.summary};
  line.on_source([&](const std::string& /*path*/) { return info.name; });
  return line.main(argc, argv);
} catch (const Error& error) {
  say(error.what());
  return 2;
}

}  // namespace cagtp
