#include "ui/common/table_model.hpp"

#include <QHeaderView>
#include <QTreeView>
#include <algorithm>
#include <utility>

#include "ui/common/text.hpp"

namespace cagtp::ui {

void TableModel::setTable(Table table) {
  if (table == table_) {
    return;
  }
  const auto width = [](const Table::Row& row) { return row.cells.size(); };
  if (table.columns == table_.columns && table.numeric == table_.numeric &&
      std::ranges::equal(table.rows, table_.rows, {}, width, width)) {
    table_ = std::move(table);
    emit dataChanged(index(0, 0), index(rowCount({}) - 1, columnCount({}) - 1));
    return;
  }
  beginResetModel();
  table_ = std::move(table);
  endResetModel();
}

int TableModel::rowCount(const QModelIndex& parent) const {
  return parent.isValid() ? 0 : static_cast<int>(table_.rows.size());
}

int TableModel::columnCount(const QModelIndex& parent) const {
  return parent.isValid() ? 0 : static_cast<int>(table_.columns.size());
}

QVariant TableModel::data(const QModelIndex& index, int role) const {
  if (!index.isValid()) {
    return {};
  }
  const Table::Row& row = table_.rows[static_cast<std::size_t>(index.row())];
  switch (role) {
    case Qt::DisplayRole:
      return row.cells.value(index.column()).simplified();
    case Qt::ToolTipRole:
      return plainTip(row.tip.isEmpty() ? row.cells.join(": ") : row.tip);
    case Qt::DecorationRole:
      return index.column() == 0 && row.swatch.isValid() ? row.swatch : QVariant{};
    case Qt::TextAlignmentRole:
      return alignment(index.column());
    case Qt::FontRole: {
      QFont bold;
      bold.setBold(true);
      return row.cells.size() == 1 ? bold : QVariant{};
    }
    default:
      return {};
  }
}

QVariant TableModel::headerData(int section, Qt::Orientation orientation, int role) const {
  if (orientation == Qt::Horizontal && role == Qt::DisplayRole) {
    return table_.columns.value(section);
  }
  return role == Qt::TextAlignmentRole ? alignment(section) : QVariant{};
}

QVariant TableModel::alignment(int column) const {
  return static_cast<int>(Qt::AlignVCenter |
                          (table_.numeric && column > 0 ? Qt::AlignRight : Qt::AlignLeft));
}

QTreeView* tableView(TableModel* model) {
  auto* view = new QTreeView;
  view->setModel(model);
  view->setRootIsDecorated(false);
  view->setSelectionMode(QAbstractItemView::NoSelection);
  view->setIconSize({9, 9});
  view->setMinimumHeight(60);
  view->header()->setSectionsMovable(false);
  view->header()->setMinimumSectionSize(30);
  QObject::connect(model, &QAbstractItemModel::modelReset, view, [view, model] {
    const Table& table = model->table();
    view->setHeaderHidden(!table.numeric);
    view->header()->setStretchLastSection(!table.numeric);
    view->header()->setSectionResizeMode(QHeaderView::ResizeToContents);
    if (table.numeric) {
      view->header()->setSectionResizeMode(0, QHeaderView::Stretch);
    }
    for (std::size_t row = 0; row < table.rows.size(); ++row) {
      view->setFirstColumnSpanned(static_cast<int>(row), {}, table.rows[row].cells.size() == 1);
    }
  });
  return view;
}

}  // namespace cagtp::ui
