#include "ui/result/matrix/sparsity_plot.hpp"

#include <algorithm>
#include <cmath>

#include "ui/common/text.hpp"
#include "ui/common/theme.hpp"

namespace cagtp::ui {
namespace {

constexpr std::uint8_t smallest = 1;
constexpr std::uint8_t largest = 254;
constexpr std::uint8_t notFinite = 255;

/// Grey, so that the strong colours always mean task kinds.
QColor levelColor(int level) {
  if (level == 0 || level == notFinite) {
    return level == 0 ? theme().surface : theme().bad;
  }
  return mix(theme().surface, theme().text, 0.3 + 0.7 * level / largest);
}

}  // namespace

SparsityPlot::SparsityPlot() { setAccessibleName(tr("Sparsity of the matrix")); }

void SparsityPlot::setPicture(const trace::ImagePtr& picture) {
  if (std::exchange(picture_, picture) != picture) {
    update();
  }
}

QString SparsityPlot::describe(QPoint cell) const {
  const int level = levelAt(cell.x(), cell.y());
  if (level == 0 || level == notFinite) {
    return level == 0 ? tr("Only zeros here") : tr("NaN or infinity here");
  }
  const double high = nameOf(largest).toDouble();
  const double low = nameOf(smallest).isEmpty() ? high : nameOf(smallest).toDouble();
  const double share = static_cast<double>(level - smallest) / (largest - smallest);
  return tr("The largest magnitude here is about %1")
      .arg(std::pow(low, 1 - share) * std::pow(high, share), 0, 'g', 2);
}

std::vector<Legend::Entry> SparsityPlot::legend() const {
  std::vector<Legend::Entry> entries;
  for (const std::uint8_t level : {smallest, largest, notFinite}) {
    if (const QString name = nameOf(level); !name.isEmpty()) {
      entries.push_back({level == notFinite ? name : "|a| = " + name, levelColor(level)});
    }
  }
  return entries;
}

QSize SparsityPlot::cells() const {
  return picture_ ? QSize{static_cast<int>(picture_->columns), static_cast<int>(picture_->rows)}
                  : QSize{};
}

/// The highest level wins, so that a lone entry shows at any size.
QRgb SparsityPlot::colorOf(const QRect& block) const {
  int level = 0;
  for (int row = block.top(); row <= block.bottom(); ++row) {
    for (int column = block.left(); column <= block.right(); ++column) {
      level = std::max(level, levelAt(column, row));
    }
  }
  return levelColor(level).rgb();
}

int SparsityPlot::levelAt(int column, int row) const {
  return picture_->pixels[static_cast<std::size_t>(row) * picture_->columns +
                          static_cast<std::size_t>(column)];
}

QString SparsityPlot::nameOf(std::uint8_t level) const {
  return picture_ && picture_->classes.contains(level) ? text(picture_->classes.at(level))
                                                       : QString{};
}

}  // namespace cagtp::ui
