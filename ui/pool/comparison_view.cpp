#include "ui/pool/comparison_view.hpp"

#include <QBoxLayout>
#include <QMap>
#include <QPainter>
#include <algorithm>
#include <functional>

#include "ui/common/metric_text.hpp"
#include "ui/common/text.hpp"
#include "ui/common/theme.hpp"
#include "ui/common/widgets.hpp"

namespace cagtp::ui {
namespace {

// One very slow mode must not flatten the two bars that the headline is about.
constexpr double longestBar = 3;

bool ran(const trace::ModeResult& mode) { return mode.unavailable.empty(); }

const trace::ModeResult* resultOf(const trace::Comparison& comparison, const std::string& mode) {
  const auto found = std::ranges::find(comparison.modes, mode, &trace::ModeResult::mode);
  return found != comparison.modes.end() && found->repeats > 0 ? &*found : nullptr;
}

/// The mode that was chosen to run against, or else the one that the headline begins with.
const trace::ModeResult* opponentOf(const trace::Comparison& comparison) {
  const trace::ModeResult* beside = resultOf(comparison, comparison.beside);
  return beside != nullptr && beside->pool ? beside : resultOf(comparison, comparison.standard);
}

QString describe(const trace::Comparison& comparison, const trace::ModeResult& mode) {
  QStringList lines{text(mode.mode) + (mode.pool ? " (pool)" : " (standard)")};
  lines << (mode.repeats > 1 ? QString{"Median %1, from %2 to %3 in %4"}.arg(
                                   secondsText(mode.seconds), secondsText(mode.fastest),
                                   secondsText(mode.slowest), countText(mode.repeats, "repeat"))
                             : "One run of " + secondsText(mode.seconds));
  if (mode.predicted_seconds > 0) {
    lines << "Predicted " + secondsText(mode.predicted_seconds);
  }
  if (!mode.tuning.empty()) {
    lines << "Fastest with " + text(mode.tuning);
  }
  lines << countText(mode.tasks, "task");
  for (const auto& [name, value] : mode.metrics) {
    const trace::MetricInfo metric = metricOf(comparison, name);
    lines << text(metric.label) + ": " + metricText(metric, value);
  }
  lines << (mode.verified ? "✓ The result was checked" : "✗ " + text(mode.problem));
  return lines.join('\n');
}

/// How the bars are to be read, and which modes have none.
QString footnoteOf(const trace::Comparison& comparison) {
  QMap<QString, QStringList> missing;  // by the reason
  bool repeated = false;
  bool predicted = false;
  QStringList once;
  const trace::ModeResult* opponent = opponentOf(comparison);
  for (const trace::ModeResult& mode : comparison.modes) {
    repeated = repeated || mode.repeats > 1;
    predicted = predicted || mode.predicted_seconds > 0;
    if (mode.repeats == 1) {
      once << text(mode.mode);
    }
    if (!ran(mode) && (opponent == nullptr || !opponent->pool)) {
      missing[text(mode.unavailable)] << text(mode.mode);
    }
  }
  QStringList lines{(repeated ? "Median and range of untraced repeats on " : "A single run on ") +
                        text(comparison.device) + '.',
                    QString{"✓ result checked"} + (predicted ? "   ◇ predicted" : "")};
  if (opponent != nullptr && !comparison.tie && opponent->mode != libraryMode) {
    lines << "Causes come from another traced run of each.";
  }
  if (repeated && !once.isEmpty()) {
    lines << once.join(", ") + ": There was time for only one repeat.";
  }
  for (const auto& [why, modes] : missing.asKeyValueRange()) {
    lines << modes.join(", ") + ": " + why;
  }
  return lines.join('\n');
}

trace::Time endOfTasks(const trace::RunIndex& run) {
  trace::Time last = 0;
  for (const trace::WorkerLane& lane : run.lanes()) {
    if (!lane.tasks.items().empty()) {
      last = std::max(last, lane.tasks.items().back().ended - run.origin());
    }
  }
  return last;
}

/// Empty unless the two runs on the timeline end in another order than their bars do.
QString disagreementOf(const trace::Comparison& comparison,
                       const std::vector<trace::RunPtr>& runs) {
  if (runs.size() != 2 || comparison.tie) {
    return {};
  }
  const auto [first, last] =
      std::ranges::minmax(runs, {}, [](const trace::RunPtr& run) { return endOfTasks(*run); });
  const auto secondsOf = [&](const trace::RunPtr& run) {
    const trace::ModeResult* timed = resultOf(comparison, run->begin().mode);
    return timed != nullptr && run->end() && run->task_count() > 0 && run->dropped() == 0
               ? timed->seconds
               : 0;
  };
  return secondsOf(last) > 0 && secondsOf(first) > secondsOf(last)
             ? QString{"On the timeline %1 ends before %2 all the same. Those are single runs, "
                       "with the cost of tracing; the bars are without it."}
                   .arg(text(first->begin().mode), text(last->begin().mode))
             : QString{};
}

QString hintOf(const Session& session) {
  return session.showsFile() ? "This trace holds no comparison of modes."
         : session.shown().runs.empty()
             ? "Run or Loop times the pool against standard launches, checks both results, and "
               "says here which won and why."
             : "The comparison appears once Run or Loop has timed the modes. Step makes none.";
}

}  // namespace

class ModeBars : public QWidget {
 public:
  ModeBars() {
    setTipAt(this, [this](QPoint point) {
      const auto row = static_cast<std::size_t>(point.y() / rowHeight());
      return row < comparison_.modes.size() ? describe(comparison_, comparison_.modes[row])
                                            : QString{};
    });
  }

