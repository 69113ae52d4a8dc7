#include "ui/model/dataset_selection.hpp"

#include <utility>

#include "engine/data/file_kind.hpp"
#include "ui/model/catalog_facts.hpp"

namespace cagtp::ui {

DatasetPaths DatasetSelection::acceptedOf(DatasetKind kind) const {
  const auto found = accepted_.find(kind);
  return found == accepted_.end() ? DatasetPaths{} : found->second;
}

std::string DatasetSelection::readerOf(const trace::Catalog& catalog, DatasetKind kind) const {
  if (const auto latest = readers_.find(kind); latest != readers_.end()) {
    return latest->second;
  }
  return readerAmong(catalog, kind);
}

void DatasetSelection::expect(const std::string& input) {
  kind_ = data::expected_kind(input, kind_);
}

void DatasetSelection::prefer(const std::string& input) {
  prefersTable_ = data::expected_kind(input, DatasetKind::scene) == DatasetKind::table;
}

bool DatasetSelection::turnTo(const trace::ExperimentInfo* experiment) {
  if (experiment == nullptr || !experiment->takes_dataset()) {
    return false;
  }
  const DatasetKind kind =
      experiment->takes_table && prefersTable_ ? DatasetKind::table : experiment->input_kind;
  readers_[kind] = experiment->name;
  return std::exchange(kind_, kind) != kind;
}

bool DatasetSelection::accept(const DatasetPaths& paths, const trace::ExperimentInfo* reader,
                              const trace::ExperimentInfo* chosen) {
  const DatasetKind kind = shownKind_ = arrivedKind_;
  const bool other = std::exchange(accepted_[kind], paths) != paths;
  // The user may have moved on to another kind while the file was being read.
  if (chosen != nullptr && chosen->takes_dataset() && !takes(chosen, kind)) {
    return false;
  }
  if (kind != DatasetKind::matrix && (other || takes(reader, DatasetKind::table))) {
    prefersTable_ = kind == DatasetKind::table;
  }
  if (reader != nullptr) {
    readers_[kind] = reader->name;
  }
  return std::exchange(kind_, kind) != kind || other;
}

}  // namespace cagtp::ui
