#include "ui/common/theme.hpp"

#include <QApplication>
#include <QPalette>
#include <QToolTip>
#include <algorithm>
#include <array>
#include <string_view>

#include "engine/trace/palette.hpp"

namespace cagtp::ui {
namespace {

Theme makeTheme(bool dark) {
  if (dark) {
    return {true,     0x23272e, 0x181b20, 0x262b33, 0x3a414c, 0xe3e7ed,
            0x9aa4b2, 0x56b4e9, 0x3ecf9e, 0xff8a5c, 0xe6b23c};
  }
  return {false,    0xeef0f3, 0xffffff, 0xeceff3, 0xccd2da, 0x1c222b,
          0x5c6775, 0x0072b2, 0x007a59, 0xbf4300, 0x946200};
}

Theme& current() {
  static Theme instance = makeTheme(false);
  return instance;
}

QPalette paletteOf(const Theme& t) {
  QPalette palette{t.dark ? QColor{0x30363f} : QColor{0xf8f9fb}, t.window};
  for (const auto role :
       {QPalette::WindowText, QPalette::Text, QPalette::ButtonText, QPalette::ToolTipText}) {
    palette.setColor(role, t.text);
    palette.setColor(QPalette::Disabled, role, mix(t.muted, t.window, 0.35));
  }
  // On a dark surface, the frame of a field does not show.
  palette.setColor(QPalette::Base, t.dark ? QColor{0x2b313a} : t.surface);
  palette.setColor(QPalette::AlternateBase, t.sunken);
  palette.setColor(QPalette::ToolTipBase, t.surface);
  palette.setColor(QPalette::PlaceholderText, t.muted);
  palette.setColor(QPalette::Highlight, t.accent);
  palette.setColor(QPalette::HighlightedText, inkOn(t.accent));
  palette.setColor(QPalette::Link, t.accent);
  return palette;
}

QString styleSheetOf(const Theme& t) {
  QString sheet = R"(
    QMainWindow::separator { background: @window; width: 5px; height: 5px; }
    QMainWindow::separator:hover { background: @accent; }
    QSplitter::handle { background: transparent; }
    QSplitter::handle:pressed { background: @accent; }
    QToolBar { border: none; spacing: 2px; padding: 2px 4px; background: @window; }
    QToolBar::separator { background: @line; width: 1px; margin: 5px 6px; }
    QToolButton { border: 1px solid transparent; border-radius: 4px; padding: 2px 4px; }
    QToolButton:hover { background: @hover; }
    QToolButton:checked, QToolButton:pressed { background: @chosen; border-color: @accent; }
    QToolButton[framed="true"] { border-color: @line; }
    QToolButton[framed="true"]:checked { border-color: @accent; }
    QDialogButtonBox { dialogbuttonbox-buttons-have-icons: 0; }
    QStatusBar::item { border: none; }
    QTreeView, QTableView, QScrollArea { border: none; background: @surface; }
    cagtp--ui--ExperimentList { padding: 2px 4px; }
    QTreeView::item { padding: 1px 0; }
    QTreeView::item:selected { background: @chosen; color: @text; }
    QTableView { selection-background-color: @chosen; selection-color: @text; }
    QHeaderView { background: @surface; }
    QHeaderView::section { background: @surface; color: @muted; border: none;
                           border-bottom: 1px solid @line; padding: 2px 3px; }
    QTabBar { qproperty-drawBase: 0; }
    QTabBar::tab { color: @muted; padding: 3px 9px; border-bottom: 2px solid transparent; }
    QTabBar::tab:selected { color: @text; border-bottom-color: @accent; }
    QScrollBar { background: transparent; }
    QScrollBar:vertical { width: 10px; }
    QScrollBar:horizontal { height: 10px; }
    QScrollBar::handle { background: @line; border-radius: 3px; margin: 2px;
                         min-width: 6px; min-height: 6px; }
    QScrollBar::handle:vertical { min-height: 24px; }
    QScrollBar::handle:horizontal { min-width: 24px; }
    QScrollBar::handle:hover { background: @muted; }
    QScrollBar::add-line, QScrollBar::sub-line { width: 0; height: 0; }
    QScrollBar::add-page, QScrollBar::sub-page { background: transparent; }
    QProgressBar { background: @line; border: none; border-radius: 3px; }
    QProgressBar::chunk { background: @accent; border-radius: 3px; }
    QWidget[panel="true"] { background: @surface; }
    QLabel[tone="muted"] { color: @muted; }
    QLabel[tone="good"] { color: @good; }
    QLabel[tone="bad"] { color: @bad; }
    QFrame[banner="info"] { background: @infoBack; border-left: 4px solid @accent; }
    QFrame[banner="warning"] { background: @warningBack; border-left: 4px solid @warning; }
    QFrame[banner="error"] { background: @errorBack; border-left: 4px solid @bad; }
  )";
  // A name that begins another comes after it.
  const std::pair<const char*, QColor> colors[] = {{"@infoBack", mix(t.surface, t.accent, 0.14)},
                                                   {"@warningBack", mix(t.surface, 0xe6b23c, 0.2)},
                                                   {"@errorBack", mix(t.surface, t.bad, 0.16)},
                                                   {"@chosen", mix(t.surface, t.accent, 0.22)},
                                                   {"@hover", mix(t.window, t.text, 0.1)},
                                                   {"@window", t.window},
                                                   {"@surface", t.surface},
                                                   {"@line", t.line},
                                                   {"@text", t.text},
                                                   {"@muted", t.muted},
                                                   {"@accent", t.accent},
                                                   {"@good", t.good},
                                                   {"@bad", t.bad},
                                                   {"@warning", t.warning}};
  for (const auto& [name, color] : colors) {
    sheet.replace(name, color.name());
  }
  return sheet;
}

}  // namespace

