#include <algorithm>
#include <numeric>

#include <fmt/core.h>

#include "engine/base/text.hpp"
#include "engine/base/units.hpp"
#include "engine/data/detail/column_choice.hpp"
#include "engine/data/detail/input_file.hpp"
#include "engine/data/detail/lines.hpp"
#include "engine/data/detail/table_builder.hpp"

namespace cagtp::data::detail {
namespace {

namespace fs = std::filesystem;

void split_row(std::string_view line, std::vector<std::string_view>& words) {
  split(trim(line.substr(0, line.find_first_of("#\x1A"))), words);
}

/// The 3 of "3:0.5".
std::optional<std::uint64_t> index_of(std::string_view word) {
  const std::size_t colon = word.find(':');
  return colon == std::string_view::npos ? std::nullopt
                                         : parse<std::uint64_t>(word.substr(0, colon));
}

bool is_pair(std::string_view word) {
  return word.starts_with("qid:") ||
         (index_of(word) && parse_number(word.substr(word.find(':') + 1)));
}

class LibsvmReader {
 public:
  explicit LibsvmReader(const fs::path& path) : path_(path), lines_(path) {}

  Table read(const TableChoices& choices) {
    drop_missing_ = choices.drop_missing;
    std::size_t titles = 0;
    std::pair<std::uint64_t, std::string> title;
    while (const auto line = lines_.next()) {
      split_row(*line, words_);
      if (words_.empty()) {
        continue;
      }
      if (!ends_.empty() || is_data()) {
        read_row();
      } else if (++titles == 1) {
        title = {lines_.number(), std::string{*line}};
      }
    }
    Table table = expand();
    table.omitted = std::move(omitted_);
    note_omitted_rows(path_, table);
    if (titles != 0) {
      table.notes.push_back(note_on_titles(titles, title.first, title.second));
    }
    labels_.finish(table);
    mark_unused(table, choices);
    return table;
  }

 private:
  /// A label alone is a row of zeros.
  [[nodiscard]] bool is_data() const {
    const auto pairs = static_cast<std::size_t>(std::ranges::count_if(words_, is_pair));
    return parse_number(words_[0])
               ? words_.size() == 1 ||
                     std::ranges::any_of(words_,
                                         [](auto word) { return index_of(word).has_value(); })
               : pairs * 2 >= words_.size();
  }

  /// Its indices must keep their meaning, so a column that is not wanted stays, as an unused one.
  void mark_unused(Table& table, const TableChoices& choices) const {
    FileColumns file{std::vector<std::size_t>(table.columns)};
    std::iota(file.used.begin(), file.used.end(), 0);
    Table described;
    ColumnChoice choice{path_,
                        file,
                        "none",
                        {.drop_columns = choices.follows ? "" : choices.drop_columns,
                         .keep_columns = choices.keep_columns,
                         .keep_all = choices.keep_all || choices.follows},
                        described};
    choice.features = file.used;
    table.unused = described.dropped;
    choice.mark_counters(table);
  }

  [[noreturn]] void refuse_word(std::string_view word, std::string_view rest) const {
    refuse(path_, fmt::format("has {} in row {}{}", excerpt(word), lines_.number(), rest));
  }

