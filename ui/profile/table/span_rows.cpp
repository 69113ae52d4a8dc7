#include "ui/profile/table/span_rows.hpp"

#include <map>

#include "ui/common/run_text.hpp"

namespace cagtp::ui {
namespace {

constexpr std::size_t longestCellTip = 2000;

QVariant number(trace::Time time) { return qlonglong{time}; }

/// A spreadsheet would take other people's text for a formula, or for several cells.
QString inert(const QString& name) {
  QString cell = name.simplified();
  return !cell.isEmpty() && QString{"=+-@\""}.contains(cell.front()) ? '\'' + cell : cell;
}

using Longest = std::map<std::string_view, const trace::Distribution*>;

/// Of kernels and tasks, or else of the host's spans.
Longest longestByName(const trace::Answers& answers, bool onDevice) {
  Longest byName;
  for (const trace::Distribution& each : answers.distributions) {
    if ((!each.category || trace::on_device(*each.category)) == onDevice) {
      byName.try_emplace(each.name, &each);
    }
  }
  return byName;
}

/// A row that stands for the spans of its name, if there are any.
void addNamed(std::vector<SpanRows::Row>& rows, const Longest& longest, const std::string& name,
              const trace::Answers& answers, const QVariantList& values) {
  SpanRows::Row& row =
      rows.emplace_back(SpanRows::Row{QVariantList{text(name)} + values, {answers.range}});
  if (const auto found = longest.find(name); found != longest.end()) {
    row.evidence = found->second->longest_one;
    if (const auto category = found->second->category) {
      row.group = {*category, name};
    }
  }
}

}  // namespace

void SpanRows::fill(const AnswersModel::Entry* entry, List list) {
  beginResetModel();
  run_ = entry != nullptr ? entry->run : nullptr;
  columns_.clear();
  rows_.clear();
  if (entry != nullptr) {
    static constexpr std::array others{&SpanRows::fillGaps, &SpanRows::fillOperators,
                                       &SpanRows::fillBlocks, &SpanRows::fillCounters};
    const auto* category = std::get_if<trace::Span::Category>(&list);
    category != nullptr
        ? fillSpans(*entry->answers, *category)
        : (this->*others.at(static_cast<std::size_t>(std::get<Other>(list))))(*entry->answers);
  }
  endResetModel();
}

void SpanRows::fillSpans(const trace::Answers& answers, trace::Span::Category category) {
  columns_ = {{tr("Name"), Unit::name},
              {tr("Count"), Unit::count},
              {tr("Total"), Unit::duration},
              {tr("Share"), Unit::share, tr("Of the sum of this table's totals")},
              {tr("Mean"), Unit::duration},
              {tr("Median"), Unit::duration},
              {tr("Shortest"), Unit::duration},
              {tr("Longest"), Unit::duration}};
  mainColumn_ = 2;
  double whole = 0;
  for (const trace::Distribution& each : answers.distributions) {
    whole += each.category == category ? static_cast<double>(each.total) : 0;
  }
  for (const trace::Distribution& each : answers.distributions) {
    if (each.category == category) {
      const auto count = static_cast<trace::Time>(each.count);
      rows_.push_back({{text(each.name), number(count), number(each.total),
                        100 * static_cast<double>(each.total) / std::max(whole, 1.0),
                        number(each.total / count), number(each.median), number(each.shortest),
                        number(each.longest)},
                       each.longest_one,
                       SpanGroup{category, each.name}});
    }
  }
  if (category == trace::Span::Category::range && !answers.launchers.ranges.empty()) {
    addGpuTimes(answers.launchers.ranges);
  }
}

void SpanRows::addGpuTimes(const std::vector<trace::KernelsOf>& ranges) {
  columns_.push_back(
      {tr("GPU time"), Unit::duration, tr("Of the kernels that were launched within")});
  std::map<std::string_view, trace::Time> times;
  for (const trace::KernelsOf& range : ranges) {
    times[range.name] = range.time;
  }
  for (Row& each : rows_) {
    const auto found = each.group ? times.find(each.group->name) : times.end();
    each.values << (found != times.end() ? number(found->second) : QVariant{});
  }
}

void SpanRows::fillOperators(const trace::Answers& answers) {
  columns_ = {{tr("Operator"), Unit::name},
              {tr("Kernels"), Unit::count},
              {tr("GPU time"), Unit::duration, tr("Of the kernels that it launched itself")},
              {tr("Share"), Unit::share, tr("Of the time of all kernels")}};
  mainColumn_ = 2;
  auto whole = static_cast<double>(answers.launchers.time_without_operator);
  for (const trace::KernelsOf& each : answers.launchers.operators) {
    whole += static_cast<double>(each.time);
  }
  const Longest longest = longestByName(answers, false);
  for (const trace::KernelsOf& each : answers.launchers.operators) {
    addNamed(rows_, longest, each.name, answers,
             {qulonglong{each.kernels}, number(each.time),
              100 * static_cast<double>(each.time) / std::max(whole, 1.0)});
  }
}

void SpanRows::fillBlocks(const trace::Answers& answers) {
  columns_ = {
      {tr("Kernel"), Unit::name},
      {tr("Grid"), Unit::words},
      {tr("Count"), Unit::count},
      {tr("Total"), Unit::duration},
      {tr("Waves"), Unit::ratio, tr("Its blocks, over those that the GPU holds at once")},
      {tr("Tail"), Unit::share, tr("From when the first SM that it used had no block left")},
      {tr("Imbalance"), Unit::ratio, tr("The longest block over the mean, in its worst launch")},
      {tr("Could win"), Unit::duration, tr("The most that an even spread over all SMs would win")},
      {tr("Ends"), Unit::words, tr("Whether the blocks' ends were measured")}};
  mainColumn_ = 7;
  const QString ofWorst = tr("Of the launch that left the SMs idle longest. It needs %1");
  columns_.push_back({tr("Operator"), Unit::name, ofWorst.arg("--pytorch")});
  columns_.push_back({tr("Line"), Unit::name, ofWorst.arg("--stacks")});
  const auto known = [](const std::string& name) {
    return name.empty() ? QVariant{} : QVariant{text(name)};
  };
  for (const trace::KernelBlocks& each : answers.blocks) {
    const trace::BlockSpread& sum = each.sum;
    rows_.push_back({{text(each.name), text(each.grid), qulonglong{each.launches},
                      number(sum.duration), sum.waves,
                      100 * static_cast<double>(sum.tail) /
                          static_cast<double>(std::max<trace::Time>(sum.duration, 1)),
                      sum.imbalance(), number(each.waste),
                      sum.unmeasured != 0 ? tr("inferred") : tr("measured"),
                      known(each.operator_name), known(each.line)},
                     each.worst,
                     SpanGroup{trace::Span::Category::kernel, each.name}});
  }
}

void SpanRows::fillCounters(const trace::Answers& answers) {
  columns_ = {{tr("Name"), Unit::name}, {tr("Total"), Unit::duration}};
  mainColumn_ = 1;
  for (const trace::CounterMeans::Column& column : answers.counters.columns) {
    columns_.push_back({nameText(column.name), column.unit == "%" ? Unit::share : Unit::rate,
                        tr("The whole GPU's mean while it ran")});
  }
  const Longest longest = longestByName(answers, true);
  for (const trace::CounterMeans::Row& each : answers.counters.rows) {
    QVariantList values{number(each.time)};
    for (const std::optional<double>& mean : each.means) {
      values << (mean ? QVariant{*mean} : QVariant{});
    }
    addNamed(rows_, longest, each.name, answers, values);
  }
}

void SpanRows::fillGaps(const trace::Answers& answers) {
  columns_ = {{tr("GPU"), Unit::words},
              {tr("After"), Unit::name},
              {tr("Before"), Unit::name},
              {tr("Start"), Unit::instant},
              {tr("Length"), Unit::duration},
              {tr("Until the call"), Unit::duration,
               tr("The part that had passed when the host began to launch what ends the gap")},
              {tr("Cause"), Unit::name}};
  mainColumn_ = 4;
  for (const trace::IdleGap& gap :
       answers.launches ? std::span{answers.launches->idle} : std::span<const trace::IdleGap>{}) {
    rows_.push_back(
        {{devicePrefix(*run_, gap.next.device) + text(run_->device(gap.next.device).id),
          gap.previous ? text(run_->name_of(*gap.previous)) : QString{},
          text(run_->name_of(gap.next)), number(gap.range.from), number(gap.range.length()),
          gap.before_call ? number(*gap.before_call) : QVariant{}, text(trace::cause_text(gap))},
         {gap.range, gap.next},
         {},
         IdleTime{gap.range, text(trace::cause_text(gap))}});
  }
}

void SpanRows::markSorted(int column, Qt::SortOrder order) {
  sortedColumn_ = column;
  order_ = order;
  if (!columns_.empty()) {
    emit headerDataChanged(Qt::Horizontal, 0, columnCount({}) - 1);
  }
}

QString SpanRows::tabulate(const QList<int>& rows) const {
  const auto ending = [this](Unit unit) {
    return unit == Unit::share                               ? " (%)"
           : unit == Unit::rate                              ? " (B/s)"
           : unit != Unit::duration && unit != Unit::instant ? ""
           : run_->begin().cycles                            ? " (cycles)"
                                                             : " (ns)";
  };
  QStringList cells;
  for (const Column& column : columns_) {
    cells << column.title + ending(column.unit);
  }
  QString lines = cells.join('\t') + '\n';
  for (const int index : rows) {
    cells.clear();
    for (const QVariant& value : row(index).values) {
      cells << (value.typeId() == QMetaType::QString ? inert(value.toString()) : value.toString());
    }
    lines += cells.join('\t') + '\n';
  }
  return lines;
}

int SpanRows::rowCount(const QModelIndex& parent) const {
  return parent.isValid() ? 0 : static_cast<int>(rows_.size());
}

int SpanRows::columnCount(const QModelIndex& parent) const {
  return parent.isValid() ? 0 : static_cast<int>(columns_.size());
}

QString SpanRows::shown(const QVariant& value, Unit unit) const {
  const trace::Time time = value.toLongLong();
  if (value.isNull()) {
    return "–";
  }
  switch (unit) {
    case Unit::ratio:
      return QString::number(value.toDouble(), 'f', 2);
    case Unit::rate:
      return text(trace::counter_text(value.toDouble(), "B/s"));
    case Unit::words:
    case Unit::name:
      return fullNameText(value.toString().toStdString());
    case Unit::count:
      return countText(value.toULongLong());
    case Unit::share:
      return QString::number(value.toDouble(), 'f', 1) + '%';
    case Unit::instant:
      return instantText(*run_, time, time, 1000);
    case Unit::duration:
      break;
  }
  return durationText(*run_, time);
}

QVariant SpanRows::data(const QModelIndex& index, int role) const {
  if (!index.isValid()) {
    return {};
  }
  const QVariant& value = row(index.row()).values[index.column()];
  if (role == Qt::ToolTipRole && holdsNames(index.column())) {
    return plainTip(text(trace::short_name(value.toString().toStdString(), longestCellTip)));
  }
  return role == valueRole               ? value
         : role == Qt::DisplayRole       ? shown(value, unitOf(index.column()))
         : role == Qt::TextAlignmentRole ? headerData(index.column(), Qt::Horizontal, role)
                                         : QVariant{};
}

QVariant SpanRows::headerData(int section, Qt::Orientation orientation, int role) const {
  if (orientation != Qt::Horizontal || section < 0 || section >= columnCount({})) {
    return {};
  }
  const Column& column = columns_[static_cast<std::size_t>(section)];
  if (role == Qt::TextAlignmentRole) {
    return static_cast<int>(Qt::AlignVCenter |
                            (holdsNames(section) ? Qt::AlignLeft : Qt::AlignRight));
  }
  // A first click on a figure's heading brings the largest to the top.
  if (role == Qt::InitialSortOrderRole) {
    return holdsNames(section) ? Qt::AscendingOrder : Qt::DescendingOrder;
  }
  if (role == Qt::DisplayRole && section == sortedColumn_) {
    return (order_ == Qt::DescendingOrder ? "▾ " : "▴ ") + column.title;
  }
  return role == Qt::DisplayRole ? column.title : role == Qt::ToolTipRole ? column.tip : QVariant{};
}

}  // namespace cagtp::ui
