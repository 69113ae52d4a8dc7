#include "ui/profile/timeline/overview_strip.hpp"

#include <QMouseEvent>
#include <QPainter>
#include <cmath>

#include "engine/profiler/index/occupancy.hpp"
#include "ui/common/theme.hpp"
#include "ui/profile/timeline/timeline_canvas.hpp"

namespace cagtp::ui {
namespace {

constexpr double grip = 3;

/// For a run without tasks: how much of each part its kernels cover, or else its other spans.
std::vector<double> spanCover(const trace::RunIndex& run, trace::Time until, int parts) {
  const bool kernels = std::ranges::any_of(run.tracks(), [](const auto& track) {
    return track.first.category == trace::Span::Category::kernel;
  });
  std::vector<double> cover(static_cast<std::size_t>(parts));
  for (const auto& [key, rows] : run.tracks()) {
    if (kernels && key.category != trace::Span::Category::kernel) {
      continue;
    }
    for (const trace::Lane<trace::Span>& row : rows) {
      row.sample({run.origin(), run.origin() + until, parts}, [&](const trace::Slice& slice) {
        const double right = std::min<double>(slice.left + slice.busy, parts);
        const double left = std::clamp<double>(slice.left, 0, parts);
        for (auto x = static_cast<int>(left); x < right; ++x) {
          cover[static_cast<std::size_t>(x)] +=
              std::min(right, x + 1.0) - std::max<double>(left, x);
        }
      });
    }
  }
  const double peak = std::max(1.0, std::ranges::max(cover));
  for (double& share : cover) {
    share /= peak;
  }
  return cover;
}

}  // namespace

OverviewStrip::OverviewStrip(const Session& session, const Cursor& cursor, TimelineCanvas& canvas)
    : session_(session), cursor_(cursor), canvas_(canvas) {
  setObjectName("overview");
  setAccessibleName(tr("Overview"));
  setToolTip(tr("The whole trace. Drag to choose what the timeline shows."));
  setMinimumWidth(60);
  const auto repaintRuns = [this] {
    runs_ = {};
    update();
  };
  connect(&session, &Session::changed, this, repaintRuns);
  connect(&cursor, &Cursor::baselineChanged, this, repaintRuns);
  connect(&cursor, &Cursor::rangeChanged, this, qOverload<>(&QWidget::update));
  connect(&canvas, &TimelineCanvas::viewportChanged, this, [=, this, own = false]() mutable {
    std::exchange(own, canvas_.viewport().ownAxes) == canvas_.viewport().ownAxes ? update()
                                                                                 : repaintRuns();
  });
}

void OverviewStrip::paintEvent(QPaintEvent*) {
  if (runs_.size() != size() * devicePixelRatioF()) {
    paintRuns();
  }
  QPainter painter{this};
  painter.drawImage(rect(), runs_);
  if (session_.shown().runs.empty()) {
    return;
  }
  const auto box = [this](double from, double to) {
    const double left = std::clamp(std::floor(from / timeAt(1)), 0.0, width() - 2.0);
    const double right = std::clamp(std::ceil(to / timeAt(1)), left + 1, width() - 1.0);
    return QRectF{left, 0, right - left, height() - 1.0};
  };
  const QRectF frame = box(canvas_.viewport().from, canvas_.viewport().to());
  QColor veil = theme().window;
  veil.setAlpha(160);
  painter.fillRect(QRectF{0, 0, frame.left(), height() * 1.0}, veil);
  painter.fillRect(QRectF{frame.right(), 0, width() * 1.0, height() * 1.0}, veil);
  painter.setPen(canvas_.viewport().fitted ? theme().line : theme().text);
  painter.drawRect(frame);
  if (const std::optional<trace::Range> range = cursor_.range()) {
    painter.fillRect(box(static_cast<double>(range->from), static_cast<double>(range->to))
                         .adjusted(0, height() - 3, 0, 1),
                     theme().accent);
  }
}

void OverviewStrip::mousePressEvent(QMouseEvent* event) {
  const Viewport& viewport = canvas_.viewport();
  const double x = event->position().x();
  const bool inside = !viewport.fitted && viewport.span < timeAt(width()) &&
                      timeAt(x + grip) >= viewport.from && timeAt(x - grip) <= viewport.to();
  if (!session_.shown().runs.empty()) {
    drag_ = Drag{x, inside ? std::optional{viewport.from} : std::nullopt};
  }
}

void OverviewStrip::mouseMoveEvent(QMouseEvent* event) {
  const double x = std::clamp<double>(event->position().x(), 0, width());
  if (!drag_ || (!drag_->moved && std::abs(x - drag_->x) <= grip)) {
    return;
  }
  drag_->moved = true;
  const double from =
      drag_->from ? *drag_->from + timeAt(x - drag_->x) : timeAt(std::min(x, drag_->x));
  const double span =
      drag_->from ? canvas_.viewport().span : timeAt(std::max(std::abs(x - drag_->x), 1.0));
  canvas_.showRange(std::llround(from), std::llround(from) + std::llround(span), true);
}

void OverviewStrip::mouseReleaseEvent(QMouseEvent* event) {
  const std::optional<Drag> drag = std::exchange(drag_, std::nullopt);
  if (drag && !drag->moved && !canvas_.viewport().fitted) {
    const trace::Time span = std::llround(canvas_.viewport().span);
    const trace::Time from = std::llround(timeAt(event->position().x())) - span / 2;
    canvas_.showRange(from, from + span);
  }
}

void OverviewStrip::paintRuns() {
  runs_ = QImage{size() * devicePixelRatioF(), QImage::Format_RGB32};
  runs_.fill(theme().sunken);
  QPainter painter{&runs_};
  const std::vector<trace::RunPtr> runs = cursor_.runs();
  const auto parts = static_cast<std::size_t>(runs_.width());
  const double each = runs_.height() / static_cast<double>(std::max<std::size_t>(runs.size(), 1));
  double floor = 0;
  for (const trace::RunPtr& run : runs) {
    floor += each;
    const trace::Time until =
        std::max<trace::Time>(canvas_.viewport().ownAxes ? run->last() : cursor_.duration(), 1);
    const bool tasks = run->task_count() > 0;
    const auto layers =
        tasks ? trace::activity(*run, until, parts).busy
              : std::vector<std::vector<double>>{spanCover(*run, until, runs_.width())};
    std::vector<double> levels(parts);
    for (std::size_t kind = 0; kind < layers.size(); ++kind) {
      const QColor color = tasks ? kindColor(session_.colorIndex(*run, kind)) : theme().muted;
      for (std::size_t x = 0; x < parts; ++x) {
        const double share = std::min(layers[kind][x], 1 - levels[x]);
        levels[x] += share;
        if (share > 1e-9) {
          painter.fillRect(
              QRectF{static_cast<double>(x), floor - std::max(levels[x] * (each - 1), 1.0), 1,
                     std::max(share * (each - 1), 1.0)},
              color);
        }
      }
    }
  }
}

double OverviewStrip::timeAt(double x) const {
  return x / width() * static_cast<double>(std::max<trace::Time>(canvas_.lastTime(), 1));
}

}  // namespace cagtp::ui
