#pragma once

#include <cstdint>
#include <filesystem>
#include <map>

#include "engine/base/descriptor.hpp"
#include "engine/base/temporary_folder.hpp"
#include "engine/profiler/record/run_writer.hpp"
#include "engine/trace/stream.hpp"

namespace cagtp::trace::detail {

/// Each pool of the program traces itself into a folder. This follows those files, and adds each to
/// the recording as a run of its own.
class PoolTraces {
 public:
  [[nodiscard]] const std::filesystem::path& folder() const { return folder_.path(); }

  /// Passes on what has been written since the last call, and frees its space.
  void gather(RunWriter& writer);

 private:
  struct Followed {
    Descriptor file;
    std::uint32_t run = 0;
    Decoder decoder;
    off_t read = 0;
  };

  /// Returns whether the run goes on.
  static bool follow(Followed& pool, RunWriter& writer);

  TemporaryFolder folder_{"pools"};
  std::map<std::filesystem::path, Followed> pools_;
  std::uint32_t last_run_ = 1;
};

}  // namespace cagtp::trace::detail
