#include "ui/common/widgets.hpp"

#include <QHBoxLayout>
#include <QHelpEvent>
#include <QMenu>
#include <QPainter>
#include <QScrollArea>
#include <QStyle>
#include <QStylePainter>
#include <QTabBar>
#include <QTextLayout>
#include <QToolTip>
#include <algorithm>
#include <utility>

#include "ui/common/name_set.hpp"
#include "ui/common/text.hpp"
#include "ui/common/theme.hpp"

namespace cagtp::ui {
namespace {

constexpr int swatch = 9;
constexpr int swatchGap = 4;
constexpr int entryGap = 10;

void restyle(QWidget* widget, const char* property, const QString& value) {
  if (widget->property(property).toString() != value) {
    widget->setProperty(property, value);
    widget->style()->unpolish(widget);
    widget->style()->polish(widget);
  }
}

QStringList wrapped(const QString& words, const QFont& font, int width) {
  QTextOption option;
  option.setWrapMode(QTextOption::WrapAtWordBoundaryOrAnywhere);
  QTextLayout layout{words, font};
  layout.setTextOption(option);
  layout.beginLayout();
  QStringList lines;
  for (QTextLine line = layout.createLine(); line.isValid(); line = layout.createLine()) {
    line.setLineWidth(width);
    lines << words.mid(line.textStart(), line.textLength());
  }
  layout.endLayout();
  return lines;
}

class TipFilter : public QObject {
 public:
  TipFilter(QWidget* widget, std::function<QString(QPoint)> tipAt)
      : QObject(widget), tipAt_(std::move(tipAt)) {}

 protected:
  bool eventFilter(QObject* watched, QEvent* event) override {
    if (event->type() != QEvent::ToolTip) {
      return false;
    }
    const auto* help = static_cast<QHelpEvent*>(event);
    showTip(static_cast<QWidget*>(watched), help->globalPos(), tipAt_(help->pos()));
    return true;
  }

 private:
  std::function<QString(QPoint)> tipAt_;
};

}  // namespace

QLabel* plainLabel(const QString& text, const char* tone) {
  auto* label = new QLabel;
  label->setTextFormat(Qt::PlainText);
  label->setWordWrap(true);
  label->setMinimumWidth(1);
  label->setProperty("tone", tone);
  label->setText(text);
  return label;
}

void setTone(QLabel* label, const char* tone) { restyle(label, "tone", tone); }

void setBold(QWidget* widget, bool bold) {
  QFont font = widget->font();
  font.setBold(bold);
  widget->setFont(font);
}

void showText(QLabel* label, const QString& text) {
  label->setText(text);
  label->setVisible(!text.isEmpty());
}

void makePanel(QWidget* widget) {
  widget->setProperty("panel", true);
  widget->setAttribute(Qt::WA_StyledBackground);
}

QScrollArea* scrolling(QWidget* content) {
  auto* area = new QScrollArea;
  makePanel(content);
  makePanel(area);
  area->setWidget(content);
  area->setWidgetResizable(true);
  area->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
  return area;
}

QToolButton* framedButton(const QString& text) {
  auto* button = new QToolButton;
  button->setText(text);
  button->setProperty("framed", true);
  return button;
}

void attachMenu(QToolButton* button, QMenu* menu) {
  QObject::connect(button, &QToolButton::clicked, menu, [menu, button] {
    menu->popup(button->mapToGlobal(button->rect().bottomLeft()));
  });
}

void setTabs(QTabBar& bar, const QStringList& titles) {
  const QSignalBlocker quiet{bar};
  while (bar.count() > titles.size()) {
    bar.removeTab(bar.count() - 1);
  }
  for (int index = 0; index < titles.size(); ++index) {
    const QString title = QString{titles[index]}.replace('&', "&&");
    if (index == bar.count()) {
      bar.addTab(title);
    } else if (bar.tabText(index) != title) {
      bar.setTabText(index, title);
    }
  }
}

QAction* addCommand(QWidget& owner, const char* name, const QString& text, const QKeySequence& key,
                    const QString& tip) {
  QAction* action = owner.addAction(text, key);
  action->setObjectName(name);
  action->setToolTip((tip.isEmpty() ? action->iconText() : tip) +
                     (key.isEmpty() ? "" : " (" + key.toString(QKeySequence::NativeText) + ')'));
  return action;
}

QFont smallFont(const QWidget& widget) {
  QFont font = widget.font();
  font.setPointSizeF(QFontInfo{font}.pointSizeF() * 0.88);
  return font;
}

void paintHint(QPainter& painter, const QRect& area, const QString& hint) {
  painter.setPen(theme().muted);
  painter.drawText(area.adjusted(20, 0, -20, 0), Qt::AlignCenter | Qt::TextWordWrap, hint);
}

void showTip(QWidget* widget, const QPoint& globalPosition, const QString& text) {
  QToolTip::showText(globalPosition, plainTip(text), widget);
}

void setTipAt(QWidget* widget, std::function<QString(QPoint)> tipAt) {
  widget->installEventFilter(new TipFilter(widget, std::move(tipAt)));
}

QPoint arrowOf(const QKeyEvent& event) {
  const auto pressed = [key = event.key()](Qt::Key which) { return key == which ? 1 : 0; };
  return {pressed(Qt::Key_Right) - pressed(Qt::Key_Left),
          pressed(Qt::Key_Down) - pressed(Qt::Key_Up)};
}

ElidedLabel::ElidedLabel(int mostLines) : mostLines_(mostLines) {
  setTextFormat(Qt::PlainText);
  setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Maximum);
}

