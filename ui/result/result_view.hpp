#pragma once

#include <QWidget>
#include <array>
#include <memory>

#include "ui/model/workspace.hpp"
#include "ui/result/learning/kept_result.hpp"
#include "ui/result/map_player.hpp"
#include "ui/result/pages.hpp"

class QLabel;
class QSplitter;

namespace cagtp::ui {

class ElidedLabel;
class MatrixView;
class PagePanel;
class SceneView;

/// What the experiment computed: pictures of a scene or a matrix, and pages of plots and tables.
class ResultView : public QWidget {
  Q_OBJECT

 public:
  explicit ResultView(Workspace& workspace);

  [[nodiscard]] MapPlayer& player() { return player_; }
  /// Ends the replays of maps and tiles.
  void skipToEnd();
  /// The second is shown only where there is room.
  [[nodiscard]] PagePanel& panel(std::size_t index) const { return *panels_.at(index); }

  /// Holds the result in view, to compare later ones with it.
  void keep();
  void forget();
  [[nodiscard]] bool isKeeping() const { return kept_ != nullptr; }

 signals:
  void said(const QString& status);
  void keptChanged();

 protected:
  void resizeEvent(QResizeEvent* event) override;

 private:
  void refresh();
  void showTitle();
  void showPages();
  void arrange();
  void lightPixels(const PagePanel& panel);
  void bringUp(const QString& title);
  /// Null unless a result is kept that the one in view can be compared with.
  [[nodiscard]] KeptResult* comparable() const;

  Workspace& workspace_;
  MapPlayer player_;
  std::unique_ptr<KeptResult> kept_;
  std::shared_ptr<const trace::Comparison> tabulated_;  // in `figures_`
  TablePtr figures_;
  ElidedLabel* dataset_;
  SceneView* scene_;
  MatrixView* matrix_;
  std::array<PagePanel*, 2> panels_;
  QSplitter* body_;   // of the pictures and the pages
  QSplitter* pages_;  // of the two panels
  QLabel* hint_;
  QList<int> arranged_;  // what the splitters' sizes were last chosen for
  bool userSplit_ = false;
};

}  // namespace cagtp::ui
