#include "ui/profile/table/span_rows.hpp"

#include "ui/common/run_text.hpp"

namespace cagtp::ui {
namespace {

constexpr std::size_t longestCell = 300;
constexpr std::size_t longestCellTip = 2000;

QVariant number(trace::Time time) { return qlonglong{time}; }

/// A spreadsheet would take other people's text for a formula, or for several cells.
QString inert(const QString& name) {
  QString cell = name.simplified();
  return !cell.isEmpty() && QString{"=+-@\""}.contains(cell.front()) ? '\'' + cell : cell;
}

}  // namespace

void SpanRows::fill(const AnswersModel::Entry* entry,
                    std::optional<trace::Span::Category> category) {
  beginResetModel();
  run_ = entry != nullptr ? entry->run : nullptr;
  columns_.clear();
  rows_.clear();
  if (entry != nullptr) {
    category ? fillSpans(*entry->answers, *category) : fillGaps(*entry->gaps);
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
}

void SpanRows::fillGaps(const trace::LongestGaps& gaps) {
  columns_ = {{tr("GPU"), Unit::name},
              {tr("After"), Unit::name},
              {tr("Before"), Unit::name},
              {tr("Start"), Unit::instant},
              {tr("Length"), Unit::duration},
              {tr("Until the call"), Unit::duration,
               tr("The part that had passed when the host began to launch what ends the gap")}};
  mainColumn_ = 4;
  for (const trace::DeviceGap& gap : gaps.longest) {
    rows_.push_back(
        {{deviceText(*run_, gap.next.device), text(run_->name_of(gap.previous)),
          text(run_->name_of(gap.next)), number(gap.range.from), number(gap.range.length()),
          gap.before_call ? number(*gap.before_call) : QVariant{}},
         evidenceOf(gap)});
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
    return unit == Unit::share                         ? " (%)"
           : unit == Unit::name || unit == Unit::count ? ""
           : run_->begin().cycles                      ? " (cycles)"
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
  switch (unit) {
    case Unit::name:
      return nameText(value.toString().toStdString(), longestCell);
    case Unit::count:
      return countText(value.toULongLong());
    case Unit::share:
      return QString::number(value.toDouble(), 'f', 1) + '%';
    case Unit::instant:
      return instantText(*run_, time, time, 1000);
    case Unit::duration:
      break;
  }
  return value.isNull() ? "–" : durationText(*run_, time);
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
