#pragma once

#include <QDialog>

#include "ui/link/hosts.hpp"

class QLabel;
class QTableWidget;

namespace cagtp::ui {

/// Asks for a path on the host, which no file dialog can show. Empty if the user cancels.
QString askPathOnHost(QWidget* parent, const QString& host, const QString& what);

/// Edits the saved hosts, and saves them when it is accepted.
class HostsDialog : public QDialog {
  Q_OBJECT

 public:
  explicit HostsDialog(QWidget* parent);
  void accept() override;

 private:
  void addRow(const Host& host);

  QTableWidget* table_;
  QLabel* problem_;
};

}  // namespace cagtp::ui
