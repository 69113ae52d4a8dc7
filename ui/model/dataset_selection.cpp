#include "ui/model/dataset_selection.hpp"

#include <algorithm>
#include <utility>

#include "ui/model/catalog_facts.hpp"

namespace cagtp::ui {

DatasetPaths DatasetSelection::acceptedOf(const std::string& kind) const {
  const auto found = accepted_.find(kind);
  return found == accepted_.end() ? DatasetPaths{} : found->second;
}

std::string DatasetSelection::readerOf(const trace::Catalog& catalog,
                                       const std::string& kind) const {
  if (const auto latest = readers_.find(kind); latest != readers_.end()) {
    return latest->second;
  }
  if (takes(experimentOf(catalog, usualExperiment), kind)) {
    return usualExperiment;
  }
  const auto found = std::ranges::find_if(catalog.experiments,
                                          [&](const auto& other) { return takes(&other, kind); });
  return found == catalog.experiments.end() ? "" : found->name;
}

bool DatasetSelection::turnTo(const trace::ExperimentInfo* experiment) {
  if (experiment == nullptr || experiment->input_kind.empty()) {
    return false;
  }
  const std::string kind =
      experiment->takes_table && prefersTable_ ? "table" : experiment->input_kind;
  readers_[kind] = experiment->name;
  return std::exchange(kind_, kind) != kind;
}

bool DatasetSelection::note(const trace::Event& event) {
  const auto* image = std::get_if<trace::Image>(&event);
  const auto* table = std::get_if<trace::Table>(&event);
  if (image != nullptr && image->role == trace::Image::Role::scene) {
    arrivedKind_ = "scene";
  } else if (table != nullptr && table->of_dataset) {
    arrivedKind_ = "table";
  } else if (std::holds_alternative<trace::Dataset>(event)) {
    arrivedKind_ = "matrix";
  } else {
    return false;
  }
  return true;
}

bool DatasetSelection::accept(const DatasetPaths& paths, const trace::ExperimentInfo* reader,
                              const trace::ExperimentInfo* chosen) {
  const std::string& kind = shownKind_ = arrivedKind_;
  const bool other = std::exchange(accepted_[kind], paths) != paths;
  // The user may have moved on to another kind while the file was being read.
  if (chosen != nullptr && !chosen->input_kind.empty() && !takes(chosen, kind)) {
    return false;
  }
  if (kind != "matrix" && (other || takes(reader, "table"))) {
    prefersTable_ = kind == "table";
  }
  if (reader != nullptr) {
    readers_[kind] = reader->name;
  }
  return std::exchange(kind_, kind) != kind || other;
}

}  // namespace cagtp::ui
