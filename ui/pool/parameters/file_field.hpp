#pragma once

#include <functional>

#include "ui/common/widgets.hpp"

namespace cagtp::ui {

/// A file's name on a button. A click chooses another or none, and so does a file dropped on it.
class FileField : public NameButton {
 public:
  /// `commit` gets an empty path for no file.
  FileField(const QString& what, const QString& filter, std::function<void(const QString&)> commit);

  void setPath(const QString& path);

 protected:
  void dragEnterEvent(QDragEnterEvent* event) override;
  void dropEvent(QDropEvent* event) override;

 private:
  std::function<void(const QString&)> commit_;
  QString path_;
};

}  // namespace cagtp::ui
