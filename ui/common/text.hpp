#pragma once

#include <QString>
#include <cstdint>
#include <cstdlib>
#include <string>
#include <string_view>

#include "engine/base/units.hpp"
#include "engine/profiler/index/run_index.hpp"

namespace cagtp::ui {

inline QString text(const std::string& utf8) { return QString::fromStdString(utf8); }

inline QString secondsText(double seconds) { return text(units::duration(seconds)); }

inline QString durationText(trace::Time time) {
  return (time < 0 ? "−" : "") + secondsText(static_cast<double>(std::abs(time)) * 1e-9);
}

inline QString countText(std::uint64_t count) { return text(units::count(count)); }

/// "1 task", "21,025 tasks".
inline QString countText(std::uint64_t count, const QString& noun) {
  return countText(count) + ' ' + noun + (count == 1 ? "" : "s");
}

inline QString percentText(double share) { return QString::number(share * 100, 'f', 0) + '%'; }

/// A time in the unit that suits `magnitude`, with the digits that tell `resolution` apart.
inline QString instantText(trace::Time time, trace::Time magnitude, trace::Time resolution) {
  trace::Time unit = 1;
  int step = 0;
  for (; step < 3 && std::abs(magnitude) >= unit * 1000; ++step) {
    unit *= 1000;
  }
  int decimals = 0;
  for (trace::Time digit = unit; digit > resolution && digit > 1; digit /= 10) {
    ++decimals;
  }
  static const QString names[] = {"ns", "µs", "ms", "s"};
  const double value = static_cast<double>(time) / static_cast<double>(unit);
  return QString::number(value, 'f', decimals).replace('-', "−") + ' ' + names[step];
}

/// Qt guesses whether a tooltip is HTML, so other people's text is always escaped.
inline QString plainTip(const QString& plain) {
  if (plain.isEmpty()) {
    return {};
  }
  const bool wrapped = plain.size() > 60 && !plain.contains('\n');
  return QString{"<p style='white-space:%1'>%2</p>"}.arg(wrapped ? "pre-wrap" : "pre",
                                                         plain.toHtmlEscaped());
}

/// "[1] " in a run on several devices, which may have the same name.
inline QString devicePrefix(const trace::RunIndex& run, std::size_t device) {
  return run.begin().devices.size() > 1 ? QString{"[%1] "}.arg(device) : QString{};
}

/// "SM 17" or "CPU worker 1".
inline QString unitText(const trace::RunIndex& run, std::uint8_t device, std::uint16_t sm) {
  return devicePrefix(run, device) + (run.device(device).gpu ? "SM " : "CPU worker ") +
         QString::number(sm);
}

/// "NVIDIA H100 (cuda:0)".
inline QString deviceText(const trace::RunIndex& run, std::size_t index) {
  const trace::RunDevice device = run.device(index);
  return devicePrefix(run, index) +
         text(device.name.empty() ? device.id : device.name + " (" + device.id + ")");
}

/// "Tile (2, 0)", as row and column from 0.
inline QString tileText(const trace::Tiles& tiles, std::uint32_t tile) {
  return QString{"Tile (%1, %2)"}.arg(tile / tiles.columns).arg(tile % tiles.columns);
}

/// The mode whose runs have kernels and API calls, but no tasks.
inline constexpr std::string_view libraryMode = "library";

/// Why a view of tasks has nothing to show of a run that has only spans.
inline QString tasklessText(const trace::RunIndex& run) {
  if (run.begin().mode != libraryMode) {
    return run.begin().cycles ? "A simulated pipeline has stages, and no workers. See the timeline."
                              : "This trace has spans, and no tasks. See the timeline.";
  }
  return run.device(0).gpu ? "A library launches its own kernels, so this run has no tasks."
                           : "A library runs on its own threads, so this run has no tasks.";
}

}  // namespace cagtp::ui
