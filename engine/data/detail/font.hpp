#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <string_view>

struct FT_LibraryRec_;
struct FT_FaceRec_;

namespace cagtp::data::detail {

/// The system's sans-serif font.
class Font {
 public:
  /// Throws InputError if none is installed.
  explicit Font(std::size_t pixels);

  /// From the start of the baseline; coverage goes from 0 to 255.
  using Ink = std::function<void(std::ptrdiff_t x, std::ptrdiff_t y, std::uint8_t coverage)>;

  /// Gives `ink`, if there is one, each pixel of the UTF-8 text. Returns its width.
  std::size_t draw(std::string_view text, const Ink& ink = {});

 private:
  std::unique_ptr<FT_LibraryRec_, int (*)(FT_LibraryRec_*)> library_;
  FT_FaceRec_* face_ = nullptr;  // the library owns it
};

}  // namespace cagtp::data::detail
