#pragma once

#include <cstdint>
#include <map>
#include <mutex>
#include <string>

#include "engine/profiler/record/inject/memory_use.hpp"
#include "engine/profiler/record/inject/origin.hpp"
#include "engine/trace/cupti/capture.hpp"

namespace cagtp::trace::detail {

/// Passes CUPTI's records on: kernels with their origins, allocations with their sizes, and a span
/// around the kernels of each launch of a graph. Any thread may note things; one forwards.
class Forwarder {
 public:
  void note_launch(std::uint32_t correlation);
  void note_node(std::uint64_t node);
  void note_clone(std::uint64_t node, std::uint64_t original);
  void forget_node(std::uint64_t node);
  void note_no_migrations(std::string why);

  void forward(bool last);

 private:
  struct Graph {
    Span span;
    std::uint32_t id = 0;
    std::int64_t last_call = 0;
  };

  void add_origins(Activities& activities);
  void add_allocations(Activities& activities);
  void explain_missing_migrations(const std::vector<std::string>& names);
  void extend_graph(const Span& kernel, std::uint32_t id);
  void end_graphs(std::int64_t before_call);

  std::mutex mutex_;  // guards what is noted
  std::map<std::uint32_t, OriginPtr> launches_;
  std::map<std::uint64_t, OriginPtr> nodes_;
  std::multimap<Time, std::uint64_t> destroyed_;  // nodes whose kernels may not have come yet
  std::string why_no_migrations_;

  std::map<std::uint32_t, std::int64_t> sizes_;  // of allocations whose calls have not come yet
  MemoryUse memory_;
  std::int64_t calls_ = 0;
  std::map<std::uint32_t, Graph> graphs_;  // by correlation
};

}  // namespace cagtp::trace::detail
