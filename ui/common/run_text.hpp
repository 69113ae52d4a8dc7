#pragma once

#include <QRegularExpression>

#include "engine/profiler/analysis/wording.hpp"
#include "ui/common/text.hpp"
#include "ui/common/theme.hpp"

/// Times in a run's own unit: a simulated run's read in cycles.
namespace cagtp::ui {

inline QString durationText(const trace::RunIndex& run, trace::Time time) {
  return text(trace::time_text(time, run.begin().cycles));
}

inline QString instantText(const trace::RunIndex& run, trace::Time time, trace::Time magnitude,
                           trace::Time resolution) {
  return run.begin().cycles ? (time < 0 ? "−" : "") +
                                  countText(static_cast<std::uint64_t>(std::abs(time)), "cycle")
                            : instantText(time, magnitude, resolution);
}

inline QString instantText(const trace::RunIndex& run, trace::Time time) {
  return instantText(run, time, time, 1);
}

/// "1.20 ms to 1.45 ms", with the digits that tell the ends apart.
inline QString rangeText(const trace::RunIndex& run, trace::Range range) {
  const auto at = [&](trace::Time time) {
    return instantText(run, time, range.to, range.length() / 10);
  };
  return at(range.from) + " to " + at(range.to);
}

/// "7", or "s7" for a spawned task, whose own id is too long to read.
inline QString taskLabel(const trace::TaskRecord& task) {
  return ((task.flags & trace::TaskRecord::spawned) != 0 ? "s" : "") +
         QString::number(trace::task_number(task));
}

/// "queue", or "queue (simulated)".
inline QString modeText(const trace::RunIndex& run) {
  return text(run.begin().mode) + (run.begin().cycles ? " (simulated)" : "");
}

inline QStringList modeTexts(const std::vector<trace::RunPtr>& runs) {
  QStringList texts;
  for (const trace::RunPtr& run : runs) {
    texts << modeText(*run);
  }
  return texts;
}

/// A name for a narrow place. Kernels tend to share their first words, "void at::native::", and
/// would then all be cut to the same.
inline QString nameText(const std::string& name, std::size_t most = 60) {
  static const QRegularExpression scope{R"(^void ((\w+|\(anonymous namespace\))::)*)"};
  constexpr std::size_t longestScope = 200;
  const qsizetype skipped = scope.match(text(name.substr(0, longestScope))).capturedLength();
  return text(trace::short_name(name.substr(static_cast<std::size_t>(skipped)), most));
}

/// The same for a view that shortens names to its own width.
inline QString fullNameText(const std::string& name) {
  constexpr std::size_t longest = 300;
  return trace::is_long_instance(name) ? text(trace::kernel_label(name, longest))
                                       : nameText(name, longest);
}

/// Spans of one name share one of a few colours.
inline constexpr std::size_t spanShades = 9;
inline QColor spanNameColor(std::size_t name) {
  return kindColor(static_cast<int>(name % spanShades));
}

/// The name that the trace gives a track, or else "Stream 7"; then its process, if that matters.
inline QString trackText(const trace::RunIndex& run, const trace::TrackKey& key) {
  const QString process = text(trace::short_name(run.processes().suffix(key.process)));
  if (const std::string name = run.lane_name(key); !name.empty()) {
    return text(trace::short_name(name)) + process;
  }
  const bool onGpu = trace::on_stream(key.category) || trace::on_sm(key.category);
  return (onGpu ? devicePrefix(run, key.device) : QString{}) + trace::lane_noun(key.category) +
         ' ' + QString::number(key.lane) + process;
}

}  // namespace cagtp::ui
