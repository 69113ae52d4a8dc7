#include "ui/pool/mechanism/figure.hpp"

#include <QPainter>
#include <QPainterPath>
#include <algorithm>

#include "ui/common/run_text.hpp"
#include "ui/common/theme.hpp"

namespace cagtp::ui {
namespace {

constexpr double rowLines = 2.1;
constexpr double framingLines = 3.6;  // the headings above and the key beneath
constexpr std::size_t mostRowsDrawn = 8;

enum class Token : std::uint8_t { waiting, ready, running, finished };

/// A span of the figure's width, in shares of it.
struct Column {
  double from;
  double to;
};

class Figure {
 public:
  Figure(QPainter& painter, const QRect& area, const Mechanism& mechanism, trace::Time time,
         const Session& session)
      : painter_(painter),
        area_(area),
        mechanism_(mechanism),
        session_(session),
        instant_(mechanism.run().origin() + time),
        state_(mechanism.stateAt(time)),
        line_(painter.fontMetrics().height()),
        body_(area_.adjusted(0, 2.2 * line_, 0, -1.4 * line_)),
        onDevice_(mechanism.route() == Mechanism::Route::deviceQueue ||
                  mechanism.route() == Mechanism::Route::launches) {}

  void paint() {
    const bool scheduled = mechanism_.route() == Mechanism::Route::scheduler;
    const bool direct = mechanism_.route() == Mechanism::Route::direct;
    const Column host{0.01, direct ? 0.34 : 0.12};
    const Column queue = direct      ? Column{0.02, 0.33}
                         : scheduled ? Column{0.15, 0.34}
                                     : Column{0.27, 0.56};
    const Column scheduler{0.37, 0.47};
    // Slots are in the host's memory, where the workers read them.
    paintSides(onDevice_ ? 0.24 : 0.688);
    paintBox(box(host, body_), QObject::tr("Host thread"));
    if (scheduled) {
      paintBox(box(scheduler, body_), QObject::tr("Scheduler"));
    }
    if (!direct) {
      heading(queue, mechanism_.route() == Mechanism::Route::launches
                         ? QObject::tr("Waiting to start")
                         : QObject::tr("Queue"));
    }
    if (!onDevice_) {
      heading(slotColumn,
              mechanism_.slotsPerWorker() > 1 ? QObject::tr("Slots") : QObject::tr("Slot"));
    }

    std::size_t rows = 0;
    for (const Mechanism::Group& group : state_.groups) {
      rows += group.workers.size();
    }
    const std::size_t used = mechanism_.run().lanes().size();
    const QString noun =
        mechanism_.run().begin().pool ? QObject::tr("Workers") : QObject::tr("Lanes");
    heading(
        workerColumn(),
        rows == used
            ? QObject::tr("%1 that ran a task").arg(noun)
            : QObject::tr("%1: %2 of %3 are shown").arg(noun, countText(rows), countText(used)));
    const double each = body_.height() / static_cast<double>(std::max<std::size_t>(rows, 1));
    double top = body_.top();
    for (const Mechanism::Group& group : state_.groups) {
      const QRectF band{area_.left(), top, area_.width(),
                        each * static_cast<double>(group.workers.size())};
      if (band.isEmpty()) {
        continue;
      }
      paintQueue(box(queue, band), group, !direct);
      if (!direct) {
        arrow(host.to, queue.from, band.center().y());
      }
      if (scheduled) {
        arrow(queue.to, scheduler.from, band.center().y());
      }
      for (const Mechanism::Worker& worker : group.workers) {
        const double height = std::min(each - 6, 2.2 * line_);
        paintWorker({area_.left(), top + (each - height) / 2, area_.width(), height}, worker,
                    scheduled ? scheduler.to
                    : direct  ? host.to
                              : queue.to);
        top += each;
      }
      if (mechanism_.isPartitioned()) {
        painter_.setPen(QPen{theme().muted, 1, Qt::DashLine});
        painter_.setBrush(Qt::NoBrush);
        painter_.drawRoundedRect(box({slotColumn.from - 0.012, 0.997}, band).adjusted(0, 1, 0, -1),
                                 4, 4);
      }
    }
    paintKey();
  }

 private:
  static constexpr Column slotColumn{0.52, 0.66};

