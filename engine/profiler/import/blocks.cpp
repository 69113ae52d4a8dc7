#include "engine/profiler/import/blocks.hpp"

#include <algorithm>
#include <cerrno>
#include <system_error>
#include <utility>

#include <zlib.h>

#include "engine/trace/detail/reading.hpp"

namespace cagtp::trace::detail {

Blocks::Blocks(std::filesystem::path path)
    : path_(std::move(path)), file_(gzopen(path_.c_str(), "rbe"), gzclose) {
  if (!file_) {
    refuse_by_errno();
  }
  gzbuffer(file_.get(), 1U << 16);
  std::error_code unknown;
  size_ = static_cast<double>(std::filesystem::file_size(path_, unknown));
  first_ = read();
}

std::string_view Blocks::next() { return first_.empty() ? read() : std::exchange(first_, {}); }

double Blocks::share_read() const {
  return std::clamp(static_cast<double>(gzoffset(file_.get())) / size_, 0.0, 1.0);
}

bool Blocks::cut() const { return error_ == Z_BUF_ERROR; }

void Blocks::refuse_by_errno() const {
  throw unreadable(path_, std::generic_category().message(errno) + ". Check the path.");
}

std::string_view Blocks::read() {
  const int size = gzread(file_.get(), block_.data(), static_cast<unsigned>(block_.size()));
  gzerror(file_.get(), &error_);
  if (error_ == Z_ERRNO) {
    refuse_by_errno();
  }
  if (size < 0) {
    throw unreadable(path_, "Its gzip data is damaged. Copy it again.");
  }
  return {block_.data(), static_cast<std::size_t>(size)};
}

}  // namespace cagtp::trace::detail
