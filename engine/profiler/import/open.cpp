#include "engine/profiler/import/open.hpp"

#include <algorithm>
#include <array>
#include <system_error>

#include "engine/base/text.hpp"
#include "engine/profiler/import/reader.hpp"
#include "engine/trace/detail/reading.hpp"

namespace cagtp::trace {
namespace {

using detail::Reader;

/// The first that recognises a file reads it. Our own comes first, and says why a file that none
/// of them recognises is not a trace.
const std::vector<Reader>& readers() {
  static const std::vector<Reader> all{
      detail::stream_reader(),
      detail::chrome_reader(),
      detail::nsight_reader(),
      detail::perfetto_reader(),
  };
  return all;
}

const Reader* reader_of(const detail::Blocks& blocks) {
  const auto found = std::ranges::find_if(
      readers(), [&](const Reader& reader) { return reader.recognises(blocks.first()); });
  return found != readers().end() ? &*found : nullptr;
}

bool has_ending(const std::filesystem::path& path, std::string_view ending) {
  return lowercase(path.native()).ends_with(ending);
}

/// A profiler's own file, which only that profiler's tools can read.
struct Unread {
  std::string_view ending;
  std::string_view mark;  // in its first bytes
  std::string_view advice;
};

constexpr std::string_view nsight_advice =
    "It is a report of Nsight Systems. Convert it with `nsys export --type sqlite FILE`.";

constexpr std::array unread_formats{
    Unread{".nsys-rep", "NVIDIA Tegra Profiler Report", nsight_advice},
    Unread{".qdrep", "", nsight_advice},
    Unread{".xplane.pb", "",
           "It is a profile of XProf. Open the .trace.json.gz beside it, or convert it with "
           "`python3 -c \"from xprof.convert.raw_to_tool_data import xspace_to_tool_data as f; "
           "print(f(['FILE'], 'trace_viewer', {})[0])\" > trace.json`."},
    Unread{
        "", "\"rocprofiler-sdk-tool\"",
        "It is rocprofv3's own JSON. Record with `rocprofv3 --output-format pftrace`, and convert "
        "that with Perfetto's `traceconv json`."},
    Unread{".pftrace", "",
           "Only the protobuf that `cagtp export` writes is read. Convert another program's with "
           "Perfetto's `traceconv json`."},
};

const Unread* unread_format(const std::filesystem::path& path, std::string_view first) {
  constexpr std::size_t mark_within = 40;
  const auto found = std::ranges::find_if(unread_formats, [&](const Unread& format) {
    return (!format.ending.empty() && has_ending(path, format.ending)) ||
           (!format.mark.empty() &&
            first.substr(0, mark_within).find(format.mark) != std::string_view::npos);
  });
  return found != unread_formats.end() ? &*found : nullptr;
}

/// Leaves the readers from wherever they are.
class Cancelled : public std::exception {};

}  // namespace

std::vector<std::string_view> trace_endings() {
  std::vector<std::string_view> endings;
  for (const Reader& reader : readers()) {
    endings.insert(endings.end(), reader.endings.begin(), reader.endings.end());
  }
  return endings;
}

std::string_view trace_format(const std::filesystem::path& path) {
  std::error_code ignored;
  try {
    const Reader* reader =
        is_regular_file(path, ignored) ? reader_of(detail::Blocks{path}) : nullptr;
    return reader != nullptr ? reader->name : std::string_view{};
  } catch (const InputError&) {
    return {};
  }
}

bool is_trace(const std::filesystem::path& path) {
  const auto named = [&](std::string_view ending) { return has_ending(path, ending); };
  return std::ranges::any_of(trace_endings(), named) || unread_format(path, {}) != nullptr ||
         !trace_format(path).empty();
}

Opened open_trace(const std::filesystem::path& path, const std::function<void(Event)>& consume,
                  const OnProgress& progress) try {
  detail::Blocks blocks{path};
  const Reader* found = reader_of(blocks);
  // The first bytes of a protobuf may look like the start of JSON.
  if (const Unread* format = unread_format(path, blocks.first());
      format != nullptr &&
      (found == nullptr || std::ranges::count(found->endings, format->ending) == 0)) {
    throw detail::unreadable(path, format->advice);
  }
  if (blocks.first().starts_with("\xFF\xFE") || blocks.first().starts_with("\xFE\xFF")) {
    throw detail::unreadable(path, "It is UTF-16 text, and JSON is UTF-8. Save it again as UTF-8.");
  }
  const Reader& reader = found != nullptr ? *found : readers().front();
  Opened opened = reader.read(blocks, consume, [&](double share) {
    if (progress && !progress(share)) {
      throw Cancelled{};
    }
  });
  opened.format = reader.name;
  return opened;
} catch (const Cancelled&) {
  return {.cancelled = true};
}

}  // namespace cagtp::trace
