#pragma once

#include <filesystem>
#include <vector>

#include "engine/profiler/import/clock_alignment.hpp"
#include "engine/profiler/import/imported_run.hpp"
#include "engine/profiler/import/open.hpp"

namespace cagtp::trace::detail {

/// Makes one run of the runs of several files.
class JobRun {
 public:
  /// Adds nothing if it throws InputError or is cancelled.
  Opened read(const std::filesystem::path& path, const OnProgress& progress);
  [[nodiscard]] bool empty() const { return members_.empty(); }
  /// The files' own warnings.
  [[nodiscard]] const std::vector<Notice>& notices() const { return notices_; }

  /// Describes each file in `files`. Throws InputError past a limit.
  ImportedRun finish(std::string name, std::vector<JobFile>& files) &&;

 private:
  struct Member {
    JobFile file;
    Time epoch = 0;
    ImportedRun run;  // its spans' names and arguments are those of `whole_`
    CollectiveEnds ends;
  };

  void gather(Member& member, const Spans& spans);
  void align_clocks();
  void append(Member& member);

  ImportedRun whole_;
  std::vector<Member> members_;
  std::vector<Notice> notices_;
  std::uint64_t next_task_ = 0;
};

}  // namespace cagtp::trace::detail
