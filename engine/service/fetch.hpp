#pragma once

#include "engine/harness/trial_runner.hpp"
#include "engine/trace/protocol/requests.hpp"

namespace cagtp::service {

/// Answers `save`. A path that begins with `link::fetch` names a file of the client's, so the
/// result is sent as FilePiece events and nothing stays on this machine.
void save_or_send(TrialRunner& trial, const trace::Request& request, trace::Sink& sink);

}  // namespace cagtp::service
