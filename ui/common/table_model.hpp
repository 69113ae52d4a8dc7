#pragma once

#include <QAbstractTableModel>
#include <QColor>
#include <QStringList>
#include <vector>

class QTableView;

namespace cagtp::ui {

struct Table {
  struct Row {
    QStringList cells;  // a row of one cell is a heading
    QColor swatch;
    QString tip;
    bool operator==(const Row&) const = default;
  };

  QStringList columns;
  bool numeric = false;  // in every column but the first
  std::vector<Row> rows;
  QList<int> worded;  // columns of a numeric table that hold words all the same
  bool operator==(const Table&) const = default;
};

/// Read-only text. A table of the same shape replaces the last in place, so views keep their
/// scroll.
class TableModel : public QAbstractTableModel {
 public:
  using QAbstractTableModel::QAbstractTableModel;

  void setTable(Table table);
  [[nodiscard]] const Table& table() const { return table_; }

  [[nodiscard]] int rowCount(const QModelIndex& parent) const override;
  [[nodiscard]] int columnCount(const QModelIndex& parent) const override;
  [[nodiscard]] QVariant data(const QModelIndex& index, int role) const override;
  [[nodiscard]] QVariant headerData(int section, Qt::Orientation orientation,
                                    int role) const override;

 private:
  [[nodiscard]] QVariant alignment(int column) const;
  [[nodiscard]] QString setOff(const QString& words, int column) const;

  Table table_;
};

/// A view of the model in small type. Headings span their row, and text that is not numeric wraps.
QTableView* tableView(TableModel* model);

}  // namespace cagtp::ui
