#include "ui/pool/tour/stops.hpp"

#include <QFile>
#include <QJsonArray>
#include <QJsonDocument>
#include <QJsonObject>
#include <algorithm>
#include <cmath>

#include "ui/common/text.hpp"

namespace cagtp::ui {
namespace {

std::vector<Stop> readStops() {
  QFile file{":/tour.json"};
  file.open(QIODevice::ReadOnly);
  std::vector<Stop> stops;
  for (const QJsonValueRef entry : QJsonDocument::fromJson(file.readAll()).array()) {
    const QJsonObject stop = entry.toObject();
    const auto field = [&](const char* name) { return stop[name].toString(); };
    trace::Settings settings{field("experiment").toStdString(), field("device").toStdString(),
                             field("mode").toStdString(), field("against").toStdString()};
    const QJsonObject parameters = stop["parameters"].toObject();
    for (const QString& name : parameters.keys()) {
      settings.parameters[name.toStdString()] = parameters[name].toString().toStdString();
    }
    stops.push_back({field("name"), field("title"), settings, field("view"), field("look_for"),
                     field("figures")});
  }
  return stops;
}

void fillIn(QString& words, const QString& role, const trace::ModeResult& mode) {
  const auto tasks = static_cast<double>(std::max<std::uint64_t>(mode.tasks, 1));
  words.replace('{' + role + '}', text(mode.mode))
      .replace('{' + role + ".time}", secondsText(mode.seconds))
      .replace('{' + role + ".task}", secondsText(mode.seconds / tasks));
  for (const auto& [name, value] : mode.metrics) {
    words.replace("{%" + text(name) + '}', QString::number(100 * value, 'f', 1) + '%')
        .replace("{#" + text(name) + '}', countText(std::llround(std::abs(value))));
  }
}

}  // namespace

const std::vector<Stop>& tourStops() {
  static const std::vector<Stop> stops = readStops();
  return stops;
}

QString figuresOf(const Stop& stop, const trace::Comparison& comparison) {
  const auto& modes = comparison.modes;
  const auto pool = std::ranges::find(modes, stop.settings.mode, &trace::ModeResult::mode);
  if (comparison.experiment != stop.settings.experiment || pool == modes.end() || !pool->verified) {
    return {};
  }
  QString words = stop.figures;
  fillIn(words, "pool", *pool);
  const std::string& shown =
      comparison.beside == stop.settings.against ? comparison.beside : comparison.standard;
  const auto standard = std::ranges::find(modes, shown, &trace::ModeResult::mode);
  if (standard == modes.end()) {
    return words.contains('{') ? text(comparison.headline) : words;
  }
  fillIn(words, "standard", *standard);
  return (words.contains('{') ? QString{} : words + ' ') + text(comparison.headline);
}

QString recordingOf(const Stop& stop) {
  const QString path = ":/recordings/tour/" + stop.name + ".cagtp";
  return QFile::exists(path) ? path : QString{};
}

}  // namespace cagtp::ui
