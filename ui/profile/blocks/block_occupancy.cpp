#include "ui/profile/blocks/block_occupancy.hpp"

#include <algorithm>

#include "engine/profiler/analysis/explanation.hpp"
#include "ui/common/run_text.hpp"
#include "ui/common/theme.hpp"

namespace cagtp::ui {

BlockOccupancy::BlockOccupancy(const trace::RunPtr& run, const Cursor& cursor, bool arriving) {
  constexpr trace::Time lately = 50'000'000;
  const auto* pick = std::get_if<SpanPick>(&cursor.selection());
  const trace::Span* kernel = pick != nullptr && pick->run == run && !cursor.hasMovedOn()
                                  ? trace::kernel_of(*run, pick->span)
                                  : nullptr;
  const auto [first, last] = trace::kernel_extent(*run).value_or(std::pair{0, run->last()});
  trace::Range range{first, last};
  QString period = run->end() ? QObject::tr("Whole run") : QObject::tr("So far");
  if (kernel != nullptr) {
    range = {kernel->started - run->origin(), kernel->ended - run->origin()};
  } else if (const std::optional<trace::Time> playhead = cursor.playhead()) {
    range = {*playhead, *playhead};
    period = QObject::tr("At %1").arg(durationText(*run, *playhead));
    instant = true;
  } else if (const std::optional<trace::Range> chosen = cursor.range()) {
    range = *chosen;
    period = rangeText(*run, range);
  } else if (arriving) {
    range.from = std::max(first, last - lately);
    period = QObject::tr("Last %1").arg(durationText(*run, range.length()));
  }

  trace::BlockCells found = trace::block_cells(*run, range.from, range.to);
  cells = std::move(found.cells);
  for (const std::uint32_t name : found.names) {
    kernels.emplace_back(fullNameText(run->span_names()[name].text), spanNameColor(name));
  }
  const bool inGap = run->has_gap(range.from, range.to);
  const QString sms = countText(cells.size(), "SM");
  if (const auto spread = kernel != nullptr ? trace::spread_of(*run, *kernel) : std::nullopt) {
    caption = text(trace::spread_text(*spread));
  } else if (kernel != nullptr) {
    caption = QObject::tr("The blocks of this kernel were not kept.");
  } else if (instant && inGap) {
    caption = QObject::tr("%1: blocks were not recorded here").arg(period);
  } else if (instant) {
    caption = QObject::tr("%1: %2 of %3 have blocks")
                  .arg(period, QString::number(qRound(found.busy_sms)), sms);
  } else {
    const double share =
        found.busy_sms / static_cast<double>(std::max<std::size_t>(cells.size(), 1));
    caption = (inGap ? QObject::tr("%1: at least %2 busy; not all blocks were recorded")
                           .arg(period, percentText(share))
                     : QObject::tr("%1: %2 busy, %3").arg(period, percentText(share), sms));
  }
}

}  // namespace cagtp::ui