void ElidedLabel::setLine(const QString& line) {
  setText(line.simplified());
  setToolTip(plainTip(line));
}

QStringList ElidedLabel::linesWithin(int limit) const {
  const int room = contentsRect().width();
  const auto linesOf = [&](const QString& words) { return wrapped(words, font(), room); };
  QString words = text();
  const qsizetype most = std::min<qsizetype>(limit, linesOf(words.section(" · ", 0, 1)).size());
  while (linesOf(words).size() > most && words.count(" · ") > (most > 1 ? 1 : 0)) {
    words = words.section(" · ", 0, -2);
  }
  QStringList all = linesOf(words);
  if (all.size() > most) {
    const QString rest = all.mid(most - 1).join("");
    all.resize(most);
    all.back() = fontMetrics().elidedText(rest, Qt::ElideRight, room);
  }
  return all;
}

QStringList ElidedLabel::lines() const {
  return linesWithin(std::clamp(height() / fontMetrics().height(), 1, mostLines_));
}

QSize ElidedLabel::sizeHint() const {
  const auto count = mostLines_ > 1 ? static_cast<int>(linesWithin(mostLines_).size()) : 1;
  return {0, std::max(count, 1) * fontMetrics().height()};
}

QSize ElidedLabel::minimumSizeHint() const { return {0, fontMetrics().height()}; }

void ElidedLabel::resizeEvent(QResizeEvent* event) {
  if (mostLines_ > 1 && event->size().width() != event->oldSize().width()) {
    updateGeometry();
  }
}

void ElidedLabel::paintEvent(QPaintEvent*) {
  QPainter painter{this};
  painter.setPen(theme().muted);
  painter.drawText(contentsRect(), static_cast<int>(alignment()), lines().join('\n'));
}

ElidedChoice::ElidedChoice(int characters) {
  setSizeAdjustPolicy(AdjustToMinimumContentsLengthWithIcon);
  setMinimumContentsLength(characters);
}

QSize ElidedChoice::minimumSizeHint() const {
  return {sizeHint().width() / 2, sizeHint().height()};
}

QString ElidedChoice::shownText() const {
  QStyleOptionComboBox option;
  initStyleOption(&option);
  const QRect field =
      style()->subControlRect(QStyle::CC_ComboBox, &option, QStyle::SC_ComboBoxEditField, this);
  const QString whole = currentIndex() < 0 ? placeholderText() : currentText();
  QStringList choices;
  for (int index = 0; index < count(); ++index) {
    choices << itemText(index);
  }
  return NameSet{choices}.fitted(whole, fontMetrics(), field.width() - 2);
}

bool ElidedChoice::event(QEvent* event) {
  if (event->type() == QEvent::ToolTip && currentIndex() >= 0 && shownText() != currentText() &&
      toolTip() != plainTip(currentText())) {
    QToolTip::showText(static_cast<QHelpEvent*>(event)->globalPos(),
                       plainTip(currentText()) + toolTip(), this);
    return true;
  }
  return QComboBox::event(event);
}

void ElidedChoice::paintEvent(QPaintEvent*) {
  QStylePainter painter{this};
  QStyleOptionComboBox option;
  initStyleOption(&option);
  option.currentText = shownText();
  painter.setPen(palette().color(QPalette::Text));
  painter.drawComplexControl(QStyle::CC_ComboBox, option);
  painter.drawControl(QStyle::CE_ComboBoxLabel, option);
}

NameButton::NameButton() {
  setProperty("framed", true);
  setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
}

void NameButton::setName(const QString& name) {
  name_ = name;
  if (!name.isEmpty()) {
    setText(fontMetrics().elidedText(name, Qt::ElideMiddle, width() - 24).replace('&', "&&") +
            " ▾");
  }
}

void NameButton::resizeEvent(QResizeEvent* event) {
  QToolButton::resizeEvent(event);
  setName(name_);
}

Outline::Outline(QWidget* around) : QWidget(around) {
  setAttribute(Qt::WA_TransparentForMouseEvents);
  around->installEventFilter(this);
  setGeometry(around->rect());
  show();
}

bool Outline::eventFilter(QObject*, QEvent* event) {
  if (event->type() == QEvent::Resize) {
    setGeometry(parentWidget()->rect());
  }
  return false;
}

void Outline::paintEvent(QPaintEvent*) {
  QPainter painter{this};
  painter.setPen(QPen{theme().accent, 2, Qt::SolidLine, Qt::SquareCap, Qt::MiterJoin});
  painter.drawRect(rect().adjusted(1, 1, -1, -1));
}

