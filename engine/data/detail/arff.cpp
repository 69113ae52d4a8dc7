#include <algorithm>

#include <fmt/core.h>

#include "engine/base/text.hpp"
#include "engine/data/detail/input_file.hpp"
#include "engine/data/detail/layout.hpp"
#include "engine/data/detail/table_builder.hpp"

/// Weka's format: @relation, an @attribute for each column, @data, and rows with commas.
namespace cagtp::data::detail {
namespace {

namespace fs = std::filesystem;

/// Takes the first word, which may be in quotes, off the text.
std::string_view take_word(std::string_view& text) {
  text = trim(text);
  const bool quoted = text.starts_with('\'') || text.starts_with('"');
  const std::size_t end = quoted ? text.find(text[0], 1) : text.find_first_of(" \t{");
  const std::string_view word = text.substr(0, end).substr(quoted ? 1 : 0);
  text.remove_prefix(end == text.npos ? text.size() : end + (quoted ? 1 : 0));
  return word;
}

class ArffReader {
 public:
  explicit ArffReader(const fs::path& path) : path_{path}, lines_{path} {}

  Table read(std::string_view label, const TableChoices& choices) {
    Table table = read_rows(path_, read_header(), ',', label, choices, [&] { return next_row(); });
    table.format = "ARFF";
    return table;
  }

 private:
  /// Passes over comments and blank lines.
  std::optional<std::string_view> next_line() {
    while (const auto line = lines_.next()) {
      if (const std::string_view text = trim(*line);
          !text.empty() && text[0] != '%' && text != "\x1A") {
        return text;
      }
    }
    return std::nullopt;
  }

  /// Either kind of quote may enclose a cell, and tabs may stand for commas.
  const Record* cells_of(std::string_view line) {
    std::string text{line};
    if (text.find(',') == text.npos) {
      std::ranges::replace(text, '\t', ',');
    }
    Splitter& splitter = text.find('\'') < text.find('"') ? single_quotes_ : double_quotes_;
    const Record* row = splitter.feed(text, lines_.number());
    if (splitter.open_since() != 0) {
      refuse(path_,
             fmt::format("opens a quote in row {} and does not close it. Close or remove it.",
                         lines_.number()));
    }
    return row;
  }

  Layout::Column column_of(std::string_view type) {
    if (type.starts_with('{')) {
      const Record* values = cells_of(type.substr(0, type.rfind('}')).substr(1));
      const auto is_numeric = [](const std::string& cell) {
        return parse_number(cell).has_value();
      };
      return values != nullptr && std::ranges::all_of(values->cells, is_numeric)
                 ? Layout::Column::numbers
                 : Layout::Column::text;
    }
    const std::string word = lowercase(take_word(type));
    if (word == "relational") {
      refuse(path_,
             "is ARFF with a relational attribute. Save a table with a row for each sample.");
    }
    return word == "string" || word == "date" ? Layout::Column::text : Layout::Column::numbers;
  }

  Layout read_header() {
    Layout layout;
    while (auto line = next_line()) {
      const std::string keyword = lowercase(take_word(*line));
      if (keyword == "@data") {
        return layout;
      }
      if (keyword == "@attribute") {
        layout.names.emplace_back(take_word(*line));
        layout.columns.push_back(column_of(trim(*line)));
        check_table_size(path_, 0, layout.names.size());
      }
    }
    refuse(path_, "is ARFF without a line @data. The copy may be incomplete.");
  }

  const Record* next_row() {
    while (const auto line = next_line()) {
      if (line->starts_with('{')) {
        refuse(path_,
               "is sparse ARFF, and only dense ARFF is read. Save it as that, or as LIBSVM "
               "text.");
      }
      if (const Record* row = cells_of(*line)) {
        return row;
      }
    }
    return nullptr;
  }

  const fs::path& path_;
  Lines lines_;
  Splitter single_quotes_{',', '\''};
  Splitter double_quotes_{','};
};

}  // namespace

bool looks_like_arff(const fs::path& path) {
  Lines lines{path};
  while (const auto line = lines.next()) {
    if (std::string_view text = trim(*line); !text.empty() && text[0] != '%') {
      return lowercase(take_word(text)) == "@relation";
    }
  }
  return false;
}

Table read_arff(const fs::path& path, std::string_view label, const TableChoices& choices) {
  return ArffReader{path}.read(label, choices);
}

}  // namespace cagtp::data::detail
