#include "ui/comparison/comparison_view.hpp"

#include <QBoxLayout>
#include <QHelpEvent>
#include <QPainter>
#include <algorithm>

#include "ui/common/text.hpp"
#include "ui/common/theme.hpp"
#include "ui/common/widgets.hpp"

namespace cagtp::ui {
namespace {

// One very slow mode must not flatten the two bars that the headline is about.
constexpr double longestBar = 3;

bool ran(const trace::ModeResult& mode) { return mode.unavailable.empty(); }

QString describe(const trace::ModeResult& mode) {
  QStringList lines{text(mode.mode) + (mode.pool ? " (pool)" : " (standard)")};
  if (!ran(mode)) {
    return lines[0] + " is unavailable. " + text(mode.unavailable);
  }
  lines << QString{"Median %1, from %2 to %3 in %4"}.arg(
      secondsText(mode.seconds), secondsText(mode.fastest), secondsText(mode.slowest),
      countText(mode.repeats, "repeat"));
  if (mode.predicted_seconds > 0) {
    lines << "Predicted " + secondsText(mode.predicted_seconds);
  }
  lines << countText(mode.tasks, "task");
  for (const auto& [name, value] : mode.metrics) {
    lines << text(name) + ": " + QString::number(value, 'g', 7);
  }
  lines << (mode.verified ? "✓ The result was checked" : "✗ " + text(mode.problem));
  return lines.join('\n');
}

}  // namespace

class ModeBars : public QWidget {
 public:
  void setComparison(const trace::Comparison& comparison) {
    comparison_ = comparison;
    std::ranges::stable_sort(comparison_.modes, {}, [](const trace::ModeResult& mode) {
      return std::pair{!ran(mode), !mode.pool};
    });
    setFixedHeight(rowHeight() * static_cast<int>(comparison_.modes.size()));
    update();
  }

 protected:
  bool event(QEvent* event) override {
    if (event->type() != QEvent::ToolTip) {
      return QWidget::event(event);
    }
    const auto* help = static_cast<QHelpEvent*>(event);
    const auto row = static_cast<std::size_t>(help->pos().y() / rowHeight());
    showTip(this, help->globalPos(),
            row < comparison_.modes.size() ? describe(comparison_.modes[row]) : QString{});
    return true;
  }

  void paintEvent(QPaintEvent*) override {
    QPainter painter{this};
    QFont bold = font();
    bold.setBold(true);
    int nameWidth = 0;
    for (const trace::ModeResult& mode : comparison_.modes) {
      nameWidth = std::max(nameWidth, QFontMetrics{bold}.horizontalAdvance(text(mode.mode)) + 6);
    }
    const int valueWidth = fontMetrics().horizontalAdvance(" 8.88 ms ✓") + 2;

    QRect row{0, 0, width(), rowHeight()};
    for (const trace::ModeResult& mode : comparison_.modes) {
      painter.setFont(inHeadline(mode) ? bold : font());
      painter.setPen(ran(mode) ? theme().text : theme().muted);
      painter.drawText(row, Qt::AlignVCenter | Qt::TextSingleLine, text(mode.mode));
      if (ran(mode)) {
        painter.setFont(font());
        painter.drawText(row.adjusted(0, 0, -fontMetrics().horizontalAdvance(" ✓"), 0),
                         Qt::AlignVCenter | Qt::AlignRight, secondsText(mode.seconds));
        painter.setPen(mode.verified ? theme().good : theme().bad);
        painter.drawText(row, Qt::AlignVCenter | Qt::AlignRight, mode.verified ? "✓" : "✗");
        paintBar(painter, row.adjusted(nameWidth, 3, -valueWidth, -3), mode);
      } else {
        painter.setFont(smallFont(*this));
        painter.drawText(row.adjusted(nameWidth, 0, 0, 0), Qt::AlignVCenter | Qt::TextSingleLine,
                         painter.fontMetrics().elidedText(text(mode.unavailable), Qt::ElideRight,
                                                          width() - nameWidth));
      }
      row.translate(0, rowHeight());
    }
  }

 private:
  [[nodiscard]] int rowHeight() const { return fontMetrics().height() + 5; }

