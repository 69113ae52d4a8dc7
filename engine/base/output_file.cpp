#include "engine/base/output_file.hpp"

#include <cerrno>
#include <random>
#include <system_error>
#include <utility>

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include "engine/base/descriptor.hpp"
#include "engine/base/errors.hpp"
#include "engine/base/temporaries.hpp"

namespace cagtp {
namespace {

namespace fs = std::filesystem;

std::string explain(const fs::path& path, int error) {
  const char* remedy = "Choose another place.";
  if (error == EBUSY) {
    return fmt::format(
        "Cannot write {}: another program is writing it. Wait for that, or choose another name.",
        path.string());
  }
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

constexpr int writing = O_WRONLY | O_CLOEXEC;

/// Such a lock belongs to the open file, so it ends with its writer, however that ends.
constexpr struct flock whole_file{.l_type = F_WRLCK, .l_whence = SEEK_SET};

bool is_growing(const fs::path& path) {
  const Descriptor file{::open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK)};
  struct flock lock = whole_file;
  return file && ::fcntl(file.get(), F_OFD_GETLK, &lock) == 0 && lock.l_type == F_WRLCK;
}

}  // namespace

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

bool is_stream(const fs::path& path) {
  std::error_code missing;
  return fs::is_other(path, missing) || is_descriptor(follow_links(path));
}

void remove_stale(const fs::path& path) {
  if (std::error_code error; !fs::remove(path, error) && error) {
    throw Error{fmt::format(
        "{} belongs to an earlier output and cannot be removed: {}. Remove it, or it will be read "
        "with the new one.",
        path.string(), error.message())};
  }
}

OutputFile::OutputFile(fs::path path, Mode mode)
    : path_(std::move(path)), target_(follow_links(path_)) {
  struct stat earlier{};
  const bool exists = ::stat(target_.c_str(), &earlier) == 0;
  if (is_descriptor(target_) || (exists && !S_ISREG(earlier.st_mode))) {
    descriptor_ = ::open(target_.c_str(), writing | O_APPEND);
  } else if (mode == Mode::in_place || !target_.has_filename()) {
    open_in_place(exists);
  } else if (!exists || ::access(target_.c_str(), W_OK) == 0) {
    open_temporary();
    if (exists) {
      ::fchmod(descriptor_, earlier.st_mode & 0777);
    }
  }
  if (descriptor_ < 0) {
    throw InputError(explain(path_, errno));
  }
}

void OutputFile::open_in_place(bool exists) {
  descriptor_ = ::open(target_.c_str(), writing | O_CREAT | O_APPEND, 0666);
  // A file system that has no locks gives another error, and is written all the same.
  if (descriptor_ >= 0 && ::fcntl(descriptor_, F_OFD_SETLK, &whole_file) != 0 &&
      (errno == EAGAIN || errno == EACCES)) {
    ::close(descriptor_);
    throw InputError(explain(path_, EBUSY));
  }
  stale_ = true;
  unused_ = !exists;
}

void OutputFile::open_temporary() {
  if (is_growing(target_)) {
    throw InputError(explain(path_, EBUSY));
  }
  temporary_ = temporaries::add([this] {
    // Absolute, since the working folder may change before it is removed.
    fs::path name = fs::absolute(target_).parent_path() /
                    fmt::format(".cagtp-{:08x}.part", std::random_device{}());
    descriptor_ = ::open(name.c_str(), writing | O_CREAT | O_EXCL, 0666);
    if (descriptor_ < 0) {
      throw InputError(explain(path_, errno));
    }
    return name;
  });
}

OutputFile::~OutputFile() {
  if (unused_) {
    ::unlink(target_.c_str());
  }
  if (descriptor_ >= 0) {
    ::close(descriptor_);
  }
  if (!temporary_.empty()) {
    temporaries::remove(temporary_);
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
  unused_ = false;
  if (std::exchange(stale_, false) && ::ftruncate(descriptor_, 0) != 0) {
    fail(errno);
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
  write({});
  if (descriptor_ < 0) {
    return;
  }
  const bool atomic = !temporary_.empty();
  if (!atomic) {
    // A fork shares the lock, and would keep it after the close.
    constexpr struct flock unlock{.l_type = F_UNLCK, .l_whence = SEEK_SET};
    ::fcntl(descriptor_, F_OFD_SETLK, &unlock);
  }
  // Some file systems report a full disk only when the bytes are flushed.
  if ((atomic && ::fsync(descriptor_) != 0) || ::close(std::exchange(descriptor_, -1)) != 0) {
    fail(errno);
  }
  if (atomic) {
    if (const int error = is_growing(target_) ? EBUSY : temporaries::keep_as(temporary_, target_)) {
      fail(error);
    }
  }
  temporary_.clear();
}

}  // namespace cagtp
