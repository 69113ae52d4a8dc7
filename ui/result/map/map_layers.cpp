#include "ui/result/map/map_layers.hpp"

#include <algorithm>
#include <cmath>

#include "engine/datasets/labels.hpp"
#include "ui/common/text.hpp"
#include "ui/common/theme.hpp"

namespace cagtp::ui {
namespace {

constexpr QRgb rightColor = 0xffe8e8e8;
constexpr int doubtCellsAcross = 16;
constexpr int doubtSamplesAcross = 8;
constexpr std::size_t mostDoubts = 3;

/// `share` is of 256.
QRgb blended(QRgb under, QRgb over, int share) {
  const auto part = [share](int a, int b) { return a + (b - a) * share / 256; };
  return qRgb(part(qRed(under), qRed(over)), part(qGreen(under), qGreen(over)),
              part(qBlue(under), qBlue(over)));
}

/// By id.
std::vector<QRgb> colorsOf(const data::GroundTruth& legend) {
  std::vector<QRgb> colors(UINT16_MAX + 1);
  for (const auto& [id, color] : legend.colors) {
    colors[id] = 0xff000000 | color;
  }
  return colors;
}

QRgb colorOf(const std::vector<QRgb>& colors, std::uint16_t id) {
  return id == 0 || colors[id] != 0 ? colors[id] : classColor(id).rgb();
}

/// The scene's row or column under each of a picture's, and under one more at each end; −1 outside.
std::vector<int> indexesUnder(int count, double scale, double shift, int size) {
  std::vector<int> indexes;
  for (int at = -1; at <= count; ++at) {
    const double place = (at + 0.5) * scale + shift;
    indexes.push_back(place >= 0 && place < size ? static_cast<int>(place) : -1);
  }
  return indexes;
}

}  // namespace

MapLayers::MapLayers(SceneWork& work, QObject* parent) : QObject(parent), work_(work) {
  connect(&work.document, &SceneDocument::pictureChanged, this, &MapLayers::changed);
  connect(&work.document, &SceneDocument::sceneChanged, this, &MapLayers::changed);
  connect(&work.live, &LiveMap::changed, this, [this] { setLook(look_); });
  connect(&work.runs, &ShownRuns::changed, this, [this] { setLook(look_); });
}

void MapLayers::setLook(const Look& look) {
  look_ = look;
  look_.overlay = has(look.overlay) ? look.overlay : Overlay::map;
  emit changed();
}

const data::ClassLayers* MapLayers::runMap() const {
  const StoredRun* run = work_.runs.shown();
  return work_.live.draft() == nullptr && run != nullptr && run->map ? &*run->map : nullptr;
}

const data::GroundTruth& MapLayers::legend() const {
  return runMap() != nullptr ? runMap()->map : work_.document.labels().map;
}

bool MapLayers::has(Overlay overlay) const {
  const data::ClassLayers* map = runMap();
  switch (overlay) {
    case Overlay::confidence:
      return work_.live.draft() != nullptr || (map != nullptr && !map->confidence.empty());
    case Overlay::errors:
    case Overlay::split:
      return map != nullptr && !map->uses.empty();
    case Overlay::differences:
      return map != nullptr && work_.runs.test().has_value();
    default:
      return true;
  }
}

QString MapLayers::caption() const {
  const Draft* draft = work_.live.draft();
  if (look_.overlay == Overlay::none || (draft == nullptr && runMap() == nullptr)) {
    return {};
  }
  QString source = draft == nullptr ? tr("Run %1").arg(work_.runs.shown()->record.number)
                   : draft->quick   ? tr("Live draft by a quick model")
                                  : tr("Live draft by %1").arg(text(draft->classes.image.caption));
  if (draft != nullptr && work_.runs.shown() != nullptr) {
    source += tr(" (Accuracy and Export are of run %1)").arg(work_.runs.shown()->record.number);
  }
  switch (look_.overlay) {
    case Overlay::confidence:
      return source + tr(": violet is unsure, yellow sure");
    case Overlay::errors:
      return source + tr(": test pixels, red where wrong");
    case Overlay::split:
      return source + tr(": blue trained, orange tested");
    case Overlay::differences:
      return source + tr(": red where run %1 differs").arg(work_.runs.compared()->record.number);
    default:
      return source;
  }
}

MapLayers::Mapped MapLayers::mappedAt(QPoint pixel, std::size_t index) const {
  if (const Draft* draft = work_.live.draft();
      draft != nullptr && draft->classes.region.contains(pixel)) {
    const std::size_t at = draft->classes.at(pixel);
    return {draft->ids[draft->classes.image.pixels[at]], draft->confidence[at]};
  }
  const data::ClassLayers* map = runMap();
  return map == nullptr ? Mapped{}
                        : Mapped{map->map.classes[index],
                                 map->confidence.empty() ? -1 : map->confidence[index]};
}

QRgb MapLayers::overlayAt(QPoint pixel, std::size_t index, const std::vector<QRgb>& colors) const {
  const Mapped mapped = mappedAt(pixel, index);
  if (mapped.id == 0 || !has(look_.overlay)) {
    return 0;
  }
  const auto classAt = [index](const std::optional<data::ClassLayers>& layers) {
    return layers ? layers->map.classes[index] : 0;
  };
  switch (look_.overlay) {
    case Overlay::map:
      return colorOf(colors, mapped.id);
    case Overlay::confidence:
      return rampColor(mapped.confidence / 255.0).rgb();
    case Overlay::errors:
      return runMap()->uses[index] != learning::testing         ? 0
             : mapped.id == classAt(work_.runs.shown()->labels) ? rightColor
                                                                : wrongColor;
    case Overlay::split:
      return std::array<QRgb, 3>{0, trainingColor, testColor}.at(runMap()->uses[index]);
    case Overlay::differences:
      return mapped.id != classAt(work_.runs.compared()->map) ? wrongColor : 0;
    default:
      return 0;
  }
}

QImage MapLayers::picture(QSize size, const QTransform& toScene) const {
  const SceneDocument& document = work_.document;
  const data::ClassLayers& labels = document.labels();
  const QSize scene = document.bounds().size();
  const std::vector<int> columns =
      indexesUnder(size.width(), toScene.m11(), toScene.dx(), scene.width());
  const std::vector<int> rows =
      indexesUnder(size.height(), toScene.m22(), toScene.dy(), scene.height());
  const std::vector<QRgb> labelColors = colorsOf(labels.map);
  const std::vector<QRgb> mapColors = colorsOf(legend());
  const auto indexOf = [&](int column, int row) {
    return static_cast<std::size_t>(row) * labels.map.columns + static_cast<std::size_t>(column);
  };
  const auto labelAt = [&](int column, int row) {
    return column < 0 || row < 0 ? 0 : labels.map.classes[indexOf(column, row)];
  };
  const int opacity = qRound(256 * look_.opacity);
  // Solid labels would hide the map, so over one they are outlines.
  const bool overlaid = !caption().isEmpty();
  QImage image{size, QImage::Format_RGB32};
  image.fill(theme().sunken);
  for (int y = 0; y < size.height(); ++y) {
    const int* row = &rows[static_cast<std::size_t>(y) + 1];
    auto* line = reinterpret_cast<QRgb*>(image.scanLine(y));
    QRgb color = 0;
    for (int x = 0; *row >= 0 && x < size.width(); ++x) {
      const int* column = &columns[static_cast<std::size_t>(x) + 1];
      if (*column < 0) {
        continue;
      }
      const QPoint pixel{*column, *row};
      const std::size_t index = indexOf(*column, *row);
      if (x == 0 || column[-1] != *column) {
        const Patch& base =
            document.detail().region.contains(pixel) ? document.detail() : document.overview();
        const std::uint8_t* levels = &base.image.pixels[3 * base.at(pixel)];
        const QRgb over = overlayAt(pixel, index, mapColors);
        color = qRgb(levels[0], levels[1], levels[2]);
        if (over != 0) {
          // The scene's own colours would pass for other classes.
          const QRgb gray = qRgb(qGray(color), qGray(color), qGray(color));
          color = blended(blended(color, gray, std::min(256, 2 * opacity)), over, opacity);
        }
      }
      line[x] = color;
      if (!look_.labels) {
        continue;
      }
      if (const std::uint16_t id = labels.map.classes[index]; id != 0) {
        const QRgb own = colorOf(labelColors, id);
        const bool edge = labelAt(column[-1], *row) != id || labelAt(column[1], *row) != id ||
                          labelAt(*column, row[-1]) != id || labelAt(*column, row[1]) != id;
        const bool dot = x % 4 < 2 && y % 4 < 2 && look_.overlay == Overlay::map;
        line[x] = edge ? blended(own, 0, 150)
                       : blended(color, own,
                                 !overlaid ? 190
                                 : dot     ? 256
                                           : 0);
      }
      if (labels.uses[index] != learning::training && (x + y) % 7 == 0) {
        line[x] = labels.uses[index] == learning::testing ? 0xffffffff : 0xff000000;
      }
    }
  }
  return image;
}

QString MapLayers::describe(QPointF place) const {
  const SceneDocument& document = work_.document;
  const QPoint pixel{qFloor(place.x()), qFloor(place.y())};
  if (!document.bounds().contains(pixel)) {
    return {};
  }
  QStringList parts;
  const data::GroundScale& ground = document.ground();
  if (const auto at = ground.map_place(place.x(), place.y()); at && !ground.in_degrees()) {
    parts << tr("x %1, y %2").arg((*at)[0], 0, 'f', 1).arg((*at)[1], 0, 'f', 1);
  }
  if (const auto at = ground.globe_place(place.x(), place.y())) {
    const auto [longitude, latitude] = *at;
    parts << tr("%1° %2, %3° %4")
                 .arg(QString::number(std::abs(latitude), 'f', 5), latitude < 0 ? "S" : "N",
                      QString::number(std::abs(longitude), 'f', 5), longitude < 0 ? "W" : "E");
  }
  parts << tr("row %1, column %2").arg(pixel.y()).arg(pixel.x());
  const data::ClassLayers& labels = document.labels();
  const std::size_t index = static_cast<std::size_t>(pixel.y()) * labels.map.columns +
                            static_cast<std::size_t>(pixel.x());
  if (const std::uint16_t id = labels.map.classes[index]; id != 0) {
    parts << std::array{tr("unused label: "), tr("label: "), tr("test label: ")}.at(
                 labels.uses[index]) +
                 text(learning::name_in(labels.map.names, id));
  }
  if (const Mapped mapped = mappedAt(pixel, index); mapped.id != 0) {
    parts << tr("map: ") + text(learning::name_in(legend().names, mapped.id)) +
                 (mapped.confidence < 0
                      ? ""
                      : " (" + QString::number(mapped.confidence / 255.0, 'f', 2) + ')');
  }
  return parts.join(" · ");
}

std::vector<QRect> MapLayers::doubts(const QRect& part) const {
  if (!look_.doubts || !has(Overlay::confidence) || part.isEmpty()) {
    return {};
  }
  const data::GroundTruth& labels = work_.document.labels().map;
  const int side = std::max(2, std::max(part.width(), part.height()) / doubtCellsAcross);
  const int step = std::max(1, side / doubtSamplesAcross);
  std::vector<std::pair<double, QRect>> cells;
  // The cells are fixed to the scene, so that the marks stay put while it is panned.
  for (int top = part.top() / side * side; top <= part.bottom(); top += side) {
    for (int left = part.left() / side * side; left <= part.right(); left += side) {
      const QRect cell = QRect{left, top, side, side} & part;
      double sum = 0;
      int count = 0;
      for (int y = cell.top(); y <= cell.bottom(); y += step) {
        for (int x = cell.left(); x <= cell.right(); x += step) {
          const std::size_t index =
              static_cast<std::size_t>(y) * labels.columns + static_cast<std::size_t>(x);
          if (const Mapped mapped = mappedAt({x, y}, index);
              mapped.id != 0 && labels.classes[index] == 0) {
            sum += mapped.confidence;
            ++count;
          }
        }
      }
      if (4 * count * step * step >= 3 * side * side) {
        cells.emplace_back(sum / count, cell);
      }
    }
  }
  std::ranges::stable_sort(cells, {}, &std::pair<double, QRect>::first);
  std::vector<QRect> found;
  for (const auto& [confidence, cell] : cells) {
    const QRect around = cell.adjusted(-side, -side, side, side);
    if (found.size() < mostDoubts &&
        std::ranges::none_of(found, [&](const QRect& other) { return other.intersects(around); })) {
      found.push_back(cell);
    }
  }
  return found;
}

}  // namespace cagtp::ui
