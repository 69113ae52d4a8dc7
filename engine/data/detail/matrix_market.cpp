#include "engine/data/detail/matrix_market.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include <fmt/format.h>

#include "engine/base/errors.hpp"
#include "engine/base/text.hpp"
#include "engine/base/units.hpp"
#include "engine/data/detail/array.hpp"
#include "engine/data/detail/input_file.hpp"
#include "engine/data/detail/lines.hpp"
#include "engine/data/detail/sparse.hpp"
#include "engine/data/detail/words.hpp"

namespace cagtp::data::detail {
namespace {

constexpr std::string_view example = "\"%%MatrixMarket matrix coordinate real general\"";

enum class Symmetry : std::uint8_t { general, symmetric, skew };

class MatrixMarketReader {
 public:
  /// With `commented_size`, the last comment above the entries is taken for the size line.
  MatrixMarketReader(const std::filesystem::path& path, bool commented_size)
      : path_(path), lines_(path), commented_size_(commented_size) {}

  /// After a failure: whether the last comment above the entries looks like a size line.
  [[nodiscard]] bool has_commented_size() const {
    std::vector<std::string_view> words;
    split(last_comment_, words);
    return words.size() == 3 && std::ranges::all_of(words, [](std::string_view word) {
             return parse<std::uint64_t>(word).has_value();
           });
  }

  Matrix read() {
    read_banner();
    read_size();
    std::uint64_t found = 0;
    for (; next_line(); ++found) {
      if (found < promised_) {
        entries_.push_back(array_ ? array_entry() : coordinate_entry());
      }
    }
    if (found != promised_) {
      refuse(path_,
             fmt::format(
                 "holds {} {}, but its size line promises {}. {}", units::count(found),
                 found == 1 ? "entry" : "entries", units::count(promised_),
                 found < promised_ ? "The copy may be incomplete." : "Correct the size line."));
    }
    if (symmetry_ != Symmetry::general) {
      check_one_triangle();
      mirror();
    }
    return from_entries(rows_, columns_, std::move(entries_));
  }

 private:
  [[noreturn]] void refuse_line(std::string_view rest) const {
    refuse(path_, fmt::format("has {} on line {}{}", excerpt(line_), lines_.number(), rest));
  }

  /// Skips comments and blank lines. False at the end of the file.
  bool next_line() {
    if (std::exchange(line_pending_, false)) {
      split(line_.substr(0, line_.find('%')), words_);
      return true;
    }
    while (const auto line = lines_.next()) {
      line_ = *line;
      split(line_.substr(0, line_.find('%')), words_);
      if (!words_.empty()) {
        past_comments_ = true;
        return true;
      }
      if (!past_comments_ && line_.starts_with('%')) {
        last_comment_ = line_.substr(1);
      }
    }
    return false;
  }

  [[nodiscard]] std::string_view one_of(std::size_t word, std::string_view what,
                                        std::initializer_list<std::string_view> choices) const {
    const auto* found = std::ranges::find(choices, words_[word]);
    if (found == choices.end()) {
      refuse(path_, fmt::format("names the {} {} in its banner. Use one of: {}.", what,
                                excerpt(words_[word]), fmt::join(choices, ", ")));
    }
    return *found;
  }

  void read_banner() {
    std::string banner;
    while (words_.empty()) {
      const auto line = lines_.next();
      if (!line) {
        refuse(path_, "is blank. The copy may be incomplete.");
      }
      line_ = *line;
      banner = lowercase(line_);
      split(banner, words_);
    }
    if (words_[0] != "%%matrixmarket" && words_[0] != "%matrixmarket") {
      refuse_foreign();
    }
    if (words_.size() != 5 || words_[1] != "matrix") {
      refuse_line(fmt::format(". Write the banner like {}.", example));
    }
    if (words_[3] == "complex") {
      refuse(
          path_,
          "holds a complex matrix, and only real ones are read. Save its real part or magnitude.");
    }
    array_ = one_of(2, "format", {"coordinate", "array"}) == "array";
    pattern_ =
        one_of(3, "field", {"real", "double", "float", "integer", "unsigned-integer", "pattern"}) ==
        "pattern";
    const auto symmetry =
        one_of(4, "symmetry", {"general", "symmetric", "skew-symmetric", "hermitian"});
    symmetry_ = symmetry == "general"          ? Symmetry::general
                : symmetry == "skew-symmetric" ? Symmetry::skew
                                               : Symmetry::symmetric;
    if (array_ && pattern_) {
      refuse(path_,
             "is both an array and a pattern, which the format rules out. Correct its banner.");
    }
  }

  [[noreturn]] void refuse_foreign() const {
    // The SuiteSparse collection hands out its matrices as .tar.gz.
    if (constexpr std::size_t tar_magic = 257; line_.find("ustar") == tar_magic) {
      refuse(path_, "is a tar archive. Unpack it, and open the .mtx file inside.");
    }
    if (line_.starts_with("\xFF\xFE") || line_.starts_with("\xFE\xFF")) {
      refuse(path_, "is UTF-16 text. Save it as ASCII or UTF-8.");
    }
    refuse_line(
        fmt::format(", where Matrix Market has a banner like {}. Add one, or use a .npy file (or, "
                    "for a scene, .mat).",
                    example));
  }

