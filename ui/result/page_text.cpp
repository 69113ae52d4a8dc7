#include "ui/result/page_text.hpp"

#include <cmath>

#include "engine/base/csv_cell.hpp"

namespace cagtp::ui {
namespace {

trace::Table tableOf(const trace::HeatMap& map) {
  trace::Table table{.columns = {map.row_label + " \\ " + map.column_label}};
  table.columns.insert(table.columns.end(), map.columns.begin(), map.columns.end());
  for (std::size_t at = 0; const std::string& name : map.rows) {
    std::vector<std::string>& row = table.rows.emplace_back(1, name);
    for (; row.size() <= map.columns.size() && at < map.values.size(); ++at) {
      row.push_back(
          std::isnan(map.values[at]) ? "" : QString::number(map.values[at], 'g', 15).toStdString());
    }
  }
  return table;
}

}  // namespace

std::string separatedText(const Page& page, char separator) {
  const auto* own = std::get_if<TablePtr>(&page.content);
  const auto* map = std::get_if<HeatMapPtr>(&page.content);
  if (own == nullptr && map == nullptr) {
    return {};
  }
  trace::Table table = own != nullptr ? **own : tableOf(**map);
  table.rows.insert(table.rows.begin(), table.columns);
  std::string lines;
  for (const std::vector<std::string>& row : table.rows) {
    for (const std::string& cell : row) {
      lines += csv_cell(cell) + (&cell == &row.back() ? '\n' : separator);
    }
  }
  return lines;
}

std::string csvOf(const std::vector<Page>& pages) {
  std::string lines;
  for (const Page& page : pages) {
    if (const std::string table = separatedText(page, ','); !table.empty()) {
      lines += csv_cell(page.title.toStdString()) + '\n' + table +
               (page.note.isEmpty() ? "" : csv_cell(page.note.toStdString()) + '\n') + '\n';
    }
  }
  return lines;
}

}  // namespace cagtp::ui
