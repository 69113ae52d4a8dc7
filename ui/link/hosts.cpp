#include "ui/link/hosts.hpp"

#include <QFileInfo>
#include <QProcess>
#include <QRegularExpression>
#include <QSettings>
#include <algorithm>

namespace cagtp::ui {
namespace {

constexpr auto hostsKey = "hosts";

}  // namespace

QString quotedForShell(QString word) {
  static const QRegularExpression plain{R"(\A[\w@%+=:,./-]+\z)"};
  return word.contains(plain) ? word : "'" + word.replace("'", R"('\'')") + "'";
}

QList<Host> savedHosts() {
  QSettings settings;
  QList<Host> hosts(settings.beginReadArray(hostsKey));
  for (int index = 0; index < hosts.size(); ++index) {
    settings.setArrayIndex(index);
    hosts[index] = {settings.value("name").toString(), settings.value("prefix").toString(),
                    settings.value("program", Host{}.program).toString()};
  }
  return hosts;
}

void saveHosts(const QList<Host>& hosts) {
  QSettings settings;
  settings.remove(hostsKey);
  settings.beginWriteArray(hostsKey);
  for (int index = 0; index < hosts.size(); ++index) {
    settings.setArrayIndex(index);
    settings.setValue("name", hosts[index].name);
    settings.setValue("prefix", hosts[index].prefix);
    settings.setValue("program", hosts[index].program);
  }
  settings.endArray();
}

QString problemWith(const Host& host, const QList<Host>& others) {
  if (host.name.isEmpty() || host.program.isEmpty() || host.prefix.trimmed().isEmpty()) {
    return Server::tr("Every host needs a name, a command and a program.");
  }
  if (std::ranges::count(others, host.name, &Host::name) > 0) {
    return Server::tr("Two hosts are called %1.").arg(host.name);
  }
  return {};
}

ServerOptions serverOn(const Host& host) {
  QStringList command = QProcess::splitCommand(host.prefix);
  // ssh joins its arguments and gives them to a shell; srun and its like pass them on as they are.
  const bool throughShell = std::ranges::any_of(
      command, [](const QString& word) { return QFileInfo{word}.fileName() == "ssh"; });
  const qsizetype home = host.program.startsWith("~/") ? 2 : 0;
  command << (throughShell ? host.program.left(home) + quotedForShell(host.program.mid(home))
                           : host.program)
          << "serve";
  return {.command = command, .silence = std::chrono::seconds{20}, .host = host.name};
}

}  // namespace cagtp::ui
