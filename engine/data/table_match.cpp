#include <algorithm>
#include <numeric>

#include <fmt/core.h>

#include "engine/data/detail/input_file.hpp"
#include "engine/data/detail/names.hpp"
#include "engine/data/detail/table_builder.hpp"
#include "engine/data/detail/words.hpp"
#include "engine/data/table.hpp"

namespace cagtp::data {
namespace {

/// For each new column, the old one that it comes from. One that has none holds zeros.
using Sources = std::vector<std::optional<std::size_t>>;

void rearrange(Table& table, const Sources& sources) {
  detail::check_table_size(table.name, table.rows, sources.size());
  std::vector<double> values(table.rows * sources.size());
  for (std::size_t row = 0; row < table.rows; ++row) {
    for (std::size_t c = 0; c < sources.size(); ++c) {
      if (const auto source = sources[c]) {
        values[row * sources.size() + c] = table.values[row * table.columns + *source];
      }
    }
  }
  table.values = std::move(values);
  table.columns = sources.size();
}

/// A LIBSVM file does not show the columns at either end that are zero in all its rows.
void pad(Table& table, std::size_t before, std::size_t columns) {
  if (columns != table.columns) {
    Sources sources(columns);
    std::iota(sources.begin() + static_cast<std::ptrdiff_t>(before),
              sources.begin() + static_cast<std::ptrdiff_t>(before + table.columns), 0);
    rearrange(table, sources);
  }
}

bool is_mostly_filled(const Table& table, std::size_t column) {
  std::size_t filled = 0;
  for (std::size_t row = 0; row < table.rows; ++row) {
    filled += table.values[row * table.columns + column] != 0 ? 1 : 0;
  }
  return 2 * filled > table.rows;
}

[[noreturn]] void refuse_count(const Table& table, const Columns& training) {
  detail::refuse(table.name,
                 fmt::format("has {} features beside its labels, but {} has {}. Give both the same "
                             "columns{}.",
                             table.columns, training.source, training.count,
                             table.columns + 1 == training.count && !table.labels.empty()
                                 ? "; without a label column, set label to none"
                                 : ""));
}

std::size_t follow_indices(Table& table, std::size_t first, const Columns& training) {
  std::size_t theirs = training.first_index.value_or(first);
  // Under one numbering, an index that most rows have would not be absent from all the others.
  if (theirs != first && table.columns == training.count &&
      is_mostly_filled(table, first == 0 ? 0 : table.columns - 1)) {
    table.notes.push_back(fmt::format("Its index {} is taken for index {} of {}, and so on.", first,
                                      theirs, training.source));
    theirs = first;
  }
  const std::size_t lowest = std::min(first, theirs);
  const std::size_t columns = std::max(first + table.columns, theirs + training.count) - lowest;
  if (!training.first_index && columns > training.count) {
    refuse_count(table, training);
  }
  pad(table, first - lowest, columns);
  const std::size_t before = theirs - lowest;
  table.indices = {training.first_index.value_or(first) - before, columns};
  return before;
}

void follow_names(Table& table, const Columns& training) {
  const Sources sources = detail::match_names(training.names, table.column_names);
  std::vector<std::string> lacking;
  for (std::size_t f = 0; f < sources.size(); ++f) {
    if (!sources[f] && !std::ranges::binary_search(training.unused, f)) {
      lacking.push_back(training.names[f]);
    }
  }
  if (!lacking.empty()) {
    detail::refuse(table.name,
                   fmt::format("lacks {} {} of {}. Add what is missing, or correct the header.",
                               lacking.size() == 1 ? "the column" : "the columns",
                               detail::some_names(lacking), training.source));
  }
  rearrange(table, sources);
}

void share_classes(Table& training, Table& test) {
  detail::Labels both;
  for (const Table* table : {&training, &test}) {
    for (const std::string& name : table->classes) {
      both.add(test.name, name);
    }
  }
  Table merged;
  both.finish(merged);
  const std::size_t known = training.classes.size();
  if (known != 0 && merged.classes.size() > known) {
    test.notes.push_back(
        fmt::format("{} of its classes {} no row in {}.", merged.classes.size() - known,
                    merged.classes.size() == known + 1 ? "has" : "have", training.name));
  }
  for (std::uint32_t& label : training.labels) {
    label = merged.labels[label];
  }
  for (std::uint32_t& label : test.labels) {
    label = merged.labels[known + label];
  }
  training.classes = test.classes = merged.classes;
}

}  // namespace

Columns columns_of(const Table& table) {
  return {table.name,         table.columns,
          table.column_names, table.unused,
          table.label_name,   table.width,
          table.dropped,      table.indices ? std::optional{table.indices->first} : std::nullopt};
}

std::size_t follow(Table& table, const Columns& training) {
  std::size_t before = 0;
  if (detail::are_comparable(training.names, table.column_names)) {
    follow_names(table, training);
  } else if (!training.unused.empty() && !(table.indices && training.first_index) &&
             table.columns + training.unused.size() == training.count) {
    Sources sources(training.count);
    for (std::size_t f = 0, next = 0; f < training.count; ++f) {
      if (!std::ranges::binary_search(training.unused, f)) {
        sources[f] = next++;
      }
    }
    rearrange(table, sources);
  } else if (table.indices) {
    before = follow_indices(table, table.indices->first, training);
  } else if (training.first_index ? table.columns < training.count
                                  : table.columns != training.count) {
    refuse_count(table, training);
  }
  if (!training.names.empty() && table.column_names.empty() && !table.indices) {
    table.notes.push_back(
        fmt::format("It has no header, so its columns are taken to be in the order of {}: {}.",
                    training.source, detail::some_names(training.names)));
  }
  if (!training.names.empty() || table.column_names.size() != table.columns) {
    table.column_names = training.names;
  }
  table.unused = training.unused;
  std::ranges::for_each(table.unused, [&](std::size_t& f) { f += before; });
  return before;
}

void match_tables(Table& training, Table& test) {
  const std::size_t before = follow(test, columns_of(training));
  if (training.indices) {
    pad(training, before, test.columns);
    training.indices->first -= before;
    training.unused = test.unused;
  }
  share_classes(training, test);
}

}  // namespace cagtp::data