  [[nodiscard]] Column workerColumn() const { return {onDevice_ ? 0.62 : 0.705, 0.99}; }
  [[nodiscard]] double x(double share) const { return area_.left() + share * area_.width(); }
  [[nodiscard]] QRectF box(Column column, const QRectF& band) const {
    return {QPointF{x(column.from), band.top()}, QPointF{x(column.to), band.bottom()}};
  }
  [[nodiscard]] QColor colorOf(const trace::TaskRecord& task) const {
    return kindColor(session_.colorIndex(mechanism_.run(), task.kind));
  }
  [[nodiscard]] double widthOf(const QString& words) const {
    return painter_.fontMetrics().horizontalAdvance(words);
  }

  void write(const QRectF& place, const QString& words, const QColor& color,
             Qt::Alignment alignment = Qt::AlignCenter) {
    painter_.setPen(color);
    painter_.drawText(
        place, static_cast<int>(alignment) | Qt::TextSingleLine | Qt::TextDontClip,
        painter_.fontMetrics().elidedText(words, Qt::ElideRight, qRound(place.width()) + 1));
  }

  void heading(Column column, const QString& words) {
    write(box(column, {0, body_.top() - line_ - 1, 1, line_}), words, theme().text);
  }

  void paintBox(const QRectF& place, const QString& title = {}) {
    painter_.setPen(theme().line);
    painter_.setBrush(theme().surface);
    painter_.drawRoundedRect(place, 4, 4);
    write({place.left(), place.top() - line_ - 1, place.width(), line_}, title, theme().text);
  }

  void paintSides(double border) {
    const QRectF whole = area_.adjusted(0, 0, 0, -1.2 * line_);
    const trace::RunDevice device = mechanism_.run().device(0);
    const QRectF host = box({0, border - 0.015}, whole);
    const QRectF workers = box({border, 1}, whole);
    painter_.fillRect(host, theme().sunken);
    painter_.fillRect(workers, mix(theme().surface, theme().accent, 0.12));
    constexpr Qt::Alignment corner = Qt::AlignLeft | Qt::AlignTop;
    write(host.adjusted(6, 1, -6, 0), QObject::tr("Host"), theme().muted, corner);
    write(workers.adjusted(6, 1, -6, 0),
          device.gpu ? QObject::tr("GPU: %1").arg(text(device.name))
                     : QObject::tr("CPU threads, in place of a GPU"),
          theme().muted, corner);
  }

  /// With two heads, it carries tasks there and their ends back.
  void arrow(double from, double to, double y, bool both = false) {
    painter_.setPen(QPen{theme().muted, 1.2});
    painter_.drawLine(QPointF{x(from) + 2, y}, QPointF{x(to) - 2, y});
    const auto head = [&](double tip, double back) {
      QPainterPath path;
      path.addPolygon({{{tip, y}, {tip + back, y - 3.5}, {tip + back, y + 3.5}}});
      painter_.fillPath(path, theme().muted);
    };
    head(x(to) - 1, -7);
    if (both) {
      head(x(from) + 1, 7);
    }
  }

  void paintToken(const QRectF& place, Token token, const QColor& color, const QString& label) {
    const bool solid = token == Token::running;
    painter_.setPen(QPen{color, 1.5});
    painter_.setBrush(solid ? color
                            : mix(theme().surface, color, token == Token::finished ? 0 : 0.25));
    const double half = place.height() / 2;
    const QPointF point{std::min(half * 0.7, place.width() / 2), 0};
    const QPointF left{place.left(), place.center().y()};
    const QPointF right{place.right(), place.center().y()};
    if (token == Token::waiting) {
      painter_.drawRoundedRect(place, half, half);
    } else if (token == Token::ready) {
      painter_.drawPolygon(QPolygonF{{place.topLeft(), place.topRight() - point, right,
                                      place.bottomRight() - point, place.bottomLeft()}});
    } else if (token == Token::finished) {
      painter_.drawPolygon(QPolygonF{{place.topRight(), place.topLeft() + point, left,
                                      place.bottomLeft() + point, place.bottomRight()}});
    } else {
      painter_.drawRect(place);
    }
    if (widthOf(label) <= place.width() - 2) {
      write(place, label, solid ? inkOn(color) : theme().text);
    }
  }

