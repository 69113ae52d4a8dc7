#include "engine/data/detail/bands.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include <fmt/core.h>

#include "engine/base/text.hpp"
#include "engine/data/detail/input_file.hpp"
#include "engine/data/detail/source.hpp"
#include "engine/data/detail/words.hpp"

namespace cagtp::data::detail {
namespace {

class MaskedSource final : public Source {
 public:
  MaskedSource(const Scene& scene, RowMask mask)
      : stored_(std::static_pointer_cast<const Source>(scene.source)),
        mask_(std::move(mask)),
        all_(first_numbers(scene.bands)),
        width_(scene.columns * scene.bands) {}

  double read(std::size_t first, std::size_t count, float* values) const override {
    const double sum = stored_->read(first, count, values);
    bool changed = false;
    for (std::size_t row = 0; row < count; ++row) {
      changed = mask_(first + row, all_, values + row * width_) || changed;
    }
    return changed ? finite_sum(values, count * width_) : sum;
  }

  void read_bands(std::size_t row, std::span<const std::size_t> bands,
                  float* values) const override {
    stored_->read_bands(row, bands, values);
    mask_(row, bands, values);
  }

 private:
  std::shared_ptr<const Source> stored_;
  RowMask mask_;
  std::vector<std::size_t> all_;
  std::size_t width_;
};

/// The values that mean nothing in one band.
struct MissingValues {
  std::vector<float> listed;
  float lowest = -INFINITY;
  float highest = INFINITY;

  [[nodiscard]] bool any() const {
    return !listed.empty() || std::isfinite(lowest) || std::isfinite(highest);
  }
  [[nodiscard]] bool hold(float value) const {
    return value < lowest || value > highest || std::ranges::find(listed, value) != listed.end();
  }
};

class BandReader {
 public:
  BandReader(const std::filesystem::path& path, const Attributes& whole,
             std::span<const Attributes> each, Scene& scene)
      : path_(path), whole_(whole), each_(each), scene_(scene) {}

  void read_wavelengths() const {
    std::vector<double> centres = whole_.numbers({"wavelength", "wavelengths"});
    std::string unit = whole_.text({"wavelength units", "wavelength unit"});
    if (!each_.empty() && unit.empty()) {
      unit = each_[0].text({"wavelength units", "wavelength unit"});
    }
    const auto complete = [&] {
      return centres.size() == scene_.bands &&
             std::ranges::all_of(centres, [](double centre) { return std::isfinite(centre); });
    };
    if (!complete()) {
      centres = of_each({"wavelength"});
    }
    if (!complete()) {
      centres = of_each({"central wavelength um"});
      unit = "um";
    }
    if (complete()) {
      const std::string name = lowercase(unit);
      scene_.wavelengths = std::move(centres);
      scene_.wavelength_unit = name.starts_with("nano") || name == "nm"    ? "nm"
                               : name.starts_with("micro") || name == "um" ? "µm"
                                                                           : unit;
    }
  }

  void read_bad_bands() const {
    const std::vector<double> good = per_band({"bbl"}, {"bbl"}, 1);
    for (std::size_t band = 0; band < scene_.bands; ++band) {
      if (good[band] == 0) {
        scene_.bad_bands.push_back(band);
      }
    }
  }

  void read_scale() const {
    const bool to_reflectance = whole_.find({"data reflectance gain values"}) != nullptr;
    std::vector<double> scale =
        per_band({"data reflectance gain values", "data gain values"}, {"data gain values"}, 1);
    std::vector<double> offset =
        per_band({to_reflectance ? "data reflectance offset values" : "data offset values"},
                 {"data offset values"}, 0);
    const auto all_are = [](const std::vector<double>& numbers, double plain) {
      return std::ranges::all_of(numbers, [&](double number) { return number == plain; });
    };
    // A header that has both gains and a divisor says the same thing twice.
    const double divisor = whole_.number({"reflectance scale factor"}).value_or(0);
    if (divisor > 0 && all_are(scale, 1)) {
      for (std::size_t band = 0; band < scene_.bands; ++band) {
        scale[band] /= divisor;
        offset[band] /= divisor;
      }
    } else if (all_are(scale, 1) && all_are(offset, 0)) {
      return;
    }
    scene_.scale = std::move(scale);
    scene_.offset = std::move(offset);
  }

