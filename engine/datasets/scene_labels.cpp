#include "engine/datasets/scene_labels.hpp"

#include <algorithm>
#include <filesystem>

#include <fmt/format.h>

#include "engine/base/errors.hpp"
#include "engine/base/first_few.hpp"
#include "engine/base/units.hpp"
#include "engine/data/class_layers.hpp"
#include "engine/data/class_map.hpp"
#include "engine/data/label_map.hpp"
#include "engine/datasets/split.hpp"

namespace cagtp::learning {
namespace {

std::string spelling_of(const Legend& legend, ClassId id) {
  return legend.names.contains(id) ? legend.names.at(id) : std::to_string(id);
}

std::string some_classes_of(const Legend& legend) {
  const auto spelling = [&](ClassId id) { return spelling_of(legend, id); };
  return fmt::format("{} ({})", legend.source, first_few(legend.ids, spelling, 4));
}

std::string file_name_of(const std::string& path) { return std::filesystem::path{path}.filename(); }

data::LabelMap read_noted(const std::string& path, const data::LabelChoice& choice,
                          Dataset& dataset) {
  data::LabelMap map = data::read_labels(path, dataset.scene, choice);
  for (const std::string& note : map.notes) {
    dataset.notes.push_back(fmt::format("{}: {}", file_name_of(path), note));
  }
  return map;
}

/// The pixels labelled so far train, and the others that this map labels are tested.
void add_test_map(const data::LabelMap& map, const std::string& name, data::GroundTruth& truth,
                  Dataset& dataset) {
  const data::GroundTruth& test = map.truth;
  const auto ids = match_classes({name, ids_in(test), test.names, map.by_name}, legend_of(dataset));
  dataset.classes_by_name = dataset.classes_by_name || map.by_name;
  for (const auto& [own, id] : ids) {
    if (test.names.contains(own)) {
      truth.names.emplace(id, test.names.at(own));
    } else if (own != id) {
      truth.names.emplace(id, std::to_string(own));
    }
    if (test.colors.contains(own)) {
      truth.colors.emplace(id, test.colors.at(own));
    }
  }
  dataset.split.assign(truth.classes.size(), unused);
  std::size_t shared = 0;
  std::size_t differing = 0;
  for (std::size_t p = 0; p < truth.classes.size(); ++p) {
    const ClassId tested = test.classes[p] != 0 ? ids.at(test.classes[p]) : 0;
    if (truth.classes[p] != 0) {
      dataset.split[p] = training;
      shared += tested != 0 ? 1 : 0;
      differing += tested != 0 && tested != truth.classes[p] ? 1 : 0;
    } else if (tested != 0) {
      dataset.split[p] = testing;
      truth.classes[p] = tested;
    }
  }
  if (2 * differing > shared) {
    throw InputError{fmt::format(
        "{} and the training map share {} labelled pixels, and give {} of them different classes. "
        "Use the same classes in both, or leave those pixels out of one.",
        name, units::count(shared), units::count(differing))};
  }
  if (shared > 0) {
    dataset.notes.push_back(
        fmt::format("{}: Pixels that the training map also labels are not tested: {}.", name,
                    units::count(shared)));
  }
}

}  // namespace

void read_scene_labels(const DatasetFiles& files, Dataset& dataset) {
  const data::Scene& scene = dataset.scene;
  std::string test = files.test;
  if (!files.labels.empty()) {
    data::LabelChoice choice{files.label_field, files.label_layer, files.zero_is_class};
    if (const auto pair = data::map_pair_in(files.labels, scene); pair && choice.field.empty()) {
      choice.field = pair->training;
      test = test.empty() ? files.labels : test;
    }
    data::LabelMap map = read_noted(files.labels, choice, dataset);
    // A project's labels may all have been erased.
    if (!data::named_as_layers(files.labels) || !ids_in(map.truth).empty()) {
      // Until a labelled pixel is marked otherwise, the split is left to the parameters.
      if (!map.uses.empty() &&
          !std::ranges::equal(map.uses, map.truth.classes,
                              [](int use, int id) { return id == 0 || use == training; })) {
        dataset.split = std::move(map.uses);
      }
      dataset.truth = std::move(map.truth);
    }
    dataset.classes_by_name = map.by_name;
  } else if (files.input.empty() && test.empty()) {
    dataset.truth = data::sample_ground_truth();
  }
  if (!test.empty() && !files.split.empty()) {
    throw InputError{fmt::format("Both {} and the mask {} say which pixels are tested. Give one.",
                                 file_name_of(test), file_name_of(files.split))};
  }
  if (!files.split.empty()) {
    dataset.split = data::read_split(files.split, scene);
  }
  if (!test.empty()) {
    data::LabelChoice choice;
    if (const auto pair = data::map_pair_in(test, scene)) {
      choice.field = pair->test;
    } else if (data::named_as_shapes(test)) {
      choice = {files.label_field, files.label_layer, files.zero_is_class};
    }
    // A loaded model needs no training map.
    data::GroundTruth& truth =
        dataset.truth ? *dataset.truth
                      : dataset.truth.emplace(data::GroundTruth{
                            scene.rows, scene.columns, std::vector<ClassId>(scene.pixels())});
    add_test_map(read_noted(test, choice, dataset), file_name_of(test), truth, dataset);
  }
}

std::map<ClassId, ClassId> match_classes(const Legend& own, const Legend& known) {
  std::map<ClassId, ClassId> ids;
  if ((!own.by_name && !known.by_name) || known.ids.empty()) {
    for (const ClassId id : own.ids) {
      ids[id] = id;
    }
    return ids;
  }
  std::map<std::string, ClassId> named;
  for (const ClassId id : known.ids) {
    named.emplace(spelling_of(known, id), id);
  }
  bool shared = own.ids.empty();
  std::size_t fresh = 0;
  for (const ClassId id : own.ids) {
    if (const auto found = named.find(spelling_of(own, id)); found != named.end()) {
      ids[id] = found->second;
      shared = true;
      continue;
    }
    do {
      ++fresh;
    } while (fresh <= UINT16_MAX && known.ids.contains(static_cast<ClassId>(fresh)));
    if (fresh > UINT16_MAX) {
      throw InputError{fmt::format("{} and {} have more than 65,535 classes between them.",
                                   own.source, known.source)};
    }
    ids[id] = static_cast<ClassId>(fresh);
  }
  if (!shared) {
    throw InputError{fmt::format(
        "{} and {} have no class in common. Texts and colours are matched by name, so label both "
        "in the same way.",
        some_classes_of(own), some_classes_of(known))};
  }
  return ids;
}

Legend legend_of(const Dataset& dataset) {
  const data::GroundTruth& truth = truth_of(dataset);
  return {"the labels", ids_in(truth), truth.names, dataset.classes_by_name};
}

}  // namespace cagtp::learning
