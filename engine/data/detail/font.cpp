#include "engine/data/detail/font.hpp"

#include <algorithm>

#include <fontconfig/fontconfig.h>
#include <freetype/freetype.h>

#include "engine/base/errors.hpp"

namespace cagtp::data::detail {

Font::Font(std::size_t pixels) : library_(nullptr, FT_Done_FreeType) {
  using Pattern = std::unique_ptr<FcPattern, void (*)(FcPattern*)>;
  const Pattern wanted{FcNameParse(reinterpret_cast<const FcChar8*>("sans-serif:outline=true")),
                       FcPatternDestroy};
  FcConfigSubstitute(nullptr, wanted.get(), FcMatchPattern);
  FcDefaultSubstitute(wanted.get());
  FcResult result{};
  const Pattern found{FcFontMatch(nullptr, wanted.get(), &result), FcPatternDestroy};
  FT_Library library = nullptr;
  FT_Init_FreeType(&library);
  library_.reset(library);
  FcChar8* file = nullptr;
  if (!found || FcPatternGetString(found.get(), FC_FILE, 0, &file) != FcResultMatch ||
      FT_New_Face(library, reinterpret_cast<const char*>(file), 0, &face_) != 0 ||
      FT_Set_Pixel_Sizes(face_, 0, static_cast<FT_UInt>(pixels)) != 0) {
    throw InputError{
        "A PNG map's legend needs a font, and none is installed. Install fonts-dejavu-core, or "
        "choose another format."};
  }
}

std::size_t Font::draw(std::string_view text, const Ink& ink) {
  std::ptrdiff_t pen = 0;
  while (!text.empty()) {
    FcChar32 letter = '?';
    const int length = FcUtf8ToUcs4(reinterpret_cast<const FcChar8*>(text.data()), &letter,
                                    static_cast<int>(text.size()));
    text.remove_prefix(static_cast<std::size_t>(std::max(length, 1)));
    if (FT_Load_Char(face_, letter, FT_LOAD_RENDER | FT_LOAD_NO_BITMAP) != 0) {
      continue;
    }
    const FT_GlyphSlotRec& glyph = *face_->glyph;
    for (std::ptrdiff_t y = 0; ink && y < std::ptrdiff_t{glyph.bitmap.rows}; ++y) {
      for (std::ptrdiff_t x = 0; x < std::ptrdiff_t{glyph.bitmap.width}; ++x) {
        ink(pen + glyph.bitmap_left + x, y - glyph.bitmap_top,
            glyph.bitmap.buffer[y * glyph.bitmap.pitch + x]);
      }
    }
    pen += glyph.advance.x / 64;
  }
  return static_cast<std::size_t>(pen);
}

}  // namespace cagtp::data::detail
