#pragma once

#include <map>
#include <string>

#include "engine/trace/events.hpp"
#include "engine/trace/protocol/requests.hpp"
#include "ui/model/dataset_selection.hpp"

namespace cagtp::ui {

using ParameterValues = std::map<std::string, std::string>;

/// All that the user has chosen, for every experiment, and how one choice follows from another.
struct Choices {
  trace::Settings settings;
  /// Those that each experiment had when it was left.
  std::map<std::string, ParameterValues> parameters;
  DatasetSelection datasets;
  /// The opponent of the long experiments while a short one is chosen, and the other way round.
  std::string otherAgainst = "none";
  trace::Composite composite;
  /// Whether an experiment or a parameter is the user's own choice.
  bool chosen = false;

  /// What `wanted` leaves empty takes its default, here or in `suitCatalog`.
  void beginWith(const trace::Settings& wanted);
  /// Goes on with the settings of an earlier window. Other experiments get their usual opponent.
  void resume(const trace::Catalog& catalog, const trace::Settings& kept);
  /// Gives the device and the experiment their defaults.
  void suitCatalog(const trace::Catalog& catalog, bool first);
  /// Takes the one experiment of a user's file, whose name and parameters an edit may have changed.
  void suitOwnExperiment(const trace::Catalog& catalog, bool first);
  /// Takes the device's own defaults, and leaves modes that it lacks.
  void suitDevice(const trace::Catalog& catalog);

  /// Turns to an experiment, with the parameters, the dataset and the opponent that it had.
  void turnTo(const trace::Catalog& catalog, const std::string& experiment);
  /// Keeps a long experiment from inheriting a short one's opponent, and the other way round.
  void giveUsualOpponent(const trace::Catalog& catalog, trace::Settings& work) const;
  /// A mode is never its own opponent.
  void setMode(const std::string& mode);
  void setAgainst(const std::string& mode);
  /// Goes back to the files that were last read well.
  void restoreDataset() { datasets.accepted().putInto(settings); }
};

}  // namespace cagtp::ui
