#include "ui/common/tab_row.hpp"

#include <QBoxLayout>
#include <QMenu>
#include <QTabBar>
#include <QToolButton>
#include <utility>

#include "ui/common/widgets.hpp"

namespace cagtp::ui {

TabRow::TabRow(const QString& accessibleName) : bar_(new QTabBar), more_(new QToolButton) {
  setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
  bar_->setAccessibleName(accessibleName);
  bar_->setExpanding(false);
  bar_->setElideMode(Qt::ElideNone);
  bar_->setFont(smallFont(*this));
  more_->setFont(bar_->font());
  more_->setObjectName("moreTabs");
  auto* row = new QHBoxLayout(this);
  row->setContentsMargins({});
  row->setSpacing(0);
  row->addWidget(bar_);
  row->addWidget(more_);
  row->addStretch();

  auto* menu = new QMenu(this);
  attachMenu(more_, menu);
  connect(menu, &QMenu::aboutToShow, this, [this, menu] {
    menu->clear();
    for (const QString& title : std::as_const(titles_)) {
      if (!shown_.contains(title)) {
        menu->addAction(QString{title}.replace('&', "&&"), this,
                        [this, title] { emit chosen(title); });
      }
    }
  });
  connect(bar_, &QTabBar::currentChanged, this,
          [this](int index) { emit chosen(shown_.value(index)); });
}

void TabRow::setTitles(const QStringList& titles, const QString& current) {
  current_ = current;
  // A click on a tab moves none of them.
  if (std::exchange(titles_, titles) != titles || (!titles.empty() && !shown_.contains(current))) {
    fit();
  }
  const QSignalBlocker quiet{bar_};
  bar_->setCurrentIndex(static_cast<int>(shown_.indexOf(current_)));
}

void TabRow::resizeEvent(QResizeEvent*) { fit(); }

void TabRow::fit() {
  setTabs(*bar_, shown_ = titles_);
  while (shown_.size() > 1 &&
         bar_->sizeHint().width() + (shown_ != titles_ ? more_->sizeHint().width() : 0) > width()) {
    shown_.removeAt(shown_.size() - (shown_.back() == current_ ? 2 : 1));
    setTabs(*bar_, shown_);
    more_->setText(tr("%1 more ▾").arg(titles_.size() - shown_.size()));
  }
  more_->setVisible(shown_ != titles_);
  // A hidden bar does not tell its layout about new tabs, and would be shown with no height.
  bar_->setMinimumHeight(bar_->sizeHint().height());
  bar_->updateGeometry();
  const QSignalBlocker quiet{bar_};
  bar_->setCurrentIndex(static_cast<int>(shown_.indexOf(current_)));
}

}  // namespace cagtp::ui
