#pragma once

#include <QColor>
#include <QIcon>
#include <string>

namespace cagtp::ui {

struct Theme {
  bool dark = false;
  QColor window;   // bars and titles
  QColor surface;  // behind a view
  QColor sunken;   // an idle slot or lane
  QColor line;
  QColor text;
  QColor muted;
  QColor accent;
  QColor good;
  QColor bad;
  QColor warning;
};

const Theme& theme();

/// Restyles the application. Every widget then gets a palette change.
void applyTheme(bool dark);

/// Task kinds and series. The first seven are Okabe and Ito's colour-blind-safe set.
QColor kindColor(int index);
/// A mode's colour; for any other name, that of the `fallback`th kind.
QColor modeColor(const std::string& name, int fallback);
/// A class of a map, from 1.
QColor classColor(int value);
/// The pixels of a split. They lie over the scene as well as over either theme.
inline constexpr QRgb trainingColor = 0xff2a8fd0;
inline constexpr QRgb testColor = 0xffe69f00;
/// A pixel that a map has wrong.
inline constexpr QRgb wrongColor = 0xffe8301c;
/// A quantity from 0 to 1, dark violet to yellow. Lightness rises throughout.
QColor rampColor(double share);
/// Black or white, whichever can be read on `background`.
QColor inkOn(const QColor& background);
QColor mix(const QColor& from, const QColor& to, double share);

enum class Glyph {
  application,
  run,
  loop,
  step,
  stop,
  pause,
  first,
  previous,
  next,
  last,
  back,
  forward,
  zoomIn,
  zoomOut,
  fit,
  lanes,
  enlarge,
  close
};

/// Drawn afresh at any size, in the colours of the theme of the moment.
QIcon icon(Glyph glyph);

}  // namespace cagtp::ui
