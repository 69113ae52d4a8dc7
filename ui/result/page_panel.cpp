#include "ui/result/page_panel.hpp"

#include <QBoxLayout>
#include <QHeaderView>
#include <QMenu>
#include <QScrollArea>
#include <QStackedWidget>
#include <QTabBar>
#include <QTableView>
#include <QToolButton>
#include <algorithm>
#include <utility>

#include "ui/common/table_model.hpp"
#include "ui/common/text.hpp"
#include "ui/common/widgets.hpp"
#include "ui/result/learning/layer_view.hpp"
#include "ui/result/learning/scatter_view.hpp"
#include "ui/result/plot_panel.hpp"

namespace cagtp::ui {
namespace {

constexpr int widestColumn = 260;
// A note takes no more than this part of the panel; beyond that it is a line and a tooltip.
constexpr int heightPerNote = 5;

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
    : tabs_(new QTabBar),
      list_(new QToolButton),
      stack_(new QStackedWidget),
      plot_(new PlotPanel),
      scatter_(new ScatterView),
      heatMap_(new HeatMapView),
      tableModel_(new TableModel(this)),
      tableView_(tableView(tableModel_)),
      layers_(new LayerView),
      note_(plainLabel({}, "muted")) {
  tabs_->setExpanding(false);
  tabs_->setElideMode(Qt::ElideNone);
  tabs_->setAccessibleName(tr("Page"));
  tabs_->setFont(smallFont(*this));
  list_->setText("▾");
  list_->setToolTip(tr("List the pages"));
  note_->setObjectName("pageNote");
  note_->setFont(smallFont(*this));
  note_->setAlignment(Qt::AlignTop);
  note_->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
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
  row->addWidget(list_);
  auto* column = new QVBoxLayout(this);
  column->setContentsMargins({});
  column->setSpacing(2);
  column->addLayout(row);
  column->addWidget(stack_, 1);
  column->addWidget(note_);

  auto* menu = new QMenu(this);
  attachMenu(list_, menu);
  connect(menu, &QMenu::aboutToShow, this, [this, menu] {
    menu->clear();
    for (const QString& title : titles()) {
      menu->addAction(QString{title}.replace('&', "&&"), this, [this, title] { choose(title); });
    }
  });
  connect(tabs_, &QTabBar::currentChanged, this,
          [this](int index) { choose(titles().value(index)); });
}

void PagePanel::setPages(std::vector<Page> pages, const QString& usual, trace::ImagePtr truth) {
  const QStringList before = titles();
  pages_ = std::move(pages);
  usual_ = usual;
  truth_ = std::move(truth);
  const QSignalBlocker quiet{tabs_};
  if (titles() != before) {
    while (tabs_->count() > 0) {
      tabs_->removeTab(tabs_->count() - 1);
    }
    for (QString title : titles()) {
      tabs_->addTab(title.replace('&', "&&"));
    }
    // A hidden bar does not tell its layout about new tabs, and would be shown with no height.
    tabs_->setMinimumHeight(tabs_->sizeHint().height());
    tabs_->updateGeometry();
  }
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

void PagePanel::resizeEvent(QResizeEvent*) { showNote(); }

int PagePanel::indexOf(const QString& title) const {
  return title.isEmpty() ? -1 : static_cast<int>(titles().indexOf(title));
}

void PagePanel::showCurrent() {
  const Page* page = current();
  if (page != nullptr) {
    const QSignalBlocker quiet{tabs_};
    tabs_->setCurrentIndex(static_cast<int>(page - pages_.data()));
    stack_->setCurrentIndex(static_cast<int>(page->content.index()));
  }
  shown_ = page != nullptr ? page->title : QString{};
  plot_->setPlot(contentOf<trace::PlotPtr>(page));
  scatter_->setScatter(contentOf<ScatterPtr>(page), truth_);
  heatMap_->setMap(contentOf<HeatMapPtr>(page), truth_);
  layers_->setRun(contentOf<trace::RunPtr>(page));
  showTable(contentOf<TablePtr>(page));
  showNote();
}

void PagePanel::showTable(const TablePtr& table) {
  if (std::exchange(table_, table) != table) {
    tableModel_->setTable(table ? shownAs(*table) : Table{});
    // A table of hundreds of columns is measured once, and not at every resize.
    tableView_->horizontalHeader()->setSectionResizeMode(QHeaderView::Interactive);
    tableView_->resizeColumnsToContents();
    for (int column = 0; column < tableModel_->columnCount({}); ++column) {
      tableView_->setColumnWidth(column, tableView_->columnWidth(column) + 8);
    }
  }
}

void PagePanel::showNote() {
  const Page* page = current();
  const QString note = page != nullptr ? page->note : QString{};
  const QFontMetrics metrics = note_->fontMetrics();
  const int whole = metrics.boundingRect({0, 0, width(), 0}, Qt::TextWordWrap, note).height();
  const bool fits = whole <= height() / heightPerNote;
  showText(note_, fits ? note : metrics.elidedText(note.simplified(), Qt::ElideRight, width()));
  note_->setWordWrap(fits);
  note_->setFixedHeight(fits ? whole : metrics.height());
  note_->setToolTip(fits ? QString{} : plainTip(note));
  list_->setVisible(tabs_->sizeHint().width() > width());
}

}  // namespace cagtp::ui
