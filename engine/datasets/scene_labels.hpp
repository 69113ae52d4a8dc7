#pragma once

#include <map>
#include <set>
#include <string>

#include "engine/datasets/samples.hpp"

namespace cagtp::learning {

/// Gives the dataset's scene its ground truth, and its split where a mask or a map of test pixels
/// has one. Throws InputError.
void read_scene_labels(const DatasetFiles& files, Dataset& dataset);

/// The classes of a file or a model.
struct Legend {
  std::string source;  // for messages
  std::set<ClassId> ids;
  ClassNames names;      // where they are known
  bool by_name = false;  // as `LabelMap::by_name`
};

/// For each class of `own`, its id in `known`. That is its own, unless either goes by name; a name
/// that `known` lacks then gets a new id. Throws InputError if they go by name and share none.
std::map<ClassId, ClassId> match_classes(const Legend& own, const Legend& known);

/// Of a dataset that has ground truth.
Legend legend_of(const Dataset& dataset);

}  // namespace cagtp::learning
