#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "engine/profiler/detail/names.hpp"
#include "engine/profiler/import/imported_run.hpp"
#include "engine/profiler/import/object.hpp"
#include "engine/profiler/import/oddities.hpp"

namespace cagtp::trace::detail {

/// Makes one run of all that another program wrote: a lane a thread or stream, a device a GPU.
class ForeignRun {
 public:
  explicit ForeignRun(Oddities& oddities) : oddities_(oddities) {}

  void add_slice(const ObjectParser& event, Time started, Time duration);
  void add_edge(const ObjectParser& event, Time time, bool begins);
  void add_metadata(const ObjectParser& event);
  /// An entry of PyTorch's "deviceProperties".
  void add_device(const Members& properties);

  [[nodiscard]] ImportedRun& gathered() { return run_; }

  ImportedRun finish(std::string name) &&;

 private:
  struct Edge {
    Span span;  // `started` is the edge's time
    bool begins = false;
  };
  struct Track {
    std::string process;
    std::string thread;
    std::string name;
    Time last_start = INT64_MIN;
    std::vector<Edge> edges;
  };
  struct Gpu {
    std::string process;
    std::string ordinal;
  };

  std::uint32_t track_of(const Members& event);
  Span span_of(const ObjectParser& event, Time started);
  void note_order(Track& track, Time time);
  std::uint8_t device_of(const ObjectParser& event);
  void pair_edges(Time end_of_trace);
  void number_lanes();

  Oddities& oddities_;
  ImportedRun run_;  // until `finish`, a span's lane indexes `tracks_`
  Names track_keys_;
  std::vector<Track> tracks_;
  std::string key_;
  std::vector<Gpu> gpus_;
  std::map<std::string, RunDevice, std::less<>> properties_;  // by ordinal
  std::map<std::string, std::string, std::less<>> process_names_;
};

}  // namespace cagtp::trace::detail
