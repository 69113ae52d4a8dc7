#pragma once

#include <QFontMetrics>
#include <QStringList>
#include <vector>

class QAbstractItemView;

namespace cagtp::ui {

/// Names that are shown together, and so must stay apart when they are shortened.
class NameSet {
 public:
  explicit NameSet(QStringList names = {});

  /// The name if it fits. Otherwise the words in which it parts from the others, and as much of its
  /// beginning as there is room for: "Soy…mintill" beside "Soybean-notill".
  [[nodiscard]] QString fitted(const QString& name, const QFontMetrics& metrics, int width) const;

 private:
  /// Where others that began like it go on differently, in rising order.
  [[nodiscard]] std::vector<qsizetype> partings(const QString& name) const;

  QStringList sorted_;
};

/// Makes a view that does not wrap shorten each cell as one of its column's names.
void shortenNamesIn(QAbstractItemView& view);

}  // namespace cagtp::ui
