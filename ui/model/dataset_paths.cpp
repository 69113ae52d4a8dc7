#include "ui/model/dataset_paths.hpp"

#include <QDir>
#include <QRegularExpression>
#include <algorithm>

#include "engine/data/companions.hpp"
#include "engine/data/file_kind.hpp"
#include "engine/data/label_map.hpp"

namespace cagtp::ui {
namespace {

bool matches(const QString& name, const char* pattern) {
  return name.contains(QRegularExpression{pattern, QRegularExpression::CaseInsensitiveOption});
}

/// Removes and returns the first path whose own name, or folder's name, has the pattern.
std::string takeNamed(QStringList& paths, const char* pattern, bool orFolder = false) {
  const auto found = std::ranges::find_if(paths, [&](const QString& path) {
    const QFileInfo file{path};
    return matches(file.fileName(), pattern) ||
           (orFolder && matches(file.dir().dirName(), pattern));
  });
  return found == paths.end() ? "" : paths.takeAt(found - paths.begin()).toStdString();
}

}  // namespace

DatasetPaths DatasetPaths::of(const trace::Settings& settings) {
  return {settings.input, settings.labels, settings.test, settings.split};
}

void DatasetPaths::putInto(trace::Settings& settings) const {
  settings.input = input;
  settings.labels = labels;
  settings.test = test;
  settings.split = split;
}

DatasetPaths DatasetPaths::sort(QStringList paths) {
  // What goes with a dataset has one value per pixel or row, or fewer rows, so it is smaller.
  std::ranges::stable_sort(paths, std::greater{},
                           [](const QString& path) { return QFileInfo{path}.size(); });
  std::ranges::stable_partition(
      paths, [](const QString& path) { return !data::named_as_shapes(path.toStdString()); });
  // A header and its data file, or a raster and its world file, are one file's parts.
  for (qsizetype kept = 0; kept < paths.size(); ++kept) {
    const auto parts = data::files_read_for(paths[kept].toStdString());
    paths.removeIf([&](const QString& path) {
      return !parts.empty() &&
             std::find(parts.begin() + 1, parts.end(), path.toStdString()) != parts.end();
    });
  }
  const auto next = [&] { return paths.empty() ? "" : paths.takeFirst().toStdString(); };
  const auto orNext = [&](const std::string& named) { return named.empty() ? next() : named; };
  DatasetPaths sorted;
  // A .npy file may hold either kind, so what comes with it tells.
  const DatasetKind smallest =
      data::expected_kind(paths.value(paths.size() - 1).toStdString(), DatasetKind::scene);
  if (data::expected_kind(paths.value(0).toStdString(), smallest) == DatasetKind::table) {
    sorted.labels = paths.size() > 1 ? takeNamed(paths, "label") : "";
    const std::string test = paths.size() > 1 ? takeNamed(paths, R"(test|\.t$)") : "";
    sorted.input = next();
    sorted.test = orNext(test);
  } else {
    sorted.input = next();
    sorted.test = paths.size() > 1 ? takeNamed(paths, R"((\b|_)test)") : "";
    const std::string truth = takeNamed(paths, R"((\b|_)gt|truth|label)");
    const std::string split = takeNamed(paths, "split|mask", true);
    sorted.labels = orNext(truth);
    sorted.split = orNext(split);
  }
  return sorted;
}

}  // namespace cagtp::ui
