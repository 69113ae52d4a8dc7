#include "ui/result/map/accuracy_view.hpp"

#include <QBoxLayout>
#include <QHeaderView>
#include <QTableView>

#include "engine/datasets/labels.hpp"
#include "engine/trace/protocol/mapping.hpp"
#include "ui/common/table_model.hpp"
#include "ui/common/text.hpp"
#include "ui/common/theme.hpp"
#include "ui/common/widgets.hpp"
#include "ui/result/map/run_tables.hpp"

namespace cagtp::ui {
namespace {

/// It serves as the map's legend too.
Table classTableOf(const StoredRun& run) {
  Table shown;
  for (const auto& table : run.results.tables) {
    if (table->title != trace::class_table_title) {
      continue;
    }
    std::ranges::transform(table->columns, std::back_inserter(shown.columns), text);
    for (const std::vector<std::string>& cells : table->rows) {
      std::ranges::transform(cells, std::back_inserter(shown.rows.emplace_back().cells), text);
    }
  }
  if (run.map) {
    const data::GroundTruth& map = run.map->map;
    QHash<QString, QColor> colors;
    for (const auto& [id, color] : map.colors) {
      colors[text(learning::name_in(map.names, id))] = QColor{QRgb{color}};
    }
    const bool listed = !shown.rows.empty();
    for (auto color = colors.begin(); !listed && color != colors.end(); ++color) {
      shown.rows.push_back({{color.key()}});
    }
    if (!listed) {
      shown.columns = QStringList{AccuracyView::tr("Class")};
      std::ranges::sort(shown.rows, {}, [](const Table::Row& row) { return row.cells.front(); });
    }
    for (Table::Row& row : shown.rows) {
      row.swatch = colors.value(row.cells.value(0));
    }
  }
  shown.numeric = !shown.columns.empty();
  return shown;
}

/// How much the accuracy rests on.
QStringList testedIn(const StoredRun& run) {
  QStringList lines;
  if (const auto pixels = run.record.metrics.find("test_pixels");
      pixels != run.record.metrics.end()) {
    lines << AccuracyView::tr("Scored on %1.")
                 .arg(countText(static_cast<std::uint64_t>(pixels->second), "test pixel"));
  }
  if (!run.map || !run.labels || run.map->uses.empty()) {
    return lines;
  }
  const std::vector<std::uint16_t>& labels = run.labels->map.classes;
  std::map<std::uint16_t, bool> tested;
  for (std::size_t p = 0; p < labels.size(); ++p) {
    if (labels[p] != 0) {
      tested[labels[p]] |= run.map->uses[p] == learning::testing;
    }
  }
  if (const auto untested =
          std::ranges::count_if(tested, [](const auto& entry) { return !entry.second; })) {
    lines << AccuracyView::tr("It says nothing of %1 of the %2 classes, for lack of test pixels.")
                 .arg(untested)
                 .arg(tested.size());
  }
  return lines;
}

}  // namespace

AccuracyView::AccuracyView(const ShownRuns& runs)
    : runs_(runs),
      overall_(plainLabel()),
      words_(plainLabel({}, "muted")),
      verdict_(plainLabel()),
      classes_(new TableModel(this)) {
  makePanel(this);
  overall_->setObjectName("overallAccuracy");
  words_->setObjectName("accuracyBasis");
  verdict_->setObjectName("pairedTest");
  QFont large = font();
  large.setPointSizeF(QFontInfo{large}.pointSizeF() * 1.5);
  large.setBold(true);
  overall_->setFont(large);
  words_->setFont(smallFont(*this));
  verdict_->setFont(smallFont(*this));
  QTableView* table = tableView(classes_);
  table->setAccessibleName(tr("F1 and area by class"));
  table->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
  auto* column = new QVBoxLayout(this);
  column->setContentsMargins(8, 6, 8, 4);
  column->setSpacing(4);
  for (QLabel* label : {overall_, words_, verdict_}) {
    column->addWidget(label);
  }
  column->addWidget(table, 1);
  connect(&runs, &ShownRuns::changed, this, &AccuracyView::refresh);
  refresh();
}

void AccuracyView::refresh() {
  const StoredRun* run = runs_.shown();
  classes_->setTable(run != nullptr ? classTableOf(*run) : Table{});
  showText(verdict_, pairedVerdict(runs_));
  if (run == nullptr) {
    showText(overall_, {});
    words_->setText(tr("Train a model to see how right it is."));
    return;
  }
  const project::Run& record = run->record;
  const auto accuracy = record.metrics.find(trace::accuracy_metric);
  showText(overall_, accuracy != record.metrics.end()
                         ? tr("%1% right").arg(100 * accuracy->second, 0, 'f', 1)
                         : tr("No accuracy"));
  QStringList lines{tr("Run %1.").arg(record.number)};
  if (accuracy != record.metrics.end()) {
    lines << testedIn(*run);
  }
  if (!record.split.empty()) {
    lines << text(record.split) + '.';
  }
  if (accuracy == record.metrics.end() && !record.model.empty() && !record.applied) {
    lines << tr(
        "No label was left to test on. Draw each class in places that lie further apart, or "
        "draw a test region.");
  }
  words_->setText(lines.join(' '));
}

}  // namespace cagtp::ui
