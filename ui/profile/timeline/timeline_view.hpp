#pragma once

#include <QWidget>

#include "ui/model/cursor.hpp"

class QComboBox;
class QHBoxLayout;
class QToolButton;

namespace cagtp::ui {

class TimelineCanvas;
enum class Glyph;

/// The timeline, under a bar for search, overview and colours, and over a bar for playback, the
/// choice of pass and the zoom. Its actions make up the Timeline menu.
class TimelineView : public QWidget {
  Q_OBJECT

 public:
  TimelineView(Session& session, Cursor& cursor);

  [[nodiscard]] TimelineCanvas& canvas() const { return *canvas_; }
  /// Gives the action a button at the end of the top bar.
  void addEnlarge(QAction& enlarge);

 private:
  void addSeparator();
  /// To the bar beneath, unless a row is given.
  QAction* addButton(const char* name, Glyph glyph, const QString& text, const QKeySequence& key,
                     QHBoxLayout* row = nullptr);
  void addSearch();
  void addHighlights();
  void addPlayback();
  void addPassChoice();
  void addZoom();
  void showHistory();
  void showPasses();

  Session& session_;
  Cursor& cursor_;
  TimelineCanvas* canvas_;
  QHBoxLayout* top_;
  QHBoxLayout* bar_;
  QComboBox* passes_ = nullptr;
  QToolButton* newest_ = nullptr;
  QAction* back_ = nullptr;
  QAction* forth_ = nullptr;
};

}  // namespace cagtp::ui