  void read_missing() const {
    std::vector<MissingValues> missing;
    missing.reserve(scene_.bands);
    for (std::size_t band = 0; band < scene_.bands; ++band) {
      missing.push_back(missing_in(band));
    }
    if (!missing[0].listed.empty()) {
      const float first = missing[0].listed[0];
      const auto is_first = [&](float value) {
        return value == first || (std::isnan(value) && std::isnan(first));
      };
      if (std::ranges::all_of(missing, [&](const MissingValues& own) {
            return std::ranges::any_of(own.listed, is_first);
          })) {
        scene_.no_data = first;
        for (MissingValues& own : missing) {
          std::erase_if(own.listed, is_first);
        }
      }
    }
    if (std::ranges::none_of(missing, &MissingValues::any)) {
      return;
    }
    add_mask(scene_, [missing = std::move(missing), columns = scene_.columns,
                      kept = scene_.no_data.value_or(NAN)](
                         std::size_t /*row*/, std::span<const std::size_t> bands, float* values) {
      bool changed = false;
      for (std::size_t column = 0; column < columns; ++column) {
        for (const std::size_t band : bands) {
          if (float& value = *values++; value != kept && missing[band].hold(value)) {
            value = NAN;
            changed = true;
          }
        }
      }
      return changed;
    });
  }

 private:
  /// Of the bands that have one.
  [[nodiscard]] std::vector<double> of_each(Attributes::Names names) const {
    std::vector<double> numbers;
    for (const Attributes& band : each_) {
      if (const auto number = band.number(names)) {
        numbers.push_back(*number);
      }
    }
    return numbers;
  }

  /// From a list of the whole, or else from each band's own.
  [[nodiscard]] std::vector<double> per_band(Attributes::Names list, Attributes::Names own,
                                             double otherwise) const {
    std::vector<double> numbers(scene_.bands, otherwise);
    const Attribute* listed = whole_.find(list);
    if (listed == nullptr || listed->numbers.empty()) {
      for (std::size_t band = 0; band < each_.size(); ++band) {
        numbers[band] = each_[band].number(own).value_or(otherwise);
      }
    } else if (listed->numbers.size() != 1 && listed->numbers.size() != scene_.bands) {
      refuse(path_, fmt::format("has {} bands, but {} values in its {}. Correct that list, or "
                                "remove it.",
                                scene_.bands, listed->numbers.size(), excerpt(listed->name)));
    } else if (!std::ranges::all_of(listed->numbers, [](double n) { return std::isfinite(n); })) {
      refuse(path_, fmt::format("has something other than numbers in its {}. Correct that list, "
                                "or remove it.",
                                excerpt(listed->name)));
    } else {
      for (std::size_t band = 0; band < scene_.bands; ++band) {
        numbers[band] = listed->numbers[band % listed->numbers.size()];
      }
    }
    return numbers;
  }

  [[nodiscard]] MissingValues missing_in(std::size_t band) const {
    constexpr std::size_t most_listed = 16;
    MissingValues missing;
    for (const Attributes* said : {each_.empty() ? &whole_ : &each_[band], &whole_}) {
      if (!missing.listed.empty()) {
        break;
      }
      for (const char* name : {"_FillValue", "data ignore value", "missing value", "no data value",
                               "no data", "nodatavals", "background value"}) {
        const Attribute* found = said->find({name});
        for (std::size_t i = 0; found != nullptr && i < found->numbers.size(); ++i) {
          const auto value = static_cast<float>(found->numbers[i]);
          const bool word =
              std::isnan(value) && !found->text.empty() && key_of(found->text) != "nan";
          if (!word && missing.listed.size() < most_listed && !missing.hold(value)) {
            missing.listed.push_back(value);
          }
        }
      }
    }
    const std::vector<double> range =
        (each_.empty() ? whole_ : each_[band]).numbers({"stored range"});
    if (range.size() == 2 && range[0] <= range[1]) {
      missing.lowest = static_cast<float>(range[0]);
      missing.highest = static_cast<float>(range[1]);
    }
    return missing;
  }

  const std::filesystem::path& path_;
  const Attributes& whole_;
  std::span<const Attributes> each_;
  Scene& scene_;
};

}  // namespace

bool names_wavelengths(std::string_view name) {
  const std::string key = key_of(name);
  const auto has = [&](std::string_view part) { return key.find(part) != std::string::npos; };
  if (key.starts_with("wavelength")) {
    return !has("width") && !has("fwhm") && !has("unit") && !has("flag") && !has("bnds");
  }
  constexpr std::array others{"wl",
                              "wvl",
                              "wave",
                              "lambda",
                              "bandcenter",
                              "bandcenters",
                              "bandcentres",
                              "centralwavelength",
                              "centralwavelengths",
                              "centerwavelength",
                              "centerwavelengths"};
  return std::ranges::count(others, key) != 0;
}

void describe_bands(const std::filesystem::path& path, const Attributes& whole,
                    std::span<const Attributes> each, Scene& scene) {
  const BandReader reader(path, whole, each, scene);
  reader.read_wavelengths();
  reader.read_bad_bands();
  reader.read_scale();
  reader.read_missing();
}

void add_mask(Scene& scene, RowMask mask) {
  scene.source = std::make_shared<MaskedSource>(scene, std::move(mask));
}

}  // namespace cagtp::data::detail
