#include "ui/pool/hosts_dialog.hpp"

#include <QBoxLayout>
#include <QDialogButtonBox>
#include <QHeaderView>
#include <QInputDialog>
#include <QPushButton>
#include <QTableWidget>

#include "ui/common/text.hpp"
#include "ui/common/widgets.hpp"

namespace cagtp::ui {

QString askPathOnHost(QWidget* parent, const QString& host, const QString& what) {
  const QString question =
      HostsDialog::tr("%1.\nIts path on %2, from the folder in which a login there starts:")
          .arg(what, host);
  return QInputDialog::getText(parent, host, plainTip(question));
}

HostsDialog::HostsDialog(QWidget* parent)
    : QDialog(parent), table_(new QTableWidget(0, 3)), problem_(plainLabel()) {
  setWindowTitle(tr("Hosts"));
  table_->setHorizontalHeaderLabels({tr("Name"), tr("Command in front"), tr("Program there")});
  table_->horizontalHeader()->setSectionResizeMode(1, QHeaderView::Stretch);
  table_->horizontalHeader()->setDefaultSectionSize(10 * fontMetrics().height());
  table_->horizontalHeader()->setDefaultAlignment(Qt::AlignLeft);
  table_->verticalHeader()->hide();
  table_->setSelectionMode(QAbstractItemView::SingleSelection);
  table_->setTabKeyNavigation(false);
  for (const Host& host : savedHosts()) {
    addRow(host);
  }
  setBold(problem_);

  auto* buttons = new QDialogButtonBox(QDialogButtonBox::Save | QDialogButtonBox::Cancel);
  connect(buttons, &QDialogButtonBox::accepted, this, &HostsDialog::accept);
  connect(buttons, &QDialogButtonBox::rejected, this, &HostsDialog::reject);
  connect(buttons->addButton(tr("&Add"), QDialogButtonBox::ActionRole), &QPushButton::clicked, this,
          [this] {
            addRow({{}, "ssh "});
            table_->setCurrentCell(table_->rowCount() - 1, 0);
            table_->editItem(table_->currentItem());
          });
  connect(buttons->addButton(tr("&Remove"), QDialogButtonBox::ActionRole), &QPushButton::clicked,
          this, [this] { table_->removeRow(table_->currentRow()); });

  auto* column = new QVBoxLayout(this);
  column->addWidget(
      plainLabel(tr("The window starts cagtp serve behind a command, such as\n\n"
                    "    ssh gpu-box\n    srun --gpus=1\n    ssh cluster srun "
                    "--gpus=1\n\n"
                    "It opens no port and keeps no password, so ssh needs a key or an agent."),
                 "muted"));
  column->addWidget(table_, 1);
  column->addWidget(problem_);
  column->addWidget(buttons);
  resize(44 * fontMetrics().height(), 22 * fontMetrics().height());
}

void HostsDialog::addRow(const Host& host) {
  const int row = table_->rowCount();
  table_->insertRow(row);
  int column = 0;
  for (const QString& cell : {host.name, host.prefix, host.program}) {
    table_->setItem(row, column++, new QTableWidgetItem(cell));
  }
}

void HostsDialog::accept() {
  QList<Host> hosts;
  for (int row = 0; row < table_->rowCount(); ++row) {
    const auto cell = [&](int column) { return table_->item(row, column)->text().trimmed(); };
    const Host host{cell(0), cell(1), cell(2)};
    if (const QString problem = problemWith(host, hosts); !problem.isEmpty()) {
      problem_->setText(problem);
      table_->setCurrentCell(row, 0);
      return;
    }
    hosts << host;
  }
  saveHosts(hosts);
  QDialog::accept();
}

}  // namespace cagtp::ui
