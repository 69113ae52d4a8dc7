#include "ui/window/record_dialog.hpp"

#include <QCheckBox>
#include <QDialogButtonBox>
#include <QFileDialog>
#include <QFormLayout>
#include <QLineEdit>
#include <QPushButton>
#include <QSettings>
#include <QToolButton>
#include <array>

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
  const auto addFlag = [&](const char* flag, const QString& label, const QString& words,
                           bool initial) {
    auto* box = new QCheckBox(words);
    box->setObjectName(flag);
    box->setChecked(settings.value(flag, initial).toBool());
    form->addRow(label, box);
    return box;
  };
  const std::array flags{
      addFlag("blocks", QDialog::tr("Add"),
              QDialog::tr("Every block on its SM, in place of copies"), true),
      addFlag("counters", {}, QDialog::tr("Hardware counters: SM, tensor, DRAM and PCIe activity"),
              false),
      addFlag("pytorch", {}, QDialog::tr("PyTorch's operators and modules"), false),
      addFlag("stacks", {}, QDialog::tr("The line that launched each kernel"), false)};
  // CUPTI and the Sanitizer cannot share a process.
  for (const auto& pair : {std::pair{flags[0], flags[1]}, {flags[1], flags[0]}}) {
    QObject::connect(pair.first, &QCheckBox::toggled, pair.second, [other = pair.second](bool on) {
      other->setChecked(other->isChecked() && !on);
    });
  }
  const std::array limits{addField("capture", QDialog::tr("Capture"), {}, {}),
                          addField("delay", QDialog::tr("Delay"), {}, {}),
                          addField("duration", QDialog::tr("Duration"), {}, {})};
  limits[0]->setPlaceholderText(QDialog::tr("everything; or profiler, or nvtx:NAME"));
  limits[1]->setPlaceholderText(QDialog::tr("none; or such as 10s"));
  limits[2]->setPlaceholderText(QDialog::tr("until the end; or such as 500ms"));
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
  QStringList options;
  for (const QCheckBox* flag : flags) {
    settings.setValue(flag->objectName(), flag->isChecked());
    if (flag->isChecked()) {
      options << "--" + flag->objectName();
    }
  }
  for (const QLineEdit* limit : limits) {
    settings.setValue(limit->objectName(), limit->text());
    if (const QString value = limit->text().trimmed(); !value.isEmpty()) {
      options << "--" + limit->objectName() + '=' + value;
    }
  }
  return Recording::Request{program->text().trimmed(), QProcess::splitCommand(arguments->text()),
                            folder->text().trimmed(),  path(),
                            withData->isChecked(),     options};
}

}  // namespace cagtp::ui
