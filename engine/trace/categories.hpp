#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "engine/trace/records.hpp"

namespace cagtp::trace {

/// What Span::lane numbers. All but a thread belong to a device.
enum class LaneKind : std::uint8_t { thread, stream, sm, stage };

/// All that the stream, the exports, the answers and the timeline need to know of a category.
struct CategoryInfo {
  const char* name;   // in files and in JSON; it never changes
  const char* noun;   // for one span
  const char* title;  // for all of them
  LaneKind lane;
  const char* track;  // a lane's title is this, then `place` and its number, or else its own name
  const char* place;
  const char* amount;  // the name under which Span::bytes is exported; empty if it is not
  int answer_rank;     // the lowest comes first among the answers
  int timeline_rank;   // from the host down to the device, so that arrows point down
};

/// In the order of Span::Category.
inline constexpr auto categories = std::to_array<CategoryInfo>({
    {"host", "Host", "Host", LaneKind::thread, "", "Host thread ", "", 6, 0},
    {"api", "API call", "API calls", LaneKind::thread, "API calls · ", "thread ", "", 5, 2},
    {"kernel", "Kernel", "Kernels", LaneKind::stream, "Kernels · ", "stream ", "", 0, 4},
    {"copy", "Copy", "Copies", LaneKind::stream, "Copies · ", "stream ", "bytes", 3, 3},
    {"range", "Range", "Ranges", LaneKind::thread, "Ranges · ", "thread ", "", 4, 1},
    {"mark", "Mark", "Marks", LaneKind::sm, "Marks · ", "SM ", "block", 1, 6},
    {"stage", "Stage", "Stages", LaneKind::stage, "", "Stage ", "", 2, 5},
    {"block", "Block", "Blocks", LaneKind::sm, "Blocks · ", "SM ", "block", 7, 7},
});

constexpr bool is_known(Span::Category category) {
  return static_cast<std::size_t>(category) < categories.size();
}

constexpr const CategoryInfo& info_of(Span::Category category) {
  return categories.at(static_cast<std::size_t>(category));
}

constexpr bool on_device(Span::Category category) {
  return info_of(category).lane != LaneKind::thread;
}

/// Whether it is work that an API call puts into a stream.
constexpr bool on_stream(Span::Category category) {
  return info_of(category).lane == LaneKind::stream;
}

constexpr bool on_sm(Span::Category category) { return info_of(category).lane == LaneKind::sm; }

constexpr const char* lane_noun(Span::Category category) {
  constexpr std::array nouns{"Thread", "Stream", "SM", "Stage"};
  return nouns.at(static_cast<std::size_t>(info_of(category).lane));
}

}  // namespace cagtp::trace
