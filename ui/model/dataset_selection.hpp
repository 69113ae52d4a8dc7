#pragma once

#include <map>
#include <string>

#include "engine/trace/events.hpp"
#include "ui/model/dataset_paths.hpp"

namespace cagtp::ui {

/// The scene, the table and the matrix that were last read well, and which of them an experiment
/// gets. A kind is "scene", "table" or "matrix".
class DatasetSelection {
 public:
  /// Of the dataset in the settings. An experiment that takes none leaves it as it is.
  [[nodiscard]] const std::string& kind() const { return kind_; }
  /// The files of that kind. None is the built-in dataset.
  [[nodiscard]] DatasetPaths accepted() const { return acceptedOf(kind_); }
  [[nodiscard]] DatasetPaths acceptedOf(const std::string& kind) const;
  /// The experiment that last took a kind, or else one that can. Empty if there is none.
  [[nodiscard]] std::string readerOf(const trace::Catalog& catalog, const std::string& kind) const;

  /// Guesses the kind of a file that has not been read yet.
  void expect(const std::string& input) { kind_ = kindOfFile(input, kind_); }
  /// Has an experiment that takes both a scene and a table get this file's kind.
  void prefer(const std::string& input) { prefersTable_ = kindOfFile(input, "scene") == "table"; }
  /// Turns to the kind that an experiment gets. Returns whether that is another.
  bool turnTo(const trace::ExperimentInfo* experiment);

  /// A file's name may not say whether it holds a scene or a table, but its preview does. Returns
  /// whether the event is part of one.
  bool note(const trace::Event& event);
  [[nodiscard]] const std::string& arrivedKind() const { return arrivedKind_; }
  /// Whether the dataset that was accepted last, and so is in view, is of the present kind.
  [[nodiscard]] bool isInView() const { return shownKind_ == kind_; }

  /// Keeps the files that `reader` has read as the kind that arrived, and turns to it unless
  /// `chosen` takes another. Returns whether the dataset in use has changed.
  bool accept(const DatasetPaths& paths, const trace::ExperimentInfo* reader,
              const trace::ExperimentInfo* chosen);

 private:
  std::string kind_ = "scene";
  std::string arrivedKind_;
  std::string shownKind_;
  bool prefersTable_ = false;  // a table was opened later than any scene
  std::map<std::string, DatasetPaths> accepted_;
  std::map<std::string, std::string> readers_;  // the latest chosen
};

/// The experiment that the window begins with.
inline constexpr auto usualExperiment = "kmeans";

}  // namespace cagtp::ui
