#pragma once

#include <QLineEdit>

#include "ui/model/cursor.hpp"

namespace cagtp::ui {

/// Sets the cursor's search, counts its matches and steps through them.
class SearchBox : public QLineEdit {
 public:
  /// Esc gives the keys back to `canvas`.
  SearchBox(const Session& session, Cursor& cursor, QWidget& canvas);

  void begin();
  /// Selects the next match, run after run, and around at the end.
  void step(bool forward);
  [[nodiscard]] std::uint64_t matches() const { return matches_; }

 protected:
  bool event(QEvent* event) override;
  void keyPressEvent(QKeyEvent* event) override;
  void paintEvent(QPaintEvent* event) override;

 private:
  void count();

  Cursor& cursor_;
  QWidget& canvas_;
  std::uint64_t matches_ = 0;
};

}  // namespace cagtp::ui
