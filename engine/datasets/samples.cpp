#include "engine/datasets/samples.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include <fmt/core.h>

#include "engine/base/errors.hpp"
#include "engine/base/units.hpp"
#include "engine/data/table.hpp"
#include "engine/datasets/labels.hpp"

namespace cagtp::learning {
namespace {

Samples with_columns(std::vector<std::size_t> columns, std::size_t count, std::size_t unit) {
  const std::size_t stride = (columns.size() + unit - 1) / unit * unit;
  return {.count = count,
          .features = columns.size(),
          .stride = stride,
          .values = std::vector<float>(count * stride),
          .columns = std::move(columns)};
}

/// Moves the bands that fail the test out of `bands`, and says so.
void leave_out(std::vector<std::size_t>& bands, const auto& fails, const char* why, std::size_t of,
               std::vector<std::string>& remarks) {
  const auto gone = std::ranges::stable_partition(bands, [&](std::size_t b) { return !fails(b); });
  if (!gone.empty()) {
    remarks.push_back(fmt::format("{} of {} bands {} and were left out: {}.", gone.size(), of, why,
                                  band_list(gone)));
    bands.erase(gone.begin(), gone.end());
  }
}

}  // namespace

Samples samples_of(const data::Scene& scene, std::span<const float> spectra, Rows pixels,
                   std::size_t unit, std::span<const std::size_t> unwanted, const Ranks& ranks) {
  const std::size_t count = spectra.size() / scene.bands;
  const float no_data = scene.no_data.value_or(NAN);
  const auto missing = [&](std::size_t p, std::size_t band) {
    const float value = spectra[p * scene.bands + band];
    return !std::isfinite(value) || value == no_data;
  };
  std::vector<std::size_t> bands(scene.bands);
  std::iota(bands.begin(), bands.end(), 0);
  std::vector<std::string> remarks;
  const auto leave_out_listed = [&](std::span<const std::size_t> listed, const char* why) {
    std::vector<bool> marked(scene.bands);
    for (const std::size_t band : listed) {
      marked.at(band) = true;
    }
    leave_out(bands, [&](std::size_t band) { return marked[band]; }, why, scene.bands, remarks);
  };
  leave_out_listed(scene.bad_bands, "are marked as bad");
  leave_out_listed(unwanted, "are not wanted");
  if (bands.empty()) {
    throw InputError{fmt::format("Every band of {} is marked as bad or not wanted.", scene.name)};
  }
  std::vector<double> holders(scene.bands);
  for (const std::size_t band : bands) {
    for (std::size_t p = 0; p < count && holders[band] == 0; ++p) {
      holders[band] = missing(p, band) ? 0 : 1;
    }
  }
  ranks.reduce(holders);
  const auto is_empty = [&](std::size_t band) { return holders[band] == 0; };
  leave_out(bands, is_empty, scene.no_data ? "hold only no-data" : "hold no finite number",
            scene.bands, remarks);

  std::vector<std::uint32_t> kept;
  for (std::uint32_t p = 0; p < count && !bands.empty(); ++p) {
    if (std::ranges::none_of(bands, [&](std::size_t band) { return missing(p, band); })) {
      kept.push_back(p);
    }
  }
  const std::size_t all = ranks.reduced(count);
  const std::size_t all_kept = ranks.reduced(kept.size());
  if (all_kept == 0) {
    throw InputError{fmt::format("{} has no {}pixel whose values are all finite numbers{}.",
                                 scene.name, pixels.empty() ? "" : "training ",
                                 scene.no_data ? " other than its no-data value" : "")};
  }
  if (all_kept < all) {
    remarks.push_back(
        fmt::format("{} of {} {}pixels are masked or hold {}NaN or infinity, and were left out; "
                    "the map shows them as 0.",
                    units::count(all - all_kept), units::count(all),
                    pixels.empty() ? "" : "training ", scene.no_data ? "no-data, " : ""));
  }
  // Two different values settle it, so these need not be the extremes.
  std::vector<double> lows(scene.bands, HUGE_VAL);
  std::vector<double> highs(scene.bands, -HUGE_VAL);
  for (const std::size_t band : bands) {
    for (auto p = kept.begin(); p != kept.end() && lows[band] >= highs[band]; ++p) {
      lows[band] = std::min<double>(lows[band], spectra[*p * scene.bands + band]);
      highs[band] = std::max<double>(highs[band], spectra[*p * scene.bands + band]);
    }
  }
  ranks.reduce(lows, Ranks::Join::least);
  ranks.reduce(highs, Ranks::Join::most);
  const auto is_constant = [&](std::size_t band) { return lows[band] == highs[band]; };
  if (!std::ranges::all_of(bands, is_constant)) {
    leave_out(bands, is_constant, "are constant", scene.bands, remarks);
  }

  Samples samples = with_columns(std::move(bands), kept.size(), unit);
  samples.remarks = std::move(remarks);
  for (std::size_t s = 0; s < samples.count; ++s) {
    for (std::size_t f = 0; f < samples.features; ++f) {
      const float value = spectra[kept[s] * scene.bands + samples.columns[f]];
      if (std::abs(value) > largest_value) {
        throw InputError{fmt::format(
            "{} holds the value {:g}; distances in FP32 allow up to {:g}. If that marks missing "
            "data, replace it with NaN.",
            scene.name, value, largest_value)};
      }
      samples.row(s)[f] = value;
    }
    samples.origins.push_back(pixels.empty() ? kept[s] : pixels[kept[s]]);
  }
  return samples;
}

Samples samples_of(const data::Table& table, std::size_t unit) {
  if (table.classes.size() > UINT16_MAX) {
    throw InputError{fmt::format(
        "{} has {} different labels, and at most 65,535 are allowed. Is that the label column?",
        table.name, units::count(table.classes.size()))};
  }
  std::vector<std::size_t> columns(table.columns);
  std::iota(columns.begin(), columns.end(), 0);
  std::erase_if(columns,
                [&](std::size_t c) { return std::ranges::binary_search(table.unused, c); });
  Samples samples = with_columns(std::move(columns), table.rows, unit);
  for (std::uint32_t row = 0; row < table.rows; ++row) {
    for (std::size_t f = 0; f < samples.features; ++f) {
      const double value = table.values[row * table.columns + samples.columns[f]];
      if (std::abs(value) > largest_value) {
        throw InputError{fmt::format(
            "{} holds {:g} in sample {}, feature {}; distances in FP32 allow up to {:g}. It "
            "cannot be drawn as it is, and learning needs scale set to standard or range.",
            table.name, value, row + 1, samples.columns[f] + 1, largest_value)};
      }
      samples.row(row)[f] = static_cast<float>(value);
    }
    samples.origins.push_back(row);
  }
  for (const std::uint32_t label : table.labels) {
    samples.classes.push_back(static_cast<ClassId>(label + 1));
  }
  return samples;
}

Samples samples_of(const Dataset& dataset, std::size_t unit) {
  if (dataset.table) {
    return samples_of(*dataset.table, unit);
  }
  const data::Scene& scene = dataset.scene;
  if (dataset.ranks.alone()) {
    Samples samples = samples_of(scene, scene.values, {}, unit);
    label_pixels(samples, dataset);
    return samples;
  }
  const Ranks::Part rows = dataset.ranks.part(scene.rows);
  std::vector<float> spectra(rows.count * scene.columns * scene.bands);
  if (rows.count > 0) {
    scene.read_rows(rows.first, rows.count, spectra.data());
  }
  Samples samples = samples_of(scene, spectra, {}, unit, {}, dataset.ranks);
  for (std::uint32_t& pixel : samples.origins) {
    pixel += static_cast<std::uint32_t>(rows.first * scene.columns);
  }
  return samples;
}

void label_pixels(Samples& samples, const Dataset& dataset) {
  if (dataset.truth) {
    for (const std::uint32_t pixel : samples.origins) {
      samples.classes.push_back(dataset.truth->classes[pixel]);
    }
  }
}

Samples subset(const Samples& samples, std::span<const std::uint32_t> rows) {
  Samples part{.count = rows.size(),
               .features = samples.features,
               .stride = samples.stride,
               .columns = samples.columns,
               .remarks = samples.remarks};
  part.values.reserve(rows.size() * samples.stride);
  for (const std::uint32_t row : rows) {
    part.values.insert(part.values.end(), samples.row(row), samples.row(row) + samples.stride);
    part.origins.push_back(samples.origins[row]);
    if (!samples.classes.empty()) {
      part.classes.push_back(samples.classes[row]);
    }
  }
  return part;
}

ClassNames class_names(const Dataset& dataset) {
  ClassNames names;
  if (dataset.table) {
    for (const std::string& name : dataset.table->classes) {
      names.emplace(names.size() + 1, name);
    }
  } else if (const auto& truth = dataset.truth) {
    for (const ClassId id : truth->classes) {
      if (id != 0 && !names.contains(id)) {
        names[id] = name_in(truth->names, id);
      }
    }
  }
  return names;
}

const std::string& name_of(const Dataset& dataset) {
  return dataset.table ? dataset.table->name : dataset.scene.name;
}

std::string band_list(std::span<const std::size_t> bands) {
  std::string text;
  for (std::size_t first = 0, last = 0; first < bands.size(); first = ++last) {
    while (last + 1 < bands.size() && bands[last + 1] == bands[last] + 1) {
      ++last;
    }
    text += fmt::format("{}{}", first == 0 ? "" : ", ", bands[first] + 1);
    if (last > first) {
      text += fmt::format("–{}", bands[last] + 1);
    }
  }
  return text;
}

void send_remarks(const std::vector<std::string>& remarks, trace::Sink& sink) {
  for (const std::string& remark : remarks) {
    sink.send(trace::Notice{trace::Notice::Level::warning, remark});
  }
}

}  // namespace cagtp::learning
