#include "ui/profile/table/span_table.hpp"

#include <QAction>
#include <QBoxLayout>
#include <QClipboard>
#include <QEvent>
#include <QGuiApplication>
#include <QHeaderView>
#include <QTabBar>
#include <QTableView>
#include <array>
#include <utility>

#include "engine/profiler/analysis/caveats.hpp"
#include "ui/common/name_set.hpp"
#include "ui/common/run_text.hpp"
#include "ui/common/widgets.hpp"

namespace cagtp::ui {
namespace {

using Category = trace::Span::Category;

using Other = SpanRows::Other;

/// The tabs. Those after the gaps show only for a trace that has their rows.
constexpr auto tabled = std::to_array<SpanRows::List>(
    {Category::kernel, Category::copy, Category::range, Category::api, Category::host, Other::gaps,
     Other::operators, Other::blocks, Other::counters});

int tabOf(Other list) {
  return static_cast<int>(std::ranges::find(tabled, SpanRows::List{list}) - tabled.begin());
}

const trace::IdleGap* longestGapOf(const AnswersModel::Entry* entry) {
  if (entry == nullptr) {
    return nullptr;
  }
  const std::optional<trace::LaunchGaps>& gaps = entry->answers->launches;
  return gaps && !gaps->idle.empty() ? &gaps->idle.front() : nullptr;
}

}  // namespace

SpanTable::SpanTable(AnswersModel& answers, Cursor& cursor)
    : answers_(answers),
      cursor_(cursor),
      tabs_(new QTabBar),
      slowest_(framedButton({})),
      longestGap_(framedButton({})),
      view_(new QTableView),
      note_(new ElidedLabel(4)) {
  makePanel(this);
  tabs_->setObjectName("spanTabs");
  tabs_->setAccessibleName(tr("Table"));
  tabs_->setExpanding(false);
  const QStringList others{tr("Idle gaps"), tr("Operators"), tr("Blocks"), tr("Counters")};
  for (const SpanRows::List& list : tabled) {
    const auto* category = std::get_if<Category>(&list);
    tabs_->addTab(category != nullptr ? trace::category_title(*category)
                                      : others[static_cast<int>(std::get<Other>(list))]);
  }
  slowest_->setObjectName("slowestKernel");
  longestGap_->setObjectName("longestGap");
  note_->setObjectName("spanNote");
  note_->setFont(smallFont(*this));
  addView();
  QAction* copy = addCommand(*this, "copyRows", tr("Copy"), QKeySequence::Copy,
                             tr("Copy the selected rows, or else all, for a spreadsheet"));
  copy->setShortcutContext(Qt::WidgetWithChildrenShortcut);
  QToolButton* copyButton = framedButton({});
  copyButton->setDefaultAction(copy);

  auto* bottom = new QHBoxLayout;
  bottom->addWidget(note_, 1);
  for (QToolButton* button : {slowest_, longestGap_, copyButton}) {
    bottom->addWidget(button, 0, Qt::AlignBottom);
  }
  bottom->setSpacing(4);
  auto* column = new QVBoxLayout(this);
  column->setContentsMargins(6, 2, 6, 2);
  column->setSpacing(2);
  column->addWidget(tabs_);
  column->addWidget(view_, 1);
  column->addLayout(bottom);

  connect(copy, &QAction::triggered, this, &SpanTable::copy);
  connect(tabs_, &QTabBar::currentChanged, this, &SpanTable::present);
  connect(&answers, &AnswersModel::changed, this, &SpanTable::present);
  connect(slowest_, &QToolButton::clicked, this,
          [this] { goTo(slowestKernel()->longest_one, {}); });
  connect(longestGap_, &QToolButton::clicked, this, [this] {
    tabs_->setCurrentIndex(tabOf(Other::gaps));
    view_->clearSelection();
    view_->selectRow(sorted_.mapFromSource(rows_.index(0, 0)).row());
  });
  connect(&cursor, &Cursor::selectionChanged, view_, [this] {
    if (std::holds_alternative<std::monostate>(cursor_.selection())) {
      view_->clearSelection();
      cursor_.setGroup({});
    }
  });
  present();
}

void SpanTable::addView() {
  sorted_.setSourceModel(&rows_);
  sorted_.setSortRole(SpanRows::valueRole);
  view_->setObjectName("spanRows");
  view_->setAccessibleName(tr("Spans"));
  view_->setModel(&sorted_);
  view_->setFont(smallFont(*this));
  view_->setSortingEnabled(true);
  view_->setSelectionBehavior(QAbstractItemView::SelectRows);
  view_->setTabKeyNavigation(false);
  view_->setShowGrid(false);
  view_->setWordWrap(false);
  shortenNamesIn(*view_);
  view_->setHorizontalScrollMode(QAbstractItemView::ScrollPerPixel);
  view_->viewport()->installEventFilter(this);
  view_->setMinimumHeight(60);
  view_->verticalHeader()->hide();
  view_->verticalHeader()->setMinimumSectionSize(1);
  view_->verticalHeader()->setDefaultSectionSize(view_->fontMetrics().height() + 5);
  view_->horizontalHeader()->setFont(view_->font());
  view_->horizontalHeader()->setHighlightSections(false);
  view_->horizontalHeader()->setSortIndicatorShown(false);
  connect(view_->horizontalHeader(), &QHeaderView::sortIndicatorChanged, &rows_,
          &SpanRows::markSorted);
  connect(view_->selectionModel(), &QItemSelectionModel::selectionChanged, this, [this] {
    if (const QModelIndexList chosen = view_->selectionModel()->selectedRows();
        chosen.size() == 1) {
      const SpanRows::Row row = rows_.row(sorted_.mapToSource(chosen.front()).row());
      goTo(row.evidence, row.group);
      if (row.gap) {
        cursor_.setGap(*row.gap);
      }
    }
  });
}

const AnswersModel::Entry* SpanTable::entry() const {
  return answers_.entries().empty() ? nullptr : &answers_.entries().front();
}

const trace::Distribution* SpanTable::slowestKernel() const {
  const trace::Distribution* slowest = nullptr;
  if (const AnswersModel::Entry* first = entry()) {
    for (const trace::Distribution& each : first->answers->distributions) {
      if (each.category == Category::kernel &&
          (slowest == nullptr || each.longest > slowest->longest)) {
        slowest = &each;
      }
    }
  }
  return slowest;
}

void SpanTable::present() {
  const AnswersModel::Entry* first = entry();
  const bool sameTab = presentedTab_ == tabs_->currentIndex();
  if (sameTab && first != nullptr && presented_.lock() == first->answers) {
    return;
  }
  presented_ = first != nullptr ? first->answers : nullptr;
  presentedTab_ = first != nullptr ? tabs_->currentIndex() : -1;
  const SpanRows::List list = tabled[static_cast<std::size_t>(tabs_->currentIndex())];
  rows_.fill(first, list);
  showTabsWithRows();
  showExtremes();
  if (first == nullptr) {
    note_->setLine(tr("A trace's kernels, ranges and idle gaps are listed here."));
    return;
  }
  if (!sameTab) {
    view_->sortByColumn(rows_.mainColumn(), Qt::DescendingOrder);
  }
  measureColumns();

  const std::optional<trace::LaunchGaps>& gaps = first->answers->launches;
  const bool ofGaps = list == SpanRows::List{Other::gaps};
  QString note = first->periodText(answers_.scope().range);
  if (rows_.rowCount({}) == 0) {
    note += tr(": none.");
  } else if (list == SpanRows::List{Other::counters} &&
             std::ranges::any_of(first->answers->counters.rows, trace::is_too_short)) {
    note += ". " + text(trace::too_short_note);
  } else if ((list == SpanRows::List{Category::kernel} ||
              list == SpanRows::List{Other::operators} || list == SpanRows::List{Other::blocks}) &&
             trace::blocks_were_watched(*first->answers)) {
    note += ". " + text(trace::watched_note);
  } else if (!ofGaps || !gaps) {
    note += list == SpanRows::List{Other::blocks}
                ? tr(": a row goes to the launch that left the SMs idle longest.")
                : tr(": a row lights up its spans, and goes to the longest.");
  } else {
    note +=
        tr(": %1 with no kernel or copy on a GPU, %2 in all.")
            .arg(countText(gaps->idle_count, "gap"), durationText(*first->run, gaps->idle_time));
    if (gaps->idle.size() < gaps->idle_count) {
      note += tr(" The longest %1 are listed.").arg(countText(gaps->idle.size()));
    }
  }
  note_->setLine(note);
}

bool SpanTable::eventFilter(QObject* /*watched*/, QEvent* event) {
  if (event->type() == QEvent::Resize) {
    fitNames();
  }
  return false;
}

void SpanTable::measureColumns() {
  const QFontMetrics metrics = view_->fontMetrics();
  const int gap = metrics.height() / 2;
  widths_.clear();
  for (int column = 0; column < rows_.columnCount({}); ++column) {
    // Names cost more to make, and can be shortened.
    view_->horizontalHeader()->setResizeContentsPrecision(rows_.holdsNames(column) ? 50 : 1000);
    // With room for the mark of the sorted column, so that a click on a heading moves nothing.
    const int heading = metrics.horizontalAdvance("▾ " + rows_.titleOf(column)) + gap;
    widths_ << std::max(heading,
                        static_cast<QAbstractItemView*>(view_)->sizeHintForColumn(column) + gap);
    view_->setColumnWidth(column, widths_.back());
  }
  fitNames();
}

/// Names share what the figures leave. Where that is too little to read them, the table scrolls.
void SpanTable::fitNames() {
  const int least = 13 * view_->fontMetrics().height();
  int room = view_->viewport()->width();
  QList<int> named;
  for (int column = 0; column < std::min<qsizetype>(widths_.size(), rows_.columnCount({}));
       ++column) {
    if (rows_.holdsNames(column)) {
      named << column;
    } else {
      room -= widths_[column];
    }
  }
  std::ranges::stable_sort(named, {}, [this](int column) { return widths_[column]; });
  for (auto left = static_cast<int>(named.size()); const int column : named) {
    const int share = left <= 1 ? room : std::min(widths_[column], room / left);
    view_->setColumnWidth(column, std::max(share, std::min(widths_[column], least)));
    room -= view_->columnWidth(column);
    --left;
  }
}

void SpanTable::showTabsWithRows() {
  const auto show = [this](Other list, bool shown) {
    const int index = tabOf(list);
    // The tab in front stays while a range is chosen that has none of its rows.
    shown = shown || index == tabs_->currentIndex();
    // In Qt 6.4 a call that changes nothing cancels the layout that an earlier one has asked for.
    if (tabs_->isTabVisible(index) != shown) {
      tabs_->setTabVisible(index, shown);
    }
  };
  const trace::Answers none;
  const trace::Answers& answers = entry() != nullptr ? *entry()->answers : none;
  show(Other::operators, !answers.launchers.operators.empty());
  show(Other::blocks, !answers.blocks.empty() && answers.blocks.front().measured);
  show(Other::counters, !answers.counters.rows.empty());
}

void SpanTable::showExtremes() {
  const auto label = [this](QToolButton* button, const QString& title,
                            std::optional<trace::Time> time) {
    button->setEnabled(time.has_value());
    button->setText(time ? title + ": " + durationText(*entry()->run, *time) : title);
  };
  const trace::Distribution* slowest = slowestKernel();
  const trace::IdleGap* gap = longestGapOf(entry());
  label(slowest_, tr("Slowest kernel"),
        slowest != nullptr ? std::optional{slowest->longest} : std::nullopt);
  label(longestGap_, tr("Longest gap"),
        gap != nullptr ? std::optional{gap->range.length()} : std::nullopt);
}

void SpanTable::goTo(const trace::Evidence& evidence, const std::optional<SpanGroup>& group) {
  answers_.reveal(*entry(), evidence);
  cursor_.setGroup(group);
}

void SpanTable::copy() const {
  const QItemSelectionModel& selection = *view_->selectionModel();
  QList<int> rows;
  for (int row = 0; row < sorted_.rowCount(); ++row) {
    if (!selection.hasSelection() || selection.isRowSelected(row)) {
      rows << sorted_.mapToSource(sorted_.index(row, 0)).row();
    }
  }
  QGuiApplication::clipboard()->setText(rows_.tabulate(rows));
}

}  // namespace cagtp::ui
