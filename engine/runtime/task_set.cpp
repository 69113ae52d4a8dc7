#include "engine/runtime/task_set.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "engine/runtime/errors.hpp"

namespace cagtp {

std::uint8_t TaskSet::kind_of(const TaskType& type) const {
  const auto found = std::ranges::find(kinds, &type, &Kind::type);
  if (found == kinds.end()) {
    throw InputError{fmt::format(
        "Task type '{}' is not one of this pool's. Add it to the list in Pool<...>.", type.name)};
  }
  return static_cast<std::uint8_t>(found - kinds.begin());
}

std::vector<std::string> TaskSet::names() const {
  std::vector<std::string> names;
  names.reserve(kinds.size());
  for (const auto& kind : kinds) {
    names.emplace_back(kind.type->name);
  }
  return names;
}

int TaskSet::threads() const { return std::ranges::max(kinds, {}, &Kind::threads).threads; }

int TaskSet::shared_bytes() const {
  return std::ranges::max(kinds, {}, &Kind::shared_bytes).shared_bytes;
}

int TaskSet::kept_bytes() const {
  const int most = std::ranges::max(kinds, {}, &Kind::kept_bytes).kept_bytes;
  return most > 0 ? most + detail::KeptArea::overhead : 0;
}

void TaskSet::require_cpu_bodies() const {
  for (const auto& kind : kinds) {
    if (kind.run_on_cpu == nullptr) {
      throw InputError{
          fmt::format("Task type '{}' has no run_on_cpu, so it needs a GPU. Add that body or use a "
                      "cuda device.",
                      kind.type->name)};
    }
  }
}

void detail::CpuBody::run(const Kind& kind, const void* task, Core& core) {
  try {
    kind.run_on_cpu(task, core);
  } catch (const std::exception& error) {
    if (core.await_dependencies(true)) {
      core.fail(error.what());
    }
  }
}

}  // namespace cagtp
