#include "engine/experiments/classify/preprocessing.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <string_view>

#include <fmt/core.h>

#include "engine/base/errors.hpp"
#include "engine/datasets/pca.hpp"

namespace cagtp::experiments::classification {

void Preprocessing::fit(learning::Samples spectra, learning::Scale scale, std::size_t components,
                        bool whiten) {
  scaling = fit_scaling(spectra, scale);
  if (components == 0) {
    return;
  }
  if (components > kept.size()) {
    throw InputError{fmt::format("components is {}, but only {} bands are in use. Ask for fewer.",
                                 components, kept.size())};
  }
  scaling.apply(spectra);
  const learning::Pca pca = fit_pca(spectra, components);
  mean.assign(pca.mean.begin(), pca.mean.end());
  axes.resize(kept.size() * components);
  for (std::size_t c = 0; c < components; ++c) {
    const double unit = whiten && pca.variances[c] > 0 ? std::sqrt(pca.variances[c]) : 1;
    for (std::size_t band = 0; band < kept.size(); ++band) {
      axes[band * components + c] = static_cast<float>(pca.axes[c * kept.size() + band] / unit);
    }
  }
}

std::vector<float> Preprocessing::apply(std::vector<float> spectra) const {
  const std::size_t n = kept.size();
  learning::Samples samples{spectra.size() / n, n, n, std::move(spectra)};
  scaling.apply(samples);
  if (axes.empty()) {
    return std::move(samples.values);
  }
  const std::size_t components = features();
  std::vector<float> projected(samples.count * components);
  for (std::size_t s = 0; s < samples.count; ++s) {
    float* sums = &projected[s * components];
    for (std::size_t band = 0; band < n; ++band) {
      const float value = samples.row(s)[band] - mean[band];
      for (std::size_t c = 0; c < components; ++c) {
        sums[c] += value * axes[band * components + c];
      }
    }
  }
  return projected;
}

std::vector<std::size_t> parse_bands(const std::string& text, std::size_t bands) {
  std::string_view rest = text;
  const auto skip = [&](std::string_view letters) {
    rest.remove_prefix(std::min(rest.size(), rest.find_first_not_of(letters)));
  };
  const auto number = [&] {
    std::size_t value = 0;
    const auto parsed = std::from_chars(rest.data(), rest.data() + rest.size(), value);
    if (parsed.ec != std::errc{} || value < 1 || value > bands) {
      throw InputError{
          fmt::format("drop-bands cannot be '{}'. List bands and ranges from 1 to {}, like 1-3, 7.",
                      text, bands)};
    }
    rest.remove_prefix(static_cast<std::size_t>(parsed.ptr - rest.data()));
    skip(" \t");
    return value;
  };
  // Papers write such lists with brackets and dashes, and MATLAB with colons.
  constexpr std::string_view between = " \t,;[]";
  std::vector<bool> listed(bands);
  for (skip(between); !rest.empty(); skip(between)) {
    const std::size_t first = number();
    std::size_t last = first;
    for (const std::string_view dash : {"-", "–", ":"}) {
      if (rest.starts_with(dash)) {
        rest.remove_prefix(dash.size());
        skip(" \t");
        last = number();
        break;
      }
    }
    for (std::size_t band = std::min(first, last); band <= std::max(first, last); ++band) {
      listed[band - 1] = true;
    }
  }
  std::vector<std::size_t> found;
  for (std::size_t band = 0; band < bands; ++band) {
    if (listed[band]) {
      found.push_back(band);
    }
  }
  return found;
}

}  // namespace cagtp::experiments::classification
