#pragma once

#include <array>
#include <optional>
#include <utility>

#include "engine/profiler/index/search.hpp"
#include "ui/common/run_text.hpp"
#include "ui/model/cursor.hpp"
#include "ui/profile/timeline/raster.hpp"
#include "ui/profile/timeline/viewport.hpp"

namespace cagtp::ui {

/// The ends of the colour scale for waits or durations, over all the runs in view.
std::pair<trace::Time, trace::Time> scaleOf(const std::vector<trace::RunPtr>& runs,
                                            Coloring coloring);

/// The colours of one run's tasks and spans for one painting. Whatever a search, a group or the
/// critical path leaves out is pale.
class Palette {
 public:
  Palette(const trace::RunIndex& run, Coloring coloring, const Session& session,
          const Cursor& cursor);

  [[nodiscard]] Ink of(trace::Bin bin) const {
    return bin.failed != 0      ? failed_
           : !graded_[bin.kind] ? kinds_[bin.kind]
                                : grades_[coloring_ == Coloring::wait ? bin.wait : bin.duration];
  }

  [[nodiscard]] Ink of(const trace::TaskRecord& task) const {
    if ((task.flags & trace::TaskRecord::failed) != 0) {
      return failed_;
    }
    return !graded_[task.kind]
               ? kinds_[task.kind]
               : grades_[trace::grade_of(coloring_ == Coloring::wait ? task.started - task.submitted
                                                                     : task.ended - task.started)];
  }

  [[nodiscard]] Ink of(const trace::Span& span) const;
  [[nodiscard]] bool isStall(const trace::Span& span) const;

 private:
  const trace::RunIndex& run_;
  Coloring coloring_;
  std::optional<trace::Search> search_;
  std::optional<std::pair<trace::Span::Category, std::size_t>> group_;  // with its Span::name
  std::array<bool, 256> graded_{};                                      // by kind
  std::array<Ink, 256> kinds_{};
  std::array<Ink, 256> grades_{};
  std::array<std::array<Ink, spanShades>, trace::categories.size()>
      spans_{};  // by category, then name
  Ink failed_;
  Ink behind_;
  Ink pale_;
  Ink stall_;
};

}  // namespace cagtp::ui
