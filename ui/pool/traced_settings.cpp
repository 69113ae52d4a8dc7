#include "ui/pool/traced_settings.hpp"

#include <QBoxLayout>
#include <QTableView>
#include <utility>

#include "ui/common/run_text.hpp"
#include "ui/common/widgets.hpp"
#include "ui/model/catalog_facts.hpp"

namespace cagtp::ui {
namespace {

QString tracedValue(const trace::ParameterInfo& info, const std::string& value) {
  if (info.zero_is_automatic && value == "0") {
    return TracedSettings::tr("automatic");
  }
  return text(info.unit.empty() ? value : value + ' ' + info.unit);
}

/// In the order and the groups of the form, and only those that had an effect.
void addDeclared(Table& table, const trace::Pass& pass, const trace::ExperimentInfo& experiment) {
  const trace::RunIndex& run = *pass.runs.front();
  const trace::Settings settings{.device = run.device(0).id,
                                 .mode = run.begin().mode,
                                 .against = pass.runs.back()->begin().mode,
                                 .parameters = run.begin().parameters};
  const trace::DatasetKind kind =
      pass.results.dataset ? pass.results.dataset->kind : experiment.input_kind;
  std::string group;
  for (const bool pool : {false, true}) {
    for (const trace::ParameterInfo& info : experiment.parameters) {
      const auto given = settings.parameters.find(info.name);
      if (info.pool != pool || given == settings.parameters.end() || given->second.empty() ||
          !applies(info, &experiment, settings, kind)) {
        continue;
      }
      if (std::exchange(group, info.group) != info.group && !group.empty()) {
        table.rows.push_back({{text(group)}});
      }
      table.rows.push_back({{text(info.label), tracedValue(info, given->second)}});
    }
  }
}

Table settingsOf(const trace::Pass& pass, const trace::Catalog& catalog) {
  Table table{{"Name", "Value"}};
  if (pass.runs.empty()) {
    return table;
  }
  const trace::RunIndex& run = *pass.runs.front();
  const trace::ExperimentInfo* known = experimentOf(catalog, run.begin().experiment);
  const auto add = [&](const QStringList& cells) { table.rows.push_back({cells}); };
  add({TracedSettings::tr("As in the trace")});
  add({TracedSettings::tr("Experiment"),
       text(known != nullptr ? known->title : run.begin().experiment)});
  for (const trace::RunPtr& each : pass.runs) {
    add({each.get() == &run ? TracedSettings::tr("Mode") : TracedSettings::tr("Against"),
         modeText(*each)});
  }
  for (std::size_t device = 0; device < run.begin().devices.size(); ++device) {
    add({TracedSettings::tr("Device"), deviceText(run, device)});
  }
  if (pass.results.dataset) {
    add({TracedSettings::tr("Dataset"), text(pass.results.dataset->name)});
  }
  for (const auto& [name, value] : run.begin().parameters) {
    if (parameterOf(known, name) == nullptr && !value.empty()) {
      add({text(name), text(value)});
    }
  }
  if (known != nullptr) {
    addDeclared(table, pass, *known);
  }
  return table;
}

}  // namespace

TracedSettings::TracedSettings(const Session& session, const Controller& controller) {
  makePanel(this);
  QTableView* view = tableView(&model_);
  view->setAccessibleName(tr("The trace's parameters"));
  auto* column = new QVBoxLayout(this);
  column->setContentsMargins(6, 2, 6, 4);
  column->addWidget(view);
  const auto refresh = [this, &session, &controller] {
    if (session.showsFile()) {
      model_.setTable(settingsOf(session.shown(), controller.catalog()));
    }
  };
  connect(&session, &Session::changed, this, refresh);
  connect(&controller, &Controller::catalogChanged, this, refresh);
}

}  // namespace cagtp::ui
