#include "ui/result/scene/scene_layers.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "ui/common/class_legend.hpp"
#include "ui/common/text.hpp"
#include "ui/common/theme.hpp"

namespace cagtp::ui {
namespace {

// These lie over the scene as well as over either theme.
constexpr QRgb blank = 0;
constexpr QRgb agreeing = 0x50808890;
constexpr QRgb differing = 0xffc23bd4;
constexpr QRgb dimmed = 0xb8101418;
constexpr QRgb glowing = 0xffffe62e;

constexpr std::size_t mostRinged = 60;

/// An image of `colors[valueAt(pixel)]`.
template <class ValueAt>
QImage indexed(QSize shape, const QList<QRgb>& colors, ValueAt valueAt) {
  QImage image{shape, QImage::Format_Indexed8};
  image.setColorTable(colors);
  std::size_t pixel = 0;
  for (int row = 0; row < image.height(); ++row) {
    uchar* line = image.scanLine(row);
    for (int column = 0; column < shape.width(); ++column) {
      line[column] = static_cast<uchar>(valueAt(pixel++));
    }
  }
  return image;
}

}  // namespace

ScenePictures ScenePictures::congruent() const {
  ScenePictures result = *this;
  const trace::Image* first = nullptr;
  for (trace::ImagePtr* picture : {&result.scene, &result.truth, &result.map, &result.confidence,
                                   &result.split, &result.kept}) {
    const trace::Image* image = picture->get();
    const std::size_t channels = picture == &result.scene ? 3 : 1;
    if (image == nullptr || image->pixels.empty() ||
        image->pixels.size() != channels * image->rows * image->columns ||
        (first != nullptr && (image->rows != first->rows || image->columns != first->columns))) {
      *picture = nullptr;
    } else if (first == nullptr) {
      first = image;
    }
  }
  return result;
}

QString SceneLayers::nameOf(Layer layer) {
  return QStringList{tr("Scene"),        tr("Kept map"), tr("Map"),        tr("Differences"),
                     tr("Ground truth"), tr("Errors"),   tr("Confidence"), tr("Split")}
      .at(static_cast<int>(layer));
}

void SceneLayers::setPictures(const ScenePictures& pictures) {
  if (std::exchange(given_, pictures) == pictures) {
    return;
  }
  const ScenePictures before = std::exchange(pictures_, pictures.congruent());
  if (before.scene != pictures_.scene) {
    made_.erase(Layer::scene);
  }
  redraw();
}

void SceneLayers::setHidden(std::set<int> classes) {
  hidden_ = std::move(classes);
  redraw();
}

void SceneLayers::setLabelledOnly(bool only) {
  labelledOnly_ = only;
  redraw();
}

void SceneLayers::setLit(std::optional<ClassPair> pair) {
  if (std::exchange(lit_, pair) != pair) {
    light_.reset();
    emit changed();
  }
}

void SceneLayers::redraw() {
  std::erase_if(made_, [](const auto& entry) { return entry.first != Layer::scene; });
  light_.reset();
  emit changed();
}

QSize SceneLayers::shape() const {
  for (const auto* picture : {&pictures_.scene, &pictures_.truth, &pictures_.map}) {
    if (*picture) {
      return {static_cast<int>((*picture)->columns), static_cast<int>((*picture)->rows)};
    }
  }
  return {};
}

bool SceneLayers::has(Layer layer) const {
  const auto& [scene, map, truth, confidence, split, kept] = pictures_;
  const std::array<bool, 8> present{!!scene, !!kept,       !!map,        map && kept,
                                    !!truth, map && truth, !!confidence, !!split};
  return present[static_cast<std::size_t>(layer)];
}

const SceneLayers::Picture& SceneLayers::picture(Layer layer) const {
  const auto [place, isNew] = made_.try_emplace(layer);
  if (isNew && has(layer)) {
    place->second = make(layer);
  }
  return place->second;
}

SceneLayers::Picture SceneLayers::make(Layer layer) const {
  switch (layer) {
    case Layer::scene: {
      const QSize size = shape();
      return {QImage{pictures_.scene->pixels.data(), size.width(), size.height(),
                     qsizetype{3} * size.width(), QImage::Format_RGB888}
                  .convertToFormat(QImage::Format_RGB32)};
    }
    case Layer::kept:
      return classPicture(*pictures_.kept);
    case Layer::map:
      return classPicture(*pictures_.map);
    case Layer::truth:
      return classPicture(*pictures_.truth);
    case Layer::differences:
      return disagreement(*pictures_.kept, false);
    case Layer::errors:
      return disagreement(*pictures_.truth, true);
    case Layer::confidence: {
      QList<QRgb> ramp{blank};
      for (int level = 1; level < 256; ++level) {
        ramp << rampColor(level / 255.0).rgb();
      }
      // Outside a simulated region nothing was classified, which is no low confidence.
      const auto levelAt = [&](std::size_t at) {
        const bool classified = !pictures_.map || pictures_.map->pixels[at] != 0;
        return classified ? std::max<int>(pictures_.confidence->pixels[at], 1) : 0;
      };
      return {indexed(shape(), ramp, levelAt),
              {{rampColor(0), "0"}, {rampColor(0.5), "0.5"}, {rampColor(1), "1"}}};
    }
    case Layer::split:
      break;
  }
  const std::vector<std::uint8_t>& split = pictures_.split->pixels;
  return {indexed(shape(), {blank, trainingColor, testColor},
                  [&](std::size_t at) { return split[at] <= 2 ? split[at] : 0; }),
          {{trainingColor, tr("training")}, {testColor, tr("test")}}};
}

SceneLayers::Picture SceneLayers::classPicture(const trace::Image& source) const {
  QList<QRgb> colors{blank};
  for (int value = 1; value < 256; ++value) {
    colors << (hidden_.contains(value) ? blank : color(value).rgb());
  }
  const trace::Image& mask = labelledOnly_ && pictures_.truth ? *pictures_.truth : source;
  return {indexed(shape(), colors,
                  [&](std::size_t at) { return mask.pixels[at] != 0 ? source.pixels[at] : 0; })};
}

SceneLayers::Picture SceneLayers::disagreement(const trace::Image& other, bool scoredOnly) const {
  std::array<bool, 256> shown{};
  for (int value = 1; value < 256; ++value) {
    shown[static_cast<std::size_t>(value)] = !hidden_.contains(value);
  }
  const std::vector<std::uint8_t>& map = pictures_.map->pixels;
  const trace::Image& mask = labelledOnly_ && pictures_.truth ? *pictures_.truth : other;
  const QRgb mark = scoredOnly ? wrongColor : differing;
  std::array<std::uint64_t, 3> counts{};
  const QImage image = indexed(shape(), {blank, agreeing, mark}, [&](std::size_t at) {
    const bool counted = map[at] != 0 && shown[other.pixels[at]] && mask.pixels[at] != 0 &&
                         (!scoredOnly || pictures_.isScored(at));
    const std::size_t state = !counted ? 0 : map[at] == other.pixels[at] ? 1 : 2;
    ++counts[state];
    return state;
  });
  const QString among = scoredOnly && pictures_.split ? tr(" test pixels") : QString{};
  return {image,
          {{mark, tr("%1 of %2").arg(countText(counts[2]), countText(counts[1] + counts[2])) +
                      among + (step_ > 1 ? tr(" shown") : QString{})}}};
}

const SceneLayers::Light& SceneLayers::light() const {
  if (light_) {
    return *light_;
  }
  Light& light = light_.emplace();
  if (lit_ && has(Layer::errors)) {
    const ClassPair pair = *lit_;
    const std::size_t columns = pictures_.map->columns;
    light.veil = indexed(shape(), {dimmed, glowing}, [&](std::size_t at) {
      const bool isLit = pictures_.isScored(at) && pictures_.truth->pixels[at] == pair.truth &&
                         pictures_.map->pixels[at] == pair.predicted;
      if (isLit && ++light.count <= mostRinged) {
        light.few.emplace_back(static_cast<int>(at % columns), static_cast<int>(at / columns));
      }
      return isLit;
    });
    if (light.count > mostRinged) {
      light.few.clear();
    }
  }
  return light;
}

std::map<std::uint8_t, std::string> SceneLayers::classes() const {
  std::map<std::uint8_t, std::string> names;
  for (const trace::ImagePtr& picture : {pictures_.truth, pictures_.map, pictures_.kept}) {
    if (picture) {
      names.insert(picture->classes.begin(), picture->classes.end());
    }
  }
  names.erase(0);
  return names;
}

QString SceneLayers::className(int value) const {
  const std::map<std::uint8_t, std::string> names = classes();
  const auto name = names.find(static_cast<std::uint8_t>(value));
  return name != names.end() ? text(name->second) : tr("class %1").arg(value);
}

QColor SceneLayers::color(int value) const {
  return classColor(value, (pictures_.truth ? pictures_.truth : pictures_.map).get());
}

QString SceneLayers::describe(QPoint pixel) const {
  QStringList lines{tr("Row %1, column %2").arg(pixel.y() * step_).arg(pixel.x() * step_)};
  if (!QRect{{}, shape()}.contains(pixel)) {
    return lines.front();
  }
  const std::size_t at =
      static_cast<std::size_t>(pixel.y()) * static_cast<std::size_t>(shape().width()) +
      static_cast<std::size_t>(pixel.x());
  for (const auto& [layer, picture] : {std::pair{Layer::kept, pictures_.kept},
                                       {Layer::map, pictures_.map},
                                       {Layer::truth, pictures_.truth}}) {
    if (picture) {
      const std::uint8_t value = picture->pixels[at];
      const auto name = picture->classes.find(value);
      lines << nameOf(layer) + ": " +
                   (name != picture->classes.end() ? text(name->second)
                    : value == 0                   ? tr("no class")
                                                   : className(value));
    }
  }
  if (pictures_.confidence) {
    lines << tr("Confidence: %1").arg(pictures_.confidence->pixels[at] / 255.0, 0, 'f', 2);
  }
  if (pictures_.split) {
    lines << tr("Split: %1")
                 .arg(QStringList{tr("unused"), tr("training"), tr("test")}.value(
                     pictures_.split->pixels[at]));
  }
  return lines.join('\n');
}

}  // namespace cagtp::ui
