#pragma once

#include <QObject>
#include <QRect>
#include <QThreadPool>
#include <future>
#include <memory>
#include <optional>

#include "engine/data/ground_scale.hpp"
#include "engine/datasets/dataset.hpp"
#include "engine/datasets/false_colour.hpp"
#include "engine/datasets/project/label_editor.hpp"
#include "ui/model/scene/projects.hpp"

namespace cagtp::ui {

/// A picture of every `step`th row and column of a part of the scene.
struct Patch {
  QRect region;
  int step = 1;
  trace::Image image;

  /// The index of the picture's pixel that stands for one in the region.
  [[nodiscard]] std::size_t at(QPoint pixel) const {
    return static_cast<std::size_t>((pixel.y() - region.top()) / step) * image.columns +
           static_cast<std::size_t>((pixel.x() - region.left()) / step);
  }
};

trace::Region regionOf(const QRect& pixels);

/// The scene in use as the window reads it by itself, once the child has, and its labels as they
/// are being edited. All reading is done on one thread beside the window's.
class SceneDocument : public QObject {
  Q_OBJECT

 public:
  SceneDocument(Controller& controller, Projects& projects);

  /// Null for a table, a scene on a host, and one that is still being read.
  [[nodiscard]] const data::Scene* scene() const {
    return read_ ? &read_->dataset->scene : nullptr;
  }
  /// Whether there is one, or will be once it has been read.
  [[nodiscard]] bool isOfAScene() const { return read_ || reading_.valid(); }
  /// Why there is no scene.
  [[nodiscard]] const QString& absence() const { return absence_; }
  /// These need a scene.
  [[nodiscard]] QRect bounds() const { return read_->overview.region; }
  [[nodiscard]] const data::GroundScale& ground() const { return *read_->ground; }
  [[nodiscard]] const Patch& overview() const { return read_->overview; }
  [[nodiscard]] const project::LabelEditor& editor() const { return *editor_; }
  [[nodiscard]] const data::ClassLayers& labels() const { return editor_->labels(); }
  /// As the files have them, whatever has been drawn since.
  [[nodiscard]] data::ClassLayers labelsAsRead() const;

  /// A part that is finer than the overview. It may be empty, and follows `wantDetail` later.
  [[nodiscard]] const Patch& detail() const { return detail_; }
  void wantDetail(const QRect& region, int step);

  /// Reads what has changed on disk.
  void reread() { read(false); }
  /// Blocks until what is being read has been.
  void await();

  using Change = std::function<void(project::LabelEditor&)>;
  /// A part of a stroke, which is shown and not yet saved.
  void draw(const Change& change);
  /// The same, and then ends the step and saves the labels.
  void edit(const Change& change = {});
  void undo();
  void redo();

  /// Makes the project if need be, and gives it the labels. Throws Error.
  project::Project& keep();
  /// Tries again if the last save failed. False if the labels are still not saved.
  bool save();

 signals:
  /// Another scene, or none.
  void sceneChanged();
  /// Only what is drawn has changed.
  void pictureChanged();
  void labelsChanged();
  void failed(const QString& problem);

 private:
  struct Read {
    std::shared_ptr<const Dataset> dataset;
    std::shared_ptr<const data::GroundScale> ground;
    std::shared_ptr<const FalseColour> colours;
    Patch overview;
    std::optional<data::ClassLayers> labels;  // if they have been read anew
    bool stayEdited = false;
  };

  void read(bool imports);
  void forget();
  void take();
  void commit();

  Controller& controller_;
  Projects& projects_;
  std::unique_ptr<Read> read_;
  std::future<Read> reading_;
  std::unique_ptr<project::LabelEditor> editor_;
  QString absence_;
  Patch detail_;
  Patch wanted_;                       // without its picture
  std::atomic<int> detailWanted_ = 0;  // counts, so that stale requests are dropped
  std::string sceneKey_;               // these two change when their files do
  std::string labelsKey_;
  trace::Composite composite_;
  bool stored_ = false;   // the project's file has these labels
  bool unsaved_ = false;  // an edit is not in it
  Datasets datasets_;     // the reader's alone
  QThreadPool reader_;
};

}  // namespace cagtp::ui
