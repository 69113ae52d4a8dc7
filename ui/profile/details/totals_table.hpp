#pragma once

#include "engine/profiler/analysis/scope.hpp"
#include "ui/common/table_model.hpp"
#include "ui/model/session.hpp"

namespace cagtp::ui {

/// The shown runs by task kind, or by the names of their spans, within a range or as a whole.
Table totalsTable(const Session& session, std::optional<trace::Range> range);

}  // namespace cagtp::ui
