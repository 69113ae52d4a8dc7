#pragma once

#include <QBoxLayout>
#include <QTableView>

#include "ui/common/run_text.hpp"
#include "ui/common/table_model.hpp"
#include "ui/common/widgets.hpp"

namespace cagtp::ui {

inline constexpr std::size_t mostRowsOfCategory = 60;
inline constexpr std::size_t longestTip = 600;

inline QVBoxLayout* columnOf(QWidget* page) {
  auto* column = new QVBoxLayout(page);
  column->setContentsMargins({});
  column->setSpacing(3);
  return column;
}

inline QTableView* smallTable(TableModel& model, const QWidget& page, const char* name) {
  QTableView* view = tableView(&model);
  view->setObjectName(name);
  view->setMinimumHeight(3 * page.fontMetrics().height());
  return view;
}

/// Adds a heading and the first rows of each category. Returns the item of each row, or null.
template <class Item>
std::vector<const Item*> addByCategory(Table& table, const std::vector<Item>& items,
                                       const auto& rowOf) {
  std::vector<const Item*> shown(table.rows.size());
  const auto add = [&](Table::Row row, const Item* item) {
    table.rows.push_back(std::move(row));
    shown.push_back(item);
  };
  for (auto first = items.begin(); first != items.end();) {
    const auto end = std::find_if(
        first, items.end(), [&](const Item& item) { return item.category != first->category; });
    const auto count = static_cast<std::size_t>(end - first);
    const QString cut =
        count > mostRowsOfCategory
            ? QString{", the first %1 of %2"}.arg(mostRowsOfCategory).arg(countText(count))
            : "";
    add({{trace::category_title(first->category) + cut}}, nullptr);
    for (const Item& item : std::span{first, end}.first(std::min(count, mostRowsOfCategory))) {
      Table::Row row = rowOf(item);
      row.cells.prepend(fullNameText(item.name));
      row.tip = text(trace::short_name(item.name, longestTip)) + row.tip;
      add(std::move(row), &item);
    }
    first = end;
  }
  return shown;
}

}  // namespace cagtp::ui
