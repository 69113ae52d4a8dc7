#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "engine/profiler/index/run_index.hpp"

namespace cagtp::trace {

using Item = std::variant<std::monostate, TaskRecord, Span>;

/// The tasks and spans of a run whose names, or the values of whose arguments, hold a text, in any
/// case of ASCII letters. "grid=132" looks in one argument, and "#12" is the task with id 12. It
/// lasts until the run changes.
class Search {
 public:
  Search(const RunIndex& run, std::string_view text);

  [[nodiscard]] bool has_kind(std::size_t kind) const { return kinds_[kind]; }
  [[nodiscard]] bool matches(const TaskRecord& task) const {
    return id_ ? task.id == *id_ : has_kind(task.kind);
  }
  [[nodiscard]] bool matches(const Span& span) const {
    return names_[span.name] || has_argument(span.arguments);
  }
  [[nodiscard]] std::uint64_t count() const;

  /// The first match that starts after `item`, or the last before it. With no item, the run's
  /// first or last match. Nothing if there is none.
  [[nodiscard]] Item next(const Item& item, bool forward) const;

 private:
  [[nodiscard]] bool has_argument(std::uint32_t list) const;

  const RunIndex& run_;
  std::string wanted_;  // in lower case
  std::optional<std::uint64_t> id_;
  std::vector<bool> kinds_;
  std::vector<bool> names_;
};

/// An API call's kernels and copies, or the call of a kernel or copy: at most `most`.
std::vector<Span> correlated(const RunIndex& run, const Span& span, std::size_t most);

/// The spans at the far ends of the flows that leave `span`, or that reach it: at most `most`.
std::vector<Span> along_flows(const RunIndex& run, const Span& span, bool leaving,
                              std::size_t most);

/// The span before or after `span` in its row, or null.
const Span* neighbour(const RunIndex& run, const Span& span, bool forward);

}  // namespace cagtp::trace
