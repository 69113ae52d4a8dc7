#include "engine/profiler/export/export.hpp"

#include <array>
#include <new>
#include <optional>
#include <string>

#include <zlib.h>

#include "engine/base/errors.hpp"
#include "engine/base/output_file.hpp"
#include "engine/base/text.hpp"
#include "engine/profiler/detail/times.hpp"
#include "engine/profiler/export/format.hpp"
#include "engine/profiler/export/part.hpp"
#include "engine/trace/file.hpp"

namespace cagtp::trace {
namespace {

class Gzip {
 public:
  explicit Gzip(OutputFile& file) : file_(file) {
    constexpr int with_gzip_header = MAX_WBITS + 16;
    if (deflateInit2(&stream_, Z_BEST_SPEED, Z_DEFLATED, with_gzip_header, MAX_MEM_LEVEL,
                     Z_DEFAULT_STRATEGY) != Z_OK) {
      throw std::bad_alloc();
    }
  }
  Gzip(const Gzip&) = delete;
  Gzip& operator=(const Gzip&) = delete;
  ~Gzip() { deflateEnd(&stream_); }

  void write(std::string_view bytes) { compress(bytes, Z_NO_FLUSH); }
  void finish() { compress({}, Z_FINISH); }

 private:
  void compress(std::string_view bytes, int flush) {
    stream_.next_in = reinterpret_cast<const Bytef*>(bytes.data());
    stream_.avail_in = static_cast<uInt>(bytes.size());
    do {
      stream_.next_out = reinterpret_cast<Bytef*>(block_.data());
      stream_.avail_out = static_cast<uInt>(block_.size());
      deflate(&stream_, flush);
      file_.write({block_.data(), block_.size() - stream_.avail_out});
    } while (stream_.avail_out == 0);
  }

  OutputFile& file_;
  z_stream stream_{};
  std::array<char, 65536> block_{};
};

std::uint64_t write_stream(const EventSource& source, const std::filesystem::path& path,
                           const ExportRange& range) {
  FileWriter file{path};
  std::uint64_t slices = 0;
  const auto write = [&](const Event& event) {
    const auto* spans = std::get_if<Spans>(&event);
    const auto* tasks = std::get_if<Tasks>(&event);
    slices += spans != nullptr ? spans->spans.size() : tasks != nullptr ? tasks->records.size() : 0;
    file.send(event);
  };
  PartFilter part{range};
  const bool whole = range.from == ExportRange{}.from && range.to == ExportRange{}.to;
  const auto write_part = [&](const Event& event) {
    if (const auto* begin = std::get_if<RunBegin>(&event)) {
      RunBegin later = *begin;
      later.time = detail::plus(later.time, std::max<Time>(range.from, 0));
      return write(later);
    }
    write(event);
  };
  source([&](const Event& event) { whole ? write(event) : part.apply(event, write_part); });
  file.close();
  return slices;
}

}  // namespace

void export_trace(const EventSource& source, const std::filesystem::path& path) {
  export_trace(source, path, {});
}

std::uint64_t export_trace(const EventSource& source, const std::filesystem::path& path,
                           const ExportRange& range) {
  const std::string name = lowercase(path.filename().native());
  if (name.ends_with(".cagtp")) {
    return write_stream(source, path, range);
  }
  const bool gzipped = name.ends_with(".json.gz");
  auto* make_format = detail::chrome_format;
  if (name.ends_with(".pftrace")) {
    make_format = detail::perfetto_format;
  } else if (name.ends_with(".csv")) {
    make_format = detail::csv_format;
  } else if (!gzipped && !name.ends_with(".json") && path != "/dev/stdout") {
    throw InputError(
        "Cannot export to " + path.string() +
        ": the name's ending chooses the format. Use .json, .json.gz, .pftrace, .csv or .cagtp.");
  }

  OutputFile file(path);
  std::optional<Gzip> gzip;
  if (gzipped) {
    gzip.emplace(file);
  }
  detail::Output output{
      [&](std::string_view block) { gzip ? gzip->write(block) : file.write(block); }};
  const std::uint64_t slices = detail::lay_out(source, range, *make_format(output));
  output.flush();
  if (gzip) {
    gzip->finish();
  }
  file.commit();
  return slices;
}

}  // namespace cagtp::trace
