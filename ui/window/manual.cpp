#include "ui/window/manual.hpp"

#include <QAbstractTextDocumentLayout>
#include <QBoxLayout>
#include <QDesktopServices>
#include <QFile>
#include <QLineEdit>
#include <QRegularExpression>
#include <QScrollBar>
#include <QTextBlock>
#include <QToolTip>

#include "ui/common/text.hpp"
#include "ui/common/widgets.hpp"

namespace cagtp::ui {
namespace {

/// As GitHub makes it of a heading.
QString anchorOf(const QString& heading) {
  static const QRegularExpression dropped{R"([^\w -])"};
  return heading.toLower().remove(dropped).replace(' ', '-');
}

}  // namespace

Manual::Manual(QWidget* parent) : QTextBrowser(parent), bar_(new QWidget(this)) {
  setWindowFlag(Qt::Window);
  setWindowTitle(tr("Manual"));
  setOpenLinks(false);
  resize(60 * fontMetrics().height(), 44 * fontMetrics().height());
  connect(this, &QTextBrowser::anchorClicked, this, &Manual::follow);
  addBar();
  connect(addCommand(*this, "closeManual", tr("Close"), Qt::Key_Escape), &QAction::triggered, this,
          &QWidget::close);
}

void Manual::addBar() {
  QAction* back = addCommand(*this, "manualBack", tr("Back"), Qt::ALT | Qt::Key_Left);
  back->setEnabled(false);
  connect(back, &QAction::triggered, this, &QTextBrowser::backward);
  connect(this, &QTextBrowser::backwardAvailable, back, &QAction::setEnabled);
  QAction* contents = addCommand(*this, "manualContents", tr("Contents"), Qt::ALT | Qt::Key_Home);
  connect(contents, &QAction::triggered, this,
          [this] { setSource({"qrc:/manual/README.md#manual"}); });
  auto* search = new QLineEdit;
  search->setObjectName("manualSearch");
  search->setAccessibleName(tr("Find"));
  search->setPlaceholderText(tr("Find on this page (Ctrl+F, then Enter)"));
  connect(addCommand(*this, "manualFind", tr("Find"), QKeySequence::Find), &QAction::triggered,
          search, [search] {
            search->setFocus();
            search->selectAll();
          });
  connect(search, &QLineEdit::returnPressed, this, [this, search] {
    if (find(search->text())) {
      return;
    }
    if (const QTextCursor first = document()->find(search->text()); !first.isNull()) {
      setTextCursor(first);
    } else {
      showTip(search, search->mapToGlobal(QPoint{}), tr("Not on this page."));
    }
  });
  auto* row = new QHBoxLayout(bar_);
  row->setContentsMargins(6, 4, 6, 4);
  for (QAction* action : {back, contents}) {
    QToolButton* button = framedButton({});
    button->setDefaultAction(action);
    row->addWidget(button);
  }
  row->addWidget(search, 1);
  setViewportMargins(0, bar_->sizeHint().height(), 0, 0);
}

void Manual::resizeEvent(QResizeEvent* event) {
  QTextBrowser::resizeEvent(event);
  bar_->resize(viewport()->width(), viewportMargins().top());
}

void Manual::showFor(const QString& view) {
  static const QMap<QString, QString> sections{
      {"experiments", "window.md#running"},
      {"parameters", "window.md#running"},
      {"runs", "window.md#past-runs"},
      {"mechanism", "window.md#mechanism"},
      {"occupancy", "window.md#occupancy"},
      {"spans", "window.md#spans"},
      {"comparison", "window.md#comparison-details-and-device"},
      {"details", "window.md#comparison-details-and-device"},
      {"device", "window.md#comparison-details-and-device"},
      {"timeline", "traces.md#the-timeline"},
      {"answers", "traces.md#answers"},
      {"map", "labelling.md#drawing"},
      {"classes", "labelling.md#classes"},
      {"accuracy", "labelling.md#results"},
      {"tables", "labelling.md#results"},
      {"project", "projects.md#runs"},
      {"result", "results.md"}};
  show();
  setSource({"qrc:/manual/docs/" + sections.value(view, "window.md")});
  raise();
  activateWindow();
}

/// Pictures are not built in.
QVariant Manual::loadResource(int type, const QUrl& name) {
  static const QRegularExpression picture{R"(!\[[^\]]*\]\([^)]*\))"};
  return QString::fromUtf8(QTextBrowser::loadResource(type, name).toByteArray()).remove(picture);
}

/// Qt gives the headings of Markdown no anchors.
void Manual::doSetSource(const QUrl& name, QTextDocument::ResourceType type) {
  QTextBrowser::doSetSource(name, type);
  document()->setDocumentMargin(fontMetrics().height());
  for (QTextBlock block = document()->begin(); block.isValid(); block = block.next()) {
    if (block.blockFormat().headingLevel() > 0 && anchorOf(block.text()) == name.fragment()) {
      setTextCursor(QTextCursor{block});
      QAbstractTextDocumentLayout* layout = document()->documentLayout();
      verticalScrollBar()->setMaximum(qRound(layout->documentSize().height()) -
                                      viewport()->height());
      verticalScrollBar()->setValue(qRound(layout->blockBoundingRect(block).top()));
      return;
    }
  }
}

void Manual::follow(const QUrl& link) {
  const QUrl target = source().resolved(link);
  if (target.scheme() != "qrc") {
    QDesktopServices::openUrl(target);
  } else if (target.path().endsWith(".md") && QFile::exists(':' + target.path())) {
    setSource(target);
  } else {
    QToolTip::showText(QCursor::pos(),
                       plainTip(tr("%1 is among the sources.").arg(target.path().section('/', 2))));
  }
}

}  // namespace cagtp::ui
