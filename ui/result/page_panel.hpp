#pragma once

#include <QWidget>
#include <vector>

#include "ui/result/pages.hpp"

class QStackedWidget;
class QTableView;
class QToolButton;

namespace cagtp::ui {

class ElidedLabel;
class LayerView;
class PlotPanel;
class ScatterView;
class TableModel;
class TabRow;

/// Pages, a tab each.
class PagePanel : public QWidget {
  Q_OBJECT

 public:
  PagePanel();

  /// `usual` is shown unless the user has chosen another. `truth` colours classes, or is null.
  void setPages(std::vector<Page> pages, const QString& usual, trace::ImagePtr truth);
  /// Null if there are none.
  [[nodiscard]] const Page* current() const;
  [[nodiscard]] QStringList titles() const;
  /// Does what a click on that tab does.
  void choose(const QString& title);
  /// Puts a page before the chosen one, once it is there, until this is called with no title.
  void bringUp(const QString& title);
  [[nodiscard]] HeatMapView& heatMap() const { return *heatMap_; }

 signals:
  void pageChanged();

 protected:
  bool eventFilter(QObject* watched, QEvent* event) override;

 private:
  [[nodiscard]] int indexOf(const QString& title) const;
  void showCurrent();
  void showTable(const TablePtr& table);
  /// Returns their width together.
  int measureColumns(int gap);
  void fitColumns();

  std::vector<Page> pages_;
  trace::ImagePtr truth_;
  QString usual_;
  QString chosen_;
  QString broughtUp_;
  QString shown_;
  TablePtr table_;
  TabRow* tabs_;
  QToolButton* copy_;
  QStackedWidget* stack_;
  PlotPanel* plot_;
  ScatterView* scatter_;
  HeatMapView* heatMap_;
  TableModel* tableModel_;
  QTableView* tableView_;
  LayerView* layers_;
  ElidedLabel* note_;
};

}  // namespace cagtp::ui
