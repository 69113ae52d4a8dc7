#include "engine/datasets/trained_on.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <map>
#include <unordered_map>

#include <fmt/core.h>

#include "engine/base/errors.hpp"

namespace cagtp::learning {
namespace {

/// FNV-1a, a value at a time.
std::uint64_t hash_of(std::span<const float> values) {
  std::uint64_t hash = 0xcbf29ce484222325;
  for (const float value : values) {
    hash = (hash ^ std::bit_cast<std::uint32_t>(std::isnan(value) ? 0 : value)) * 0x100000001b3;
  }
  return hash;
}

/// 31 bits of a spectrum's bands, as the training scene stores them.
struct SpectrumHash {
  std::span<const std::size_t> bands;
  /// For a copy in other units. The training scene's values must have been whole numbers.
  struct Conversion {
    Calibration from;
    Calibration to;
  };
  std::optional<Conversion> conversion = {};

  /// Whole numbers differ only in a float's high bits, so those are mixed into the rest.
  std::uint32_t operator()(std::span<const float> spectrum) const {
    std::uint64_t hash = 0;
    for (const std::size_t band : bands) {
      const float value = stored(spectrum[band], band);
      const float plain = std::isnan(value) || value == 0 ? 0 : value;
      hash = (std::rotl(hash, 29) ^ std::bit_cast<std::uint32_t>(plain)) * 0x9e3779b97f4a7c15;
    }
    return static_cast<std::uint32_t>(hash >> 33U);
  }

  [[nodiscard]] float stored(float value, std::size_t band) const {
    if (!conversion) {
      return value;
    }
    const auto& [from, to] = *conversion;
    const double meant = from(value, band);
    return static_cast<float>(
        std::round(to.scale.empty() ? meant : (meant - to.offset[band]) / to.scale[band]));
  }
};

/// Calls visit(spectrum) for pixels that ascend, and reads only their rows.
void each_spectrum(const data::Scene& scene, Rows pixels, const auto& visit) {
  std::vector<float> values(scene.columns * scene.bands);
  std::size_t row = SIZE_MAX;
  for (const std::uint32_t pixel : pixels) {
    if (pixel / scene.columns != row) {
      row = pixel / scene.columns;
      scene.read_rows(row, 1, values.data());
    }
    visit(std::span<const float>{values}.subspan(pixel % scene.columns * scene.bands, scene.bands));
  }
}

/// Added to a place in the training scene, it gives the place in another.
struct Shift {
  std::int64_t rows = 0;
  std::int64_t columns = 0;
  auto operator<=>(const Shift&) const = default;
};

std::int64_t signed_size(std::size_t size) { return static_cast<std::int64_t>(size); }

/// Whether the training pixels that land in the scene, at least two, all have their spectra there.
bool spectra_agree(const TrainedOn& model, const data::Scene& scene, const SpectrumHash& hash,
                   Shift shift) {
  std::vector<std::uint32_t> landed;
  std::vector<std::uint32_t> expected;
  for (std::size_t i = 0; i < model.pixels.size(); ++i) {
    const auto row =
        static_cast<std::size_t>(signed_size(model.pixels[i] / model.grid.columns) + shift.rows);
    const auto column =
        static_cast<std::size_t>(signed_size(model.pixels[i] % model.grid.columns) + shift.columns);
    if (row < scene.rows && column < scene.columns) {
      landed.push_back(static_cast<std::uint32_t>(row * scene.columns + column));
      expected.push_back(model.hashes[i]);
    }
  }
  std::vector<std::uint32_t> found;
  each_spectrum(scene, landed, [&](auto spectrum) { found.push_back(hash(spectrum)); });
  return found.size() > 1 && found == expected;
}

/// Finds a cut of the training scene, or the whole of which that was a cut. Each pixel with a
/// training pixel's spectrum votes for the shift between them.
std::optional<Shift> shift_by_spectra(const TrainedOn& model, const data::Scene& scene,
                                      const SpectrumHash& hash) {
  constexpr std::uint32_t shared = UINT32_MAX;
  constexpr std::size_t enough_votes = 100'000;
  std::unordered_map<std::uint32_t, std::uint32_t> pixel_with;
  for (std::size_t i = 0; i < model.hashes.size(); ++i) {
    if (const auto [entry, fresh] = pixel_with.emplace(model.hashes[i], model.pixels[i]); !fresh) {
      entry->second = shared;
    }
  }
  std::map<Shift, std::size_t> votes;
  std::vector<float> values(scene.columns * scene.bands);
  for (std::size_t row = 0, cast = 0; row < scene.rows && cast < enough_votes; ++row) {
    scene.read_rows(row, 1, values.data());
    for (std::size_t column = 0; column < scene.columns; ++column) {
      const auto twin =
          pixel_with.find(hash(std::span{values}.subspan(column * scene.bands, scene.bands)));
      if (twin != pixel_with.end() && twin->second != shared) {
        ++votes[{signed_size(row) - signed_size(twin->second / model.grid.columns),
                 signed_size(column) - signed_size(twin->second % model.grid.columns)}];
        ++cast;
      }
    }
  }
  const auto best = std::ranges::max_element(votes, {}, [](const auto& at) { return at.second; });
  if (best == votes.end() || !spectra_agree(model, scene, hash, best->first)) {
    return std::nullopt;
  }
  return best->first;
}

/// The part of the training scene that holds the training pixels and their guard band, which may
/// reach beyond that scene's edges.
class TrainedGround {
 public:
  TrainedGround(const TrainedOn& model, std::size_t stride) {
    const auto column_of = [&](std::size_t pixel) { return pixel % stride; };
    const auto [leftmost, rightmost] = std::ranges::minmax(model.pixels, {}, column_of);
    const auto [first, last] = std::ranges::minmax(model.pixels);
    const std::size_t top = first / stride;
    const std::size_t left = column_of(leftmost);
    rows_ = last / stride - top + 1 + 2 * model.guard;
    columns_ = column_of(rightmost) - left + 1 + 2 * model.guard;
    top_ = static_cast<double>(top) - static_cast<double>(model.guard);
    left_ = static_cast<double>(left) - static_cast<double>(model.guard);
    uses_.resize(rows_ * columns_);
    for (const std::size_t pixel : model.pixels) {
      uses_[(pixel / stride - top + model.guard) * columns_ + column_of(pixel) - left +
            model.guard] = training;
    }
    test_beyond(uses_, columns_, model.guard, [](std::size_t /*pixel*/) { return true; });
  }

