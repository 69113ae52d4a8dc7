#include "ui/result/page_panel.hpp"

#include <QBoxLayout>
#include <QClipboard>
#include <QGuiApplication>
#include <QHeaderView>
#include <QKeyEvent>
#include <QRegularExpression>
#include <QScrollArea>
#include <QScrollBar>
#include <QStackedWidget>
#include <QTableView>
#include <QToolButton>
#include <algorithm>
#include <utility>

#include "ui/common/tab_row.hpp"
#include "ui/common/table_model.hpp"
#include "ui/common/text.hpp"
#include "ui/common/widgets.hpp"
#include "ui/result/learning/layer_view.hpp"
#include "ui/result/learning/scatter_view.hpp"
#include "ui/result/page_text.hpp"
#include "ui/result/plot_panel.hpp"

namespace cagtp::ui {
namespace {

constexpr int widestColumn = 260;
constexpr int leastFirstColumn = 70;
constexpr int mostFittedColumns = 10;
constexpr int mostNoteLines = 3;

template <class Content>
Content contentOf(const Page* page) {
  const Content* content = page != nullptr ? std::get_if<Content>(&page->content) : nullptr;
  return content != nullptr ? *content : nullptr;
}

Table shownAs(const trace::Table& source) {
  Table table{.numeric = true};
  for (const std::string& column : source.columns) {
    table.columns << text(column).simplified();
  }
  std::vector<int> figures(source.columns.size());
  for (const std::vector<std::string>& cells : source.rows) {
    Table::Row& row = table.rows.emplace_back();
    for (std::size_t column = 0; column < std::min(cells.size(), figures.size()); ++column) {
      row.cells << text(cells[column]);
      const QString start = row.cells.back().left(2);
      figures[column] += start.isEmpty()                                                   ? 0
                         : std::ranges::any_of(start, [](QChar c) { return c.isDigit(); }) ? 1
                                                                                           : -1;
    }
    row.tip = row.cells.mid(0, 12).join("  ·  ");
  }
  for (std::size_t column = 0; column < figures.size(); ++column) {
    if (figures[column] < 0) {
      table.worded << static_cast<int>(column);
    }
  }
  return table;
}

}  // namespace

PagePanel::PagePanel()
    : tabs_(new TabRow(tr("Page"))),
      copy_(new QToolButton),
      stack_(new QStackedWidget),
      plot_(new PlotPanel),
      scatter_(new ScatterView),
      heatMap_(new HeatMapView),
      tableModel_(new TableModel(this)),
      tableView_(tableView(tableModel_)),
      layers_(new LayerView),
      note_(new ElidedLabel(mostNoteLines)) {
  // Its place stays, so that the tabs do not move as it comes and goes.
  QSizePolicy keeps = copy_->sizePolicy();
  keeps.setRetainSizeWhenHidden(true);
  copy_->setSizePolicy(keeps);
  copy_->setText(tr("Copy"));
  copy_->setObjectName("copyPage");
  copy_->setFont(smallFont(*this));
  copy_->setToolTip(tr("Copy the whole table (Ctrl+C)"));
  connect(copy_, &QToolButton::clicked, this,
          [this] { QGuiApplication::clipboard()->setText(text(separatedText(*current(), '\t'))); });
  for (QWidget* page : std::initializer_list<QWidget*>{tableView_, heatMap_}) {
    page->installEventFilter(this);
  }
  note_->setObjectName("pageNote");
  note_->setFont(smallFont(*this));
  tableView_->setHorizontalScrollMode(QAbstractItemView::ScrollPerPixel);
  tableView_->verticalHeader()->setDefaultSectionSize(tableView_->fontMetrics().height() + 3);
  tableView_->horizontalHeader()->setMaximumSectionSize(widestColumn);
  tableView_->horizontalHeader()->setResizeContentsPrecision(40);
  // In the order of the alternatives of `Page::content`.
  for (QWidget* page :
       std::initializer_list<QWidget*>{plot_, scatter_, heatMap_, tableView_, scrolling(layers_)}) {
    stack_->addWidget(page);
  }

  auto* row = new QHBoxLayout;
  row->addWidget(tabs_, 1);
  row->setSpacing(0);
  row->addWidget(copy_);
  auto* column = new QVBoxLayout(this);
  column->setContentsMargins({});
  column->setSpacing(2);
  column->addLayout(row);
  column->addWidget(stack_, 1);
  column->addWidget(note_);

  connect(tabs_, &TabRow::chosen, this, &PagePanel::choose);
}

void PagePanel::setPages(std::vector<Page> pages, const QString& usual, trace::ImagePtr truth) {
  pages_ = std::move(pages);
  usual_ = usual;
  truth_ = std::move(truth);
  showCurrent();
}

const Page* PagePanel::current() const {
  for (const QString& title : {broughtUp_, chosen_, usual_}) {
    if (const int index = indexOf(title); index >= 0) {
      return &pages_[static_cast<std::size_t>(index)];
    }
  }
  return pages_.empty() ? nullptr : &pages_.front();
}

QStringList PagePanel::titles() const {
  QStringList all;
  for (const Page& page : pages_) {
    all << page.title;
  }
  return all;
}

void PagePanel::choose(const QString& title) {
  chosen_ = title;
  bringUp({});
}

void PagePanel::bringUp(const QString& title) {
  broughtUp_ = title;
  const QString before = shown_;
  showCurrent();
  if (shown_ != before) {
    emit pageChanged();
  }
}

bool PagePanel::eventFilter(QObject* watched, QEvent* event) {
  if (event->type() == QEvent::KeyPress &&
      static_cast<QKeyEvent*>(event)->matches(QKeySequence::Copy)) {
    copy_->click();
    return true;
  }
  if (event->type() == QEvent::Resize && watched == tableView_) {
    fitColumns();
  }
  return false;
}

int PagePanel::indexOf(const QString& title) const {
  return title.isEmpty() ? -1 : static_cast<int>(titles().indexOf(title));
}

void PagePanel::showCurrent() {
  const Page* page = current();
  if (page != nullptr) {
    stack_->setCurrentIndex(static_cast<int>(page->content.index()));
  }
  shown_ = page != nullptr ? page->title : QString{};
  tabs_->setTitles(titles(), shown_);
  plot_->setPlot(contentOf<trace::PlotPtr>(page));
  scatter_->setScatter(contentOf<ScatterPtr>(page), truth_);
  heatMap_->setMap(contentOf<HeatMapPtr>(page), truth_);
  layers_->setRun(contentOf<trace::RunPtr>(page));
  showTable(contentOf<TablePtr>(page));
  copy_->setVisible(table_ || contentOf<HeatMapPtr>(page));
  note_->setLine(page != nullptr ? page->note : QString{});
  note_->setVisible(!note_->text().isEmpty());
}

void PagePanel::showTable(const TablePtr& table) {
  if (std::exchange(table_, table) != table) {
    tableModel_->setTable(table ? shownAs(*table) : Table{});
    // A table of hundreds of columns is measured once, and not at every resize.
    measureColumns(8);
    fitColumns();
  }
}

int PagePanel::measureColumns(int gap) {
  tableView_->horizontalHeader()->setSectionResizeMode(QHeaderView::Interactive);
  tableView_->resizeColumnsToContents();
  for (int column = 0; column < tableModel_->columnCount({}); ++column) {
    tableView_->setColumnWidth(column, tableView_->columnWidth(column) + gap);
  }
  return tableView_->horizontalHeader()->length();
}

/// Where a table of a few columns is too wide, its headings take two lines, its first column
/// wraps, and at last its type shrinks.
void PagePanel::fitColumns() {
  if (!table_ || table_->of_dataset || table_->columns.size() > mostFittedColumns) {
    return;
  }
  const int room = tableView_->width() - tableView_->verticalScrollBar()->sizeHint().width();
  const auto shrinkFont = [this](double share) {
    QFont font = smallFont(*this);
    font.setPointSizeF(QFontInfo{font}.pointSizeF() * share);
    tableView_->setFont(font);
    tableView_->horizontalHeader()->setFont(font);
  };
  shrinkFont(1);
  Table table = shownAs(*table_);
  tableModel_->setTable(table);
  int excess = measureColumns(8) - room;
  if (excess > 0) {
    for (QString& heading : table.columns) {
      const qsizetype gap = heading.lastIndexOf(QRegularExpression{"[ -]"}, heading.size() * 2 / 3);
      heading = gap > 0 ? heading.left(gap + 1).trimmed() + '\n' + heading.mid(gap + 1) : heading;
    }
    tableModel_->setTable(table);
    excess = measureColumns(0) - room;
  }
  for (const double share : {0.9, 0.8}) {
    if (excess > std::max(0, tableView_->columnWidth(0) - leastFirstColumn)) {
      shrinkFont(share);
      excess = measureColumns(0) - room;
    }
  }
  const int first = tableView_->columnWidth(0);
  tableView_->setColumnWidth(0,
                             std::clamp(first - excess, std::min(first, leastFirstColumn), first));
  tableView_->setWordWrap(excess > 0);
  const QFontMetrics metrics = tableView_->fontMetrics();
  for (int row = 0; const Table::Row& cells : table.rows) {
    const QRect words = metrics.boundingRect({0, 0, tableView_->columnWidth(0) - 8, 0},
                                             Qt::TextWordWrap, cells.cells.value(0).simplified());
    tableView_->setRowHeight(row++,
                             std::max(excess > 0 ? words.height() : 0, metrics.height()) + 3);
  }
}

}  // namespace cagtp::ui
