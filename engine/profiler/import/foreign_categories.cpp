// XLA, rocprof and rpd give their events no category. The names of their groups and tracks say
// which are a GPU's.

#include <algorithm>
#include <array>

#include "engine/base/text.hpp"
#include "engine/profiler/detail/operators.hpp"
#include "engine/profiler/import/foreign_run.hpp"

namespace cagtp::trace::detail {
namespace {

std::string_view digits_after(std::string_view text, std::string_view mark) {
  const std::size_t at = text.find(mark);
  text.remove_prefix(at == std::string_view::npos ? text.size() : at + mark.size());
  return text.substr(0, text.find_first_not_of("0123456789"));
}

/// Empty unless the track is a stream of a GPU. XLA's other tracks there repeat its streams.
std::string_view gpu_of_track(std::string_view group, std::string_view track) {
  if (const std::string_view ordinal = digits_after(group, "/device:GPU:"); !ordinal.empty()) {
    return track.starts_with("Stream") ? ordinal : "";
  }
  const std::string_view rest =
      group.substr(std::min(group.find_first_not_of("GPU "), group.size()));
  return group.starts_with("GPU") && parse<unsigned>(rest) ? rest : "";
}

bool names_a_copy(std::string_view name) {
  constexpr std::array beginnings{"Memcpy", "Memset", "CopyHostTo", "CopyDeviceTo", "FillBuffer"};
  return std::ranges::any_of(beginnings, [&](const char* word) { return name.starts_with(word); });
}

bool names_a_call(std::string_view name) {
  constexpr std::array<std::string_view, 3> libraries{"hip", "cuda", "cu"};
  return name.starts_with("hsa_") || std::ranges::any_of(libraries, [&](std::string_view library) {
           return name.starts_with(library) && name.size() > library.size() &&
                  name[library.size()] >= 'A' && name[library.size()] <= 'Z';
         });
}

std::uint64_t bytes_in_details(const Arguments& arguments) {
  const std::string_view details = text_argument(arguments, "memcpy_details");
  const std::string_view size = digits_after(details, "size:");
  return parse<std::uint64_t>(size.empty() ? digits_after(details, "num_bytes:") : size)
      .value_or(0);
}

}  // namespace

void ForeignRun::categorise_by_names() {
  std::vector<Span*> copies;  // rocprof has one group for those of all GPUs
  for (Span& span : run_.spans) {
    const Track& track = tracks_[span.lane];
    if (track.categorised || span.category != Span::Category::host) {
      continue;
    }
    const std::string& name = run_.names[span.name];
    const std::string& heading = groups_[track.group].name;
    if (const std::string_view ordinal = gpu_of_track(heading, track.name); !ordinal.empty()) {
      span.category = names_a_copy(name) ? Span::Category::copy : Span::Category::kernel;
      span.device = gpu_number(track.group, ordinal, "gpu");
      span.bytes = span.category == Span::Category::copy
                       ? bytes_in_details(run_.arguments[span.arguments])
                       : 0;
    } else if (heading == "COPY") {
      copies.push_back(&span);
    } else if (span.correlation != 0 || names_a_call(name)) {
      span.category = Span::Category::api;
    }
  }
  for (Span* span : copies) {
    const std::string stated{text_argument(run_.arguments[span->arguments], "dev-id")};
    const std::string ordinal = stated.empty() ? "0" : stated;
    const auto known = std::ranges::find(gpus_, ordinal, &Gpu::ordinal);
    span->category = Span::Category::copy;
    span->device =
        gpu_number(known != gpus_.end() ? known->group : tracks_[span->lane].group, ordinal, "gpu");
  }
}

}  // namespace cagtp::trace::detail