const Theme& theme() { return current(); }

void applyTheme(bool dark) {
  current() = makeTheme(dark);
  // Widgets under a style sheet keep the palette that they had when it was set.
  qApp->setStyleSheet({});
  QApplication::setStyle("Fusion");
  QApplication::setPalette(paletteOf(theme()));
  QToolTip::setPalette(paletteOf(theme()));
  qApp->setStyleSheet(styleSheetOf(theme()));
}

QColor kindColor(int index) {
  static constexpr std::array<QRgb, 10> onLight{0x0072b2, 0xe69f00, 0x009e73, 0xcc79a7, 0xd55e00,
                                                0x56b4e9, 0xc9bd1f, 0x5b4bb0, 0x882255, 0x777777};
  static constexpr std::array<QRgb, 10> onDark{0x56b4e9, 0xe69f00, 0x12b587, 0xcc79a7, 0xe8701a,
                                               0x2a7fc4, 0xf0e442, 0x9a8ce8, 0xb8477e, 0xaaaaaa};
  return (theme().dark ? onDark : onLight)[static_cast<std::size_t>(index) % onLight.size()];
}

QColor modeColor(const std::string& name, int fallback) {
  // Pool variants are cool, and standard modes warm.
  static constexpr std::pair<std::string_view, int> modes[] = {
      {"queue", 0},   {"direct", 5}, {"double-slot", 2}, {"partitioned", 9}, {"device-queue", 7},
      {"streams", 6}, {"grid", 1},   {"graph", 4},       {"library", 3}};
  const auto* found =
      std::ranges::find_if(modes, [&](const auto& mode) { return mode.first == name; });
  return kindColor(found == std::end(modes) ? fallback : found->second);
}

QColor classColor(int value) { return QColor{QRgb{trace::class_color(value)}}; }

QColor rampColor(double share) {
  static constexpr std::array<QRgb, 5> stops{0x440154, 0x3b528b, 0x21918c, 0x5ec962, 0xfde725};
  const double place = std::clamp(share, 0.0, 1.0) * (stops.size() - 1);
  const std::size_t below = std::min(static_cast<std::size_t>(place), stops.size() - 2);
  return mix(stops[below], stops[below + 1], place - static_cast<double>(below));
}

QColor inkOn(const QColor& background) {
  return qGray(background.rgb()) > 125 ? QColor{0x101418} : QColor{0xffffff};
}

QColor mix(const QColor& from, const QColor& to, double share) {
  const auto part = [share](int a, int b) { return qRound(a + (b - a) * share); };
  return {part(from.red(), to.red()), part(from.green(), to.green()), part(from.blue(), to.blue())};
}

}  // namespace cagtp::ui
