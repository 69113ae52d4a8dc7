#pragma once

#include <QAbstractItemModelTester>
#include <QAbstractItemView>
#include <QAction>
#include <QDropEvent>
#include <QFile>
#include <QMimeData>
#include <QSettings>
#include <QTemporaryDir>
#include <QTest>
#include <memory>
#include <utility>

#include "ui/common/table_model.hpp"
#include "ui/common/theme.hpp"
#include "ui/common/widgets.hpp"
#include "ui/profile/details/details_view.hpp"
#include "ui/profile/timeline/timeline_canvas.hpp"
#include "ui/result/page_panel.hpp"
#include "ui/result/plot_panel.hpp"
#include "ui/result/result_view.hpp"
#include "ui/window/main_window.hpp"

/// Waits long enough for a busy machine; no test depends on how long anything takes.
#define EVENTUALLY(condition) QVERIFY(QTest::qWaitFor([&] { return (condition); }, 120'000))

namespace cagtp::testing {

/// Returns the path.
inline QString writeFile(const QString& path, const QByteArray& bytes) {
  QFile file{path};
  if (!file.open(QIODevice::WriteOnly) || file.write(bytes) != bytes.size()) {
    qFatal("%s cannot be written", qPrintable(path));
  }
  return path;
}

/// Empty if there is no such file.
inline QByteArray contents(const QString& path) {
  QFile file{path};
  return file.open(QIODevice::ReadOnly) ? file.readAll() : QByteArray{};
}

/// The real window on a small screen, with settings of its own and its models under test.
class Studio : public ui::Workspace {
 public:
  explicit Studio(ui::ServerOptions options) : Workspace(std::move(options)) {
    QSettings::setPath(QSettings::NativeFormat, QSettings::UserScope, folder.path());
    qputenv("XDG_DATA_HOME", folder.filePath("data").toUtf8());
    QCoreApplication::setOrganizationName("cagtp-test");
    ui::applyTheme(false);
    openWindow();
  }

  void openWindow() {
    window = std::make_unique<ui::MainWindow>(*this);
    window->restoreLayout();
    window->setWindowState(Qt::WindowNoState);
    window->resize(1366, 768);
    window->show();
    QVERIFY(QTest::qWaitForWindowActive(window.get()));
    for (const auto* view : window->findChildren<QAbstractItemView*>()) {
      // A QListWidget's model is Qt's own, and resets itself as it ends.
      if (!view->inherits("QListWidget")) {
        new QAbstractItemModelTester(view->model(), view->model());
      }
    }
  }

  /// As if a child had sent them.
  void feed(const std::vector<trace::Event>& events) {
    for (const trace::Event& event : events) {
      session.addLive(event);
    }
    session.refresh();
  }

  /// The same, and has the views end their replays and take their places.
  void feedToTheEnd(const std::vector<trace::Event>& events) {
    feed(events);
    window->result().skipToEnd();
    QCoreApplication::processEvents();
  }

  [[nodiscard]] QString write(const QString& name, const QByteArray& bytes) const {
    return writeFile(folder.filePath(name), bytes);
  }

  template <class Widget>
  Widget& find(const QString& name = {}) const {
    auto* found = window->findChild<Widget*>(name);
    if (found == nullptr) {
      qFatal("The window has nothing called %s", qPrintable(name));
    }
    return *found;
  }

  void trigger(const QString& action) const {
    QVERIFY2(find<QAction>(action).isEnabled(), qPrintable(action));
    find<QAction>(action).trigger();
  }

  void press(Qt::Key key, Qt::KeyboardModifiers modifiers = {}) const {
    timeline().setFocus();
    QTest::keyClick(&timeline(), key, modifiers);
  }

  void drop(const QStringList& paths) const {
    QMimeData data;
    data.setUrls(QUrl::fromStringList(
        QStringList{paths}.replaceInStrings(QRegularExpression{"^"}, "file://")));
    QDragEnterEvent enter{{9, 9}, Qt::CopyAction, &data, Qt::LeftButton, {}};
    QDropEvent release{{9, 9}, Qt::CopyAction, &data, Qt::LeftButton, {}};
    QCoreApplication::sendEvent(window.get(), &enter);
    QCoreApplication::sendEvent(window.get(), &release);
  }

  /// Empty while the banner is hidden.
  [[nodiscard]] QString banner(const QString& name) const {
    const auto& found = find<ui::Banner>(name + "Banner");
    return found.isVisible() ? found.message() : QString{};
  }

  /// The value in the row of Details that has this name.
  [[nodiscard]] QString detail(const QString& name) const {
    for (const ui::Table::Row& row : find<ui::DetailsView>().model().table().rows) {
      if (row.cells.value(0) == name) {
        return row.cells.value(1);
      }
    }
    return {};
  }

  /// What the Result view's first panel draws, or null.
  [[nodiscard]] trace::PlotPtr plot() const {
    return window->result().panel(0).findChild<ui::PlotPanel*>()->currentPlot();
  }

  [[nodiscard]] ui::TimelineCanvas& timeline() const { return find<ui::TimelineCanvas>(); }
  [[nodiscard]] QRgb timelineColor(QPointF point) const {
    return timeline().grab().toImage().pixel(point.toPoint());
  }
  [[nodiscard]] const std::vector<trace::RunPtr>& runs() const { return session.shown().runs; }
  [[nodiscard]] std::uint64_t taskCount() const {
    std::uint64_t count = 0;
    for (const trace::RunPtr& run : runs()) {
      count += run->task_count();
    }
    return count;
  }

  QTemporaryDir folder;
  std::unique_ptr<ui::MainWindow> window;
};

}  // namespace cagtp::testing
