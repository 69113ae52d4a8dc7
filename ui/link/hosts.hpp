#pragma once

#include <QList>
#include <QStringList>

#include "ui/link/server.hpp"

namespace cagtp::ui {

/// Another machine, reached by a command in front of `cagtp serve`. It holds no password.
struct Host {
  QString name;
  QString prefix;  // "ssh gpu-box". No shell reads it here; double quotes keep spaces in a word.
  QString program = "cagtp";
  bool operator==(const Host&) const = default;
};

QList<Host> savedHosts();
void saveHosts(const QList<Host>& hosts);

/// Empty if the host can be saved beside `others`.
QString problemWith(const Host& host, const QList<Host>& others);

/// As one word of a POSIX shell.
QString quotedForShell(QString word);

ServerOptions serverOn(const Host& host);

}  // namespace cagtp::ui
