#include <QMenu>
#include <QTabBar>
#include <QTest>
#include <QToolButton>

#include "ui/common/name_set.hpp"
#include "ui/common/tab_row.hpp"
#include "ui/common/widgets.hpp"

namespace cagtp::ui {

/// Names, captions and tabs in less room than they would like.
class FittingTest : public QObject {
  Q_OBJECT

  /// In the room that `wanted` takes.
  static QString fitted(const QStringList& names, const QString& name, const QString& wanted) {
    const QFontMetrics metrics{QFont{}};
    return NameSet{names}.fitted(name, metrics, metrics.horizontalAdvance(wanted));
  }

 private slots:
  void aShortenedNameKeepsWhatTellsItFromTheOthers_data() {
    QTest::addColumn<QString>("name");
    QTest::addColumn<QString>("wanted");
    QTest::newRow("fits") << "Oats" << "Oats";
    QTest::newRow("last word") << "Soybean-mintill" << "Soy…mintill";
    QTest::newRow("a longer twin") << "Grass-pasture-mowed" << "Gr…mowed";
    QTest::newRow("no twin") << "Stone-Steel-Towers" << "Stone-Steel…";
    QTest::newRow("two places") << "sm80_xmma_gemm_tn_n_tilesize64x32_stage3" << "sm80…tn…64x32…";
    QTest::newRow("not in the set") << "Soybean-untilled" << "Soy…untilled";
  }

  void aShortenedNameKeepsWhatTellsItFromTheOthers() {
    QFETCH(const QString, name);
    QFETCH(const QString, wanted);
    const QStringList names{"Oats",
                            "Soybean-notill",
                            "Soybean-mintill",
                            "Grass-pasture",
                            "Grass-pasture-mowed",
                            "Stone-Steel-Towers",
                            "sm80_xmma_gemm_tn_n_tilesize64x32_stage3",
                            "sm80_xmma_gemm_tn_n_tilesize128x32_stage3",
                            "sm80_xmma_gemm_nn_n_tilesize64x32_stage3"};
    QCOMPARE(fitted(names, name, wanted), wanted);
  }

  void aNameNeverOutgrowsItsRoom() {
    const QStringList names{
        "", "a", "--", "a-b", "a-b-", "a-b-c", "<<>>::", "Kernel<Mul, 8>", "Kernel<Mul, 16>"};
    const QFontMetrics metrics{QFont{}};
    for (const QString& name : names) {
      for (int width = 0; width < 120; ++width) {
        QVERIFY2(metrics.horizontalAdvance(NameSet{names}.fitted(name, metrics, width)) <= width,
                 qPrintable(name));
      }
    }
  }

  void aCaptionWrapsBeforeItIsCut() {
    const QString caption = "Indian Pines · Start 1, iteration 30: inertia 8.527e+10";
    ElidedLabel label{2};
    const int whole = label.fontMetrics().horizontalAdvance(caption);
    label.resize(whole * 2 / 3, 99);
    label.setLine(caption);
    QCOMPARE(label.lines().join(""), caption);
    QCOMPARE(label.sizeHint().height(), 2 * label.fontMetrics().height());

    label.resize(whole + 2, 99);
    label.setLine(caption + " · Bands: 200");
    QCOMPARE(label.lines(), QStringList{caption});
    QCOMPARE(label.sizeHint().height(), label.fontMetrics().height());

    label.resize(whole / 3, 99);
    QCOMPARE(label.lines().size(), 2);
    QVERIFY(label.lines().back().endsWith("…") && label.toolTip().contains("Bands: 200"));

    label.resize(whole / 3, label.minimumSizeHint().height());
    QCOMPARE(label.lines(), QStringList{"Indian Pines"});
  }

  void tabsThatDoNotFitAreInAMenu() {
    const QStringList titles{"Loss",   "Accuracy",          "Confusion matrix",
                             "Scores", "Accuracy by class", "Time"};
    TabRow row{"Page"};
    QString current = titles.front();
    connect(&row, &TabRow::chosen, &row,
            [&](const QString& title) { row.setTitles(titles, current = title); });
    row.resize(250, 30);
    row.setTitles(titles, current);
    row.show();
    auto& bar = *row.findChild<QTabBar*>();
    auto& more = *row.findChild<QToolButton*>("moreTabs");
    const auto allWhole = [&] {
      QCoreApplication::processEvents();
      return bar.rect().contains(bar.tabRect(bar.count() - 1)) &&
             row.rect().contains(more.geometry());
    };
    QVERIFY(allWhole() && more.isVisible());

    more.click();
    QMenu& menu = *row.findChild<QMenu*>();
    QCOMPARE(bar.count() + menu.actions().size(), titles.size());
    menu.actions().back()->trigger();
    menu.close();
    QCOMPARE(bar.tabText(bar.currentIndex()), "Time");
    QVERIFY(allWhole());

    bar.setCurrentIndex(0);
    QCOMPARE(current, "Loss");
    QCOMPARE(bar.tabText(bar.count() - 1), "Time");

    row.resize(900, 30);
    QCOMPARE(bar.count(), titles.size());
    QVERIFY(more.isHidden());
  }
};

}  // namespace cagtp::ui

QTEST_MAIN(cagtp::ui::FittingTest)
#include "fitting_test.moc"
