#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "engine/profiler/analysis/answers.hpp"

namespace cagtp::app {

class JsonWriter;

/// What `cagtp stats` says of each run beyond its totals. Only open runs stay indexed.
class TraceAnswers {
 public:
  struct Run {
    trace::RunBegin begin;
    trace::Answers answers;
  };

  /// A `brief` one keeps no records, and says nothing.
  explicit TraceAnswers(bool brief = false, const trace::Scope& scope = {})
      : brief_(brief), scope_(scope) {}

  void add(const trace::Event& event);
  /// Answers for the runs that never ended.
  void finish();
  void compare_with(TraceAnswers baseline, const std::string& file);

  /// The most by which a run's GPU time grew over its baseline's, as a share.
  [[nodiscard]] std::optional<double> growth() const;

  /// These add members to one of the `runs` of `stats`, and to its object.
  void write_run(std::uint32_t run, JsonWriter& out) const;
  void write_totals(JsonWriter& out) const;
  void print_run(std::uint32_t run) const;
  void print_differences() const;

 private:
  /// With a second trace, each run and the first there of its mode; if no mode is shared, the
  /// first run of each. Otherwise each pass's first run and each of its others.
  [[nodiscard]] std::vector<std::pair<const Run*, const Run*>> pairs() const;

  bool brief_;
  trace::Scope scope_;
  std::map<std::uint32_t, trace::RunIndex> open_;
  std::map<std::uint32_t, Run> runs_;
  std::map<std::uint32_t, Run> baselines_;
  std::string baseline_file_;
};

}  // namespace cagtp::app
