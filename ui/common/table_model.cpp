#include "ui/common/table_model.hpp"

#include <QHeaderView>
#include <QTableView>
#include <algorithm>
#include <utility>

#include "ui/common/name_set.hpp"
#include "ui/common/text.hpp"
#include "ui/common/widgets.hpp"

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
      return setOff(row.cells.value(index.column()).simplified(), index.column());
    case Qt::ToolTipRole:
      return plainTip(row.tip.isEmpty() ? row.cells.join(": ") : row.tip);
    case Qt::DecorationRole:
      return index.column() == 0 && row.swatch.isValid() ? row.swatch : QVariant{};
    case Qt::TextAlignmentRole:
      return alignment(index.column());
    case Qt::FontRole: {
      QFont bold;
      bold.setBold(true);
      return row.cells.size() == 1 && table_.columns.size() > 1 ? bold : QVariant{};
    }
    default:
      return {};
  }
}

QVariant TableModel::headerData(int section, Qt::Orientation orientation, int role) const {
  if (orientation == Qt::Horizontal && role == Qt::DisplayRole) {
    return setOff(table_.columns.value(section), section);
  }
  return role == Qt::TextAlignmentRole ? alignment(section) : QVariant{};
}

QVariant TableModel::alignment(int column) const {
  const bool numeric = table_.numeric && column > 0 && !table_.worded.contains(column);
  return static_cast<int>(Qt::AlignVCenter | (numeric ? Qt::AlignRight : Qt::AlignLeft));
}

/// Words begin where the figures of the column before them end, and would touch them.
QString TableModel::setOff(const QString& words, int column) const {
  return column > 0 && table_.worded.contains(column) ? QChar{0x2003} + words : words;
}

QTableView* tableView(TableModel* model) {
  auto* view = new QTableView;
  view->setModel(model);
  shortenNamesIn(*view);
  view->setFont(smallFont(*view));
  view->setShowGrid(false);
  view->setSelectionMode(QAbstractItemView::NoSelection);
  view->setTabKeyNavigation(false);
  view->setVerticalScrollMode(QAbstractItemView::ScrollPerPixel);
  view->setIconSize({9, 9});
  view->setMinimumHeight(60);
  view->verticalHeader()->hide();
  view->verticalHeader()->setMinimumSectionSize(1);
  view->verticalHeader()->setDefaultSectionSize(view->fontMetrics().height() + 5);
  QHeaderView* header = view->horizontalHeader();
  header->setFont(view->font());
  header->setMinimumSectionSize(30);
  header->setSectionsClickable(false);
  QObject::connect(model, &QAbstractItemModel::modelReset, view, [view, header, model] {
    const Table& table = model->table();
    view->setWordWrap(!table.numeric);
    view->verticalHeader()->setSectionResizeMode(table.numeric ? QHeaderView::Fixed
                                                               : QHeaderView::ResizeToContents);
    header->setVisible(table.numeric);
    header->setSectionResizeMode(table.numeric ? QHeaderView::ResizeToContents
                                               : QHeaderView::Stretch);
    if (table.numeric) {
      header->setSectionResizeMode(0, QHeaderView::Stretch);
    } else if (table.columns.size() == 2) {
      // Names are short, and values may be sentences.
      header->setSectionResizeMode(0, QHeaderView::Fixed);
      header->resizeSection(0, 8 * view->fontMetrics().height());
    }
    view->clearSpans();
    for (std::size_t row = 0; row < table.rows.size(); ++row) {
      if (table.rows[row].cells.size() == 1 && table.columns.size() > 1) {
        view->setSpan(static_cast<int>(row), 0, 1, model->columnCount({}));
      }
    }
  });
  return view;
}

}  // namespace cagtp::ui
