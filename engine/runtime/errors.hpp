#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "engine/base/errors.hpp"

namespace cagtp {

/// A CUDA call failed or a kernel faulted. After a fault the process cannot use that GPU again.
class DeviceError : public Error {
 public:
  using Error::Error;
};

/// A wait ran out of time. The work goes on, and can be waited for again.
class Timeout : public Error {
 public:
  using Error::Error;
};

/// What was waited for was cancelled before all of it had run.
class Cancelled : public Error {
 public:
  Cancelled() : Error{"The work was cancelled."} {}
};

/// Which task failed, and why.
struct Failure {
  std::string kind;  // the task type's name, or "host step"
  std::uint32_t batch = 0;
  std::uint32_t index = 0;
  std::uint64_t submission = 0;  // Handle::id() of the task or plan that held it
  std::string reason;
  std::optional<std::int64_t> value;
};

/// What was waited for failed, or depends on something that did.
class TaskFailed : public Error {
 public:
  explicit TaskFailed(Failure failure);
  [[nodiscard]] const Failure& failure() const { return failure_; }

 private:
  Failure failure_;
};

}  // namespace cagtp
