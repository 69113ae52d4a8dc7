#include "ui/result/map/run_tables.hpp"

#include <QRegularExpression>

#include "engine/data/class_map.hpp"
#include "ui/common/metric_text.hpp"
#include "ui/common/text.hpp"
#include "ui/model/catalog_facts.hpp"

namespace cagtp::ui {
namespace {

constexpr double significance = 0.05;

QString pValueText(double p) { return p < 1e-300 ? "< 1e-300" : QString::number(p, 'g', 3); }

/// False for one that only another model or device reads.
bool matteredTo(const trace::Settings& settings, const trace::ParameterInfo& info) {
  return std::ranges::all_of(info.applies, [&](const trace::Condition& condition) {
    using Subject = trace::Condition::Subject;
    if (condition.subject == Subject::device) {
      return std::ranges::count(condition.values, settings.device) > 0;
    }
    const auto given = settings.parameters.find(condition.name);
    return condition.subject != Subject::parameter || given == settings.parameters.end() ||
           std::ranges::count(condition.values, given->second) > 0;
  });
}

/// Kappa has the digits that it has among the scores.
QString figureText(const trace::MetricInfo& info, double value) {
  return info.name == "kappa" ? QString::number(value, 'f', 4) : metricText(info, value, 5);
}

/// A column for each run. With two, parameters are listed only where they differ.
trace::Table factsOf(const std::vector<const StoredRun*>& runs, const trace::Catalog& catalog) {
  trace::Table table{.title = runs.size() > 1 ? "Two runs" : "How it was made", .columns = {""}};
  const auto add = [&](const std::string& name, const auto& cellOf, bool always) {
    std::vector row{name};
    for (const StoredRun* run : runs) {
      row.push_back(cellOf(run->record));
    }
    if (runs.size() > 1 && !always ? row[1] != row[2] : !(row[1] + row.back()).empty()) {
      table.rows.push_back(std::move(row));
    }
  };
  std::map<std::string, trace::MetricInfo> metrics;
  std::set<std::string> parameters;
  for (const StoredRun* run : runs) {
    table.columns.push_back("Run " + std::to_string(run->record.number));
    const trace::ExperimentInfo* experiment =
        experimentOf(catalog, run->record.settings.experiment);
    for (const auto& [name, value] : run->record.metrics) {
      const trace::MetricInfo bare{name, name};
      metrics[name] = experiment != nullptr ? experiment->metric(name).value_or(bare) : bare;
    }
    for (const auto& [name, value] : run->record.settings.parameters) {
      if (const trace::ParameterInfo* info = parameterOf(experiment, name);
          info == nullptr || (!info->pool && matteredTo(run->record.settings, *info))) {
        parameters.insert(name);
      }
    }
  }
  using Run = const project::Run&;
  add("Name", [](Run run) { return run.name; }, true);
  for (const auto& [name, info] : metrics) {
    add(
        info.label,
        [&](Run run) {
          return run.metrics.contains(name) ? figureText(info, run.metrics.at(name)).toStdString()
                                            : "";
        },
        true);
  }
  add("Finished", [](Run run) { return run.finished; }, false);
  add("Experiment", [](Run run) { return run.settings.experiment; }, false);
  add("Device", [](Run run) { return run.settings.device; }, false);
  add(
      "Split",
      [](Run run) { return text(run.split).remove(QRegularExpression{"^Split: "}).toStdString(); },
      false);
  for (const std::string& name : parameters) {
    add(
        name,
        [&](Run run) {
          return run.settings.parameters.contains(name) ? run.settings.parameters.at(name) : "";
        },
        false);
  }
  return table;
}

trace::Table pairedTable(const learning::PairedTest& test, int first, int second) {
  const auto only = [](int run) { return "Right only in run " + std::to_string(run); };
  return {.title = "McNemar's test",
          .columns = {"", "Value"},
          .rows = {{"Pixels that tested both", units::count(test.pixels)},
                   {"Right in both", units::count(test.both)},
                   {only(first), units::count(test.only_first)},
                   {only(second), units::count(test.only_second)},
                   {"χ², corrected for continuity",
                    QString::number(test.chi_squared(), 'f', 3).toStdString()},
                   {"p, exact and two-sided", pValueText(test.p_value()).toStdString()}},
          .note =
              "The test takes pixels to be independent. Neighbours in one field are not, so p "
              "is too small where the test pixels come from a few fields."};
}

}  // namespace

QString pairedVerdict(const ShownRuns& runs) {
  const std::optional<learning::PairedTest>& test = runs.test();
  if (!test) {
    const StoredRun* shown = runs.shown();
    const StoredRun* compared = runs.compared();
    if (compared == nullptr || !shown->labels || !compared->labels) {
      return {};
    }
    return QObject::tr(
               "This run and run %1 had different classes (%2 and %3), so their scores do not "
               "compare and McNemar's test does not apply.")
        .arg(compared->record.number)
        .arg(ids_in(shown->labels->map).size())
        .arg(ids_in(compared->labels->map).size());
  }
  const int other = runs.compared()->record.number;
  if (test->pixels == 0) {
    return QObject::tr(
               "No pixel tested both this and run %1, so McNemar's test does not apply. A "
               "test region gives runs the same test pixels.")
        .arg(other);
  }
  const QString verdict = test->p_value() >= significance
                              ? QObject::tr("No clear difference from run %1")
                          : test->only_first > test->only_second ? QObject::tr("Better than run %1")
                                                                 : QObject::tr("Worse than run %1");
  return verdict.arg(other) +
         QObject::tr(": of %1, %2 are right only here and %3 only there. McNemar's p: %4.")
             .arg(countText(test->pixels, "shared test pixel"), countText(test->only_first),
                  countText(test->only_second), pValueText(test->p_value()));
}

std::vector<Page> pagesOfRun(const ShownRuns& runs, const trace::Catalog& catalog) {
  const StoredRun* run = runs.shown();
  if (run == nullptr) {
    return {};
  }
  const auto shared = [](trace::Table table) {
    return std::make_shared<const trace::Table>(std::move(table));
  };
  trace::Results results = run->results;
  if (const StoredRun* other = runs.compared()) {
    if (const auto& test = runs.test(); test && test->pixels > 0) {
      results.tables.insert(results.tables.begin(),
                            shared(pairedTable(*test, run->record.number, other->record.number)));
    }
    results.tables.insert(results.tables.begin(), shared(factsOf({run, other}, catalog)));
  }
  results.tables.push_back(shared(factsOf({run}, catalog)));
  std::vector<Page> pages = pagesOf({.results = results}, nullptr, nullptr);
  std::ranges::stable_partition(
      pages, [](const Page& page) { return std::holds_alternative<TablePtr>(page.content); });
  return pages;
}

}  // namespace cagtp::ui
