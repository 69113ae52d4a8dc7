#include "engine/runtime/errors.hpp"

#include <utility>

#include <fmt/core.h>

namespace cagtp {

TaskFailed::TaskFailed(Failure failure)
    : Error{fmt::format("Task '{}' (submission {}, batch {}, index {}) failed: {}{}", failure.kind,
                        failure.submission, failure.batch, failure.index, failure.reason,
                        failure.value ? fmt::format(" ({})", failure.value.value_or(0)) : "")},
      failure_{std::move(failure)} {}

}  // namespace cagtp
