#include "engine/profiler/import/reader.hpp"
#include "engine/trace/detail/reading.hpp"
#include "engine/trace/stream.hpp"

namespace cagtp::trace::detail {
namespace {

bool begins_as_stream(std::string_view bytes) {
  return bytes.starts_with(stream_header().substr(0, 4));
}

Opened read_frames(Blocks& blocks, const std::function<void(Event)>& consume,
                   const std::function<void(double)>& tell) {
  const auto next_block = [&] {
    tell(blocks.share_read());
    return blocks.next();
  };
  const std::uint64_t unread = read_stream(blocks.path(), next_block, consume);
  return {.cut = unread != 0 || blocks.cut(), .unread_bytes = unread};
}

}  // namespace

Reader stream_reader() { return {"CAGTP", {".cagtp"}, begins_as_stream, read_frames}; }

}  // namespace cagtp::trace::detail
