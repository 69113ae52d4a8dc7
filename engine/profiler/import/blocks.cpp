#include "engine/profiler/import/blocks.hpp"

#include <algorithm>
#include <cerrno>
#include <system_error>
#include <utility>

#include <archive.h>
#include <archive_entry.h>
#include <zlib.h>

#include "engine/base/printable.hpp"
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
  first_ = read_file();
  if (first_.starts_with("\x28\xB5\x2F\xFD") || first_.starts_with("PK\3\4")) {
    open_archive();
    first_ = read_archive();
  }
}

std::string_view Blocks::next() {
  return !first_.empty() ? std::exchange(first_, {}) : archive_ ? read_archive() : read_file();
}

bool Blocks::packed() const { return archive_ || gzdirect(file_.get()) == 0; }

double Blocks::share_read() const {
  return std::clamp(static_cast<double>(gzoffset(file_.get())) / size_, 0.0, 1.0);
}

bool Blocks::cut() const { return error_ == Z_BUF_ERROR || archive_cut_; }

void Blocks::refuse_by_errno() const {
  throw unreadable(path_, std::generic_category().message(errno) + ". Check the path.");
}

std::string_view Blocks::read_file() {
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

void Blocks::open_archive() {
  unread_ = first_;
  unpacked_.resize(block_.size());
  archive_ = {archive_read_new(), archive_read_free};
  archive_read_support_filter_zstd(archive_.get());
  archive_read_support_format_zip_streamable(archive_.get());
  archive_read_support_format_raw(archive_.get());
  const auto supply = [](archive* /*reader*/, void* self, const void** bytes) -> la_ssize_t {
    Blocks& blocks = *static_cast<Blocks*>(self);
    try {
      const std::string_view block =
          blocks.unread_.empty() ? blocks.read_file() : std::exchange(blocks.unread_, {});
      *bytes = block.data();
      blocks.file_ended_ = block.empty();
      return std::ssize(block);
    } catch (...) {
      blocks.failure_ = std::current_exception();
      return ARCHIVE_FATAL;
    }
  };
  if (archive_read_open(archive_.get(), this, nullptr, supply, nullptr) != ARCHIVE_OK ||
      !find_member()) {
    refuse_if_damaged();
    throw unreadable(path_, "Nothing can be unpacked from it. The copy may be incomplete.");
  }
}

/// Passes over folders and hidden files, such as those that macOS adds.
bool Blocks::find_member() {
  archive_entry* entry = nullptr;
  for (int status = 0; (status = archive_read_next_header(archive_.get(), &entry)) == ARCHIVE_OK ||
                       status == ARCHIVE_WARN;) {
    const char* name = archive_entry_pathname(entry);
    const std::string last = std::filesystem::path{name != nullptr ? name : ""}.filename();
    if (archive_entry_filetype(entry) == AE_IFREG && !last.starts_with('.')) {
      return true;
    }
  }
  return false;
}

std::string_view Blocks::read_archive() {
  if (archive_ended_) {
    return {};
  }
  std::size_t filled = 0;
  la_ssize_t size = 0;
  // In small steps, because a step that meets the cut gives nothing.
  constexpr std::size_t step = 4096;
  while (filled + step <= unpacked_.size() &&
         (size = archive_read_data(archive_.get(), &unpacked_[filled], step)) > 0) {
    filled += static_cast<std::size_t>(size);
  }
  archive_ended_ = size <= 0;
  if (size < 0) {
    refuse_if_damaged();
    archive_cut_ = true;
  } else if (size == 0 && find_member()) {
    throw unreadable(path_, "It is an archive of several files. Unpack it, and open the folder.");
  }
  return {unpacked_.data(), filled};
}

void Blocks::refuse_if_damaged() {
  if (failure_) {
    std::rethrow_exception(failure_);
  }
  const char* const cause = archive_error_string(archive_.get());
  if (cause != nullptr && !file_ended_) {
    throw unreadable(path_, "It cannot be unpacked: " + printable(cause) + ". Copy it again.");
  }
}

}  // namespace cagtp::trace::detail
