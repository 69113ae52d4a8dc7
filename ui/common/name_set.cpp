#include "ui/common/name_set.hpp"

#include <QAbstractItemView>
#include <QStyledItemDelegate>
#include <algorithm>
#include <map>
#include <ranges>
#include <span>
#include <utility>

namespace cagtp::ui {
namespace {

constexpr QChar ellipsis{0x2026};
constexpr qsizetype shortestHead = 2;

struct Word {
  qsizetype from = 0;
  qsizetype to = 0;  // with the punctuation that follows it
  bool operator==(const Word&) const = default;
};

/// After punctuation, at a capital, and at the number in "tilesize128".
bool beginsWord(const QString& name, qsizetype at) {
  const QChar own = name[at];
  const QChar before = name[at - 1];
  return own.isLetterOrNumber() &&
         (!before.isLetterOrNumber() || (own.isUpper() && !before.isUpper()) ||
          (own.isDigit() && at > 1 && before.isLower() && name[at - 2].isLower()));
}

Word wordAt(const QString& name, qsizetype at) {
  Word word{at, at + 1};
  while (word.from > 0 && !beginsWord(name, word.from)) {
    --word.from;
  }
  while (word.to < name.size() && !beginsWord(name, word.to)) {
    ++word.to;
  }
  return word;
}

/// The first `head` letters and the words, with an ellipsis for whatever is left out.
QString abridged(const QString& name, qsizetype head, std::span<const Word> words) {
  QString kept = name.left(head);
  const auto skip = [&] {
    while (!kept.isEmpty() && !kept.back().isLetterOrNumber()) {
      kept.chop(1);
    }
    kept += ellipsis;
  };
  qsizetype reached = head;
  for (const auto& [from, to] : words) {
    if (from > reached) {
      skip();
      reached = from;
    }
    kept += name.mid(reached, std::max<qsizetype>(to - reached, 0));
    reached = std::max(reached, to);
  }
  if (reached < name.size()) {
    skip();
  }
  return kept;
}

class NameDelegate : public QStyledItemDelegate {
 public:
  explicit NameDelegate(QAbstractItemView& view) : QStyledItemDelegate(&view) {
    const auto forget = [this] { byColumn_.clear(); };
    connect(view.model(), &QAbstractItemModel::modelReset, this, forget);
    connect(view.model(), &QAbstractItemModel::dataChanged, this, forget);
    connect(view.model(), &QAbstractItemModel::layoutChanged, this, forget);
    connect(view.model(), &QAbstractItemModel::rowsInserted, this, forget);
    connect(view.model(), &QAbstractItemModel::rowsRemoved, this, forget);
  }

  void paint(QPainter* painter, const QStyleOptionViewItem& given,
             const QModelIndex& index) const override {
    QStyleOptionViewItem option = given;
    initStyleOption(&option, index);
    const QStyle& style = *option.widget->style();
    const int room =
        style.subElementRect(QStyle::SE_ItemViewItemText, &option, option.widget).width() -
        2 * (style.pixelMetric(QStyle::PM_FocusFrameHMargin, nullptr, option.widget) + 1);
    if (!option.features.testFlag(QStyleOptionViewItem::WrapText)) {
      if (option.fontMetrics.horizontalAdvance(option.text) > room) {
        option.text = namesOf(index).fitted(option.text, option.fontMetrics, room);
      }
      option.textElideMode = Qt::ElideNone;
    }
    style.drawControl(QStyle::CE_ItemViewItem, &option, painter, option.widget);
  }

 private:
  const NameSet& namesOf(const QModelIndex& index) const {
    // Making a name costs, and a trace may have millions.
    constexpr int mostNames = 1000;
    const auto [entry, fresh] = byColumn_.try_emplace(index.column());
    if (fresh) {
      QStringList names;
      for (int row = 0; row < std::min(index.model()->rowCount(), mostNames); ++row) {
        names << index.siblingAtRow(row).data().toString();
      }
      entry->second = NameSet{std::move(names)};
    }
    return entry->second;
  }

  mutable std::map<int, NameSet> byColumn_;
};

}  // namespace

NameSet::NameSet(QStringList names) : sorted_(std::move(names)) { sorted_.sort(); }

std::vector<qsizetype> NameSet::partings(const QString& name) const {
  const auto shared = [&](const QString& other) {
    return std::ranges::mismatch(name, other).in1 - name.begin();
  };
  std::vector<qsizetype> places;
  // Of sorted names, the first and the last share least with one that lies between them.
  for (std::span<const QString> alike{sorted_}; !alike.empty();) {
    const qsizetype at = std::min(shared(alike.front()), shared(alike.back()));
    if (at == name.size()) {
      if (alike.back() != name && at > 0) {
        places.push_back(at - 1);
      }
      break;
    }
    places.push_back(at);
    const auto rest =
        std::ranges::equal_range(alike, name.left(at + 1), std::less{},
                                 [at](const QString& each) { return each.left(at + 1); });
    alike = {rest.begin(), rest.end()};
  }
  return places;
}

QString NameSet::fitted(const QString& name, const QFontMetrics& metrics, int width) const {
  if (metrics.horizontalAdvance(name) <= width) {
    return name;
  }
  std::vector<Word> all;
  for (const qsizetype at : partings(name)) {
    // Of "pasture-mowed" beside "pasture", it is the word after the hyphen that tells.
    const Word own = wordAt(name, at);
    const Word word =
        name[at].isLetterOrNumber() || own.to == name.size() ? own : wordAt(name, own.to);
    if (word.from > 0 && (all.empty() || all.back() != word)) {
      all.push_back(word);
    }
  }
  std::span<const Word> words{all};
  const auto fits = [&](qsizetype head) {
    return metrics.horizontalAdvance(abridged(name, head, words)) <= width;
  };
  while (words.size() > 1 && !fits(shortestHead)) {
    words = words.subspan(1);
  }
  if (name.size() <= shortestHead || !fits(shortestHead)) {
    const QString least = metrics.elidedText(abridged(name, 1, words), Qt::ElideRight, width);
    return metrics.horizontalAdvance(least) <= width ? least : QString{};
  }
  const auto heads = std::views::iota(shortestHead, name.size());
  qsizetype head = *std::ranges::prev(std::ranges::partition_point(heads, fits));
  // A letter or two of a further word say nothing.
  if (const Word last = wordAt(name, head); last.from > shortestHead && head - last.from <= 2) {
    head = last.from;
  }
  return abridged(name, head, words);
}

void shortenNamesIn(QAbstractItemView& view) { view.setItemDelegate(new NameDelegate(view)); }

}  // namespace cagtp::ui
