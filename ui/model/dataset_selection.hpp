#pragma once

#include <map>
#include <string>

#include "engine/trace/events.hpp"
#include "ui/model/dataset_paths.hpp"

namespace cagtp::ui {

/// The scene, the table and the matrix that were last read well, and which of them an experiment
/// gets.
class DatasetSelection {
 public:
  /// Of the dataset in the settings. An experiment that takes none leaves it as it is.
  [[nodiscard]] DatasetKind kind() const { return kind_; }
  /// The files of that kind. None is the built-in dataset.
  [[nodiscard]] DatasetPaths accepted() const { return acceptedOf(kind_); }
  [[nodiscard]] DatasetPaths acceptedOf(DatasetKind kind) const;
  /// The experiment that last took a kind, or else one that can. Empty if there is none.
  [[nodiscard]] std::string readerOf(const trace::Catalog& catalog, DatasetKind kind) const;

  /// Turns to the kind of a file that has not been read yet.
  void expect(const std::string& input);
  /// Has an experiment that takes both a scene and a table get this file's kind.
  void prefer(const std::string& input);
  /// Turns to the kind that an experiment gets. Returns whether that is another.
  bool turnTo(const trace::ExperimentInfo* experiment);

  /// What a file holds is certain only once it has been read.
  void arrive(DatasetKind kind) { arrivedKind_ = kind; }
  [[nodiscard]] DatasetKind arrivedKind() const { return arrivedKind_; }
  /// Whether the dataset that was accepted last, and so is in view, is of the present kind.
  [[nodiscard]] bool isInView() const { return shownKind_ == kind_; }

  /// Keeps the files that `reader` has read as the kind that arrived, and turns to it unless
  /// `chosen` takes another. Returns whether the dataset in use has changed.
  bool accept(const DatasetPaths& paths, const trace::ExperimentInfo* reader,
              const trace::ExperimentInfo* chosen);

 private:
  DatasetKind kind_ = DatasetKind::scene;
  DatasetKind arrivedKind_ = DatasetKind::none;
  DatasetKind shownKind_ = DatasetKind::none;
  bool prefersTable_ = false;  // a table was opened later than any scene
  std::map<DatasetKind, DatasetPaths> accepted_;
  std::map<DatasetKind, std::string> readers_;  // the latest chosen
};

}  // namespace cagtp::ui
