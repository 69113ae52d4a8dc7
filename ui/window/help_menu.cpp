#include "ui/window/help_menu.hpp"

#include <QApplication>
#include <QMenuBar>
#include <QMessageBox>

#include "ui/common/widgets.hpp"
#include "ui/pool/tour/tour.hpp"
#include "ui/window/manual.hpp"

namespace cagtp::ui {
namespace {

constexpr auto aboutText = R"(<h3>CAGTP Studio %1</h3>
<p>A visualizer and profiler for a CPU-assisted GPU thread pool.</p>
<p>Its sources are under the MIT licence. It draws plots with QCustomPlot, which is under the
GNU GPL version 3, so <b>this program as a binary is under the GPL-3</b>. It uses Qt %2 under the
LGPL-3.</p>)";

constexpr auto timelineHelp = R"(<table cellspacing="5" style="white-space:nowrap">
<tr><td><b>Ctrl+wheel, W, S</b></td><td>Zoom in time</td></tr>
<tr><td><b>Shift+drag, A, D</b></td><td>Pan</td></tr>
<tr><td><b>Wheel, ↑ ↓</b></td><td>Scroll the lanes</td></tr>
<tr><td><b>Wheel on labels, Shift+↑ ↓</b></td><td>Zoom the lanes</td></tr>
<tr><td><b>Click</b></td><td>Select, or open or close a lane</td></tr>
<tr><td><b>Drag, R</b></td><td>Select a range of time</td></tr>
<tr><td><b>Double click, F</b></td><td>Zoom to the selection, or fit</td></tr>
<tr><td><b>Right click</b></td><td>Pin a lane</td></tr>
<tr><td><b>Drag on the ruler</b></td><td>Move the playhead</td></tr>
<tr><td><b>Esc</b></td><td>Drop selection, search and playhead</td></tr>
</table><p>Tab and Ctrl+Tab move the focus. The menus show the other keys.</p>)";

}  // namespace

QAction* addHelpMenu(QMenuBar& bar, const Controller& controller, Tour& tour,
                     const std::function<QString()>& viewInFront) {
  QWidget* window = bar.window();
  QMenu* menu = bar.addMenu(QMenu::tr("&Help"));
  QAction* start = addCommand(*menu, "startTour", QMenu::tr("Guided &Tour"), Qt::Key_F2);
  QObject::connect(start, &QAction::triggered, &tour, [&tour] { tour.goTo(0); });
  const auto offer = [&controller, start] { start->setEnabled(controller.hasCatalog()); };
  QObject::connect(&controller, &Controller::settingsChanged, start, offer);
  offer();

  QObject::connect(addCommand(*menu, "manual", QMenu::tr("Ma&nual"), Qt::SHIFT | Qt::Key_F1),
                   &QAction::triggered, window, [window, viewInFront] {
                     auto* manual = window->findChild<Manual*>();
                     (manual != nullptr ? manual : new Manual(window))->showFor(viewInFront());
                   });
  menu->addAction(QMenu::tr("&Mouse and Keys"), Qt::Key_F1, window, [window] {
    QMessageBox{QMessageBox::NoIcon, QMenu::tr("In the timeline"), timelineHelp, QMessageBox::Ok,
                window}
        .exec();
  });
  menu->addAction(QMenu::tr("&About"), window, [window] {
    QMessageBox::about(window, QMenu::tr("About"),
                       QString{aboutText}.arg(QApplication::applicationVersion(), qVersion()));
  });
  return start;
}

}  // namespace cagtp::ui
