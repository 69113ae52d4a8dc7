#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <string_view>

#include "engine/datasets/samples.hpp"

/// A cluster or a predicted class for each sample, as a file or a map.
namespace cagtp::learning {

/// A class without a name is called "Class 7".
std::string name_in(const ClassNames& names, ClassId id);

/// Writes the whole file or nothing.
void write_text(const std::filesystem::path& path, std::string_view text);

/// A row per sample, under a header: `row` (from 1), `heading`, and `label` if the table has
/// labels. A group is written by its name, or without one by its number.
std::string labels_csv(const data::Table& table, std::span<const ClassId> groups,
                       const ClassNames& names, const std::string& heading);

/// The scene's map, with 0 for the pixels that were left out. A class of the ground truth keeps its
/// colour, and its name unless `names` has another. `picture_of` makes an Image of it.
data::GroundTruth map_of(const Samples& samples, std::span<const ClassId> groups,
                         const Dataset& dataset, const ClassNames& names = {});

}  // namespace cagtp::learning
