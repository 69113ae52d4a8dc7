#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "engine/base/descriptor.hpp"
#include "engine/trace/protocol/catalog.hpp"

/// A folder with the work on one dataset. docs/projects.md describes its files.
namespace cagtp::project {

inline constexpr auto ending = ".cagtp-project";

/// In a project's folder, and in each run's.
inline constexpr auto labels_file = "labels.cagtp-map";
/// In a run's folder.
inline constexpr auto map_file = "map.cagtp-map";
inline constexpr auto results_file = "results.cagtp";

/// Whether the folder holds a project, or one of a project's finished runs.
bool is_project(const std::filesystem::path& folder);
bool is_run(const std::filesystem::path& folder);

struct State {
  /// The dataset as it was last opened, and the experiment and parameters that were last chosen.
  trace::Settings settings;
  /// The project's own labels count, and no longer the files that they came from.
  bool edited = false;
  bool operator==(const State&) const = default;
};

struct Run {
  int number = 0;
  std::string name;
  std::string finished;  // ISO 8601
  trace::Settings settings;
  std::string model;            // its file in the run's folder; empty if there is none
  std::string model_parameter;  // the parameter that applies that file
  bool applied = false;         // the model was loaded, and not trained
  std::string split;            // in words
  std::map<std::string, double> metrics;
};

/// Paths come back absolute: as they lie relative to the folder if they are there, and else as they
/// were. These throw InputError, naming the file and the cause.
State read_state(const std::filesystem::path& folder);
Run read_run(const std::filesystem::path& run_folder);

/// The settings that repeat a run, with the project's dataset and the run's own labels.
trace::Settings repeat_of(const std::filesystem::path& run_folder);

/// An open project, which no other process may open. Each file is replaced whole, and a run counts
/// only once its record is written, so the process may die at any moment. Failures throw Error.
class Project {
 public:
  /// Removes what a process that died has left unfinished.
  explicit Project(const std::filesystem::path& folder);
  /// Makes a new one. The folder must not exist.
  Project(const std::filesystem::path& folder, const State& state);

  [[nodiscard]] const std::filesystem::path& folder() const { return folder_; }
  [[nodiscard]] const State& state() const { return state_; }
  /// The oldest first.
  [[nodiscard]] const std::vector<Run>& runs() const { return runs_; }
  /// Why some runs are not listed. Their folders are left as they are.
  [[nodiscard]] const std::vector<std::string>& problems() const { return problems_; }
  [[nodiscard]] std::filesystem::path folder_of(int run) const;

  void set_state(const State& state);

  /// Makes an empty folder for a run, and returns its number.
  int begin_run();
  void finish_run(const Run& run);
  /// Finished or not.
  void remove_run(int number);

  /// Makes a copy at a path that does not exist. It refers to the same dataset.
  void copy_to(const std::filesystem::path& folder) const;

 private:
  void lock();

  std::filesystem::path folder_;
  Descriptor lock_;
  State state_;
  std::vector<Run> runs_;
  std::vector<std::string> problems_;
  int last_run_ = 0;
};

}  // namespace cagtp::project
