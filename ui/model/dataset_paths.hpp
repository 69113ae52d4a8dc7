#pragma once

#include <QStringList>
#include <string>

#include "engine/trace/protocol/catalog.hpp"

namespace cagtp::ui {

using trace::DatasetKind;

/// The files of a dataset. Any may be empty, and no `input` is the built-in one.
struct DatasetPaths {
  std::string input;
  std::string labels;
  std::string test;
  std::string split;
  bool operator==(const DatasetPaths&) const = default;

  static DatasetPaths of(const trace::Settings& settings);
  /// Gives files that were opened together their parts, by their sizes and names.
  static DatasetPaths sort(QStringList paths);
  void putInto(trace::Settings& settings) const;
};

}  // namespace cagtp::ui
