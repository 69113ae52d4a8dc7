#include "ui/model/last_choices.hpp"

#include <QFileInfo>
#include <QSettings>

#include "engine/base/errors.hpp"
#include "ui/common/text.hpp"
#include "ui/model/catalog_facts.hpp"

namespace cagtp::ui {
namespace {

/// The chosen experiment's settings, and then the parameters of the others.
constexpr auto choicesKey = "work/choices";

}  // namespace

QString settingsText(const trace::Settings& settings) {
  trace::Settings whole = settings;
  for (std::string* path : {&whole.input, &whole.labels, &whole.test, &whole.split}) {
    if (const QFileInfo file{text(*path)}; file.exists()) {
      *path = file.absoluteFilePath().toStdString();
    }
  }
  return text(trace::encode_request({.settings = whole})).trimmed();
}

trace::Settings settingsFrom(const QString& text) {
  try {
    return trace::decode_request(text.toStdString()).settings;
  } catch (const InputError&) {
    return {};
  }
}

void saveChoices(const Controller& controller, bool restored) {
  if (!controller.hasCatalog() || !controller.source().isEmpty()) {
    return;
  }
  QSettings settings;
  const QStringList before = settings.value(choicesKey).toStringList();
  trace::Settings chosen = controller.settings();
  auto parameters = controller.choices().parameters;
  parameters[chosen.experiment] = chosen.parameters;
  for (const QString& each : restored ? QStringList{} : before) {
    if (const trace::Settings earlier = settingsFrom(each);
        parameters[earlier.experiment].empty()) {
      parameters[earlier.experiment] = earlier.parameters;
    }
  }
  chosen.parameters = parameters.extract(chosen.experiment).mapped();
  QStringList all{settingsText(chosen)};
  for (const auto& [experiment, values] : parameters) {
    if (!values.empty()) {
      all << settingsText({.experiment = experiment, .parameters = values});
    }
  }
  if (all != before) {
    settings.setValue(choicesKey, all);
  }
}

void restoreChoices(Controller& controller) {
  const trace::Catalog& catalog = controller.catalog();
  const QStringList all = QSettings{}.value(choicesKey).toStringList();
  Choices choices = controller.choices();
  for (const QString& each : all) {
    trace::Settings kept = settingsFrom(each);
    const trace::ExperimentInfo* experiment = experimentOf(catalog, kept.experiment);
    std::erase_if(kept.parameters, [&](const auto& given) {
      return parameterOf(experiment, given.first) == nullptr;
    });
    choices.parameters[kept.experiment] = kept.parameters;
    if (experiment == nullptr || &each != &all.front()) {
      continue;
    }
    if (std::cmp_not_equal(devicesOf(catalog, kept.device).size(),
                           text(kept.device).count(',') + 1)) {
      kept.device = choices.settings.device;
    }
    for (const std::string& path : {kept.input, kept.labels, kept.test, kept.split}) {
      if (!path.empty() && !QFileInfo::exists(text(path))) {
        DatasetPaths{}.putInto(kept);
      }
    }
    choices.resume(catalog, kept);
  }
  if (!all.empty()) {
    controller.restore(choices);
  }
}

}  // namespace cagtp::ui
