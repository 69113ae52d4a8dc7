#include "ui/profile/timeline/search_box.hpp"

#include <QKeyEvent>
#include <QPainter>

#include "ui/common/text.hpp"
#include "ui/common/theme.hpp"

namespace cagtp::ui {
namespace {

QString matchesText(std::uint64_t matches) {
  return matches < 10'000 ? countText(matches) : text(units::compact(static_cast<double>(matches)));
}

}  // namespace

SearchBox::SearchBox(const Session& session, Cursor& cursor, QWidget& canvas)
    : cursor_(cursor), canvas_(canvas) {
  setObjectName("search");
  setAccessibleName(tr("Search"));
  setPlaceholderText(tr("Find (Ctrl+F)"));
  setToolTip(
      tr("Part of a name or of an argument's value, ARGUMENT=VALUE, or # and a task's id. Enter "
         "and Shift+Enter step through the matches."));
  setFixedWidth(9 * fontMetrics().height());
  connect(this, &QLineEdit::textEdited, &cursor, &Cursor::setSearch);
  connect(&cursor, &Cursor::highlightChanged, this, &SearchBox::count);
  connect(&session, &Session::changed, this, &SearchBox::count);
}

void SearchBox::begin() {
  setFocus();
  selectAll();
}

void SearchBox::step(bool forward) {
  const std::vector<trace::RunPtr> runs = cursor_.runs();
  if (cursor_.search().isEmpty() || runs.empty()) {
    return;
  }
  auto [run, item] = itemOf(cursor_.selection());
  auto index = static_cast<std::size_t>(std::ranges::find(runs, run) - runs.begin());
  if (index == runs.size()) {
    index = forward ? 0 : runs.size() - 1;
    item = {};
  }
  for (std::size_t tried = 0; tried <= runs.size(); ++tried) {
    item = trace::Search{*runs[index], cursor_.search().toStdString()}.next(item, forward);
    if (!std::holds_alternative<std::monostate>(item)) {
      cursor_.goTo(runs[index], item);
      return;
    }
    index = (index + (forward ? 1 : runs.size() - 1)) % runs.size();
  }
}

bool SearchBox::event(QEvent* event) {
  if (event->type() == QEvent::ShortcutOverride &&
      static_cast<QKeyEvent*>(event)->key() == Qt::Key_Escape) {
    event->accept();
    return true;
  }
  return QLineEdit::event(event);
}

void SearchBox::keyPressEvent(QKeyEvent* event) {
  if (event->key() == Qt::Key_Return || event->key() == Qt::Key_Enter) {
    step(!event->modifiers().testFlag(Qt::ShiftModifier));
  } else if (event->key() == Qt::Key_Escape) {
    canvas_.setFocus();
  } else {
    QLineEdit::keyPressEvent(event);
  }
}

void SearchBox::paintEvent(QPaintEvent* event) {
  QLineEdit::paintEvent(event);
  if (!text().isEmpty()) {
    QPainter painter{this};
    painter.setPen(matches_ > 0 ? theme().muted : theme().bad);
    painter.drawText(rect().adjusted(0, 0, -5, 0), Qt::AlignVCenter | Qt::AlignRight,
                     matchesText(matches_));
  }
}

void SearchBox::count() {
  if (text().trimmed() != cursor_.search()) {
    setText(cursor_.search());
    home(false);
  }
  matches_ = 0;
  if (text().isEmpty()) {
    return;
  }
  for (const trace::RunPtr& run : cursor_.runs()) {
    matches_ += trace::Search{*run, cursor_.search().toStdString()}.count();
  }
  setTextMargins(0, 0, fontMetrics().horizontalAdvance(matchesText(matches_)) + 6, 0);
  update();
}

}  // namespace cagtp::ui