Legend::Legend(int mostLines) : mostLines_(mostLines) { setFixedHeight(0); }

void Legend::setEntries(std::vector<Entry> entries) {
  if (entries != entries_) {
    entries_ = std::move(entries);
    fitHeight();
    update();
  }
}

void Legend::setMostLines(int lines) {
  mostLines_ = lines;
  fitHeight();
}

bool Legend::event(QEvent* event) {
  if (event->type() == QEvent::Resize) {
    fitHeight();
  } else if (event->type() == QEvent::ToolTip && toolTip().isEmpty()) {
    QString rows;
    for (const Entry& entry : entries_) {
      rows += QString{"<span style='color:%1'>■</span> %2\n"}.arg(entry.fill.name(),
                                                                  entry.name.toHtmlEscaped());
    }
    QToolTip::showText(static_cast<QHelpEvent*>(event)->globalPos(),
                       "<p style='white-space:pre'>" + rows.trimmed() + "</p>", this);
    return true;
  }
  return QWidget::event(event);
}

void Legend::paintEvent(QPaintEvent*) {
  QPainter painter{this};
  painter.setFont(smallFont(*this));
  const std::vector<QRect> boxes = places();
  QStringList all;
  for (const Entry& entry : entries_) {
    all << entry.name;
  }
  const NameSet names{all};
  for (std::size_t index = 0; index < boxes.size(); ++index) {
    const Entry& entry = entries_[index];
    const QRect& box = boxes[index];
    const QRect mark{box.left(), box.center().y() - swatch / 2 + 1, swatch, swatch};
    painter.fillRect(mark, entry.outline.isValid() ? entry.outline : entry.fill);
    painter.fillRect(mark.adjusted(1, 1, -1, -1), entry.fill);
    painter.setPen(theme().muted);
    painter.drawText(
        box.adjusted(swatch + swatchGap, 0, entryGap, 0), Qt::AlignVCenter | Qt::TextSingleLine,
        names.fitted(entry.name, QFontMetrics{painter.font()}, box.width() - swatch - swatchGap));
    if (entry.struck) {
      painter.drawLine(mark.right() + swatchGap, mark.center().y(), box.right(), mark.center().y());
    }
  }
  if (!boxes.empty() && boxes.size() < entries_.size()) {
    painter.drawText(boxes.back()
                         .translated(boxes.back().width() + entryGap, 0)
                         .united({width() - 1, boxes.back().top(), 1, 1}),
                     Qt::AlignVCenter, tr("+%1").arg(entries_.size() - boxes.size()));
  }
}

std::vector<QRect> Legend::places() const {
  const QFontMetrics metrics{smallFont(*this)};
  const int lineHeight = metrics.height() + 1;
  std::vector<QRect> boxes;
  int line = 0;
  int x = 0;
  for (const Entry& entry : entries_) {
    const bool lastLine = line + 1 == mostLines_;
    const int reserve = lastLine && &entry != &entries_.back() ? 4 * entryGap : 0;
    const int wanted =
        std::min(swatch + swatchGap + metrics.horizontalAdvance(entry.name), width() - reserve);
    if (x > 0 && x + wanted > width() - reserve) {
      if (lastLine) {
        break;
      }
      ++line;
      x = 0;
    }
    boxes.emplace_back(x, line * lineHeight, wanted, lineHeight);
    x += wanted + entryGap;
  }
  return boxes;
}

void Legend::fitHeight() {
  const std::vector<QRect> boxes = places();
  setFixedHeight(boxes.empty() ? 0 : boxes.back().bottom() + 1);
}

Banner::Banner(bool closable) : label_(plainLabel()), button_(framedButton({})) {
  auto* row = new QHBoxLayout(this);
  row->setContentsMargins(8, 2, 4, 2);
  label_->setTextInteractionFlags(Qt::TextSelectableByMouse);
  row->addWidget(label_, 1);
  row->addWidget(button_);
  // The action may present another message, and so replace itself.
  connect(button_, &QToolButton::clicked, this, [this] { std::function{action_}(); });
  if (closable) {
    // It lies over the status bar, which two lines should not outgrow by much.
    label_->setFont(smallFont(*this));
    row->setContentsMargins(8, 0, 4, 0);
    auto* dismiss = new QToolButton;
    dismiss->setIcon(icon(Glyph::close));
    dismiss->setToolTip(tr("Dismiss"));
    dismiss->setAccessibleName(dismiss->toolTip());
    connect(dismiss, &QToolButton::clicked, this, &QWidget::hide);
    row->addWidget(dismiss);
  }
  hide();
}

void Banner::present(const char* level, const QString& message, const QString& actionText,
                     std::function<void()> action) {
  restyle(this, "banner", level);
  label_->setText(message);
  button_->setText(actionText);
  button_->setVisible(action != nullptr);
  action_ = std::move(action);
  show();
}

}  // namespace cagtp::ui
