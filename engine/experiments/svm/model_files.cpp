#include "engine/experiments/svm/model_files.hpp"

#include <algorithm>
#include <climits>
#include <cmath>
#include <filesystem>
#include <list>

#include <fmt/core.h>

#include "engine/algorithms/svm/text_rows.hpp"
#include "engine/base/output_file.hpp"
#include "engine/base/units.hpp"
#include "engine/data/detail/lines.hpp"
#include "engine/harness/parameters.hpp"

namespace cagtp::svm {
namespace {

constexpr auto range_ending = ".range";
constexpr auto labels_ending = ".labels";

constexpr std::size_t most_bytes = std::size_t{1} << 30U;
constexpr int most_index = 1 << 24;

std::string read_text(const std::string& path) {
  data::detail::Lines lines{path};
  std::string text;
  while (const auto line = lines.next()) {
    text.append(*line).push_back('\n');
    if (text.size() > most_bytes) {
      throw InputError{fmt::format("{} holds more than {}, which is too much for a model.", path,
                                   units::bytes(most_bytes))};
    }
  }
  return text;
}

/// Any shift and unit can be written as the two values that become −1 and 1. If those are so close
/// together that FP64 would blur the unit, two that lie further apart are taken.
std::string range_text(const learning::Scaling& scaling, std::size_t first_index) {
  constexpr double most_units_from_zero = 0x1p24;
  double limit = 1;
  for (std::size_t f = 0; f < scaling.units.size(); ++f) {
    while (scaling.units[f] > 0 &&
           std::abs(scaling.origins[f]) > most_units_from_zero * limit * scaling.units[f]) {
      limit *= 2;
    }
  }
  std::string text = scaling.units.empty() ? "" : fmt::format("x\n-{0} {0}\n", limit);
  for (std::size_t f = 0; f < scaling.units.size(); ++f) {
    if (const double reach = limit * scaling.units[f]; reach > 0) {
      text += fmt::format("{} {} {}\n", f + first_index, scaling.origins[f] - reach,
                          scaling.origins[f] + reach);
    }
  }
  return text;
}

learning::Scaling read_range(const std::string& path, std::size_t first_index) {
  const std::string text = read_text(path);
  TextRows rows{text, path};
  const auto expect = [&](bool holds, const char* what) {
    if (!holds) {
      rows.refuse(fmt::format("{} belongs here, as svm-scale -s writes it without -y.", what));
    }
  };
  expect(rows.next() && plain_name(std::string{rows.words()[0]}) == "x", "an x");
  expect(rows.next() && rows.words().size() == 2, "a lower and an upper limit");
  const double lower = rows.real(rows.words()[0]);
  const double upper = rows.real(rows.words()[1]);
  expect(lower < upper, "a lower and an upper limit");
  learning::Scaling scaling{{0}, {0}};
  while (rows.next()) {
    expect(rows.words().size() == 3, "an index with its minimum and maximum");
    const std::size_t f = static_cast<std::size_t>(rows.integer(
                              rows.words()[0], static_cast<int>(first_index), most_index)) -
                          first_index;
    const double least = rows.real(rows.words()[1]);
    const double unit = (rows.real(rows.words()[2]) - least) / (upper - lower);
    expect(unit >= 0, "a minimum before its maximum");
    scaling.origins.resize(std::max(f + 1, scaling.origins.size()));
    scaling.units.resize(scaling.origins.size());
    scaling.origins[f] = least - lower * unit;
    scaling.units[f] = unit;
  }
  return scaling;
}

std::string names_text(const std::map<int, std::string>& names) {
  std::string text;
  for (auto [label, name] : names) {
    std::ranges::replace_if(name, [](char c) { return c == '\n' || c == '\r'; }, ' ');
    text += fmt::format("{} {}\n", label, name);
  }
  return text;
}

std::map<int, std::string> read_names(const std::string& path) {
  const std::string text = read_text(path);
  std::map<int, std::string> names;
  for (TextRows rows{text, path}; rows.next();) {
    const auto& words = rows.words();
    if (words.size() < 2) {
      rows.refuse("a label and its name belong here, like 1 setosa.");
    }
    names[rows.integer(words[0], INT_MIN, INT_MAX)] = {words[1].begin(), words.back().end()};
  }
  return names;
}

}  // namespace

trace::FileInfo model_file() {
  return {".model",
          "Model in LIBSVM's format",
          trace::FileInfo::Role::model,
          {range_ending, labels_ending, learning::TrainingRecord::ending}};
}

void write_model_files(const std::string& path, ModelFiles files) {
  std::map<std::string, std::string> texts{
      {path, to_text(files.model, files.first_index)},
      {path + range_ending, range_text(files.scaling, files.first_index)},
      {path + labels_ending, names_text(files.names)},
      {path + learning::TrainingRecord::ending, ""}};
  if (files.record) {
    files.record->has_range = !files.scaling.units.empty();
    files.record->has_names = !files.names.empty();
    texts[path + learning::TrainingRecord::ending] = record_text(*files.record, texts[path]);
  }
  // All are written before any takes its name, so a full disk leaves an earlier model whole.
  std::list<OutputFile> written;
  for (const auto& [name, text] : texts) {
    if (!text.empty()) {
      written.emplace_back(name).write(text);
    }
  }
  std::ranges::for_each(written, &OutputFile::commit);
  for (const auto& [name, text] : texts) {
    if (std::error_code error; text.empty() && !std::filesystem::remove(name, error) && error) {
      throw Error{fmt::format("{} belongs to an earlier model and cannot be removed: {}.", name,
                              error.message())};
    }
  }
}

ModelFiles read_model_files(const std::string& path, std::optional<learning::TrainingRecord> record,
                            std::size_t features, std::size_t first_index, bool with_range) {
  const std::string text = read_text(path);
  if (text.starts_with('{') && text.find("cagtp-classify-model") != std::string::npos) {
    throw InputError{fmt::format(
        "{} is a model of the experiment classify. Load it with `cagtp run classify`.", path)};
  }
  // svm-train ends each support vector with a space.
  ModelFiles files{
      .model = {}, .first_index = first_index, .rounds_first = !record && !text.ends_with(" \n")};
  const auto has = [&](const char* ending, bool learning::TrainingRecord::* saved) {
    std::error_code missing;
    const bool found = std::filesystem::exists(path + ending, missing);
    if (record && (*record).*saved && !found) {
      throw InputError{fmt::format(
          "{0} was saved with {0}{1}, which is missing. Copy the model with all its files.", path,
          ending)};
    }
    return record ? (*record).*saved : found;
  };
  if (with_range && has(range_ending, &learning::TrainingRecord::has_range)) {
    files.scaling = read_range(path + range_ending, first_index);
  }
  if (has(labels_ending, &learning::TrainingRecord::has_names)) {
    files.names = read_names(path + labels_ending);
  }
  files.record = std::move(record);
  files.model = from_text(text, path, std::max(features, files.scaling.units.size()), first_index);
  if (!files.scaling.units.empty()) {
    files.scaling.origins.resize(files.model.features);
    files.scaling.units.resize(files.model.features);
  }
  return files;
}

}  // namespace cagtp::svm
