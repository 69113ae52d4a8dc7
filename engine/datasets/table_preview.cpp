#include "engine/datasets/table_preview.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "engine/base/errors.hpp"
#include "engine/base/units.hpp"
#include "engine/data/table.hpp"
#include "engine/datasets/scatter.hpp"

namespace cagtp {
namespace {

constexpr std::size_t most_rows = 200;
constexpr std::size_t most_columns = 100;

std::string size_of(const data::Table& table) {
  return fmt::format("{} rows × {} features", units::count(table.rows),
                     units::count(table.columns));
}

trace::Dataset facts_of(const Dataset& dataset) {
  const data::Table& table = *dataset.table;
  trace::Dataset facts{
      .name = table.name,
      .facts = {{"Size", size_of(table)},
                {"Labels",
                 table.labels.empty()
                     ? "none"
                     : fmt::format("{} classes{}", units::count(table.classes.size()),
                                   table.label_name.empty() ? "" : ", from " + table.label_name)},
                {"Read as", table.format}}};
  if (dataset.test) {
    facts.facts.push_back(
        {"Test", fmt::format("{}, {} rows", dataset.test->name, units::count(dataset.test->rows))});
  }
  facts.kind = DatasetKind::table;
  facts.shape = {table.rows, table.columns};
  return facts;
}

/// The labels come first, so that they are seen in a wide table.
trace::Table first_rows(const data::Table& table, std::string title) {
  const std::size_t rows = std::min(table.rows, most_rows);
  const std::size_t columns = std::min(table.columns, most_columns);
  trace::Table shown{.title = std::move(title), .of_dataset = true};
  if (!table.labels.empty()) {
    shown.columns.push_back(table.label_name.empty() ? "Label" : table.label_name + " (label)");
  }
  for (std::size_t c = 0; c < columns; ++c) {
    shown.columns.push_back(table.column_names.empty() ? fmt::format("Feature {}", c + 1)
                                                       : table.column_names[c]);
  }
  for (std::size_t row = 0; row < rows; ++row) {
    auto& cells = shown.rows.emplace_back();
    if (!table.labels.empty()) {
      cells.push_back(table.classes[table.labels[row]]);
    }
    for (std::size_t c = 0; c < columns; ++c) {
      cells.push_back(fmt::format("{:.9g}", table.values[row * table.columns + c]));
    }
  }
  shown.note = rows == table.rows && columns == table.columns
                   ? fmt::format("All {} of {}.", size_of(table), table.name)
                   : fmt::format("The first {} × {} of the {} of {}.", rows, columns,
                                 size_of(table), table.name);
  for (const std::string& note : table.notes) {
    shown.note += ' ' + note;
  }
  return shown;
}

}  // namespace

void send_table_preview(const Dataset& dataset, trace::Sink& sink) {
  sink.send(facts_of(dataset));
  sink.send(first_rows(*dataset.table, "As read"));
  if (dataset.test) {
    sink.send(first_rows(*dataset.test, "Test, as read"));
  }
  try {
    const learning::ScatterPlot plot{learning::samples_of(dataset), dataset};
    sink.send(plot.event(dataset.table->name, {}, {}));
  } catch (const InputError& error) {
    // The rows above help to find the value that cannot be drawn.
    sink.send(trace::Notice{trace::Notice::Level::info, error.what()});
  }
}

}  // namespace cagtp
