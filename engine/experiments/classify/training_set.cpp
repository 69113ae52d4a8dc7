#include "engine/experiments/classify/training_set.hpp"

#include <algorithm>
#include <set>

#include <fmt/format.h>

#include "engine/algorithms/learning/options.hpp"
#include "engine/base/errors.hpp"
#include "engine/base/units.hpp"

namespace cagtp::experiments::classification {
namespace {

using Pixels = std::vector<std::uint32_t>;

Pixels pixels_with(const std::vector<std::uint8_t>& values, std::uint8_t value) {
  Pixels pixels;
  for (std::uint32_t p = 0; p < values.size(); ++p) {
    if (values[p] == value) {
      pixels.push_back(p);
    }
  }
  return pixels;
}

/// The training pixels and their neighbours, after thinning out the former until all fit.
Pixels pixels_that_fit(const Dataset& dataset, const data::GroundTruth& truth, int window,
                       std::int64_t mebibytes, learning::Split& split,
                       std::vector<std::string>& remarks) {
  const auto side = static_cast<std::size_t>(window);
  const auto count = [](const auto& values, int value) {
    return static_cast<std::size_t>(std::ranges::count(values, value));
  };
  const std::size_t allowed = static_cast<std::size_t>(mebibytes) << 20U;
  const std::size_t asked = count(split.uses, learning::training);
  for (std::size_t centres = asked, before = 0;; centres = count(split.uses, learning::training)) {
    const auto near = learning::near_training(split.uses, truth.columns, side / 2);
    const std::size_t bytes = (count(near, 1) * dataset.scene.bands + centres * side * side) * 4;
    if (bytes <= allowed || centres == before) {
      if (centres < asked) {
        remarks.push_back(fmt::format(
            "Only {} of the {} training pixels are used, the same share of each class, so that "
            "their windows fit in {} MiB. Raise training-memory to use more.",
            units::count(centres), units::count(asked), mebibytes));
      }
      return pixels_with(near, 1);
    }
    before = centres;
    thin_out(split, truth, 0.95 * static_cast<double>(allowed) / static_cast<double>(bytes),
             learning::unused);
  }
}

void remark_on_untrained(const Dataset& dataset, const data::GroundTruth& truth,
                         const learning::Split& split, TrainingSet& set) {
  std::set<ClassId> untrained;
  for (std::size_t p = 0; p < split.uses.size(); ++p) {
    if (split.uses[p] == learning::testing &&
        !std::ranges::binary_search(set.untrained.classes, truth.classes[p])) {
      untrained.insert(truth.classes[p]);
    }
  }
  if (!untrained.empty()) {
    std::vector<std::string> listed;
    const learning::ClassNames names = learning::class_names(dataset);
    std::ranges::transform(untrained, std::back_inserter(listed),
                           [&](ClassId id) { return names.at(id); });
    set.remarks.push_back(fmt::format(
        "These classes have no training pixel, so their test pixels count as wrong: {}.",
        fmt::join(listed, ", ")));
  }
}

}  // namespace

int window_of(const Parameters& parameters) {
  const std::string& kind = parameters.text("model");
  const auto asked = static_cast<int>(parameters.integer("window"));
  if (asked == 0) {
    return kind == "svm" ? 1 : (kind == "residual" ? 7 : 3);
  }
  if (asked % 2 == 0) {
    throw InputError{
        fmt::format("window must be odd, so that a pixel is its centre. Use {} or {}, not {}.",
                    asked - 1, asked + 1, asked)};
  }
  return asked;
}

learning::Split split_for(const Dataset& dataset, const Parameters& parameters) {
  return learning::split_of(dataset, parameters, window_of(parameters),
                            parse_bands(parameters.text("drop-bands"), dataset.scene.bands));
}

void thin_out(learning::Split& split, const data::GroundTruth& truth, double share,
              learning::Use others) {
  const Pixels pixels = pixels_with(split.uses, learning::training);
  std::vector<ClassId> classes(pixels.size());
  std::ranges::transform(pixels, classes.begin(), [&](std::size_t p) { return truth.classes[p]; });
  const auto uses = learning::random_split(classes, share, 0).uses;
  for (std::size_t i = 0; i < pixels.size(); ++i) {
    split.uses[pixels[i]] = uses[i] == learning::training ? learning::training : others;
  }
}

TrainingSet gather_training_set(const Dataset& dataset, const Parameters& parameters,
                                learning::Split& split) {
  const data::Scene& scene = dataset.scene;
  const data::GroundTruth& truth = learning::truth_of(dataset);
  TrainingSet set;
  Preprocessing& preprocessing = set.untrained.preprocessing;
  preprocessing = {.bands = scene.bands,
                   .window = window_of(parameters),
                   .averaged = parameters.text("model") == "svm",
                   .calibration = learning::calibration_of(scene)};
  const auto unwanted = parse_bands(parameters.text("drop-bands"), scene.bands);
  Patch patch =
      read_patch(scene, pixels_that_fit(dataset, truth, preprocessing.window,
                                        parameters.integer("training-memory"), split, set.remarks));
  Pixels centres = pixels_with(split.uses, learning::training);
  if (centres.empty()) {
    throw InputError{fmt::format(
        "No labelled pixel of {} trains in this split ({}). A mask marks training pixels with 1 "
        "and test pixels with 2, and labels start at 1.",
        scene.name, split.description)};
  }
  {
    std::vector<float> spectra;
    spectra.reserve(centres.size() * scene.bands);
    for (const std::uint32_t centre : centres) {
      const float* spectrum = &patch.spectra[patch.place_of(centre) * scene.bands];
      spectra.insert(spectra.end(), spectrum, spectrum + scene.bands);
      split.uses[centre] = learning::unused;
    }
    const learning::Samples usable = learning::samples_of(scene, spectra, centres, 1, unwanted);
    preprocessing.kept = usable.columns;
    centres = usable.origins;
    set.remarks.insert(set.remarks.end(), usable.remarks.begin(), usable.remarks.end());
  }

  set.windows = cut_windows(scene, std::move(patch), centres, preprocessing).windows;
  const std::size_t n = preprocessing.kept.size();
  const std::size_t area = set.windows.pixels.size() / centres.size();
  learning::Samples fitted{centres.size(), n, n};
  fitted.values.reserve(centres.size() * n);
  std::set<ClassId> ids;
  for (std::size_t c = 0; c < centres.size(); ++c) {
    const float* spectrum = &set.windows.spectra[set.windows.pixels[c * area + area / 2] * n];
    fitted.values.insert(fitted.values.end(), spectrum, spectrum + n);
    split.uses[centres[c]] = learning::training;
    ids.insert(truth.classes[centres[c]]);
  }
  if (ids.size() < 2) {
    throw InputError{fmt::format(
        "All training pixels of {} are of class {}. Label pixels of at least two classes.",
        scene.name, *ids.begin())};
  }
  const learning::Scale scale = learning::scale_of(parameters, dataset);
  // An SVM goes by distances, which whitening would fill with the weak components' noise.
  preprocessing.fit(std::move(fitted), scale,
                    static_cast<std::size_t>(parameters.integer("components")),
                    !preprocessing.averaged && scale != learning::Scale::none);
  set.windows.spectra = preprocessing.apply(std::move(set.windows.spectra));

  Model& model = set.untrained;
  model.classes.assign(ids.begin(), ids.end());
  for (const std::uint32_t centre : centres) {
    set.labels.push_back(static_cast<std::uint16_t>(
        std::ranges::lower_bound(model.classes, truth.classes[centre]) - model.classes.begin()));
  }
  for (const ClassId id : ids) {
    if (truth.names.contains(id)) {
      model.names[id] = truth.names.at(id);
    }
    if (truth.colors.contains(id)) {
      model.colors[id] = truth.colors.at(id);
    }
  }
  model.wavelengths = scene.wavelengths;
  model.wavelength_unit = scene.wavelength_unit;
  model.origin = learning::trained_on(scene, std::move(centres), split.guard, preprocessing.kept);
  model.origin.classes_by_name = dataset.classes_by_name;
  remark_on_untrained(dataset, truth, split, set);
  return set;
}

}  // namespace cagtp::experiments::classification
