#include "ui/result/learning/scatter_view.hpp"

#include <QBoxLayout>
#include <QComboBox>
#include <QEvent>
#include <algorithm>
#include <utility>

#include "ui/common/class_legend.hpp"
#include "ui/common/text.hpp"
#include "ui/common/theme.hpp"
#include "ui/result/chart.hpp"

namespace cagtp::ui {
namespace {

constexpr int roomyHeight = 200;
constexpr int agrees = 1;
constexpr int differs = 2;

}  // namespace

ScatterView::ScatterView()
    : caption_(new ElidedLabel(3)),
      coloring_(new QComboBox),
      chart_(new Chart),
      legend_(new ClassLegend) {
  caption_->setFont(smallFont(*this));
  coloring_->setFont(smallFont(*this));
  coloring_->setObjectName("scatterColoring");
  coloring_->setAccessibleName(tr("Colour by"));
  coloring_->setSizeAdjustPolicy(QComboBox::AdjustToContents);
  auto* row = new QHBoxLayout;
  row->addWidget(caption_, 1);
  row->addWidget(coloring_);
  auto* column = new QVBoxLayout(this);
  column->setContentsMargins({});
  column->setSpacing(1);
  column->addLayout(row);
  column->addWidget(chart_, 1);
  column->addWidget(legend_);

  connect(coloring_, &QComboBox::activated, this, [this] {
    wanted_ = static_cast<Coloring>(coloring_->currentData().toInt());
    legend_->setHidden({});
    draw();
  });
  connect(legend_, &ClassLegend::hiddenChanged, this, &ScatterView::draw);
}

void ScatterView::setScatter(const std::shared_ptr<const trace::Scatter>& scatter,
                             trace::ImagePtr truth) {
  truth_ = std::move(truth);
  if (std::exchange(scatter_, scatter) != scatter && scatter) {
    showColorings();
    draw();
  }
}

bool ScatterView::event(QEvent* event) {
  if (event->type() == QEvent::Resize || event->type() == QEvent::PaletteChange) {
    draw();
  }
  return QWidget::event(event);
}

void ScatterView::showColorings() {
  const bool grouped = !scatter_->groups.empty();
  const bool labelled = !scatter_->truth.empty();
  QStringList offered;
  QList<int> colorings;
  for (const auto& [coloring, name, possible] :
       {std::tuple{Coloring::result, tr("by result"), grouped},
        {Coloring::label, tr("by label"), labelled},
        {Coloring::errors, tr("by agreement"), grouped && labelled}}) {
    if (possible) {
      offered << name;
      colorings << static_cast<int>(coloring);
    }
  }
  // A list that is open must stay as it is while a loop goes on.
  if (coloring_->count() != offered.size() || coloring_->itemText(0) != offered.value(0)) {
    coloring_->clear();
    for (int index = 0; index < offered.size(); ++index) {
      coloring_->addItem(offered[index], colorings[index]);
    }
    coloring_->setCurrentIndex(std::max(0, coloring_->findData(static_cast<int>(wanted_))));
  }
  coloring_->setVisible(!offered.empty());
}

void ScatterView::draw() {
  if (!scatter_) {
    return;
  }
  const trace::Scatter& scatter = *scatter_;
  const auto coloring = static_cast<Coloring>(coloring_->currentData().toInt());
  const auto at = [](const std::vector<int>& values, std::size_t point) {
    return point < values.size() ? values[point] : 0;
  };
  std::map<int, trace::Series> groups;
  for (std::size_t point = 0; point < std::min(scatter.x.size(), scatter.y.size()); ++point) {
    const int found = at(scatter.groups, point);
    const int label = at(scatter.truth, point);
    const int verdict = found == 0 || label == 0 ? 0 : found == label ? agrees : differs;
    trace::Series& series = groups[coloring == Coloring::result  ? found
                                   : coloring == Coloring::label ? label
                                                                 : verdict];
    series.x.push_back(scatter.x[point]);
    series.y.push_back(scatter.y[point]);
  }

  const std::map<int, std::string> verdicts{{agrees, "as labelled"}, {differs, "not as labelled"}};
  const std::map<int, std::string>& names = coloring == Coloring::result  ? scatter.group_names
                                            : coloring == Coloring::label ? scatter.truth_names
                                                                          : verdicts;
  const bool roomy = height() >= roomyHeight;
  Chart::Look look{.points = true, .xLabel = roomy, .yLabel = roomy};
  std::vector<ClassLegend::Class> classes;
  drawn_ = {.x_label = scatter.x_label, .y_label = scatter.y_label};
  for (auto& [value, series] : groups) {
    const auto name = names.find(value);
    series.name = name != names.end() ? name->second
                  : value == 0        ? "no class"
                                      : std::to_string(value);
    QColor color = classColor(value, truth_.get());
    if (value == 0) {
      color = mix(theme().line, theme().muted, coloring_->count() == 0 ? 1 : 0.2);
    } else if (coloring == Coloring::errors) {
      color = value == agrees ? mix(theme().surface, theme().accent, 0.45) : theme().bad;
    }
    classes.push_back({value, text(series.name), color});
    if (!legend_->hidden().contains(value)) {
      look.colors.push_back(color);
      drawn_.series.push_back(std::move(series));
    }
  }
  legend_->setClasses(coloring_->count() > 0 ? classes : std::vector<ClassLegend::Class>{});
  legend_->setMostLines(roomy ? 3 : 1);
  caption_->setLine(text(scatter.caption));
  chart_->draw(drawn_, look);
}

}  // namespace cagtp::ui
