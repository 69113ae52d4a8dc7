#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <variant>
#include <vector>

#include "engine/profiler/index/run_index.hpp"

namespace cagtp::trace {

using Item = std::variant<std::monostate, TaskRecord, Span>;

/// The tasks and spans of a run whose names hold a text, in any case of ASCII letters. "#12" is
/// the task with id 12. It lasts until the run changes.
class Search {
 public:
  Search(const RunIndex& run, std::string_view text);

  [[nodiscard]] bool has_kind(std::size_t kind) const { return kinds_[kind]; }
  [[nodiscard]] bool matches(const TaskRecord& task) const {
    return id_ ? task.id == *id_ : has_kind(task.kind);
  }
  [[nodiscard]] bool matches(const Span& span) const { return names_[span.name]; }
  [[nodiscard]] std::uint64_t count() const;

  /// The first match that starts after `item`, or the last before it. With no item, the run's
  /// first or last match. Nothing if there is none.
  [[nodiscard]] Item next(const Item& item, bool forward) const;

 private:
  const RunIndex& run_;
  std::optional<std::uint64_t> id_;
  std::vector<bool> kinds_;
  std::vector<bool> names_;
};

/// An API call's kernels and copies, or the call of a kernel or copy: at most `most`.
std::vector<Span> correlated(const RunIndex& run, const Span& span, std::size_t most);

/// The span before or after `span` in its row, or null.
const Span* neighbour(const RunIndex& run, const Span& span, bool forward);

}  // namespace cagtp::trace
