#pragma once

#include <QObject>
#include <optional>

#include "engine/datasets/map_statistics.hpp"
#include "engine/profiler/index/history.hpp"
#include "ui/model/scene/scene_document.hpp"

namespace cagtp::ui {

/// A run of the project, read back from its folder.
struct StoredRun {
  project::Run record;
  std::filesystem::path folder;
  trace::Results results;
  std::optional<data::ClassLayers> map;     // both are there, or neither
  std::optional<data::ClassLayers> labels;  // as they were when it ran
};

/// The run in view, and the one that it is compared with.
class ShownRuns : public QObject {
  Q_OBJECT

 public:
  ShownRuns(Projects& projects, SceneDocument& document);

  /// Either may be null.
  [[nodiscard]] const StoredRun* shown() const { return shown_.get(); }
  [[nodiscard]] const StoredRun* compared() const { return compared_.get(); }
  /// The shown run is the first. Nothing unless both have maps.
  [[nodiscard]] const std::optional<learning::PairedTest>& test() const { return test_; }

  /// 0 is none.
  void show(int number);
  void compareWith(int number);
  void remove(int number);

 signals:
  void changed();
  void failed(const QString& problem);

 private:
  [[nodiscard]] std::unique_ptr<const StoredRun> read(int number);
  void showLatest();
  void announce();

  Projects& projects_;
  SceneDocument& document_;
  std::unique_ptr<const StoredRun> shown_;
  std::unique_ptr<const StoredRun> compared_;
  std::optional<learning::PairedTest> test_;
};

}  // namespace cagtp::ui
