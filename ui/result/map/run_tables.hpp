#pragma once

#include "ui/model/scene/shown_runs.hpp"
#include "ui/result/pages.hpp"

/// The tables of the run in view.
namespace cagtp::ui {

/// McNemar's test in a sentence or two; empty unless two runs with maps are compared.
QString pairedVerdict(const ShownRuns& runs);

/// A comparison with another run, if there is one, the run's own results, and how it was made.
std::vector<Page> pagesOfRun(const ShownRuns& runs, const trace::Catalog& catalog);

}  // namespace cagtp::ui
