#include <QCheckBox>
#include <QDockWidget>
#include <QRegularExpression>

#include "engine/base/errors.hpp"
#include "ui/common/text.hpp"
#include "ui/profile/timeline/timeline_canvas.hpp"
#include "ui/window/file_commands.hpp"
#include "ui/window/output_dialog.hpp"
#include "ui/window/view_picture.hpp"

namespace cagtp::ui {
namespace {

constexpr auto traceFilter = "CAGTP traces (*.cagtp)";

struct Format {
  const char* name;
  const char* title;
  const char* ending;
  const char* filter;
};

constexpr Format exportFormats[] = {
    {"", "Chrome &JSON…", ".json", "Chrome JSON (*.json *.json.gz)"},
    {"Perfetto", "&Perfetto's Protobuf…", ".pftrace", "Perfetto (*.pftrace)"},
    {"Csv", "&CSV…", ".csv", "CSV (*.csv)"}};

/// The range, or else the time of the selected task or span.
std::optional<trace::ExportRange> selectedTime(const Cursor& cursor) {
  const auto of = [](const trace::RunPtr& run, const auto& item) {
    return trace::ExportRange{item.started - run->origin(), item.ended - run->origin()};
  };
  if (const std::optional<trace::Range> range = cursor.range()) {
    return trace::ExportRange{range->from, range->to};
  }
  if (const auto* pick = std::get_if<TaskPick>(&cursor.selection())) {
    return of(pick->run, pick->task);
  }
  const auto* pick = std::get_if<SpanPick>(&cursor.selection());
  return pick != nullptr ? std::optional{of(pick->run, pick->span)} : std::nullopt;
}

}  // namespace

void FileCommands::addWriteCommands() {
  const auto save = [this](bool allPasses) {
    QCheckBox withData{tr("Include my &data: cells, pictures, maps and a program's arguments")};
    withData.setObjectName("withData");
    withData.setToolTip(
        tr("Without them the trace is safe to share. Built-in inputs always stay."));
    const QString path = chooseOutput(workspace_, parentWidget(), tr("Save the trace"), traceFilter,
                                      stem() + ".cagtp", &withData);
    if (!path.isEmpty()) {
      workspace_.files.save(path, allPasses, withData.isChecked());
    }
  };
  QAction* one =
      addCommand("saveTrace", tr("&Save This Pass…"), QKeySequence::Save, [save] { save(false); });
  QAction* all = addCommand("saveAll", tr("Save &All Passes…"), Qt::CTRL | Qt::SHIFT | Qt::Key_S,
                            [save] { save(true); });
  QMenu* pass = addExportMenu("export", tr("&Export This Pass"), Extent::pass);
  QMenu* passes = addExportMenu("exportAll", tr("E&xport All Passes"), Extent::allPasses);
  QMenu* selection =
      addExportMenu("exportSelection", tr("Export the Se&lection"), Extent::selection);
  pass->actions().front()->setShortcut(Qt::CTRL | Qt::Key_E);
  const auto enable = [=, this] {
    one->setEnabled(!workspace_.session.shown().runs.empty());
    all->setEnabled(!workspace_.session.history().passes().empty());
    pass->setEnabled(one->isEnabled());
    pass->actions().front()->setEnabled(one->isEnabled());
    passes->setEnabled(all->isEnabled());
    selection->setEnabled(one->isEnabled() && selectedTime(workspace_.cursor));
  };
  connect(&workspace_.session, &Session::changed, this, enable);
  connect(&workspace_.cursor, &Cursor::selectionChanged, this, enable);
  connect(&workspace_.cursor, &Cursor::rangeChanged, this, enable);
  enable();

  for (const QString ending : {"png", "pdf"}) {
    QMenu* menu = addMenu(tr("Save a View as %1").arg(ending.toUpper()));
    menu->setObjectName(ending + "Views");
    connect(menu, &QMenu::aboutToShow, this, [=, this] { listViews(*menu, ending); });
  }
}

QMenu* FileCommands::addExportMenu(const QString& name, const QString& title, Extent extent) {
  QMenu* menu = addMenu(title);
  for (const Format& format : exportFormats) {
    const auto write = [this, format, extent] {
      const auto range =
          extent == Extent::selection ? selectedTime(workspace_.cursor) : std::nullopt;
      const QString path = chooseOutput(workspace_, parentWidget(), tr("Export the trace"),
                                        format.filter, stem() + format.ending);
      if (!path.isEmpty()) {
        workspace_.files.exportTo(path, extent == Extent::allPasses,
                                  range.value_or(trace::ExportRange{}));
      }
    };
    menu->addAction(format.title, this, write)->setObjectName(name + format.name);
  }
  return menu;
}

void FileCommands::listViews(QMenu& menu, const QString& ending) {
  menu.clear();
  const auto add = [&](const QString& title, QWidget* view) {
    const auto write = [=, this] {
      const QString path = chooseOutput(workspace_, parentWidget(), tr("Save the view"),
                                        "*." + ending, title.toLower() + '.' + ending);
      try {
        if (!path.isEmpty()) {
          workspace_.files.outputPlan().add(path.toStdString());
          saveView(*view, path);
          emit workspace_.files.written(path);
        }
      } catch (const Error& error) {
        emit workspace_.files.writeFailed(QString::fromUtf8(error.what()));
      }
    };
    // A view that is hidden, or behind another's tab, is not kept up to date.
    menu.addAction(title + "…", this, write)->setEnabled(!view->visibleRegion().isEmpty());
  };
  add(tr("Timeline"), parentWidget()->findChild<TimelineCanvas*>());
  for (const QDockWidget* dock : parentWidget()->findChildren<QDockWidget*>()) {
    add(dock->windowTitle(), dock->widget());
  }
  add(tr("Window"), parentWidget());
}

QString FileCommands::stem() const {
  const trace::Pass& shown = workspace_.session.shown();
  const trace::Pass& pass =
      shown.runs.empty() ? *workspace_.session.history().passes().back() : shown;
  const trace::RunBegin& begin = pass.runs.front()->begin();
  return text(begin.experiment + '-' + begin.mode).replace(QRegularExpression{"[^\\w-]+"}, "_");
}

}  // namespace cagtp::ui
