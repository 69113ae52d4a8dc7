#pragma once

#include <QAbstractTableModel>
#include <cstdint>
#include <optional>
#include <variant>
#include <vector>

#include "ui/profile/answers/answers_model.hpp"

namespace cagtp::ui {

/// One of a run's lists. Rows sort by value, not by their text.
class SpanRows : public QAbstractTableModel {
 public:
  struct Row {
    QVariantList values;  // null where nothing is known
    trace::Evidence evidence;
    std::optional<SpanGroup> group;
    std::optional<IdleTime> gap;
  };

  /// Spans of one category by name, or one of these.
  enum class Other : std::uint8_t { gaps, operators, blocks, counters };
  using List = std::variant<trace::Span::Category, Other>;

  /// A null entry empties it.
  void fill(const AnswersModel::Entry* entry, List list);
  [[nodiscard]] const Row& row(int index) const { return rows_[static_cast<std::size_t>(index)]; }
  [[nodiscard]] bool holdsNames(int column) const { return unitOf(column) == Unit::name; }
  [[nodiscard]] const QString& titleOf(int column) const {
    return columns_[static_cast<std::size_t>(column)].title;
  }
  /// The column by which the rows come at first, in descending order.
  [[nodiscard]] int mainColumn() const { return mainColumn_; }
  /// Qt's own mark would lie over a heading that is set to the right.
  void markSorted(int column, Qt::SortOrder order);
  /// For a spreadsheet: headings, whole names and plain numbers, with tabs between them.
  [[nodiscard]] QString tabulate(const QList<int>& rows) const;

  [[nodiscard]] int rowCount(const QModelIndex& parent) const override;
  [[nodiscard]] int columnCount(const QModelIndex& parent) const override;
  [[nodiscard]] QVariant data(const QModelIndex& index, int role) const override;
  [[nodiscard]] QVariant headerData(int section, Qt::Orientation orientation,
                                    int role) const override;

  /// The value behind a cell.
  static constexpr int valueRole = Qt::UserRole;

 private:
  enum class Unit : std::uint8_t { name, words, count, duration, instant, share, ratio, rate };
  struct Column {
    QString title;
    Unit unit;
    QString tip;
  };

  void fillSpans(const trace::Answers& answers, trace::Span::Category category);
  void addGpuTimes(const std::vector<trace::KernelsOf>& ranges);
  void fillGaps(const trace::Answers& answers);
  void fillOperators(const trace::Answers& answers);
  void fillBlocks(const trace::Answers& answers);
  void fillCounters(const trace::Answers& answers);
  [[nodiscard]] Unit unitOf(int column) const {
    return columns_[static_cast<std::size_t>(column)].unit;
  }
  [[nodiscard]] QString shown(const QVariant& value, Unit unit) const;

  trace::RunPtr run_;
  std::vector<Column> columns_;
  std::vector<Row> rows_;
  int mainColumn_ = 0;
  int sortedColumn_ = -1;
  Qt::SortOrder order_ = Qt::DescendingOrder;
};

}  // namespace cagtp::ui
