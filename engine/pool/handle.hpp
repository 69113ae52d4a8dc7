#pragma once

#include <cstdint>
#include <memory>
#include <utility>

#include "engine/runtime/errors.hpp"
#include "engine/runtime/plan.hpp"
#include "engine/runtime/stream_order.hpp"

namespace cagtp {
namespace detail {
struct Job;
}

enum class Status : std::uint8_t {
  pending,
  done,
  failed,     // a task of it failed, or something that it waited for did
  cancelled,  // some of it did not run, because it or something that it waited for was cancelled
};

/// A submitted task or plan. Copies are cheap, and dropping them all does not stop the work.
/// An empty handle counts as done, which suits the first link of a chain.
class Handle {
 public:
  Handle() = default;
  explicit Handle(std::shared_ptr<detail::Job> job) : job_{std::move(job)} {}

  /// Counts the pool's submissions from 1.
  [[nodiscard]] std::uint64_t id() const;
  [[nodiscard]] Status status() const;

  [[nodiscard]] const std::shared_ptr<detail::Job>& job() const { return job_; }

 private:
  std::shared_ptr<detail::Job> job_;
};

struct SubmitOptions {
  std::vector<Handle> after = {};
  Priority priority = Priority::normal;
  Affinity affinity = {};
  int completion_queue = no_queue;  // receives the task as it ends
  StreamOrder follows = {};
};

struct PlanOptions {
  std::vector<Handle> after = {};
  StreamOrder follows = {};
};

}  // namespace cagtp
