#include "ui/pool/device_view.hpp"

#include <QBoxLayout>
#include <QTableView>
#include <QToolButton>
#include <set>

#include "ui/common/text.hpp"
#include "ui/common/widgets.hpp"

namespace cagtp::ui {
namespace {

Table factsOf(const Controller& controller) {
  Table table{{"Name", "Value"}};
  const auto add = [&](const std::string& heading, const std::vector<trace::Fact>& facts) {
    table.rows.push_back({{text(heading)}});
    for (const trace::Fact& fact : facts) {
      table.rows.push_back({{text(fact.name), text(fact.value)}});
    }
  };
  std::set<const trace::DeviceInfo*> listed;
  for (const trace::DeviceInfo* device : controller.devices()) {
    if (listed.insert(device).second) {
      add(device->name + " (" + device->id + ")", device->facts);
    }
  }
  if (!controller.report().facts.empty()) {
    add("Measured on " + controller.report().device, controller.report().facts);
  }
  if (!controller.catalog().no_gpu.empty()) {
    add("No GPU", {{"Why", controller.catalog().no_gpu}});
  }
  return table;
}

}  // namespace

DeviceView::DeviceView(Controller& controller) {
  makePanel(this);
  QTableView* view = tableView(&model_);
  view->setAccessibleName(tr("Device"));
  QToolButton* measure = framedButton(tr("Measure"));
  measure->setObjectName("measure");
  measure->setToolTip(tr("Measure copy bandwidths, and find what limits the pool's workers"));
  auto* column = new QVBoxLayout(this);
  column->setContentsMargins(6, 2, 6, 4);
  column->addWidget(view);
  column->addWidget(measure, 0, Qt::AlignRight);

  const auto refresh = [this, &controller, measure] {
    model_.setTable(factsOf(controller));
    measure->setEnabled(controller.hasCatalog() && !controller.activity());
  };
  for (const auto signal :
       {&Controller::settingsChanged, &Controller::reportChanged, &Controller::activityChanged}) {
    connect(&controller, signal, this, refresh);
  }
  connect(&controller, &Controller::reportChanged, view, &QTableView::scrollToBottom);
  connect(measure, &QToolButton::clicked, this,
          [&controller] { controller.start(Controller::Verb::measure); });
  refresh();
}

}  // namespace cagtp::ui
