#pragma once

#include <QWidget>
#include <functional>
#include <vector>

#include "ui/model/controller.hpp"

class QVBoxLayout;
class QLabel;
class QToolButton;

namespace cagtp::ui {

class FileField;
class NameButton;

/// The current experiment: what it does, its dataset, a field per parameter, and what to look for.
class ParameterForm : public QWidget {
  Q_OBJECT

 public:
  /// `datasetActions` go into the menu of the dataset's button.
  ParameterForm(Controller& controller, QList<QAction*> datasetActions);

 private:
  struct Field {
    trace::ParameterInfo info;
    QLabel* label = nullptr;
    std::function<void(const QString&)> setValue;
    QWidget* editor = nullptr;
    QLabel* heading = nullptr;  // of its group
  };

  /// A file that goes with one kind of dataset.
  struct Companion {
    std::string DatasetPaths::* path;
    DatasetKind kind;
    FileField* field = nullptr;
  };

  void refresh();
  void addCompanion(QVBoxLayout* form, Companion companion, const QString& label,
                    const QString& help, const QString& filter);
  void rebuild(const trace::ExperimentInfo& experiment);
  void addField(QVBoxLayout* form, const trace::ParameterInfo& info);

  Controller& controller_;
  QList<QAction*> datasetActions_;
  trace::ExperimentInfo built_;
  QWidget* content_;
  NameButton* dataset_ = nullptr;
  QToolButton* reset_ = nullptr;
  std::vector<Field> fields_;
  std::vector<Companion> companions_;
};

}  // namespace cagtp::ui
