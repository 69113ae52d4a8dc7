#include "ui/window/record_dialog.hpp"

#include <QCheckBox>
#include <QDialogButtonBox>
#include <QFileDialog>
#include <QFormLayout>
#include <QLineEdit>
#include <QPushButton>
#include <QSettings>
#include <QToolButton>

#include "ui/common/widgets.hpp"

namespace cagtp::ui {

std::optional<Recording::Request> askWhatToRecord(QWidget* parent) {
  QSettings settings;
  settings.beginGroup("record");
  QDialog dialog{parent};
  dialog.setWindowTitle(QDialog::tr("Record a program"));
  dialog.setMinimumWidth(36 * dialog.fontMetrics().height());
  auto* form = new QFormLayout(&dialog);
  const auto addField = [&](const char* name, const QString& label, const QString& initial,
                            const std::function<QString()>& browse) {
    auto* field = new QLineEdit(settings.value(name, initial).toString());
    field->setObjectName(name);
    field->setAccessibleName(label);
    auto* row = new QHBoxLayout;
    row->addWidget(field);
    form->addRow(label, row);
    if (browse) {
      QToolButton* button = framedButton("…");
      row->addWidget(button);
      QObject::connect(button, &QToolButton::clicked, field, [field, browse] {
        if (const QString path = browse(); !path.isEmpty()) {
          field->setText(path);
        }
      });
    }
    return field;
  };
  QLineEdit* program = addField("program", QDialog::tr("Program"), {},
                                [&] { return QFileDialog::getOpenFileName(&dialog); });
  QLineEdit* arguments = addField("arguments", QDialog::tr("Arguments"), {}, {});
  QLineEdit* folder = addField("folder", QDialog::tr("Run in"), QDir::currentPath(),
                               [&] { return QFileDialog::getExistingDirectory(&dialog); });
  QLineEdit* output = addField("output", QDialog::tr("Trace"), "recording.cagtp", [&] {
    return QFileDialog::getSaveFileName(&dialog, {}, {}, "CAGTP traces (*.cagtp)");
  });
  auto* withData = new QCheckBox(QDialog::tr("Keep the arguments in the trace"));
  withData->setObjectName("withData");
  form->addRow(QString{}, withData);
  program->setPlaceholderText("python3");
  arguments->setPlaceholderText(QDialog::tr("train.py --name \"two words\""));
  form->addRow(plainLabel(
      QDialog::tr("Kernels, copies, API calls, NVTX ranges and marks appear as the program runs. "
                  "No shell is involved: double quotes group words, and nothing is expanded."),
      "muted"));
  QLabel* warning = plainLabel({}, "bad");
  form->addRow(warning);
  auto* buttons = new QDialogButtonBox(QDialogButtonBox::Cancel);
  QPushButton* record = buttons->addButton(QDialog::tr("Record"), QDialogButtonBox::AcceptRole);
  form->addRow(buttons);
  QObject::connect(buttons, &QDialogButtonBox::accepted, &dialog, &QDialog::accept);
  QObject::connect(buttons, &QDialogButtonBox::rejected, &dialog, &QDialog::reject);

  const auto path = [&] {
    const QString name = output->text().trimmed();
    return QDir{folder->text().trimmed()}.absoluteFilePath(
        name.endsWith(".cagtp", Qt::CaseInsensitive) ? name : name + ".cagtp");
  };
  const auto check = [&] {
    const bool placed = QDir{folder->text().trimmed()}.exists();
    record->setEnabled(placed && !program->text().trimmed().isEmpty() &&
                       !output->text().trimmed().isEmpty());
    warning->setText(!placed                     ? QDialog::tr("There is no such folder to run in.")
                     : QFileInfo::exists(path()) ? QDialog::tr("%1 will be replaced.").arg(path())
                                                 : QString{});
  };
  for (const QLineEdit* field : {program, folder, output}) {
    QObject::connect(field, &QLineEdit::textChanged, record, check);
  }
  check();
  dialog.resize(dialog.minimumWidth(), dialog.heightForWidth(dialog.minimumWidth()));
  if (dialog.exec() != QDialog::Accepted) {
    return std::nullopt;
  }
  for (const QLineEdit* field : {program, arguments, folder, output}) {
    settings.setValue(field->objectName(), field->text());
  }
  return Recording::Request{program->text().trimmed(), QProcess::splitCommand(arguments->text()),
                            folder->text().trimmed(), path(), withData->isChecked()};
}

}  // namespace cagtp::ui
