#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "engine/profiler/detail/names.hpp"
#include "engine/profiler/import/edges.hpp"
#include "engine/profiler/import/flow_points.hpp"
#include "engine/profiler/import/imported_run.hpp"
#include "engine/profiler/import/oddities.hpp"

namespace cagtp::trace::detail {

/// Makes one run of all that another program wrote, in whichever format.
class ForeignRun {
 public:
  /// What a file gives a `pid`: a process, or a heading for a GPU's tracks or a profiler's own.
  struct Group {
    std::string id;
    std::string name;
    bool is_process = false;  // for certain
  };
  /// A thread or a stream.
  struct Track {
    std::uint32_t group = 0;
    std::string id;
    std::string name;
    bool categorised = false;  // if not, the names say what its spans are
    Time last_start = INT64_MIN;
  };

  explicit ForeignRun(Oddities& oddities) : oddities_(oddities) {}

  /// These three number what they are asked for as it first appears.
  std::uint32_t group_number(std::string_view id);
  std::uint32_t track_number(std::string_view group, std::string_view id);
  /// With no `ordinal`, the group's first GPU.
  std::uint8_t gpu_number(std::uint32_t group, std::string_view ordinal,
                          std::string_view kind = "cuda");
  Group& group(std::uint32_t number) { return groups_[number]; }
  Track& track(std::uint32_t number) { return tracks_[number]; }

  std::uint32_t name_number(std::string_view name) {
    return run_.names.number(name.empty() ? "unnamed" : name);
  }
  PackedArguments& arguments() { return run_.arguments; }

  /// A span's `lane` is its track's number, and its `device` its GPU's.
  void add(const Span& span);
  /// Edges pair with those that have the same `stack`.
  void add(std::string_view stack, const Edge& edge);
  /// Points join those that have the same `flow`.
  void add(std::string_view flow, FlowPoint point);
  void add_sample(std::string_view group, const std::string& counter, Time time, double value);

  ImportedRun finish(std::string name) &&;

  std::map<std::string, RunDevice, std::less<>> gpu_properties;   // by ordinal
  std::map<std::string, std::int64_t, std::less<>> capabilities;  // likewise; 86 for 8.6
  std::string host;
  std::int32_t rank = -1;

 private:
  struct Gpu {
    std::uint32_t group = 0;
    std::string ordinal;
    std::string kind;
  };

  [[nodiscard]] std::pair<Time, Time> extent() const;
  void categorise_by_names();
  /// For each group, the one whose process it belongs to.
  std::vector<std::uint32_t> find_owners();
  void number_processes();
  void describe_devices(const std::vector<std::uint16_t>& processes);
  void place_counters(const std::vector<std::uint16_t>& processes);
  void number_lanes();
  void add_occupancy_limits();

  Oddities& oddities_;
  ImportedRun run_;
  Names group_ids_;
  Names track_ids_;
  Names stack_ids_;
  Names flow_ids_;
  std::vector<Group> groups_;
  std::vector<Track> tracks_;
  std::vector<std::vector<Edge>> stacks_;
  std::vector<FlowPoint> flow_points_;
  std::vector<Gpu> gpus_;
  std::map<std::pair<std::uint32_t, std::string>, std::vector<std::pair<Time, double>>> samples_;
  std::string key_;
};

}  // namespace cagtp::trace::detail
