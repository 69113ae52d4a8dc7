#pragma once

#include <optional>
#include <string>
#include <vector>

#include "engine/trace/events.hpp"

/// What a trace that is meant to be shared leaves out: the user's data, and a recorded program's
/// arguments.
namespace cagtp::trace {

/// Makes a dataset say whether it is built in. `input` is its file, and `others` are those that go
/// with it, such as labels or a model. Empty paths do not count.
void declare_origin(Dataset& dataset, const std::string& input,
                    const std::vector<std::string>& others);

/// Leaves only the name of a recorded program.
void redact_command(RunBegin& begin);

/// Whether something was left out of this run when it was saved.
bool lacks_data(const RunBegin& begin);

/// Takes the events of a stream in order, and gives what may be shared of each.
class Redactor {
 public:
  std::optional<Event> redact(Event event);

  /// The next events are about this dataset, or about none. A Dataset event says so too.
  void turn_to(const Dataset* dataset);

 private:
  bool users_ = false;           // the dataset, or a file that goes with it
  bool built_in_scene_ = false;  // although its labels may be the user's
};

/// Passes on what a Redactor leaves. Send a dataset before any other thread sends.
class RedactingSink final : public Sink {
 public:
  explicit RedactingSink(Sink& next) : next_(next) {}
  void send(Event event) override;

 private:
  Sink& next_;
  Redactor redactor_;
};

}  // namespace cagtp::trace
