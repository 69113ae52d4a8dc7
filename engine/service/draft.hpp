#pragma once

#include "engine/harness/registry.hpp"
#include "engine/trace/protocol/requests.hpp"

namespace cagtp::service {

/// Answers `draft` and `refine` through the experiment that has drafts. The request's parameters
/// count in full only if that is the chosen one; otherwise just those that affect reading do.
void send_draft(const Registry& registry, const trace::Request& request, Datasets& datasets,
                trace::Sink& sink, Interrupt& interrupt);

}  // namespace cagtp::service
