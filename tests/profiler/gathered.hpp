#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "engine/profiler/analysis/stats.hpp"
#include "engine/profiler/import/open.hpp"

namespace cagtp::test {

using Times = std::vector<std::pair<trace::Time, trace::Time>>;

struct NamedSpan : trace::Span {
  std::string text;
  trace::Arguments facts;
};

/// All the events of a file, or of whatever sends them.
struct Gathered final : trace::Sink {
  Gathered() = default;
  explicit Gathered(const std::filesystem::path& path) {
    opened =
        trace::open_trace(path, [&](trace::Event event) { events.push_back(std::move(event)); });
  }

  void send(trace::Event event) override { events.push_back(std::move(event)); }

  template <class Kind>
  [[nodiscard]] std::vector<Kind> all() const {
    std::vector<Kind> found;
    for (const trace::Event& event : events) {
      if (const auto* one = std::get_if<Kind>(&event)) {
        found.push_back(*one);
      }
    }
    return found;
  }

  [[nodiscard]] std::vector<NamedSpan> spans(
      std::optional<trace::Span::Category> category = std::nullopt) const {
    std::vector<NamedSpan> found;
    for (const trace::Spans& some : all<trace::Spans>()) {
      for (const trace::Span& span : some.spans) {
        if (!category || span.category == category) {
          found.push_back(
              {span, some.names.at(span.name),
               span.arguments != 0 ? some.arguments.at(span.arguments - 1) : trace::Arguments{}});
        }
      }
    }
    return found;
  }

  [[nodiscard]] Times times(std::optional<trace::Span::Category> category = std::nullopt) const {
    Times found;
    for (const NamedSpan& span : spans(category)) {
      found.emplace_back(span.started, span.ended);
    }
    return found;
  }

  [[nodiscard]] trace::Stats stats() const {
    trace::StatsBuilder builder;
    for (const trace::Event& event : events) {
      builder.add(event);
    }
    return builder.stats();
  }

  [[nodiscard]] std::map<std::string, std::uint64_t> oddities() const {
    return opened.imported.value_or(trace::ImportReport{}).oddities;
  }

  std::vector<trace::Event> events;
  trace::Opened opened;
};

}  // namespace cagtp::test
