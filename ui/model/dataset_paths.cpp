#include "ui/model/dataset_paths.hpp"

#include <QDir>
#include <QRegularExpression>
#include <algorithm>

#include "ui/common/text.hpp"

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
  // An ENVI header and its data file are one raster.
  paths.removeIf([all = paths](const QString& header) {
    return matches(header, R"(\.hdr$)") && std::ranges::any_of(all, [&](const QString& other) {
             return other != header &&
                    (other == header.chopped(4) || other.startsWith(header.chopped(3)));
           });
  });
  // What goes with a dataset has one value a pixel or a row, or fewer rows, so it is smaller.
  std::ranges::stable_sort(paths, std::greater{},
                           [](const QString& path) { return QFileInfo{path}.size(); });
  const auto next = [&] { return paths.empty() ? "" : paths.takeFirst().toStdString(); };
  const auto orNext = [&](const std::string& named) { return named.empty() ? next() : named; };
  DatasetPaths sorted;
  // A LIBSVM table often has no ending, while its test file has.
  const std::string smallest = paths.empty() ? "" : kindOfFile(paths.back().toStdString(), {});
  if (kindOfFile(paths.value(0).toStdString(), smallest) == "table") {
    sorted.labels = paths.size() > 1 ? takeNamed(paths, "label") : "";
    const std::string test = paths.size() > 1 ? takeNamed(paths, R"(test|\.t$)") : "";
    sorted.input = next();
    sorted.test = orNext(test);
  } else {
    sorted.input = next();
    const std::string truth = takeNamed(paths, R"((\b|_)gt|truth|label)");
    const std::string split = takeNamed(paths, "split|mask", true);
    sorted.labels = orNext(truth);
    sorted.split = orNext(split);
  }
  return sorted;
}

std::string kindOfFile(const std::string& path, const std::string& otherwise) {
  const QString name = text(path);
  return matches(name, R"(\.(mtx|mm)(\.gz)?$)")                           ? "matrix"
         : matches(name, R"(\.(mat|hdr|img|bsq|bil|bip|tiff?)$)")         ? "scene"
         : matches(name, R"(\.(csv|tsv|txt|libsvm|svm|scale|t)(\.gz)?$)") ? "table"
                                                                          : otherwise;
}

}  // namespace cagtp::ui
