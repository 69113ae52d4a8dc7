#include "engine/base/output_file.hpp"

#include <cerrno>
#include <random>
#include <system_error>
#include <utility>

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include "engine/base/errors.hpp"

namespace cagtp {
namespace {

namespace fs = std::filesystem;

std::string explain(const fs::path& path, int error) {
  const char* remedy = "Choose another place.";
  if (error == ENOSPC || error == EDQUOT) {
    remedy = "Free some space, or choose another place.";
  } else if (error == ENOENT) {
    remedy = "Make its folder first, or choose another place.";
  }
  return fmt::format("Cannot write {}: {}. {}", path.string(),
                     std::generic_category().message(error), remedy);
}

/// Links under /proc stand for descriptors that are already open, not for names.
bool is_descriptor(const fs::path& path) {
  std::error_code ignored;
  return fs::canonical(path.parent_path(), ignored).native().starts_with("/proc/");
}

/// Unlike `canonical`, follows a link to a file that does not exist yet.
fs::path follow_links(const fs::path& path) {
  constexpr int most_links = 40;
  fs::path target = path;
  std::error_code ignored;
  for (int links = 0; fs::is_symlink(target, ignored) && !is_descriptor(target); ++links) {
    if (links == most_links) {
      throw InputError(explain(path, ELOOP));
    }
    target = target.parent_path() / fs::read_symlink(target, ignored);
  }
  return target;
}

}  // namespace

OutputFile::OutputFile(fs::path path, Mode mode)
    : path_(std::move(path)), target_(follow_links(path_)) {
  constexpr int writing = O_WRONLY | O_CLOEXEC;
  struct stat earlier{};
  const bool exists = ::stat(target_.c_str(), &earlier) == 0;
  if (is_descriptor(target_) || (exists && !S_ISREG(earlier.st_mode))) {
    descriptor_ = ::open(target_.c_str(), writing | O_APPEND);
  } else if (mode == Mode::in_place || !target_.has_filename()) {
    descriptor_ = ::open(target_.c_str(), writing | O_CREAT | O_TRUNC, 0666);
  } else if (!exists || ::access(target_.c_str(), W_OK) == 0) {
    temporary_ = target_.parent_path() / fmt::format(".cagtp-{:08x}.part", std::random_device{}());
    descriptor_ = ::open(temporary_.c_str(), writing | O_CREAT | O_EXCL, 0666);
    if (descriptor_ >= 0 && exists) {
      ::fchmod(descriptor_, earlier.st_mode & 0777);
    }
  }
  if (descriptor_ < 0) {
    throw InputError(explain(path_, errno));
  }
}

OutputFile::~OutputFile() {
  if (descriptor_ >= 0) {
    ::close(descriptor_);
  }
  if (!temporary_.empty()) {
    ::unlink(temporary_.c_str());
  }
}

void OutputFile::fail(int error) {
  error_ = error;
  throw Error(explain(path_, error));
}

void OutputFile::write(std::string_view bytes) {
  if (error_ != 0) {
    fail(error_);
  }
  while (!bytes.empty()) {
    const ssize_t written = ::write(descriptor_, bytes.data(), bytes.size());
    if (written >= 0) {
      bytes.remove_prefix(static_cast<std::size_t>(written));
    } else if (errno != EINTR) {
      fail(errno);
    }
  }
}

void OutputFile::commit() {
  if (error_ != 0) {
    fail(error_);
  }
  if (descriptor_ < 0) {
    return;
  }
  // Some file systems report a full disk only when the bytes are flushed.
  const bool atomic = !temporary_.empty();
  if ((atomic && ::fsync(descriptor_) != 0) || ::close(std::exchange(descriptor_, -1)) != 0 ||
      (atomic && ::rename(temporary_.c_str(), target_.c_str()) != 0)) {
    fail(errno);
  }
  temporary_.clear();
}

}  // namespace cagtp
