#include "engine/data/detail/records.hpp"

#include <algorithm>
#include <new>

#include <csv.h>
#include <fmt/core.h>

#include "engine/base/units.hpp"
#include "engine/data/detail/input_file.hpp"
#include "engine/data/detail/words.hpp"

namespace cagtp::data::detail {

std::vector<std::string> read_head(const std::filesystem::path& path) {
  constexpr std::size_t most_lines = 200;
  constexpr std::size_t fewest_lines = 8;
  Lines lines(path);
  std::vector<std::string> head;
  std::size_t bytes = 0;
  while (head.size() < most_lines &&
         (head.size() < fewest_lines || bytes < Lines::max_line_bytes)) {
    const auto line = lines.next();
    if (!line) {
      break;
    }
    if (line->find('\0') != std::string_view::npos) {
      refuse(path, "is not plain text: it is binary, or UTF-16. Save the table as CSV in UTF-8.");
    }
    if (line->find_first_not_of(" \t,;\x1A") != std::string_view::npos) {
      bytes += head.emplace_back(*line).size();
    }
  }
  if (head.empty()) {
    refuse(path, "is blank. The copy may be incomplete.");
  }
  return head;
}

Splitter::Splitter(char separator, char quote)
    : parser_(std::make_unique<csv_parser>()), separator_(separator) {
  csv_init(parser_.get(), CSV_REPALL_NL | CSV_EMPTY_IS_NULL);
  csv_set_delim(parser_.get(), static_cast<unsigned char>(separator));
  csv_set_quote(parser_.get(), static_cast<unsigned char>(quote));
  csv_set_blk_size(parser_.get(), std::size_t{1} << 16);
}

Splitter::~Splitter() { csv_free(parser_.get()); }

const Record* Splitter::feed(std::string_view line, std::uint64_t number) {
  if (!open_) {
    record_.cells.clear();
    record_.line = number;
    bytes_ = 0;
    open_ = true;
  }
  // DOS ends a file with this character.
  line.remove_suffix(line.ends_with('\x1A') ? 1 : 0);
  line_.assign(line).push_back('\n');
  bytes_ += line_.size();
  if (separator_ == ' ') {
    std::ranges::replace(line_, '\t', ' ');
  }
  const auto on_cell = [](void* text, std::size_t size, void* self) {
    auto& splitter = *static_cast<Splitter*>(self);
    if (splitter.record_.cells.size() > max_cells) {
      return;
    }
    if (text != nullptr) {
      splitter.record_.cells.emplace_back(trim({static_cast<const char*>(text), size}));
    } else if (splitter.separator_ != ' ') {
      splitter.record_.cells.emplace_back();
    }
  };
  const auto on_row = [](int /*ending*/, void* self) {
    static_cast<Splitter*>(self)->open_ = false;
  };
  if (csv_parse(parser_.get(), line_.data(), line_.size(), on_cell, on_row, this) != line_.size()) {
    throw std::bad_alloc{};
  }
  if (open_) {
    return nullptr;
  }
  record_.stored = record_.cells.size();
  while (record_.stored <= max_cells && !record_.cells.empty() && record_.cells.back().empty()) {
    record_.cells.pop_back();
  }
  return record_.cells.empty() ? nullptr : &record_;
}

const Record* Records::next() {
  while (const auto line = lines_.next()) {
    if (const Record* record = splitter_.feed(*line, lines_.number())) {
      if (record->stored > Splitter::max_cells) {
        refuse(path_,
               fmt::format(
                   "has more than {} cells in row {}, which is the limit. Save the table as .npy.",
                   units::count(Splitter::max_cells), record->line));
      }
      return record;
    }
    if (splitter_.open_bytes() > Lines::max_line_bytes && splitter_.open_since() != 0) {
      break;
    }
  }
  if (splitter_.open_since() != 0) {
    refuse(path_, fmt::format("opens a quote in row {} and does not close it. Close or remove it.",
                              splitter_.open_since()));
  }
  return nullptr;
}

}  // namespace cagtp::data::detail
