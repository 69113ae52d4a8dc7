#include "ui/window/manual.hpp"

#include <QAbstractTextDocumentLayout>
#include <QDesktopServices>
#include <QFile>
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

Manual::Manual(QWidget* parent) : QTextBrowser(parent) {
  setWindowFlag(Qt::Window);
  setWindowTitle(tr("Manual (Alt+← goes back, Alt+Home to the contents)"));
  setOpenLinks(false);
  resize(60 * fontMetrics().height(), 44 * fontMetrics().height());
  connect(this, &QTextBrowser::anchorClicked, this, &Manual::follow);
  connect(addCommand(*this, "manualContents", tr("Contents"), Qt::ALT | Qt::Key_Home),
          &QAction::triggered, this, [this] { setSource({"qrc:/manual/README.md#manual"}); });
  connect(addCommand(*this, "closeManual", tr("Close"), Qt::Key_Escape), &QAction::triggered, this,
          &QWidget::close);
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
