#pragma once

#include <QColor>
#include <QRectF>
#include <QStringList>
#include <cstdint>

#include "engine/profiler/index/run_index.hpp"

class QPainter;

/// The marks at the start of a task that got a head start: a triangle for a prologue that ran
/// early, and a dot for data that was kept.
namespace cagtp::ui {

inline constexpr std::uint8_t markedFlags = trace::TaskRecord::prologue | trace::TaskRecord::kept;
inline constexpr QSizeF smallestMarkedTask{12, 5};

/// Returns the width that they take.
int paintTaskMarks(QPainter& painter, const QRectF& task, std::uint8_t flags, const QColor& ink);

/// Names the marks that the run has, with their counts, at the right of `heading`. Returns the
/// width that this takes.
int paintMarkLegend(QPainter& painter, const QRect& heading, const trace::RunIndex& run);

struct MarkNote {
  QString name;
  QString meaning;
};

std::vector<MarkNote> marksOf(const trace::TaskRecord& task);
/// A line for each mark that these tasks have, with its count and its meaning.
QStringList markCounts(std::span<const trace::KindTotals> kinds);

}  // namespace cagtp::ui