  /// The task that leaves next is at the right.
  void paintQueue(const QRectF& band, const Mechanism::Group& group, bool framed) {
    const double height = std::min(band.height() - 2, onDevice_ ? band.height() : 4 * line_);
    const QRectF place{band.left(), band.center().y() - height / 2, band.width(), height};
    if (framed) {
      paintBox(place);
    }
    QString count =
        (state_.countsAll ? QObject::tr("%1 waiting") : QObject::tr("%1 or more waiting"))
            .arg(countText(group.waitingCount));
    count += group.kinds.isEmpty() ? "" : ": " + group.kinds;
    write({place.left() + 3, place.center().y() + 1, place.width() - 6, line_}, count,
          theme().muted);
    double right = place.right() - 5;
    for (const trace::TaskRecord& task : group.waiting) {
      const QString label = taskLabel(task);
      const double width = std::max(widthOf(label) + 10, 1.4 * line_);
      if (right - width < place.left() + 4) {
        break;
      }
      const double tall = std::min(1.4 * line_, height / 2 - 2);
      paintToken({right - width, place.center().y() - tall, width, tall}, Token::waiting,
                 colorOf(task), label);
      right -= width + 4;
    }
  }

  void paintWorker(const QRectF& row, const Mechanism::Worker& worker, double feeder) {
    const Column own = workerColumn();
    const double y = row.center().y();
    arrow(feeder, onDevice_ ? own.from : slotColumn.from, y, !onDevice_);
    if (!onDevice_) {
      arrow(slotColumn.to, own.from, y);
    }
    const QRectF all = box(slotColumn, row);
    for (std::size_t index = 0; index < worker.held.size(); ++index) {
      const double width = all.width() / static_cast<double>(worker.held.size());
      const QRectF slot{all.left() + width * static_cast<double>(index), all.top(), width - 2,
                        all.height()};
      paintBox(slot);
      const trace::TaskRecord* task = worker.held[index];
      if (task != nullptr && task == worker.running) {
        write(slot, QObject::tr("in use"), theme().muted);
      } else if (task != nullptr) {
        paintToken(slot.adjusted(3, 3, -3, -3),
                   instant_ < task->started ? Token::ready : Token::finished, colorOf(*task),
                   taskLabel(*task));
      }
    }

    const QRectF place = box(own, row);
    paintBox(place);
    const double width = place.width() * 0.3;
    write(place.adjusted(width + 8, 0, -4, 0), mechanism_.nameOf(*worker.lane), theme().muted,
          Qt::AlignRight | Qt::AlignVCenter);
    const QRectF token{place.left() + 3, place.top() + 3, width, place.height() - 6};
    if (const trace::TaskRecord* task = worker.running) {
      paintToken(token, Token::running, colorOf(*task), taskLabel(*task));
      const double done = static_cast<double>(instant_ - task->started) /
                          static_cast<double>(task->ended - task->started);
      painter_.fillRect(QRectF{token.left(), token.bottom() - 2, width * done, 3}, theme().text);
    } else {
      write(token, QObject::tr("idle"), theme().muted);
    }
  }

  void paintKey() {
    const QRectF row{area_.left(), area_.bottom() - line_, area_.width(), line_};
    double left = row.left() + 2;
    for (const auto& [token, name] :
         {std::pair{Token::waiting, QObject::tr("waiting")},
          {Token::ready, QObject::tr("ready in its slot")},
          {Token::running, QObject::tr("running")},
          {Token::finished, QObject::tr("ended, and not yet seen by the host")}}) {
      if (!onDevice_ || token == Token::waiting || token == Token::running) {
        paintToken({left, row.top() + 2, 1.3 * line_, line_ - 4}, token, theme().muted, {});
        left += 1.3 * line_ + 5;
        write({left, row.top(), widthOf(name), line_}, name, theme().muted);
        left += widthOf(name) + line_;
      }
    }
    write({QPointF{left, row.top()}, row.bottomRight()},
          QObject::tr("%1 of %2 ended")
              .arg(countText(state_.ended), countText(mechanism_.run().task_count(), "task")),
          theme().muted, Qt::AlignRight | Qt::AlignVCenter);
  }

  QPainter& painter_;
  QRectF area_;
  const Mechanism& mechanism_;
  const Session& session_;
  trace::Time instant_;
  Mechanism::State state_;
  double line_;
  QRectF body_;
  bool onDevice_;  // the queue is, and there are no slots
};

}  // namespace

std::size_t workersInFigure(int height, const QFontMetrics& metrics) {
  const double rows = (1.0 * height / metrics.height() - framingLines) / rowLines;
  return static_cast<std::size_t>(std::clamp<double>(rows, 1, mostRowsDrawn));
}

void paintFigure(QPainter& painter, const QRect& area, const Mechanism& mechanism, trace::Time time,
                 const Session& session) {
  painter.setRenderHint(QPainter::Antialiasing);
  Figure{painter, area, mechanism, time, session}.paint();
}

}  // namespace cagtp::ui
