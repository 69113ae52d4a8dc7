#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "engine/profiler/argument_lists.hpp"
#include "engine/profiler/detail/names.hpp"
#include "engine/profiler/record/block_row.hpp"
#include "engine/profiler/record/inject/blocks/modules.hpp"
#include "engine/profiler/record/inject/origin.hpp"
#include "engine/profiler/record/row_space.hpp"

namespace cagtp::trace::detail {

struct WatchedLaunch {
  std::shared_ptr<Function> function;
  LaunchShape shape;  // with its dynamic shared memory alone
  OriginPtr origin;
  std::uint32_t stream = 0;
  std::uint32_t grid = 0;  // its %gridid
  std::uint32_t node = 0;  // from 1 in a graph
  bool exits = false;
  bool has_blocks = false;  // a row for each; otherwise they share one
  bool lost_blocks = false;
  Rows rows;
};

/// The kernels of one API call: a launch, or that of a graph.
struct Submission {
  std::uint32_t correlation = 0;
  Time called = 0;
  std::uint32_t graph = 0;
  std::uint32_t stream = 0;
  std::optional<CUstream> handle;  // of the stream, while any thread can use it
  std::vector<WatchedLaunch> launches;
  std::optional<Rows> stamp;    // that follows it in its stream
  std::optional<Rows> listing;  // of a graph's nodes
  /// The first row of the kernel that followed it at once, which then serves as its stamp.
  std::optional<Rows> next;
  Time next_submitted = 0;
  Time submitted = 0;
  bool over = false;  // the program has waited for it

  /// Whether every thread has stamped its exit, or else every block its entry.
  [[nodiscard]] bool has_ended(std::span<const BlockRow> rows) const;
};

/// A time on the GPU's timer by which a kernel had ended.
struct Bound {
  Time time = 0;
  Time ready = 0;  // since when that which took the time could have run, or 0 if it always could
};

/// Turns submissions and their rows into spans.
class SubmissionWriter {
 public:
  SubmissionWriter(Modules& modules, int sms) : modules_(modules), sms_(sms) {}

  /// `offset` is added to the GPU's timer.
  void add(const Submission& submission, std::span<const BlockRow> rows, Bound bound, Time offset);
  void count_unknown(std::uint64_t kernels) { unknown_ += kernels; }
  void flush(Sink& sink);

 private:
  /// Returns the kernel's end.
  Time add(const WatchedLaunch& launch, std::span<const BlockRow> rows, Bound bound, Span common);
  Arguments describe_kernel(const WatchedLaunch& launch, Time cost);

  Modules& modules_;
  int sms_;
  std::map<LaunchShape, Arguments> shapes_;
  Names names_;
  ArgumentLists arguments_;
  std::vector<Span> spans_;
  Gap lost_;
  std::uint64_t unknown_ = 0;
};

}  // namespace cagtp::trace::detail
