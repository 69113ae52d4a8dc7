#include "engine/profiler/import/job.hpp"

#include <algorithm>
#include <cstring>
#include <set>

#include <fmt/core.h>

#include "engine/base/text.hpp"
#include "engine/base/units.hpp"
#include "engine/profiler/analysis/wording.hpp"
#include "engine/profiler/import/job_run.hpp"
#include "engine/trace/detail/reading.hpp"

namespace cagtp::trace {
namespace {

namespace fs = std::filesystem;

/// rank2 comes before rank10.
std::vector<fs::path> traces_in(const fs::path& folder) {
  std::vector<fs::path> found;
  std::error_code error;
  for (const fs::directory_entry& entry : fs::directory_iterator{folder, error}) {
    const std::string name = lowercase(entry.path().filename().native());
    const auto named = [&](std::string_view ending) { return name.ends_with(ending); };
    if (std::error_code ignored; !name.starts_with('.') && entry.is_regular_file(ignored) &&
                                 std::ranges::any_of(trace_endings(), named)) {
      found.push_back(entry.path());
    }
  }
  if (found.empty()) {
    throw detail::unreadable(folder, error ? error.message() + "."
                                           : "No file in this folder has the ending of a trace, "
                                             "such as .cagtp, .json or .sqlite. Name the files.");
  }
  std::ranges::sort(found, [](const fs::path& a, const fs::path& b) {
    return strverscmp(a.c_str(), b.c_str()) < 0;
  });
  return found;
}

void add_report(Opened& sum, const Opened& one) {
  sum.cut = sum.cut || one.cut;
  sum.unread_bytes += one.unread_bytes;
  sum.format = sum.format.empty() || sum.format == one.format ? one.format : "several formats";
  if (one.imported) {
    ImportReport& report = sum.imported ? *sum.imported : sum.imported.emplace();
    report.events += one.imported->events;
    for (const auto& [phase, count] : one.imported->phases) {
      report.phases[phase] += count;
    }
    for (const auto& [oddity, count] : one.imported->oddities) {
      report.oddities[oddity] += count;
    }
  }
}

/// A warning, which the window shows, if a clock was moved.
Notice clock_notice(const std::vector<JobFile>& files) {
  const auto moved = std::ranges::count_if(files, [](const JobFile& f) { return f.shift != 0; });
  const JobFile& most = *std::ranges::max_element(
      files, {}, [](const JobFile& file) { return file.shift < 0 ? -file.shift : file.shift; });
  const std::string opening =
      fmt::format("Opened {} files as one job.", units::count(files.size()));
  if (moved == 0) {
    return {.text = opening + " Each keeps its own clock."};
  }
  return {
      Notice::Level::warning,
      fmt::format("{} The ends of collectives moved the clocks of {}, at most by {} ({}).", opening,
                  moved, change_text(most.shift, false), fs::path{most.name}.filename().string())};
}

/// Leaves `hand_over`.
class JobCancelled : public std::exception {};

}  // namespace

std::vector<fs::path> trace_files(const std::vector<fs::path>& paths) {
  std::vector<fs::path> files;
  std::set<fs::path> seen;
  std::error_code ignored;
  for (const fs::path& path : paths) {
    for (const fs::path& file : is_directory(path, ignored) ? traces_in(path) : std::vector{path}) {
      if (const fs::path real = canonical(file, ignored);
          real.empty() || seen.insert(real).second) {
        files.push_back(file);
      }
    }
  }
  return files;
}

Opened open_traces(const std::vector<fs::path>& paths, const std::function<void(Event)>& consume,
                   const OnProgress& progress) try {
  const std::vector<fs::path> files = trace_files(paths);
  if (files.size() <= 1) {
    return open_trace(files.at(0), consume, progress);
  }
  constexpr double reading_share = 0.8;
  const auto go_on = [&](double share) { return !progress || progress(share); };
  detail::JobRun job;
  Opened opened;
  std::vector<Notice> left_out;
  for (std::size_t done = 0; done < files.size(); ++done) {
    try {
      const Opened one = job.read(files[done], [&](double share) {
        return go_on(reading_share * (static_cast<double>(done) + share) /
                     static_cast<double>(files.size()));
      });
      if (one.cancelled) {
        return one;
      }
      add_report(opened, one);
    } catch (const InputError& error) {
      if (std::ranges::count(paths, files[done]) != 0 ||
          (done + 1 == files.size() && job.empty())) {
        throw;
      }
      left_out.push_back({Notice::Level::warning, fmt::format("{} It is left out.", error.what())});
    }
  }

  std::vector<Notice> notices = job.notices();
  const std::string name =
      paths.size() == 1
          ? (paths[0] / "").parent_path().filename().string()
          : fmt::format("{} and {} more", files[0].filename().string(), files.size() - 1);
  detail::ImportedRun run = std::move(job).finish(name, opened.files);
  const auto total = static_cast<double>(run.slices());
  double sent = 0;
  std::move(run).hand_over(consume, [&](std::size_t slices) {
    sent += static_cast<double>(slices);
    if (!go_on(reading_share + (1 - reading_share) * sent / total)) {
      throw JobCancelled{};
    }
  });
  notices.push_back(clock_notice(opened.files));
  std::ranges::for_each(notices, consume);
  std::ranges::for_each(left_out, consume);
  return opened;
} catch (const JobCancelled&) {
  return {.cancelled = true};
}

}  // namespace cagtp::trace
