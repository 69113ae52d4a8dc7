#pragma once

#include <QMenu>

#include "ui/model/scene/scene_work.hpp"

namespace cagtp::ui {

/// Writes the labels, and what the run in view has found, to files that the user names. It needs no
/// child, and never writes over an input or into the project.
class SceneExports : public QMenu {
  Q_OBJECT

 public:
  SceneExports(Workspace& workspace, SceneWork& work, QWidget* parent);

 private:
  using Path = std::filesystem::path;
  struct Export {
    const char* name;
    QString words;
    QString suffix;  // of the file's suggested name, with its ending
    std::function<bool()> isOffered;
    std::function<void(const Path&)> write;
  };

  void add(const Export& entry);
  void addMaps();
  void addTables();
  void addLabels();
  void write(const Export& entry);
  void plan(const Path& path, const std::vector<std::string>& companions) const;
  void writeModel(const Path& path) const;
  /// Null unless the run in view has one.
  [[nodiscard]] const data::ClassLayers* runMap() const;
  [[nodiscard]] const data::Georeference& place() const;

  Workspace& workspace_;
  SceneWork& work_;
};

}  // namespace cagtp::ui
