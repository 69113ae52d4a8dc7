#include "ui/pool/parameters/parameter_form.hpp"

#include <QBoxLayout>
#include <QFileInfo>
#include <QLineEdit>
#include <QMenu>
#include <algorithm>
#include <utility>

#include "ui/common/text.hpp"
#include "ui/common/widgets.hpp"
#include "ui/pool/parameters/file_field.hpp"
#include "ui/pool/parameters/number_box.hpp"

namespace cagtp::ui {
namespace {

using Type = trace::ParameterInfo::Type;

constexpr int fieldWidth = 104;

QLabel* heading(const QString& title) {
  QLabel* label = plainLabel(title);
  setBold(label);
  label->setContentsMargins(0, 5, 0, 0);
  return label;
}

QWidget* fieldRow(QLabel* label, QWidget* editor) {
  editor->setFixedWidth(fieldWidth);
  editor->setSizePolicy(QSizePolicy::Fixed, QSizePolicy::Fixed);
  auto* whole = new QWidget;
  auto* row = new QHBoxLayout(whole);
  row->setContentsMargins({});
  row->setSpacing(4);
  row->addWidget(label, 1);
  row->addWidget(editor);
  return whole;
}

QString datasetText(const trace::Settings& settings, const trace::ExperimentInfo& experiment) {
  return settings.input.empty() ? text(experiment.input)
                                : QFileInfo{text(settings.input)}.fileName();
}

}  // namespace

ParameterForm::ParameterForm(Controller& controller, QList<QAction*> datasetActions)
    : controller_(controller),
      datasetActions_(std::move(datasetActions)),
      content_(plainLabel(tr("The experiments appear once cagtp serve has answered."), "muted")) {
  auto* column = new QVBoxLayout(this);
  column->setContentsMargins(8, 6, 8, 6);
  column->addWidget(content_);
  column->addStretch();
  connect(&controller, &Controller::settingsChanged, this, &ParameterForm::refresh);
}

void ParameterForm::refresh() {
  const trace::ExperimentInfo* experiment = controller_.experiment();
  if (experiment == nullptr) {
    return;
  }
  if (*experiment != built_) {
    rebuild(*experiment);
  }
  const trace::Settings& settings = controller_.settings();
  for (const Field& field : fields_) {
    const auto changed = settings.parameters.find(field.info.name);
    const bool isChanged = changed != settings.parameters.end();
    field.setValue(text(isChanged ? changed->second : field.info.default_value));
    setBold(field.label, isChanged);
    field.editor->parentWidget()->setVisible(controller_.applies(field.info));
  }
  for (const Field& field : fields_) {
    if (field.heading != nullptr) {
      field.heading->setVisible(std::ranges::any_of(fields_, [&](const Field& other) {
        return other.heading == field.heading && !other.editor->parentWidget()->isHidden();
      }));
    }
  }
  for (const Companion& companion : companions_) {
    companion.field->setPath(text(DatasetPaths::of(settings).*companion.path));
    companion.field->parentWidget()->setVisible(companion.kind == controller_.datasetKind());
  }
  reset_->setVisible(!settings.parameters.empty());
  if (dataset_ != nullptr) {
    dataset_->setName(datasetText(settings, *experiment));
    dataset_->setToolTip(plainTip(text(settings.input + "\n" + settings.labels).trimmed()));
  }
}

void ParameterForm::rebuild(const trace::ExperimentInfo& experiment) {
  built_ = experiment;
  fields_.clear();
  companions_.clear();
  dataset_ = nullptr;
  auto* content = new QWidget;
  auto* form = new QVBoxLayout(content);
  form->setContentsMargins({});
  form->setSpacing(4);
  form->addWidget(plainLabel(text(experiment.summary)));

  if (!experiment.input.empty()) {
    dataset_ = new NameButton;
    dataset_->setAccessibleName(tr("Dataset"));
    auto* menu = new QMenu(dataset_);
    menu->addActions(datasetActions_);
    attachMenu(dataset_, menu);
    form->addWidget(dataset_);
  }
  if (experiment.takes_test) {
    addCompanion(form, {&DatasetPaths::test, DatasetKind::scene}, tr("Test map"),
                 tr("The labels to score on; those of the ground truth then all train. (--test)"),
                 tr("Labels (*.npy *.mat *.hdr *.tif *.tiff *.png *.gpkg *.shp *.geojson);;"
                    "All files (*)"));
  }
  if (experiment.takes_test && experiment.takes_table) {
    addCompanion(form, {&DatasetPaths::test, DatasetKind::table}, tr("Test table"),
                 tr("Rows to score on, with the columns of the first table. (--test)"),
                 tr("Tables (*.csv *.tsv *.txt *.libsvm *.t *.npy);;All files (*)"));
  }
  if (experiment.takes_split) {
    addCompanion(form, {&DatasetPaths::split, DatasetKind::scene}, tr("Split mask"),
                 tr("One value per pixel: 0 unused, 1 training, 2 test. (--split)"),
                 tr("Masks (*.npy *.mat *.hdr *.tif *.tiff);;All files (*)"));
  }
  const auto addFields = [&](bool pool) {
    std::string group;
    QLabel* title = nullptr;
    for (const trace::ParameterInfo& info : experiment.parameters) {
      if (info.pool == pool) {
        if (std::exchange(group, info.group) != info.group) {
          title = heading(text(group));
          form->addWidget(title);
        }
        addField(form, info);
        fields_.back().heading = title;
      }
    }
  };
  addFields(false);
  if (!experiment.look_for.empty()) {
    form->addWidget(heading(tr("What to look for")));
    form->addWidget(plainLabel(text(experiment.look_for), "muted"));
  }
  addFields(true);
  reset_ = framedButton(tr("Reset to defaults"));
  reset_->setObjectName("resetParameters");
  connect(reset_, &QToolButton::clicked, &controller_, &Controller::resetParameters);
  form->addWidget(reset_);

  // An editor that loses the focus commits its text, which belongs to the earlier experiment.
  for (QObject* old : content_->findChildren<QObject*>()) {
    old->disconnect(this);
  }
  delete layout()->replaceWidget(content_, content);
  delete std::exchange(content_, content);
}

void ParameterForm::addCompanion(QVBoxLayout* form, Companion companion, const QString& label,
                                 const QString& help, const QString& filter) {
  companion.field =
      new FileField(label, filter, [this, path = companion.path](const QString& file) {
        DatasetPaths paths = DatasetPaths::of(controller_.settings());
        paths.*path = file.toStdString();
        controller_.setDataset(paths);
      });
  companion.field->setObjectName("file:" + label);
  QWidget* row = fieldRow(plainLabel(label), companion.field);
  row->setToolTip(help);
  form->addWidget(row);
  companions_.push_back(companion);
}

void ParameterForm::addField(QVBoxLayout* form, const trace::ParameterInfo& info) {
  const auto commit = [this, name = info.name, usual = info.default_value](const QString& value) {
    const std::string chosen = value.toStdString();
    controller_.setParameter(name, chosen == usual ? std::nullopt : std::optional{chosen});
  };
  Field field{info, plainLabel(text(info.label))};
  QWidget* editor = nullptr;
  if (info.type == Type::choice) {
    auto* box = new Calm<QComboBox>;
    for (const std::string& choice : info.choices) {
      box->addItem(text(choice));
    }
    box->setPlaceholderText(tr("automatic"));
    connect(box, &QComboBox::textActivated, this, commit);
    field.setValue = [box](const QString& value) { box->setCurrentIndex(box->findText(value)); };
    editor = box;
  } else if (info.type == Type::file) {
    auto* file = new FileField(
        text(info.label),
        tr("%1 (*%2);;All files (*)").arg(text(info.file.label), text(info.file.ending)), commit);
    field.setValue = [file](const QString& value) { file->setPath(value); };
    editor = file;
  } else if (info.type == Type::text || info.type == Type::region) {
    auto* line = new QLineEdit;
    line->setPlaceholderText(tr("not set"));
    connect(line, &QLineEdit::editingFinished, this, [line, commit] { commit(line->text()); });
    field.setValue = [line](const QString& value) {
      line->setText(value);
      if (!line->hasFocus()) {
        line->setCursorPosition(0);
      }
    };
    editor = line;
  } else {
    auto* box = new NumberBox(info);
    connect(box, &QDoubleSpinBox::valueChanged, this, [box, commit] { commit(box->setting()); });
    field.setValue = [box](const QString& value) {
      const QSignalBlocker quiet{box};
      box->setSetting(value);
    };
    editor = box;
  }
  editor->setObjectName("parameter:" + text(info.name));
  editor->setAccessibleName(text(info.label));
  editor->setToolTip(plainTip(text(info.help + " (--set " + info.name + ")")));
  field.label->setToolTip(editor->toolTip());

  field.editor = editor;
  form->addWidget(fieldRow(field.label, editor));
  fields_.push_back(std::move(field));
}

}  // namespace cagtp::ui
