#include "engine/profiler/import/open.hpp"

#include <algorithm>
#include <cerrno>
#include <memory>
#include <system_error>
#include <utility>

#include <zlib.h>

#include "engine/profiler/import/importer.hpp"
#include "engine/profiler/import/splitter.hpp"
#include "engine/trace/detail/reading.hpp"
#include "engine/trace/stream.hpp"

namespace cagtp::trace {
namespace {

using detail::unreadable;

/// A file's bytes, unpacked if they are gzipped.
class Blocks {
 public:
  explicit Blocks(std::filesystem::path path)
      : path_(std::move(path)), file_(gzopen(path_.c_str(), "rbe"), gzclose) {
    if (!file_) {
      refuse_by_errno();
    }
    gzbuffer(file_.get(), 1U << 16);
    std::error_code unknown;
    size_ = static_cast<double>(std::filesystem::file_size(path_, unknown));
    first_ = read();
  }

  /// Until `next` is called.
  [[nodiscard]] std::string_view first() const { return first_; }

  std::string_view next() { return first_.empty() ? read() : std::exchange(first_, {}); }

  [[nodiscard]] double share_read() const {
    return std::clamp(static_cast<double>(gzoffset(file_.get())) / size_, 0.0, 1.0);
  }

  /// Whether the gzip data ended early.
  [[nodiscard]] bool cut() const { return error_ == Z_BUF_ERROR; }

 private:
  [[noreturn]] void refuse_by_errno() const {
    throw unreadable(path_, std::generic_category().message(errno) + ". Check the path.");
  }

  std::string_view read() {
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

  std::filesystem::path path_;
  std::unique_ptr<gzFile_s, decltype(&gzclose)> file_;
  std::string block_ = std::string(std::size_t{1} << 18, '\0');
  std::string_view first_;
  double size_ = 0;
  int error_ = Z_OK;
};

/// The second bracket tells JSON from a table whose header begins with a bracket.
TraceFormat format_of(std::string_view bytes) {
  if (bytes.starts_with(stream_header().substr(0, 4))) {
    return TraceFormat::cagtp;
  }
  const auto take_next = [&] {
    constexpr std::string_view space_or_byte_order_mark = " \t\r\n\xEF\xBB\xBF";
    bytes.remove_prefix(std::min(bytes.find_first_not_of(space_or_byte_order_mark), bytes.size()));
    const std::string_view next = bytes.substr(0, 1);
    bytes.remove_prefix(next.size());
    return next;
  };
  const std::string_view first = take_next();
  const bool json = first == "{" || (first == "[" && std::string_view{"{[]"}.find(take_next()) !=
                                                         std::string_view::npos);
  return json ? TraceFormat::chrome_json : TraceFormat::none;
}

/// Leaves the readers from wherever they are.
class Cancelled : public std::exception {};

Opened import(const std::filesystem::path& path, Blocks& blocks,
              const std::function<void(Event)>& consume, const std::function<void(double)>& tell) {
  constexpr double reading_share = 0.8;
  detail::Importer importer{path.filename()};
  detail::Splitter splitter{[&](auto list, auto object) { importer.add(list, object); }};
  for (std::string_view block = blocks.next(); !block.empty(); block = blocks.next()) {
    tell(reading_share * blocks.share_read());
    try {
      splitter.feed(block);
    } catch (const InputError& error) {
      throw unreadable(path, error.what());
    }
  }
  if (!splitter.found_events()) {
    throw unreadable(path,
                     splitter.closed()
                         ? "It is JSON, but neither a list of events nor an object with a list "
                           "\"traceEvents\". Save the trace in Chrome's trace format."
                         : "It ends before its list \"traceEvents\". The copy may be incomplete.");
  }
  if (!splitter.closed()) {
    importer.count(detail::Oddity::no_closing_bracket);
  }
  if (const std::string why = importer.why_useless(); !why.empty()) {
    throw unreadable(path, why);
  }
  return {.cut = splitter.pending() != 0 || blocks.cut(),
          .unread_bytes = splitter.pending(),
          .imported = importer.finish(
              consume, [&](double share) { tell(reading_share + (1 - reading_share) * share); })};
}

}  // namespace

TraceFormat trace_format(const std::filesystem::path& path) {
  std::error_code ignored;
  try {
    return is_regular_file(path, ignored) ? format_of(Blocks{path}.first()) : TraceFormat::none;
  } catch (const InputError&) {
    return TraceFormat::none;
  }
}

Opened open_trace(const std::filesystem::path& path, const std::function<void(Event)>& consume,
                  const OnProgress& progress) try {
  const auto tell = [&](double share) {
    if (progress && !progress(share)) {
      throw Cancelled{};
    }
  };
  Blocks blocks{path};
  if (path.extension() == ".pftrace") {
    throw unreadable(path,
                     "Perfetto's protobuf is written here, but not read. Convert it with "
                     "Perfetto's `traceconv json`.");
  }
  if (blocks.first().starts_with("\xFF\xFE") || blocks.first().starts_with("\xFE\xFF")) {
    throw unreadable(path, "It is UTF-16 text, and JSON is UTF-8. Save it again as UTF-8.");
  }
  if (format_of(blocks.first()) == TraceFormat::chrome_json) {
    return import(path, blocks, consume, tell);
  }
  const auto next_block = [&] {
    tell(blocks.share_read());
    return blocks.next();
  };
  const std::uint64_t unread = detail::read_stream(path, next_block, consume);
  return {.cut = unread != 0 || blocks.cut(), .unread_bytes = unread};
} catch (const Cancelled&) {
  return {.cancelled = true};
}

}  // namespace cagtp::trace
