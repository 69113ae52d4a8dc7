#include "ui/profile/timeline/task_marks.hpp"

#include <QPainter>
#include <array>
#include <ranges>

#include "ui/common/text.hpp"
#include "ui/common/theme.hpp"

namespace cagtp::ui {
namespace {

constexpr int markSide = 7;

struct TaskMark {
  std::uint8_t flag;
  std::uint64_t trace::KindTotals::* count;
  const char* name;
  const char* meaning;
};

constexpr std::array taskMarks{
    TaskMark{trace::TaskRecord::prologue, &trace::KindTotals::prologues, "Early prologue",
             "ran before what the task waited for had ended"},
    TaskMark{trace::TaskRecord::kept, &trace::KindTotals::kept, "Kept data",
             "was still on the chip from the round before"}};

std::uint64_t countOf(const TaskMark& mark, std::span<const trace::KindTotals> kinds) {
  std::uint64_t count = 0;
  for (const trace::KindTotals& kind : kinds) {
    count += kind.*mark.count;
  }
  return count;
}

void paintMark(QPainter& painter, const TaskMark& mark, const QRectF& box, const QColor& ink) {
  painter.setRenderHint(QPainter::Antialiasing);
  painter.setPen(Qt::NoPen);
  painter.setBrush(ink);
  if (mark.flag == trace::TaskRecord::kept) {
    painter.drawEllipse(box);
  } else {
    const std::array corners{box.topLeft(), QPointF{box.right(), box.center().y()},
                             box.bottomLeft()};
    painter.drawConvexPolygon(corners.data(), corners.size());
  }
  painter.setBrush(Qt::NoBrush);
  painter.setRenderHint(QPainter::Antialiasing, false);
}

}  // namespace

int paintTaskMarks(QPainter& painter, const QRectF& task, std::uint8_t flags, const QColor& ink) {
  const int side = std::min(
      {markSide, static_cast<int>(task.height()) - 2, static_cast<int>(task.width()) / 2 - 2});
  int taken = 0;
  for (const TaskMark& mark : taskMarks) {
    if ((flags & mark.flag) != 0) {
      paintMark(painter, mark,
                QRect{qRound(task.left()) + taken + 1, qFloor(task.center().y() - side / 2.0), side,
                      side},
                ink);
      taken += side + 1;
    }
  }
  return taken;
}

int paintMarkLegend(QPainter& painter, const QRect& heading, const trace::RunIndex& run) {
  QRect rest = heading;
  for (const TaskMark& mark : taskMarks | std::views::reverse) {
    if (const std::uint64_t count = countOf(mark, run.kinds()); count > 0) {
      QRect words;
      painter.setPen(theme().text);
      painter.drawText(rest, Qt::AlignVCenter | Qt::AlignRight,
                       QString{mark.name} + ": " + countText(count), &words);
      const QRect box{words.left() - markSide - 4, rest.center().y() - markSide / 2 + 1, markSide,
                      markSide};
      paintMark(painter, mark, box, theme().text);
      rest.setRight(box.left() - 12);
    }
  }
  return heading.right() - rest.right();
}

std::vector<MarkNote> marksOf(const trace::TaskRecord& task) {
  std::vector<MarkNote> notes;
  for (const TaskMark& mark : taskMarks) {
    if ((task.flags & mark.flag) != 0) {
      notes.push_back({mark.name, mark.meaning});
    }
  }
  return notes;
}

QStringList markCounts(std::span<const trace::KindTotals> kinds) {
  QStringList lines;
  for (const TaskMark& mark : taskMarks) {
    if (const std::uint64_t count = countOf(mark, kinds); count > 0) {
      lines << QString{"%1 in %2: it %3"}.arg(mark.name, countText(count, "task"), mark.meaning);
    }
  }
  return lines;
}

}  // namespace cagtp::ui