  [[nodiscard]] bool inHeadline(const trace::ModeResult& mode) const {
    return mode.mode == comparison_.pool || mode.mode == comparison_.standard;
  }

  [[nodiscard]] double fullSeconds() const {
    double all = 1e-12;
    double headline = 0;
    for (const trace::ModeResult& mode : comparison_.modes) {
      all = std::max({all, mode.seconds, mode.slowest, mode.predicted_seconds});
      headline = std::max(headline, inHeadline(mode) ? mode.seconds : 0);
    }
    return headline > 0 ? std::min(all, longestBar * headline) : all;
  }

  void paintBar(QPainter& painter, const QRectF& area, const trace::ModeResult& mode) const {
    const double full = fullSeconds();
    const auto x = [&](double seconds) {
      return area.left() + std::min(seconds / full, 1.0) * (area.width() - 1);
    };
    const double middle = area.center().y();
    painter.fillRect(
        QRectF{area.topLeft(), QPointF{std::max(x(mode.seconds), area.left() + 1), area.bottom()}},
        QBrush{modeColor(mode.mode, 0), mode.verified ? Qt::SolidPattern : Qt::BDiagPattern});
    if (mode.seconds > full) {
      painter.setPen(QPen{theme().surface, 3});
      painter.drawLine(QLineF{area.right() - 14, area.bottom(), area.right() - 9, area.top()});
    } else {
      painter.setPen(theme().text);
      painter.drawLine(QLineF{x(mode.fastest), middle, x(mode.slowest), middle});
      for (const double end : {mode.fastest, mode.slowest}) {
        painter.drawLine(QLineF{x(end), middle - 3, x(end), middle + 3});
      }
    }
    if (mode.predicted_seconds > 0 && mode.predicted_seconds <= full) {
      const double at = x(mode.predicted_seconds);
      painter.save();
      painter.setRenderHint(QPainter::Antialiasing);
      painter.setPen(theme().text);
      painter.setBrush(theme().surface);
      painter.drawPolygon(
          QPolygonF{{at - 4, middle}, {at, middle - 4}, {at + 4, middle}, {at, middle + 4}});
      painter.restore();
    }
  }

  trace::Comparison comparison_;
};

ComparisonView::ComparisonView(const Session& session)
    : headline_(plainLabel()),
      bars_(new ModeBars),
      reason_(plainLabel()),
      footnote_(plainLabel({}, "muted")) {
  headline_->setObjectName("headline");
  reason_->setObjectName("reason");
  setBold(headline_);
  footnote_->setFont(smallFont(*this));

  auto* column = new QVBoxLayout(this);
  column->setContentsMargins(8, 6, 8, 6);
  column->setSpacing(6);
  column->addWidget(headline_);
  column->addWidget(bars_);
  column->addWidget(reason_);
  column->addWidget(footnote_);
  column->addStretch();

  connect(&session, &Session::changed, this, [this, &session] {
    if (session.shown().results.comparison != shown_) {
      present(session.shown().results.comparison);
    }
  });
  present(nullptr);
}

void ComparisonView::present(const std::shared_ptr<const trace::Comparison>& comparison) {
  shown_ = comparison;
  const trace::Comparison shown = comparison ? *comparison : trace::Comparison{};
  showText(headline_, text(shown.headline));
  const bool decided = !shown.pool.empty() && !shown.standard.empty();
  setTone(headline_, !decided ? "" : shown.speedup >= 1 ? "good" : "bad");
  bars_->setComparison(shown);

  QStringList reasons;
  for (const trace::ModeResult& mode : shown.modes) {
    if (ran(mode) && !mode.verified) {
      reasons << "✗ " + text(mode.mode + ": " + mode.problem);
    }
  }
  showText(reason_, (reasons << text(shown.reason)).join('\n').trimmed());

  const bool predicts = std::ranges::any_of(
      shown.modes, [](const trace::ModeResult& mode) { return mode.predicted_seconds > 0; });
  footnote_->setText(
      !comparison ? tr("Run or Loop times the pool against standard launches, checks both results, "
                       "and says here which won and why.")
                  : tr("Median and range of untraced repeats on %1.\n✓ result checked%2")
                        .arg(text(shown.device), predicts ? tr("   ◇ predicted") : QString{}));
}

}  // namespace cagtp::ui
