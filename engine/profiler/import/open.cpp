#include "engine/profiler/import/open.hpp"

#include <algorithm>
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

/// A trace that we export and have no reader for.
constexpr std::string_view perfetto_ending = ".pftrace";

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
  return std::ranges::any_of(trace_endings(), named) || named(perfetto_ending) ||
         !trace_format(path).empty();
}

Opened open_trace(const std::filesystem::path& path, const std::function<void(Event)>& consume,
                  const OnProgress& progress) try {
  detail::Blocks blocks{path};
  // Before the readers are asked, since a packet's first bytes may look like the start of JSON.
  if (has_ending(path, perfetto_ending)) {
    throw detail::unreadable(path,
                             "Perfetto's protobuf is written here, but not read. Convert it with "
                             "Perfetto's `traceconv json`.");
  }
  if (blocks.first().starts_with("\xFF\xFE") || blocks.first().starts_with("\xFE\xFF")) {
    throw detail::unreadable(path, "It is UTF-16 text, and JSON is UTF-8. Save it again as UTF-8.");
  }
  const Reader* found = reader_of(blocks);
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
