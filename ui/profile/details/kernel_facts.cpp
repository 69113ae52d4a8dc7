#include "ui/profile/details/kernel_facts.hpp"

#include "engine/profiler/analysis/caveats.hpp"
#include "engine/profiler/analysis/explanation.hpp"
#include "engine/trace/argument_names.hpp"
#include "ui/common/run_text.hpp"

namespace cagtp::ui {
namespace {

/// The arguments that the kernel has, each in its phrase.
QString phrased(const trace::Arguments& arguments,
                std::initializer_list<std::pair<const char*, const char*>> phrases) {
  QStringList parts;
  for (const auto& [name, phrase] : phrases) {
    if (const auto found = std::ranges::find(arguments, name, &trace::Argument::name);
        found != arguments.end()) {
      QString value = text(trace::short_name(trace::value_text(found->value)));
      if (value.startsWith('[') && value.endsWith(']')) {
        value = value.mid(1).chopped(1).remove(' ').replace(',', "×");
      }
      parts << QString{phrase}.arg(value);
    }
  }
  return parts.join(", ");
}

}  // namespace

void addKernelFacts(Table& table, const trace::RunIndex& run, const trace::Span& span) {
  const trace::Span* kernel = trace::kernel_of(run, span);
  if (kernel == nullptr) {
    return;
  }
  const auto add = [&](const QString& name, const QString& value, const QString& tip = {}) {
    if (!value.isEmpty()) {
      table.rows.push_back({.cells = {name, value}, .tip = tip});
    }
  };
  const std::optional<trace::BlockSpread> spread = trace::spread_of(run, *kernel);
  const QString summary = text((spread ? trace::spread_text(*spread) + ' ' : "") +
                               trace::origin_text(trace::origin_of(run, *kernel)));
  add(span.category == kernel->category ? "Summary" : "Its kernel", summary.trimmed());
  namespace argument = trace::argument;
  const trace::Arguments& launch = run.arguments()[kernel->arguments];
  add("Launch", phrased(launch, {{argument::grid, "grid %1"},
                                 {argument::block, "block %1"},
                                 {argument::registers, "%1 registers per thread"},
                                 {argument::shared_memory, "%1 B of shared memory"}}));
  add("Occupancy",
      phrased(launch,
              {{argument::occupancy, "at most %1%"}, {argument::limited_by, "limited by %1"}}),
      "The share of an SM's threads that this launch can fill.");
  if (spread && span.category == kernel->category) {
    const QString inferred = spread->unmeasured != 0 ? " (inferred)" : "";
    if (spread->waves > 0) {
      add("Waves", QString::number(spread->waves, 'f', 2),
          "Its blocks, over those that the GPU holds at once.");
    }
    add("Tail", durationText(run, spread->tail) + inferred,
        "From when the first SM that it used had no block left.");
    add("Idle SM time", text(trace::share_text(spread->even_win(), spread->duration)) + inferred);
    add("Imbalance", QString::number(spread->imbalance(), 'f', 2) + "×" + inferred,
        "The longest block, over the mean.");
    add("An even spread wins", "at most " + durationText(run, spread->even_win()) + inferred);
  }
  const trace::Time length = kernel->ended - kernel->started;
  if (spread && length < trace::shortest_watched) {
    add("Its span", text(trace::watched_note));
  }
  if (length < trace::shortest_sampled(run, kernel->device)) {
    return add("Counters", text(trace::too_short_note));
  }
  for (const auto& [key, steps] : run.counters()) {
    if (trace::is_activity(key) && key.device == kernel->device && length > 0) {
      add(nameText(key.name),
          text(trace::counter_text(steps.means(kernel->started, kernel->ended, 1).front(),
                                   key.unit)),
          "The whole GPU's mean while it ran.");
    }
  }
}

}  // namespace cagtp::ui
