#pragma once

#include <filesystem>
#include <string>

#include "engine/base/output_file.hpp"
#include "engine/trace/events.hpp"

namespace cagtp::trace::detail {

/// The growing file of a recording. No other writer gets it while this lives, and an earlier file
/// stays as it is until `start`.
///
/// A run's events wait until its GPUs are known. Meanwhile they are written as a draft, so that a
/// recorder that is killed loses nothing. The RunBegin that `send` gets then replaces the draft.
class TraceFile final : public Sink {
 public:
  /// Throws InputError.
  explicit TraceFile(const std::filesystem::path& path);

  void start();
  void send(Event event) override;
  void draft(const Event& event);
  void close() { file_.commit(); }

 private:
  OutputFile file_;
  bool rewritable_;
  bool drafted_ = false;
  bool begun_ = false;
  std::string before_run_;  // all that was sent before the run began
};

}  // namespace cagtp::trace::detail