  void read_row() {
    if (drop_missing_ && std::ranges::any_of(words_, [](std::string_view word) {
          return is_missing(word.substr(word.find(':') + 1));
        })) {
      omitted_.push_back(static_cast<std::uint32_t>(ends_.size() + omitted_.size()));
      return;
    }
    if (is_pair(words_[0])) {
      refuse_word(words_[0], ", where its label belongs. Begin each row with a label.");
    }
    if (words_[0].find(',') != std::string_view::npos) {
      refuse_word(words_[0],
                  ", which is a multi-label: several classes of one sample. Give each row one "
                  "label.");
    }
    labels_.add(path_, words_[0]);
    const std::size_t first = indices_.size();
    for (const std::string_view word : std::span{words_}.subspan(1)) {
      if (word.starts_with("qid:")) {
        queries_ = true;
        continue;
      }
      const auto index = index_of(word);
      if (!index) {
        refuse_word(word, ". Write each value after its index, like 3:0.5.");
      }
      const std::string_view text = word.substr(word.find(':') + 1);
      const auto number = parse_number(text);
      if (!number && text.find(':') != std::string_view::npos) {
        refuse_word(word, ", where two LIBSVM values run together. Put a space between them.");
      }
      if (!number) {
        refuse_word(text, fmt::format(", column {}, which is not a number. {}", *index,
                                      is_missing(text) ? missing_remedy
                                                       : "Correct it, or remove that row."));
      }
      highest_ = std::max(highest_, *index);
      from_zero_ = from_zero_ || *index == 0;
      indices_.push_back(static_cast<std::uint32_t>(*index));
      numbers_.add(*number, text, lines_.number());
    }
    ends_.push_back(indices_.size());
    check_table_size(path_, ends_.size(), highest_);

    sorted_.assign(indices_.begin() + static_cast<std::ptrdiff_t>(first), indices_.end());
    std::ranges::sort(sorted_);
    if (const auto twice = std::ranges::adjacent_find(sorted_); twice != sorted_.end()) {
      refuse(path_, fmt::format("has index {} twice in row {}. Keep one of them.", *twice,
                                lines_.number()));
    }
  }

  Table expand() {
    const std::size_t base = from_zero_ ? 0 : 1;
    Table table{.rows = ends_.size(), .columns = highest_ + 1 - base, .format = "LIBSVM text"};
    if (indices_.empty()) {
      refuse(path_, "holds no values. Write each row like 1 3:0.5 7:2.");
    }
    constexpr std::size_t small = std::size_t{1} << 24;
    constexpr std::size_t sparsest = 1000;
    if (table.rows * table.columns > std::max(small, indices_.size() * sparsest)) {
      refuse(path_, fmt::format("has {} values in {} rows × {} columns. Tables are held with all "
                                "their zeros, so a large one needs a value in every {} places. "
                                "Use fewer features.",
                                units::count(indices_.size()), units::count(table.rows),
                                units::count(table.columns), units::count(sparsest)));
    }
    table.indices = {base, table.columns};
    table.values.resize(table.rows * table.columns);
    const std::vector<double> values = numbers_.finish(path_, ',');
    for (std::size_t row = 0, at = 0; row < table.rows; ++row) {
      for (; at < ends_[row]; ++at) {
        table.values[row * table.columns + indices_[at] - base] = values[at];
      }
    }
    if (from_zero_) {
      table.notes.emplace_back("Its indices count from 0.");
    }
    if (queries_) {
      table.notes.emplace_back("Its qid fields were left out.");
    }
    return table;
  }

  const fs::path& path_;
  Lines lines_;
  std::vector<std::string_view> words_;
  Labels labels_;
  Numbers numbers_;
  std::vector<std::uint32_t> indices_;
  std::vector<std::uint32_t> sorted_;
  std::vector<std::size_t> ends_;  // of each row, in `indices_`
  std::uint64_t highest_ = 0;
  bool from_zero_ = false;
  bool queries_ = false;
  bool drop_missing_ = false;
  std::vector<std::uint32_t> omitted_;
};

}  // namespace

bool looks_like_libsvm(std::span<const std::string> head) {
  std::size_t pairs = 0;
  std::size_t others = 0;
  std::vector<std::string_view> words;
  for (const std::string& line : head) {
    split_row(line, words);
    // Words of a title do not count against it, but a row of plain numbers does.
    const auto found = static_cast<std::size_t>(std::ranges::count_if(words, is_pair));
    if (found != 0 || (!words.empty() && words[0].find_first_of("0123456789") <= 1)) {
      pairs += found;
      others += words.size() - std::min(words.size(), found + 1);
      others += found == 0 && !parse_real(words[0]) ? 1 : 0;
    }
  }
  return pairs != 0 && pairs >= others;
}

Table read_libsvm(const fs::path& path, const TableChoices& choices) {
  return LibsvmReader(path).read(choices);
}

}  // namespace cagtp::data::detail
