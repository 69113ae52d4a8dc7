#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "engine/datasets/dataset.hpp"

/// What the experiments that learn have in common.
namespace cagtp::learning {

/// A scene's class has the id that its file gave it, and a table's has its index in
/// `Table::classes` plus 1. 0 is unlabelled.
using ClassId = std::uint16_t;
using ClassNames = std::map<ClassId, std::string>;

/// Squared distances of larger values overflow FP32.
inline constexpr float largest_value = 1e15F;

/// Indices of samples. Where a function takes some, none stands for all.
using Rows = std::span<const std::uint32_t>;

/// A table's rows or a scene's usable pixels, as rows of equal length padded with zeros.
struct Samples {
  std::size_t count = 0;
  std::size_t features = 0;
  std::size_t stride = 0;
  std::vector<float> values = {};
  std::vector<std::uint32_t> origins = {};  // each sample's pixel or row, ascending
  std::vector<std::size_t> columns = {};    // each feature's band or column
  std::vector<ClassId> classes = {};        // of each sample; empty without labels
  std::vector<std::string> remarks = {};    // what was left out, for the user

  [[nodiscard]] const float* row(std::size_t sample) const { return &values[sample * stride]; }
  [[nodiscard]] float* row(std::size_t sample) { return &values[sample * stride]; }
};

/// Of the dataset's table or else its scene, which must be in memory. `stride` is a multiple of
/// `unit`. Throws InputError if nothing usable is left, or a value is too large for FP32 distances.
/// Several ranks call it together for a scene, and each gets its own rows, without their classes.
Samples samples_of(const Dataset& dataset, std::size_t unit = 1);

/// Gives samples of the scene their classes, if it has labels.
void label_pixels(Samples& samples, const Dataset& dataset);

/// Keeps every row and column.
Samples samples_of(const data::Table& table, std::size_t unit = 1);

/// Of spectra that were read from these pixels of a scene; with no `pixels`, of all. Leaves out
/// bad bands, `unwanted` ones and those without a value, then pixels that lack a value, and then
/// constant bands, unless all are. `classes` stays empty. The spectra of all `ranks` decide.
Samples samples_of(const data::Scene& scene, std::span<const float> spectra, Rows pixels,
                   std::size_t unit = 1, std::span<const std::size_t> unwanted = {},
                   const Ranks& ranks = {});

/// Those samples, in that order. No rows give no samples.
Samples subset(const Samples& samples, std::span<const std::uint32_t> rows);

/// Every class that the dataset's labels hold. One without a name is called "Class 7".
ClassNames class_names(const Dataset& dataset);

/// The name of the dataset's table or scene.
const std::string& name_of(const Dataset& dataset);

/// "1–3, 7" for bands 0, 1, 2 and 6, which ascend.
std::string band_list(std::span<const std::size_t> bands);

/// Sends each as a warning.
void send_remarks(const std::vector<std::string>& remarks, trace::Sink& sink);

}  // namespace cagtp::learning
