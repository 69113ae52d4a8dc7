#include "engine/launches/executors.hpp"
#include "kernels/text/match.hpp"

namespace cagtp::experiments {

TaskSet match_tasks() { return for_every_mode<kernels::match::Search>(); }

}  // namespace cagtp::experiments
