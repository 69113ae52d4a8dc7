#include "engine/data/detail/lines.hpp"

#include <algorithm>

#include <fmt/core.h>
#include <zlib.h>

#include "engine/base/units.hpp"
#include "engine/data/detail/foreign.hpp"
#include "engine/data/detail/input_file.hpp"

namespace cagtp::data::detail {

Lines::Lines(std::filesystem::path path) : path_(std::move(path)), file_(nullptr, gzclose) {
  const InputFile readable(path_);
  file_.reset(gzopen(path_.c_str(), "rb"));
  if (!file_) {
    refuse(path_, "cannot be opened. Check the path.");
  }
  fill();
  if (const std::string_view foreign = foreign_format(buffer_); !foreign.empty()) {
    refuse(path_, foreign);
  }
  constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
  consumed_ = buffer_.starts_with(byte_order_mark) ? byte_order_mark.size() : 0;
}

/// Returns whether there was more to read.
bool Lines::fill() {
  constexpr unsigned block = 1U << 16;
  buffer_.erase(0, consumed_);
  consumed_ = 0;
  const std::size_t kept = buffer_.size();
  if (kept > max_line_bytes) {
    refuse(path_, fmt::format("has more than {} on line {}. Check that it is a text file.",
                              units::bytes(max_line_bytes), units::count(number_ + 1)));
  }
  buffer_.resize(kept + block);
  const int count = gzread(file_.get(), &buffer_[kept], block);
  int error = Z_OK;
  gzerror(file_.get(), &error);
  if (error != Z_OK) {
    refuse(path_, error == Z_BUF_ERROR
                      ? "is cut: its gzip data ends early. The copy may be incomplete."
                  : error == Z_DATA_ERROR ? "holds damaged gzip data. Copy it again."
                                          : "cannot be read to its end. Check the disk.");
  }
  buffer_.resize(kept + static_cast<std::size_t>(count));
  return count > 0;
}

std::optional<std::string_view> Lines::next() {
  if (after_return_ && (consumed_ < buffer_.size() || fill()) && buffer_[consumed_] == '\n') {
    ++consumed_;
  }
  std::size_t length = 0;
  do {
    const std::string_view rest = std::string_view(buffer_).substr(consumed_);
    length = static_cast<std::size_t>(
        std::ranges::find_if(rest, [](char c) { return c == '\n' || c == '\r'; }) - rest.begin());
  } while (consumed_ + length == buffer_.size() && fill());
  if (consumed_ == buffer_.size()) {
    return std::nullopt;
  }
  const std::string_view line = std::string_view(buffer_).substr(consumed_, length);
  after_return_ = buffer_[consumed_ + length] == '\r';
  consumed_ = std::min(consumed_ + length + 1, buffer_.size());
  ++number_;
  return line;
}

}  // namespace cagtp::data::detail
