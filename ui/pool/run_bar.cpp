#include "ui/pool/run_bar.hpp"

#include <QAbstractItemView>
#include <QActionGroup>
#include <QApplication>
#include <QInputDialog>
#include <QMenu>
#include <QStandardItemModel>
#include <algorithm>

#include "ui/common/text.hpp"
#include "ui/common/theme.hpp"
#include "ui/common/widgets.hpp"
#include "ui/pool/hosts_dialog.hpp"
#include "ui/pool/tour/tour.hpp"

namespace cagtp::ui {
namespace {

using Verb = Controller::Verb;

/// What an entry of the device switch stands for.
enum Entry : std::uint8_t { device, severalDevices, thisComputer, host, editHosts };
constexpr int entryRole = Qt::UserRole + 1;

QString modeTip(const trace::ModeInfo& mode) {
  return mode.unavailable.empty() ? text(mode.summary) : "Unavailable: " + text(mode.unavailable);
}

QLabel* caption(const QString& words) {
  auto* label = new QLabel(words);
  setTone(label, "muted");
  label->setContentsMargins(2, 0, 3, 0);
  return label;
}

/// A value that is still being typed counts for the run.
void commitTyping() {
  if (QWidget* focused = QApplication::focusWidget()) {
    focused->clearFocus();
    focused->setFocus();
  }
}

}  // namespace

RunBar::RunBar(Controller& controller, Tour& tour)
    : controller_(controller),
      tour_(tour),
      menu_(new QMenu(tr("&Run"), this)),
      variants_(new QActionGroup(this)) {
  setObjectName("runBar");
  setMovable(false);
  setIconSize({16, 16});
  toggleViewAction()->setVisible(false);

  back_ = addButton("back", icon(Glyph::back), tr("Back"), Qt::ALT | Qt::Key_Left,
                    tr("Previous experiment, or stop of the tour"));
  next_ = addButton("next", icon(Glyph::forward), tr("Next"), Qt::ALT | Qt::Key_Right,
                    tr("Next experiment, or stop of the tour"));
  connect(back_, &QAction::triggered, this, [this] { moveBy(-1); });
  connect(next_, &QAction::triggered, this, [this] { moveBy(1); });

  device_ = addChoice("device", tr("Device"), 20);
  connect(device_, &QComboBox::activated, this, &RunBar::chooseDevice);
  addSeparator();
  addWidget(caption(tr("Mode")));
  afterModes_ = addSeparator();
  connect(variants_, &QActionGroup::triggered, this,
          [this](const QAction* action) { controller_.setMode(action->text().toStdString()); });
  against_ = addChoice("against", tr("against"), 11);
  connect(against_, &QComboBox::activated, this,
          [this] { controller_.setAgainst(against_->currentData().toString().toStdString()); });

  run_ = addButton("run", icon(Glyph::run), tr("Run"), Qt::Key_F5,
                   tr("Trace one pass, then time and check the modes"));
  loop_ = addButton("loop", icon(Glyph::loop), tr("Loop"), Qt::Key_F6,
                    tr("Repeat passes, while you change anything"));
  step_ = addButton("step", icon(Glyph::step), tr("Step"), Qt::Key_F10,
                    tr("Run one iteration or phase on the pool"));
  stop_ = addButton("stop", icon(Glyph::stop), tr("Stop"), Qt::SHIFT | Qt::Key_F5,
                    tr("Stop, and keep what has arrived"));
  loop_->setCheckable(true);
  addStart(run_, Verb::run);
  addStart(loop_, Verb::loop);
  addStart(step_, Verb::step);
  connect(stop_, &QAction::triggered, &controller, &Controller::stop);
  for (QAction* action : {run_, loop_, step_, stop_}) {
    static_cast<QToolButton*>(widgetForAction(action))
        ->setToolButtonStyle(Qt::ToolButtonTextBesideIcon);
  }
  counters_ = addCommand(*this, "takeCounters", tr("Add Hardware &Counters"));
  counters_->setIconText(tr("Counters"));
  counters_->setCheckable(true);
  connect(counters_, &QAction::triggered, &controller, &Controller::setCounters);
  menu_->addActions({run_, loop_, step_, stop_, counters_});
  menu_->addSeparator();
  menu_->addActions({back_, next_});
  menu_->addSeparator();

  connect(&controller, &Controller::settingsChanged, this, [this] {
    showDevices();
    showModes();
    showActivity();
  });
  connect(&controller, &Controller::activityChanged, this, &RunBar::showActivity);
  connect(&tour, &Tour::moved, this, &RunBar::showActivity);
  showDevices();
  showActivity();
}

void RunBar::stepBack(bool back) {
  setHidden(back);
  variants_->setEnabled(!back);
  showActivity();
}

QAction* RunBar::addButton(const char* name, const QIcon& icon, const QString& text,
                           const QKeySequence& key, const QString& tip) {
  QAction* action = addCommand(*this, name, text, key, tip);
  action->setIcon(icon);
  return action;
}

void RunBar::addStart(QAction* action, Verb verb) {
  connect(action, &QAction::triggered, this, [this, verb] {
    commitTyping();
    if (controller_.activity() == verb) {
      controller_.stop();
    } else {
      controller_.start(verb);
    }
    showActivity();
  });
}

QComboBox* RunBar::addChoice(const char* name, const QString& label, int characters) {
  auto* box = new ElidedChoice(characters);
  box->setObjectName(name);
  box->setAccessibleName(label);
  addWidget(caption(label));
  addWidget(box);
  return box;
}

void RunBar::chooseDevice() {
  QString chosen = device_->currentData().toString();
  const int entry = device_->currentData(entryRole).toInt();
  if (entry == thisComputer) {
    controller_.setThisComputer();
  } else if (entry == host) {
    const QList<Host> hosts = savedHosts();
    if (const auto found = std::ranges::find(hosts, std::exchange(chosen, {}), &Host::name);
        found != hosts.end()) {
      controller_.setHost(serverOn(*found));
    }
  } else if (entry == editHosts) {
    HostsDialog{this}.exec();
  } else if (entry == severalDevices) {
    QStringList ids;
    for (const trace::DeviceInfo& device : controller_.catalog().devices) {
      ids << text(device.id);
    }
    chosen = QInputDialog::getText(
                 this, tr("Several devices"),
                 tr("One pool can span devices. List them with commas, as cuda:0,cuda:1 or "
                    "cuda:0,cpu.\ncpu:N is a CPU device of N workers.\n\nPresent here: %1")
                     .arg(ids.join(", ")),
                 QLineEdit::Normal, text(controller_.settings().device))
                 .remove(' ');
  }
  if (!chosen.isEmpty()) {
    controller_.setDevice(chosen.toStdString());
  }
  showDevices();
}

void RunBar::moveBy(int step) {
  if (tour_.stop() != nullptr) {
    tour_.goTo(tour_.index() + step);
    return;
  }
  const int index = experimentIndex() + step;
  controller_.setExperiment(
      controller_.catalog().experiments[static_cast<std::size_t>(index)].name);
}

int RunBar::experimentIndex() const {
  const trace::ExperimentInfo* current = controller_.experiment();
  return current != nullptr ? static_cast<int>(current - controller_.catalog().experiments.data())
                            : -1;
}

void RunBar::showDevices() {
  const QString chosen = text(controller_.settings().device);
  const QString here = controller_.host();
  const QString prefix = here.isEmpty() ? "" : here + ": ";
  const auto add = [this](Entry entry, const QString& words, const QString& value = {}) {
    device_->addItem(words, value);
    device_->setItemData(device_->count() - 1, int{entry}, entryRole);
  };
  device_->clear();
  for (const trace::DeviceInfo& info : controller_.catalog().devices) {
    add(device, prefix + text(info.id + "  " + info.name), text(info.id));
  }
  if (device_->findData(chosen) < 0) {
    add(device, prefix + (chosen.isEmpty() ? tr("not connected") : chosen), chosen);
  }
  device_->setCurrentIndex(device_->findData(chosen));
  if (controller_.hasCatalog()) {
    add(severalDevices, tr("Several devices…"));
  }
  device_->insertSeparator(device_->count());
  if (!here.isEmpty()) {
    add(thisComputer, tr("This computer"));
  }
  for (const Host& saved : savedHosts()) {
    add(host,
        (saved.name == here ? tr("Connect to %1 again") : tr("Connect to %1")).arg(saved.name),
        saved.name);
  }
  add(editHosts, tr("Hosts…"));
  device_->view()->setMinimumWidth(device_->view()->sizeHintForColumn(0) + fontMetrics().height());
  device_->setToolTip(plainTip(device_->currentText()));
}

void RunBar::showModes() {
  if (const std::vector<trace::ModeInfo> modes = controller_.modes(); modes != modes_) {
    modes_ = modes;
    qDeleteAll(variants_->actions());
    against_->clear();
    against_->addItem(tr("fastest launches"), "fastest");
    for (const trace::ModeInfo& mode : modes_) {
      const bool available = mode.unavailable.empty();
      if (mode.pool) {
        QAction* action = variants_->addAction(text(mode.name));
        action->setObjectName("mode:" + text(mode.name));
        action->setCheckable(true);
        action->setEnabled(available);
        action->setShortcut(QString{"Ctrl+%1"}.arg(variants_->actions().size()));
        action->setToolTip(plainTip(modeTip(mode) + " (" + action->shortcut().toString() + ')'));
        insertAction(afterModes_, action);
        menu_->addAction(action);
      }
      auto* item = new QStandardItem(text(mode.name));
      item->setData(text(mode.name), Qt::UserRole);
      item->setEnabled(available);
      item->setToolTip(plainTip(modeTip(mode)));
      static_cast<QStandardItemModel*>(against_->model())->appendRow(item);
    }
    against_->addItem(tr("none"), "none");
  }
  for (QAction* action : variants_->actions()) {
    action->setChecked(action->text() == text(controller_.settings().mode));
  }
  against_->setCurrentIndex(against_->findData(text(controller_.settings().against)));
}

void RunBar::showActivity() {
  const std::optional<Verb> activity = controller_.activity();
  const bool ready = controller_.hasCatalog();
  const int count = static_cast<int>(controller_.catalog().experiments.size());
  const bool touring = tour_.stop() != nullptr;
  const bool chooses = variants_->isEnabled();
  back_->setEnabled(touring ? tour_.index() > 0 : chooses && experimentIndex() > 0);
  next_->setEnabled(touring || (chooses && experimentIndex() + 1 < count));
  against_->setEnabled(ready);
  // Without a catalog, Run tries to start the child again.
  run_->setEnabled(!activity);
  step_->setEnabled(ready && !activity);
  loop_->setEnabled(ready && activity.value_or(Verb::loop) == Verb::loop);
  loop_->setChecked(activity == Verb::loop);
  stop_->setEnabled(activity && !controller_.isStopping());
  counters_->setEnabled(controller_.hasGpu() && chooses && activity != Verb::loop);
  counters_->setChecked(controller_.takesCounters() && activity != Verb::loop);
  counters_->setToolTip(
      controller_.hasGpu()
          ? tr("Run and Step add SM, tensor, DRAM and PCIe activity to the timeline")
          : tr("Unavailable: hardware counters need a GPU"));
}

}  // namespace cagtp::ui