  [[nodiscard]] std::uint8_t use_at(double x, double y) const {
    const double row = std::floor(y - top_);
    const double column = std::floor(x - left_);
    const bool inside = row >= 0 && row < static_cast<double>(rows_) && column >= 0 &&
                        column < static_cast<double>(columns_);
    return inside
               ? uses_[static_cast<std::size_t>(row) * columns_ + static_cast<std::size_t>(column)]
               : std::uint8_t{testing};
  }

 private:
  double top_ = 0;
  double left_ = 0;
  std::size_t rows_ = 0;
  std::size_t columns_ = 0;
  std::vector<std::uint8_t> uses_;
};

double centre_of(std::size_t index) { return static_cast<double>(index) + 0.5; }

/// Gives each labelled pixel the use of the training scene's pixel under its centre.
void look_up(Split& split, const data::GroundTruth& truth, const TrainedGround& ground,
             const auto& to_training_scene) {
  for (std::size_t row = 0; row < truth.rows; ++row) {
    data::Points centres;
    std::vector<std::size_t> pixels;
    for (std::size_t column = 0; column < truth.columns; ++column) {
      if (const std::size_t p = row * truth.columns + column; truth.classes[p] != 0) {
        centres.add(centre_of(column), centre_of(row));
        pixels.push_back(p);
      }
    }
    const data::Points there = to_training_scene(std::move(centres));
    for (std::size_t i = 0; i < pixels.size(); ++i) {
      split.uses[pixels[i]] = ground.use_at(there.x[i], there.y[i]);
    }
  }
}

/// A coarser scene's pixel may hold a training pixel anywhere, and not only under its centre.
void mark_holders(Split& split, const data::GroundTruth& truth, const TrainedOn& model,
                  const data::Placement& placement) {
  data::Points centres;
  for (const std::uint32_t pixel : model.pixels) {
    centres.add(centre_of(pixel % model.grid.columns), centre_of(pixel / model.grid.columns));
  }
  const auto [xs, ys] = placement.to_second(std::move(centres));
  for (std::size_t i = 0; i < xs.size(); ++i) {
    if (xs[i] >= 0 && xs[i] < static_cast<double>(truth.columns) && ys[i] >= 0 &&
        ys[i] < static_cast<double>(truth.rows)) {
      const std::size_t p =
          static_cast<std::size_t>(ys[i]) * truth.columns + static_cast<std::size_t>(xs[i]);
      split.uses[p] = truth.classes[p] != 0 ? training : unused;
    }
  }
}

std::optional<data::Placement> placement_between(const data::Grid& first,
                                                 const data::Grid& second) {
  if (!first.on_the_ground() || !second.on_the_ground()) {
    return std::nullopt;
  }
  try {
    return data::Placement{first, second};
  } catch (const InputError&) {
    return std::nullopt;  // a local coordinate system is as good as none
  }
}

/// False if neither the ground nor the values show where the training pixels lie.
bool mark_seen(Split& split, const data::GroundTruth& truth, const TrainedOn& model,
               const data::Scene& scene) {
  if (const auto placement = placement_between(model.grid, data::Grid::of(scene))) {
    look_up(split, truth, {model, model.grid.columns},
            [&own = *placement](data::Points points) { return own.to_first(std::move(points)); });
    mark_holders(split, truth, model, *placement);
    return true;
  }
  std::optional<Shift> found;
  if (model.fingerprint == fingerprint_of(scene) &&
      std::ranges::max(model.pixels) < scene.pixels()) {
    found = Shift{};
  } else if (!model.hashes.empty() && model.bands.back() < scene.bands) {
    found = shift_by_spectra(model, scene, {model.bands});
    if (const Calibration own = calibration_of(scene);
        !found && model.units && own != model.units->declared &&
        (model.units->declared.scale.empty() ||
         model.bands.back() < model.units->declared.scale.size())) {
      found = shift_by_spectra(model, scene, {model.bands, {{own, model.units->declared}}});
    }
  }
  if (found) {
    const TrainedGround ground{model, model.grid.columns > 0 ? model.grid.columns : scene.columns};
    look_up(split, truth, ground, [shift = *found](data::Points points) {
      for (std::size_t i = 0; i < points.x.size(); ++i) {
        points.x[i] -= static_cast<double>(shift.columns);
        points.y[i] -= static_cast<double>(shift.rows);
      }
      return points;
    });
  }
  return found.has_value();
}

}  // namespace

TrainedOn trained_on(const data::Scene& scene, std::vector<std::uint32_t> pixels, std::size_t guard,
                     std::span<const std::size_t> bands) {
  TrainedOn model{.grid = data::Grid::of(scene),
                  .fingerprint = fingerprint_of(scene),
                  .pixels = std::move(pixels),
                  .bands = {bands.begin(), bands.end()},
                  .guard = std::min(guard, TrainedOn::widest_guard)};
  const Calibration declared = calibration_of(scene);
  Level level{scene, declared, bands};
  const Calibration none;
  Level stored{scene, none, bands};
  each_spectrum(scene, model.pixels, [&](std::span<const float> spectrum) {
    model.hashes.push_back(SpectrumHash{bands}(spectrum));
    level.add(spectrum);
    stored.add(spectrum);
  });
  model.units = Units{declared, level.value(), stored.value()};
  return model;
}

std::string fingerprint_of(const data::Scene& scene) {
  std::vector<float> row(scene.columns * scene.bands);
  scene.read_rows(scene.rows / 2, 1, row.data());
  return fmt::format("{}x{}:{:016x}", scene.rows, scene.columns, hash_of(row));
}

Split unseen_split(const TrainedOn& model, const Dataset& dataset) {
  if (!dataset.truth) {
    return {};
  }
  const data::GroundTruth& truth = *dataset.truth;
  const bool masked = !dataset.split.empty();
  const char* const which = masked ? "mask's test" : "labelled";
  Split split{std::vector<std::uint8_t>(truth.classes.size()),
              fmt::format("the {} pixels that the loaded model has not seen", which)};
  std::ranges::transform(truth.classes, split.uses.begin(),
                         [](ClassId id) { return id != 0 ? testing : unused; });
  const bool located = model.pixels.empty() || mark_seen(split, truth, model, dataset.scene);
  if (!located) {
    split.description =
        fmt::format("all the {} pixels, whether or not the model trained on them", which);
    split.remarks.push_back(fmt::format(
        "The model's training pixels were not found in {}. If that shows the same ground as {}, "
        "the scores include them and are too high. {}",
        dataset.scene.name, model.grid.name,
        model.hashes.empty() ? "A model of version 1 knows only its whole scene: train it again."
                             : "With both scenes georeferenced, they are found by their place."));
  }
  for (std::size_t p = 0; masked && p < split.uses.size(); ++p) {
    if (truth.classes[p] != 0 && split.uses[p] != training) {
      split.uses[p] = dataset.split[p] == testing ? testing : unused;
    }
  }
  if (located && !masked && model.guard > 0) {
    split.guard = model.guard;
    split.description += fmt::format(", more than {} pixels from any that it has", model.guard);
    test_beyond(split.uses, truth.columns, model.guard,
                [&](std::size_t p) { return split.uses[p] == testing; });
  }
  return split;
}

}  // namespace cagtp::learning
