#pragma once

#include <QObject>
#include <QStringList>
#include <memory>

#include "engine/datasets/project/project.hpp"
#include "ui/model/controller.hpp"

namespace cagtp::ui {

/// The project of the dataset in use. A dataset gets one with its first stroke or its first run,
/// in a folder of the user's own, and finds it again when it is next opened.
class Projects : public QObject {
  Q_OBJECT

 public:
  explicit Projects(Controller& controller);

  /// While it is paused, datasets come and go without touching any project.
  void setPaused(bool paused);
  [[nodiscard]] bool isPaused() const { return paused_; }
  /// For a window that only takes a screenshot or saves a trace: it finds and makes no project.
  void keepNothing() { keeps_ = false; }
  [[nodiscard]] bool keeps() const { return keeps_ || project_; }

  /// Null until there is any work.
  [[nodiscard]] project::Project* current() const { return project_.get(); }
  /// Makes it if need be. Throws Error.
  project::Project& make();
  /// The files of the scene or the table that was last read, and its kind.
  [[nodiscard]] const DatasetPaths& dataset() const { return dataset_; }
  [[nodiscard]] DatasetKind kind() const { return kind_; }
  /// Whether the controller's runs get that dataset.
  [[nodiscard]] bool isInUse() const;
  /// The dataset's name, without an ending.
  [[nodiscard]] QString name() const;

  /// The project's own file of labels if that counts, and else empty.
  [[nodiscard]] std::string editedLabels() const;
  /// The project's own labels count from now on. Throws Error.
  void markEdited();

  /// `findDataset` is asked for a dataset that has moved, and may return nothing. True if the
  /// dataset is then being read.
  bool open(const QString& folder, const std::function<QString(QString)>& findDataset);
  /// Goes on in a copy. One that the window made by itself is then removed. Throws Error.
  void saveAs(const QString& folder);
  /// Leaves the project as it is, and goes on without one.
  void leave();

  /// Those that still exist, the latest first.
  [[nodiscard]] static QStringList recent();

 signals:
  /// Another project, or none.
  void changed();
  /// The work so far is over: what comes next is of another project.
  void left();
  /// The dataset has been read. If `imports`, other files of labels were given than before.
  void datasetRead(bool imports);
  void failed(const QString& problem);

 private:
  void follow(const trace::Settings& settings);
  void turnTo(const DatasetPaths& paths);
  bool takeSources(const DatasetPaths& paths);
  void adopt(std::unique_ptr<project::Project> project);
  void saveChoices();
  void tellController();

  Controller& controller_;
  std::unique_ptr<project::Project> project_;
  std::unique_ptr<project::Project> opening_;  // until its dataset has been read
  std::string openingInput_;
  DatasetPaths dataset_;
  DatasetKind kind_ = DatasetKind::none;
  bool paused_ = false;
  bool keeps_ = true;
};

}  // namespace cagtp::ui
