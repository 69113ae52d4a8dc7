#include <algorithm>

#include "engine/profiler/import/importer.hpp"
#include "engine/profiler/import/reader.hpp"
#include "engine/profiler/import/splitter.hpp"
#include "engine/trace/detail/reading.hpp"

namespace cagtp::trace::detail {
namespace {

/// The second bracket tells JSON from a table whose header begins with a bracket.
bool begins_as_json(std::string_view bytes) {
  const auto take_next = [&] {
    constexpr std::string_view space_or_byte_order_mark = " \t\r\n\xEF\xBB\xBF";
    bytes.remove_prefix(std::min(bytes.find_first_not_of(space_or_byte_order_mark), bytes.size()));
    const std::string_view next = bytes.substr(0, 1);
    bytes.remove_prefix(next.size());
    return next;
  };
  const std::string_view first = take_next();
  return first == "{" ||
         (first == "[" && std::string_view{"{[]"}.find(take_next()) != std::string_view::npos);
}

Opened read_chrome(Blocks& blocks, const std::function<void(Event)>& consume,
                   const std::function<void(double)>& tell) {
  const std::filesystem::path& path = blocks.path();
  constexpr double reading_share = 0.8;
  Importer importer{path.filename()};
  Splitter splitter{[&](auto part, auto object) { importer.add(part, object); }};
  for (std::string_view block = blocks.next(); !block.empty(); block = blocks.next()) {
    tell(reading_share * blocks.share_read());
    try {
      splitter.feed(block);
    } catch (const InputError& error) {
      throw unreadable(path, error.what());
    }
  }
  if (!splitter.found_list() && !importer.has_events()) {
    throw unreadable(path,
                     splitter.closed()
                         ? "It is JSON, but neither a list of events nor an object with a list "
                           "\"traceEvents\". Save the trace in Chrome's trace format."
                         : "It ends before its list \"traceEvents\". The copy may be incomplete.");
  }
  if (!splitter.closed()) {
    importer.count(Oddity::no_closing_bracket);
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

Reader chrome_reader() {
  return {"Chrome JSON",
          {".json", ".json.gz", ".json.zst", ".json.zip", ".jsonl"},
          begins_as_json,
          read_chrome};
}

}  // namespace cagtp::trace::detail
