#include <QIconEngine>
#include <QPainter>
#include <QPainterPath>
#include <QPixmap>

#include "ui/common/theme.hpp"

namespace cagtp::ui {
namespace {

constexpr double side = 16;

void drawApplication(QPainter& painter) {
  painter.setPen(Qt::NoPen);
  painter.setBrush(QColor{0x181b20});
  painter.drawRoundedRect(QRectF{0, 0, side, side}, 3, 3);
  const std::pair<QRectF, QRgb> tasks[] = {
      {{2, 3, 7, 2.6}, 0x56b4e9},   {{10, 3, 4, 2.6}, 0xe69f00},   {{2, 6.7, 3, 2.6}, 0xe69f00},
      {{6, 6.7, 8, 2.6}, 0x56b4e9}, {{2, 10.4, 5, 2.6}, 0x56b4e9}, {{8, 10.4, 4, 2.6}, 0x12b587}};
  for (const auto& [rect, color] : tasks) {
    painter.fillRect(rect, QColor{color});
  }
}

void drawGlyph(QPainter& painter, Glyph glyph, const QColor& color) {
  const QPen pen{color, 1.6, Qt::SolidLine, Qt::RoundCap, Qt::RoundJoin};
  const auto fill = [&](const QPolygonF& points) {
    QPainterPath path;
    path.addPolygon(points);
    painter.fillPath(path, color);
  };
  const auto stroke = [&](const QPolygonF& points) { painter.drawPolyline(points); };
  painter.setPen(pen);
  if (glyph == Glyph::first || glyph == Glyph::previous || glyph == Glyph::back) {
    painter.translate(side, 0);
    painter.scale(-1, 1);
  }
  switch (glyph) {
    case Glyph::application:
      drawApplication(painter);
      break;
    case Glyph::run:
      fill({{4, 2}, {14, 8}, {4, 14}});
      break;
    case Glyph::loop:
      painter.drawArc(QRectF{3, 3, 10, 10}, 50 * 16, 290 * 16);
      fill({{14.5, 1.5}, {14.5, 7}, {9, 7}});
      break;
    case Glyph::step:
      fill({{3, 3}, {10.5, 8}, {3, 13}});
      painter.fillRect(QRectF{11, 3, 2, 10}, color);
      break;
    case Glyph::stop:
      painter.fillRect(QRectF{3, 3, 10, 10}, color);
      break;
    case Glyph::pause:
      painter.fillRect(QRectF{4, 3, 3, 10}, color);
      painter.fillRect(QRectF{9, 3, 3, 10}, color);
      break;
    case Glyph::first:
    case Glyph::last:
      fill({{2, 4}, {7, 8}, {2, 12}});
      fill({{7, 4}, {12, 8}, {7, 12}});
      painter.fillRect(QRectF{12, 4, 2, 8}, color);
      break;
    case Glyph::previous:
    case Glyph::next:
      painter.fillRect(QRectF{4, 4, 2, 8}, color);
      fill({{7, 4}, {13, 8}, {7, 12}});
      break;
    case Glyph::back:
    case Glyph::forward:
      stroke({{6, 3}, {11, 8}, {6, 13}});
      break;
    case Glyph::zoomIn:
      stroke({{7, 5}, {7, 9}});
      [[fallthrough]];
    case Glyph::zoomOut:
      stroke({{5, 7}, {9, 7}});
      painter.drawEllipse(QPointF{7, 7}, 4.8, 4.8);
      stroke({{11, 11}, {14, 14}});
      break;
    case Glyph::fit:
      stroke({{5, 5}, {2, 8}, {5, 11}});
      stroke({{11, 5}, {14, 8}, {11, 11}});
      stroke({{2, 8}, {14, 8}});
      break;
    case Glyph::lanes:
      stroke({{5, 5}, {8, 2}, {11, 5}});
      stroke({{5, 11}, {8, 14}, {11, 11}});
      stroke({{3, 8}, {13, 8}});
      break;
    case Glyph::enlarge:
      stroke({{2, 6}, {2, 2}, {6, 2}});
      stroke({{10, 2}, {14, 2}, {14, 6}});
      stroke({{14, 10}, {14, 14}, {10, 14}});
      stroke({{6, 14}, {2, 14}, {2, 10}});
      break;
    case Glyph::close:
      stroke({{4, 4}, {12, 12}});
      stroke({{12, 4}, {4, 12}});
      break;
  }
}

class GlyphEngine : public QIconEngine {
 public:
  explicit GlyphEngine(Glyph glyph) : glyph_(glyph) {}

  [[nodiscard]] QIconEngine* clone() const override { return new GlyphEngine(glyph_); }

  void paint(QPainter* painter, const QRect& rect, QIcon::Mode mode, QIcon::State) override {
    painter->save();
    painter->setRenderHint(QPainter::Antialiasing);
    painter->translate(rect.topLeft());
    painter->scale(rect.width() / side, rect.height() / side);
    drawGlyph(*painter, glyph_,
              mode == QIcon::Disabled ? mix(theme().muted, theme().window, 0.55) : theme().text);
    painter->restore();
  }

  QPixmap pixmap(const QSize& size, QIcon::Mode mode, QIcon::State state) override {
    QPixmap result{size};
    result.fill(Qt::transparent);
    QPainter painter{&result};
    paint(&painter, result.rect(), mode, state);
    return result;
  }

 private:
  Glyph glyph_;
};

}  // namespace

QIcon icon(Glyph glyph) { return QIcon{new GlyphEngine(glyph)}; }

}  // namespace cagtp::ui
