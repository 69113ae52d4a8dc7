#include "ui/profile/timeline/palette.hpp"

#include <limits>

#include "engine/profiler/analysis/wording.hpp"
#include "engine/profiler/detail/operators.hpp"
#include "engine/trace/argument_names.hpp"
#include "ui/common/theme.hpp"

namespace cagtp::ui {
namespace {

using Category = trace::Span::Category;

constexpr double paleness = 0.82;
constexpr trace::Time shortestWait = 100;

}  // namespace

std::pair<trace::Time, trace::Time> scaleOf(const std::vector<trace::RunPtr>& runs,
                                            Coloring coloring) {
  trace::Time low =
      coloring == Coloring::wait ? shortestWait : std::numeric_limits<trace::Time>::max() / 4;
  trace::Time high = 0;
  trace::Time longestRun = 0;
  for (const trace::RunPtr& run : runs) {
    longestRun = std::max(longestRun, run->last());
    for (const trace::KindTotals& kind : run->kinds()) {
      low = coloring == Coloring::wait ? low : std::min(low, kind.shortest);
      high = std::max(high, coloring == Coloring::wait ? kind.longest_wait : kind.longest);
    }
  }
  if (high == 0) {
    high = std::max<trace::Time>(longestRun / 10, 2);
    low = high / 10'000;
  }
  low = std::max<trace::Time>(low, 1);
  return {low, std::max(high, 2 * low)};
}

Palette::Palette(const trace::RunIndex& run, Coloring coloring, const Session& session,
                 const Cursor& cursor)
    : run_(run),
      coloring_(coloring),
      failed_(inkOf(theme().text.rgb())),
      behind_(inkOf(theme().sunken.rgb())),
      pale_(inkOf(mix(theme().muted, theme().sunken, paleness).rgb())),
      stall_(inkOf(mix(theme().bad, theme().surface, 0.7).rgb())) {
  if (!cursor.search().isEmpty()) {
    search_.emplace(run, cursor.search().toStdString());
  }
  if (const std::optional<SpanGroup>& group = cursor.group()) {
    const auto& names = run.span_names();
    group_.emplace(group->category,
                   std::ranges::find(names, group->name, &trace::SpanName::text) - names.begin());
  }
  for (std::size_t kind = 0; kind < run.kinds().size(); ++kind) {
    const bool pale = cursor.pathOf(run) != nullptr || (search_ && !search_->has_kind(kind));
    kinds_[kind] = inkOf(
        mix(kindColor(session.colorIndex(run, kind)), theme().sunken, pale ? paleness : 0).rgb());
    graded_[kind] = coloring != Coloring::kind && !pale;
  }

  const std::vector<trace::RunPtr> runs = cursor.runs();
  const auto [low, high] = scaleOf(runs, coloring);
  const double first = trace::grade_of(low);
  for (std::size_t grade = 0; grade < grades_.size() && coloring != Coloring::kind; ++grade) {
    grades_[grade] = inkOf(
        rampColor((static_cast<double>(grade) - first) / (trace::grade_of(high) - first)).rgb());
  }

  // Beside tasks, spans are muted, so that the strong colours mean task kinds.
  static constexpr std::array<QRgb, 5> muted{0x8b95a3, 0xa394c4, 0x6fa8a0, 0xbfa27a, 0x93a87c};
  const bool tasks =
      std::ranges::any_of(runs, [](const auto& any) { return any->task_count() > 0; });
  for (std::size_t category = 0; category < spans_.size(); ++category) {
    const bool strong = category >= muted.size() ||
                        (!tasks && category == static_cast<std::size_t>(Category::kernel));
    for (std::size_t shade = 0; shade < spanShades; ++shade) {
      const QColor named = spanNameColor(shade);
      spans_[category][shade] = inkOf(
          (strong  ? named
           : tasks ? mix(muted[category], theme().surface, static_cast<double>(shade % 3) * 0.14)
                   : mix(named, theme().surface, 0.5))
              .rgb());
    }
  }
}

Ink Palette::of(const trace::Span& span) const {
  if ((search_ && !search_->matches(span)) ||
      (group_ &&
       (group_->first != (span.category == Category::block ? Category::kernel : span.category) ||
        group_->second != span.name))) {
    return pale_;
  }
  if (coloring_ == Coloring::duration && (run_.task_count() == 0 || trace::on_sm(span.category))) {
    return grades_[trace::grade_of(span.ended - span.started)];
  }
  const Ink ink = spans_[static_cast<std::size_t>(span.category)][span.name % spanShades];
  if (span.category == Category::block && span.arguments != 0) {
    // The less is known of its end, the paler it is. Inks are whole numbers.
    const std::string_view end =
        trace::detail::text_argument(run_.arguments()[span.arguments], trace::argument::end);
    const float faded = end.empty() ? 0 : end == trace::argument::inferred_end ? 0.3F : 0.55F;
    return inkOf(rgbOf(ink + (behind_ - ink) * faded));
  }
  return isStall(span) ? stall_ : ink;
}

bool Palette::isStall(const trace::Span& span) const {
  return span.category == Category::stage && trace::is_stall(span.category, run_.name_of(span));
}

}  // namespace cagtp::ui
