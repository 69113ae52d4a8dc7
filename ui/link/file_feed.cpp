#include "ui/link/file_feed.hpp"

#include <QFile>
#include <QFileInfo>
#include <chrono>
#include <condition_variable>
#include <exception>
#include <mutex>
#include <utility>

#include "engine/base/errors.hpp"
#include "engine/profiler/import/job.hpp"
#include "engine/trace/stream.hpp"

namespace cagtp::ui {
namespace {

constexpr qint64 chunkBytes = 1 << 20;
constexpr qsizetype witnessBytes = 4096;
constexpr std::chrono::milliseconds pollInterval{100};

/// How far a file has been read. A file that no longer has the same bytes at both ends of that
/// stretch is another file, even if it is longer.
struct Position {
  qint64 offset = 0;
  QByteArray head;
  QByteArray tail;
  trace::Decoder decoder;

  bool matches(QFile& file) const {
    return file.size() >= offset && file.read(head.size()) == head &&
           file.seek(offset - tail.size()) && file.read(tail.size()) == tail;
  }

  void advance(const QByteArray& bytes) {
    offset += bytes.size();
    head += bytes.left(witnessBytes - head.size());
    tail = (tail + bytes.right(witnessBytes)).right(witnessBytes);
    decoder.feed({bytes.constData(), static_cast<std::size_t>(bytes.size())});
  }
};

/// Returns whether it begins as a .cagtp file does.
bool requireReadable(const QString& path) {
  QFile file{path};
  if (!QFileInfo{path}.isFile()) {
    throw InputError{"There is no file of that name. Check the path."};
  }
  if (!file.open(QIODevice::ReadOnly)) {
    throw InputError{file.errorString().toStdString() + "."};
  }
  const bool native = file.atEnd() || file.peek(1).startsWith(trace::stream_header().front());
  if (native && std::cmp_less(file.size(), trace::stream_header().size())) {
    throw InputError{"It holds " + std::to_string(file.size()) +
                     " bytes, too few for a trace. The copy may be incomplete."};
  }
  return native;
}

void pause(const std::stop_token& stop) {
  std::mutex mutex;
  std::unique_lock lock{mutex};
  std::condition_variable_any{}.wait_for(lock, stop, pollInterval, [] { return false; });
}

}  // namespace

FileFeed::FileFeed(const QStringList& paths)
    : thread_([this, paths, path = paths.value(0)](const std::stop_token& stop) {
        try {
          const bool job = paths.size() > 1 || QFileInfo{path}.isDir();
          !job&& requireReadable(path) ? follow(path, stop) : import(paths, stop);
        } catch (const std::exception& error) {
          // Whoever reports the failure names the file.
          const QString cause =
              QString::fromUtf8(error.what()).remove("Cannot read " + path + ": ");
          inbox_.post([this, cause] { emit failed(cause); });
        }
      }) {}

FileFeed::~FileFeed() { inbox_.close(); }

void FileFeed::import(const QStringList& paths, const std::stop_token& stop) {
  int percent = -1;
  std::vector<std::filesystem::path> files;
  for (const QString& path : paths) {
    files.emplace_back(path.toStdString());
  }
  const trace::Opened opened = trace::open_traces(
      files,
      [this](trace::Event event) {
        inbox_.post(std::move(event), [this](const trace::Event& read) { emit received(read); });
      },
      [&](double fraction) {
        if (std::exchange(percent, qRound(100 * fraction)) != qRound(100 * fraction)) {
          inbox_.post([this, fraction] { emit progressed(fraction); });
        }
        return !stop.stop_requested();
      });
  inbox_.post([this, unread = static_cast<qint64>(opened.unread_bytes)] { emit caughtUp(unread); });
}

void FileFeed::follow(const QString& path, const std::stop_token& stop) {
  Position position;
  bool firstReading = true;
  bool news = true;
  while (!stop.stop_requested()) {
    // Opened by name each time, because a writer may rename a new file into its place.
    QFile file{path};
    if (!file.open(QIODevice::ReadOnly)) {
      pause(stop);
      continue;
    }
    if (!position.matches(file)) {
      position = {};
      inbox_.post([this] { emit rewritten(); });
      continue;
    }
    const QByteArray bytes = file.read(chunkBytes);
    if (bytes.isEmpty()) {
      if (std::exchange(news, false)) {
        const auto unread = static_cast<qint64>(position.decoder.pending());
        inbox_.post([this, unread] { emit caughtUp(unread); });
      }
      firstReading = false;
      pause(stop);
      continue;
    }

    news = true;
    position.advance(bytes);
    while (auto event = position.decoder.next()) {
      if (stop.stop_requested()) {
        return;
      }
      inbox_.post(std::move(*event), [this](const trace::Event& read) { emit received(read); });
    }
    if (firstReading) {
      const double fraction = static_cast<double>(position.offset) /
                              static_cast<double>(std::max(file.size(), position.offset));
      inbox_.post([this, fraction] { emit progressed(fraction); });
    }
  }
}

}  // namespace cagtp::ui
