#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <limits>
#include <map>
#include <memory>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "engine/profiler/index/run_index.hpp"
#include "engine/trace/events.hpp"

namespace cagtp::trace {

using RunPtr = std::shared_ptr<const RunIndex>;
using ImagePtr = std::shared_ptr<const Image>;
using PlotPtr = std::shared_ptr<const Plot>;

/// What stays in force from pass to pass until it is replaced. Any part may be missing.
struct Results {
  std::shared_ptr<const Dataset> dataset;
  ImagePtr scene;
  ImagePtr truth;
  ImagePtr sparsity;
  std::vector<PlotPtr> plots;
  std::shared_ptr<const Comparison> comparison;
  ImagePtr confidence;
  ImagePtr split;
  std::shared_ptr<const Scatter> scatter;
  std::vector<std::shared_ptr<const Table>> tables;
  std::vector<std::shared_ptr<const HeatMap>> heat_maps;
};

struct Pass {
  std::uint32_t number = 0;    // counts from 1 in its history, across streams
  std::vector<RunPtr> runs;    // at least one
  std::vector<ImagePtr> maps;  // of the first run that sent any, by time
  Results results;
};

/// The passes of one or more streams, with the oldest let go beyond a bound.
class History {
 public:
  /// The two newest passes are kept whatever they hold, but a run that grows past `run_records`
  /// forgets its older half.
  struct Bound {
    std::size_t passes = std::numeric_limits<std::size_t>::max();
    std::uint64_t records = std::numeric_limits<std::uint64_t>::max();
    std::uint64_t run_records = std::numeric_limits<std::uint64_t>::max();
  };

  History() = default;
  explicit History(Bound bound) : bound_(bound) {}

  /// Returns whether the event changed anything. A run that has ended never changes again.
  bool add(const Event& event);

  /// Leaves the open runs unfinished. The next stream may use the same numbers.
  void end_stream();

  /// Forgets what runs have found, but not the dataset or the passes.
  void clear_results();

  [[nodiscard]] const std::deque<std::shared_ptr<Pass>>& passes() const { return passes_; }
  [[nodiscard]] const Results& results() const { return results_; }
  [[nodiscard]] bool is_open(const RunIndex& run) const;

 private:
  void begin_run(const RunBegin& begin);
  void add_image(const Image& image);
  template <class T>
  void add_titled(std::vector<std::shared_ptr<const T>>& list, const T& value);
  void forget_findings();
  void trim();

  Bound bound_;
  std::deque<std::shared_ptr<Pass>> passes_;
  Results results_;
  std::map<std::uint32_t, std::shared_ptr<RunIndex>> open_runs_;
  std::uint32_t map_run_ = 0;
  bool pass_joinable_ = false;
  bool pass_takes_results_ = false;
  std::set<std::string> titles_ahead_;  // they came between runs, and so lead the next one
};

/// Gives a stream that shows `passes` again as they are.
void replay(std::span<const Pass> passes, const std::function<void(const Event&)>& consume);

}  // namespace cagtp::trace