  void setComparison(const trace::Comparison& comparison) {
    comparison_ = comparison;
    std::erase_if(comparison_.modes, std::not_fn(ran));
    std::ranges::stable_partition(comparison_.modes, &trace::ModeResult::pool);
    setFixedHeight(rowHeight() * static_cast<int>(comparison_.modes.size()));
    update();
  }

 protected:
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
      painter.setPen(theme().text);
      painter.drawText(row, Qt::AlignVCenter | Qt::TextSingleLine, text(mode.mode));
      painter.setFont(font());
      painter.drawText(row.adjusted(0, 0, -fontMetrics().horizontalAdvance(" ✓"), 0),
                       Qt::AlignVCenter | Qt::AlignRight, secondsText(mode.seconds));
      painter.setPen(mode.verified ? theme().good : theme().bad);
      painter.drawText(row, Qt::AlignVCenter | Qt::AlignRight, mode.verified ? "✓" : "✗");
      paintBar(painter, row.adjusted(nameWidth, 3, -valueWidth, -3), mode);
      row.translate(0, rowHeight());
    }
  }

 private:
  [[nodiscard]] int rowHeight() const { return fontMetrics().height() + 5; }

  [[nodiscard]] bool inHeadline(const trace::ModeResult& mode) const {
    return mode.mode == comparison_.pool || mode.mode == comparison_.standard ||
           mode.mode == comparison_.beside;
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
    } else if (mode.repeats > 1) {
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
      disagreement_(plainLabel()),
      footnote_(plainLabel({}, "muted")) {
  headline_->setObjectName("headline");
  reason_->setObjectName("reason");
  disagreement_->setObjectName("disagreement");
  disagreement_->hide();
  footnote_->setObjectName("footnote");
  setBold(headline_);
  footnote_->setFont(smallFont(*this));

  auto* column = new QVBoxLayout(this);
  column->setContentsMargins(8, 6, 8, 6);
  column->setSpacing(6);
  column->addWidget(headline_);
  column->addWidget(bars_);
  column->addWidget(reason_);
  column->addWidget(disagreement_);
  column->addWidget(footnote_);
  column->addStretch();

  connect(&session, &Session::changed, this, [this, &session] {
    if (!shown_ || session.shown().results.comparison != shown_) {
      present(session);
    }
    showText(disagreement_, shown_ ? disagreementOf(*shown_, session.shown().runs) : QString{});
  });
  present(session);
}

void ComparisonView::present(const Session& session) {
  shown_ = session.shown().results.comparison;
  const trace::Comparison shown = shown_ ? *shown_ : trace::Comparison{};
  const trace::ModeResult* own = resultOf(shown, shown.pool);
  const trace::ModeResult* opponent = opponentOf(shown);
  const bool paired = own != nullptr && opponent != nullptr;
  // The headline begins with the launches, but whoever chose two variants has asked about those.
  const bool postponed = paired && opponent->mode != shown.standard;
  const bool once = paired && std::min(own->repeats, opponent->repeats) == 1;
  showText(headline_,
           (postponed ? tr("%1 took %2, and %3 took %4.")
                            .arg(text(own->mode), secondsText(own->seconds), text(opponent->mode),
                                 secondsText(opponent->seconds))
                      : text(shown.headline)) +
               (once && !shown.tie ? tr(" This rests on a single run, and may be noise.") : ""));
  setTone(headline_, !paired || postponed || once || shown.tie ? ""
                     : shown.speedup >= 1                      ? "good"
                                                               : "bad");
  bars_->setComparison(shown);

  QStringList reasons;
  for (const trace::ModeResult& mode : shown.modes) {
    if (ran(mode) && !mode.verified) {
      reasons << "✗ " + text(mode.mode + ": " + mode.problem);
    }
  }
  reasons << text(shown.reason) << (postponed ? text(shown.headline) : QString{});
  showText(reason_, reasons.join('\n').trimmed());
  footnote_->setText(shown_ ? footnoteOf(shown) : hintOf(session));
}

}  // namespace cagtp::ui