  void read_size() {
    if (!next_line()) {
      refuse(path_, "ends before its size line. The copy may be incomplete.");
    }
    if (commented_size_) {
      split(last_comment_, words_);
      line_pending_ = true;
    }
    expect_words(array_ ? 2 : 3, array_ ? "the numbers of rows and columns"
                                        : "the numbers of rows, columns and entries");
    rows_ = whole(0);
    columns_ = whole(1);
    promised_ = array_ ? product(std::array{rows_, columns_}) : whole(2);
    check_matrix_size(path_, rows_, columns_, promised_);
    if (symmetry_ == Symmetry::general) {
      return;
    }
    if (rows_ != columns_) {
      refuse(path_, fmt::format("is {} × {}, but only a square matrix can be symmetric. Correct "
                                "its size line or its banner.",
                                rows_, columns_));
    }
    if (array_) {
      next_row_ = first_row(0);
      promised_ = (rows_ - next_row_) * (rows_ - next_row_ + 1) / 2;
    }
  }

  void expect_words(std::size_t count, std::string_view what) const {
    if (words_.size() != count) {
      refuse_line(fmt::format(". It should hold {}, with nothing else but spaces.", what));
    }
  }

  [[nodiscard]] double real(std::size_t word) const {
    const auto value = parse_real(words_[word]);
    if (!value) {
      refuse_line(fmt::format(", and {} is not a number. Write numbers like -1234.5 or 1.5e-3.",
                              excerpt(words_[word])));
    }
    return *value;
  }

  [[nodiscard]] std::uint64_t whole(std::size_t word) const {
    if (const auto plain = parse<std::uint64_t>(words_[word])) {
      return *plain;
    }
    // numpy.savetxt and MATLAB's `save -ascii` write indices as reals.
    const double value = real(word);
    if (value != std::floor(value) || value < 0 || value >= 0x1p64) {
      refuse_line(fmt::format(", and {} is not a size or an index. Use a whole number.",
                              excerpt(words_[word])));
    }
    return static_cast<std::uint64_t>(value);
  }

  Entry coordinate_entry() {
    expect_words(pattern_ ? 2 : 3, pattern_ ? "a row and a column" : "a row, a column and a value");
    const std::uint64_t row = whole(0);
    const std::uint64_t column = whole(1);
    if (row == 0 || column == 0 || row > rows_ || column > columns_) {
      refuse_line(
          fmt::format(", which is outside its {} × {} matrix. Count rows and columns from 1.",
                      rows_, columns_));
    }
    const double value = pattern_ ? 1 : real(2);
    if (symmetry_ == Symmetry::skew && row == column && value != 0) {
      refuse_line(
          ", but a skew-symmetric matrix has a zero diagonal. Correct the entry or the banner.");
    }
    return {static_cast<std::uint32_t>(row - 1), static_cast<std::uint32_t>(column - 1), value};
  }

  /// An array runs down the columns, and a symmetric one leaves out what mirroring gives.
  [[nodiscard]] std::uint32_t first_row(std::uint32_t column) const {
    return symmetry_ == Symmetry::general ? 0 : column + (symmetry_ == Symmetry::skew ? 1 : 0);
  }

  Entry array_entry() {
    expect_words(1, "one value");
    const Entry entry{next_row_, next_column_, real(0)};
    if (++next_row_ == rows_) {
      next_row_ = first_row(++next_column_);
    }
    return entry;
  }

  /// Either triangle may hold an entry. In both, mirroring would double it.
  void check_one_triangle() const {
    std::vector<std::pair<std::uint32_t, std::uint32_t>> above;
    for (const Entry& entry : entries_) {
      if (entry.row < entry.column) {
        above.emplace_back(entry.column, entry.row);
      }
    }
    std::ranges::sort(above);
    for (const Entry& entry : entries_) {
      if (std::ranges::binary_search(above, std::pair{entry.row, entry.column})) {
        refuse(
            path_,
            fmt::format("gives both ({0}, {1}) and ({1}, {0}), but its banner says that one "
                        "mirrors the other. Keep one triangle, or write \"general\" in the banner.",
                        entry.row + 1, entry.column + 1));
      }
    }
  }

  void mirror() {
    const std::size_t stored = entries_.size();
    const std::size_t all =
        stored + static_cast<std::size_t>(std::ranges::count_if(
                     entries_, [](const Entry& entry) { return entry.row != entry.column; }));
    check_matrix_size(path_, rows_, columns_, all);
    entries_.reserve(all);
    for (std::size_t i = 0; i < stored; ++i) {
      if (const auto [row, column, value] = entries_[i]; row != column) {
        entries_.push_back({column, row, symmetry_ == Symmetry::skew ? -value : value});
      }
    }
    for (std::uint32_t i = 0; array_ && symmetry_ == Symmetry::skew && i < rows_; ++i) {
      entries_.push_back({i, i, 0});
    }
  }

  const std::filesystem::path& path_;
  Lines lines_;
  bool commented_size_;
  std::string last_comment_;  // above the first line of numbers
  bool past_comments_ = false;
  bool line_pending_ = false;  // `line_` is yet to be used
  std::string_view line_;
  std::vector<std::string_view> words_;
  bool array_ = false;
  bool pattern_ = false;
  Symmetry symmetry_ = Symmetry::general;
  std::size_t rows_ = 0;
  std::size_t columns_ = 0;
  std::uint64_t promised_ = 0;
  std::uint32_t next_row_ = 0;  // of an array
  std::uint32_t next_column_ = 0;
  std::vector<Entry> entries_;  // grows with what is read, never with what is promised
};

}  // namespace

Matrix read_matrix_market(const std::filesystem::path& path) {
  MatrixMarketReader reader{path, false};
  try {
    return reader.read();
  } catch (const InputError& error) {
    if (!reader.has_commented_size()) {
      throw;
    }
    // The Network Repository writes its size line as a comment. The entries must bear it out.
    try {
      return MatrixMarketReader{path, true}.read();
    } catch (const InputError&) {
      throw InputError{fmt::format(
          "{} The comment above its entries does not give their size either.", error.what())};
    }
  }
}

}  // namespace cagtp::data::detail
