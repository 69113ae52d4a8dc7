#include "engine/service/origin_sink.hpp"

#include <utility>

#include "engine/harness/parameters.hpp"
#include "engine/trace/privacy.hpp"

namespace cagtp::service {

bool OriginSink::turn_to(const trace::Settings& settings, const trace::ExperimentInfo& experiment) {
  std::vector others{settings.labels, settings.test, settings.split};
  for (const ParameterInfo& info : experiment.parameters) {
    for (const auto& [name, value] : settings.parameters) {
      if (info.type == ParameterInfo::Type::file && plain_name(name) == info.name) {
        others.push_back(value);
      }
    }
  }
  std::erase(others, "");
  // What goes with the user's own input changes nothing about its origin.
  if (!settings.input.empty()) {
    others.clear();
  }
  const bool changed = input_ != settings.input || others_ != others;
  input_ = settings.input;
  const bool had_files = !std::exchange(others_, std::move(others)).empty();
  // No dataset would otherwise say that the results come from the user's files.
  if (!experiment.name.empty() && !experiment.takes_dataset() && (had_files || !others_.empty())) {
    send(trace::Dataset{.name = others_.empty() ? "Generated input" : "Your files",
                        .credit = others_.empty() ? "" : "Not built in."});
  }
  return changed;
}

void OriginSink::send(trace::Event event) {
  if (auto* dataset = std::get_if<trace::Dataset>(&event)) {
    trace::declare_origin(*dataset, input_, others_);
  }
  next_.send(std::move(event));
}

}  // namespace cagtp::service
