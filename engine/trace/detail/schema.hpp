#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <string_view>

#include "engine/trace/categories.hpp"
#include "engine/trace/events.hpp"
#include "engine/trace/protocol/schema.hpp"

/// The names and numbers under which events are stored. None may change or be reused.
namespace cagtp::trace::detail {

CAGTP_FIELDS(Catalog, version, devices, experiments, no_gpu)
CAGTP_FIELDS(DeviceReport, device, facts)
CAGTP_FIELDS(Dataset, name, credit, facts, kind, shape)
CAGTP_FIELDS(RunDevice, id, name, gpu, sms, workers_per_sm, slots_per_worker, process)
CAGTP_FIELDS(RunBegin, run, pass, time, experiment, mode, pool, devices, kinds, parameters, cycles)
CAGTP_FIELDS(Tasks, run, records)
CAGTP_FIELDS(Spans, run, names, spans, arguments)
CAGTP_FIELDS(LaneName, category, device, lane, name, process)
CAGTP_FIELDS(ProcessInfo, number, pid, name, host, rank)
CAGTP_FIELDS(Lanes, run, names, processes)
CAGTP_FIELDS(Link, first, after, count, after_count)
CAGTP_FIELDS(Dependencies, run, first, period, rounds, links)
CAGTP_FIELDS(Counter, run, name, times, values, unit, device, process)
CAGTP_FIELDS(Occupancy, run, from, to, queued, workers)
CAGTP_FIELDS(Gap, run, from, to, dropped)
CAGTP_FIELDS(RunEnd, run, time, tasks, clock_error, clock_drift, unknown_spans)
CAGTP_FIELDS(Image, run, time, role, caption, rows, columns, pixels, classes, colors, bands)
CAGTP_FIELDS(Tiles, run, caption, rows, columns, tile_rows, tile_columns, tile_of, finished)
CAGTP_FIELDS(Series, name, predicted, x, y)
CAGTP_FIELDS(Plot, title, x_label, y_label, log_x, log_y, series, note)
CAGTP_FIELDS(Table, title, columns, rows, note, of_dataset)
CAGTP_FIELDS(Scatter, caption, x_label, y_label, x, y, groups, truth, group_names, truth_names)
CAGTP_FIELDS(HeatMap, role, title, row_label, column_label, value_label, rows, columns, values,
             classes, note)
CAGTP_FIELDS(ModeResult, mode, pool, unavailable, seconds, fastest, slowest, repeats, tasks,
             verified, problem, predicted_seconds, metrics, tuning, tuning_ratio)
CAGTP_FIELDS(Comparison, experiment, device, modes, pool, standard, speedup, headline, reason,
             metrics, tie, beside)
CAGTP_FIELDS(Progress, text, fraction)
CAGTP_FIELDS(Notice, level, text)
CAGTP_FIELDS(FilePiece, request, name, bytes)
CAGTP_FIELDS(Adopted, request)
CAGTP_FIELDS(Done, request, status, message)

void with_fields(Is<Heartbeat> auto& /*self*/, auto&& /*visitor*/) {}

// The names of an enumeration's values, in the order of their declaration.
constexpr auto names_of(Image::Role /*any*/) {
  return std::array{"scene", "truth", "map", "sparsity", "confidence", "split"};
}
constexpr auto names_of(HeatMap::Role /*any*/) { return std::array{"values", "confusion"}; }
constexpr auto names_of(Span::Category /*any*/) {
  std::array<const char*, categories.size()> names{};
  std::ranges::transform(categories, names.begin(), &CategoryInfo::name);
  return names;
}
constexpr auto names_of(Notice::Level /*any*/) { return std::array{"info", "warning", "error"}; }
constexpr auto names_of(Done::Status /*any*/) {
  return std::array{"ok", "stopped", "bad_input", "failed"};
}

// What a value from a later version is read as. Without a stand-in, the list item or the event that
// holds the value is left out.
constexpr auto stand_in(DatasetKind /*any*/) { return DatasetKind::none; }
constexpr auto stand_in(FileInfo::Role /*any*/) { return FileInfo::Role::other; }
constexpr auto stand_in(ParameterInfo::Type /*any*/) { return ParameterInfo::Type::text; }
constexpr auto stand_in(HeatMap::Role /*any*/) { return HeatMap::Role::values; }
constexpr auto stand_in(Notice::Level /*any*/) { return Notice::Level::warning; }
constexpr auto stand_in(Done::Status /*any*/) { return Done::Status::failed; }

constexpr std::uint16_t type_id(const Catalog& /*any*/) { return 1; }
constexpr std::uint16_t type_id(const DeviceReport& /*any*/) { return 2; }
constexpr std::uint16_t type_id(const Dataset& /*any*/) { return 3; }
constexpr std::uint16_t type_id(const RunBegin& /*any*/) { return 4; }
constexpr std::uint16_t type_id(const Tasks& /*any*/) { return 5; }
constexpr std::uint16_t type_id(const Spans& /*any*/) { return 6; }
constexpr std::uint16_t type_id(const Occupancy& /*any*/) { return 7; }
constexpr std::uint16_t type_id(const Gap& /*any*/) { return 8; }
constexpr std::uint16_t type_id(const RunEnd& /*any*/) { return 9; }
constexpr std::uint16_t type_id(const Image& /*any*/) { return 10; }
constexpr std::uint16_t type_id(const Plot& /*any*/) { return 11; }
constexpr std::uint16_t type_id(const Comparison& /*any*/) { return 12; }
constexpr std::uint16_t type_id(const Progress& /*any*/) { return 13; }
constexpr std::uint16_t type_id(const Notice& /*any*/) { return 14; }
constexpr std::uint16_t type_id(const Done& /*any*/) { return 15; }
constexpr std::uint16_t type_id(const Heartbeat& /*any*/) { return 16; }
constexpr std::uint16_t type_id(const Tiles& /*any*/) { return 17; }
constexpr std::uint16_t type_id(const Table& /*any*/) { return 18; }
constexpr std::uint16_t type_id(const Scatter& /*any*/) { return 19; }
constexpr std::uint16_t type_id(const HeatMap& /*any*/) { return 20; }
constexpr std::uint16_t type_id(const Lanes& /*any*/) { return 21; }
constexpr std::uint16_t type_id(const Dependencies& /*any*/) { return 22; }
constexpr std::uint16_t type_id(const Counter& /*any*/) { return 23; }
constexpr std::uint16_t type_id(const FilePiece& /*any*/) { return 24; }
constexpr std::uint16_t type_id(const Adopted& /*any*/) { return 25; }

}  // namespace cagtp::trace::detail
