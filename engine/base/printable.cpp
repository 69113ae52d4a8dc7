#include "engine/base/printable.hpp"

#include <algorithm>
#include <bit>
#include <cstdio>

#include <fmt/core.h>

namespace cagtp {
namespace {

/// The bytes of the first character, or 0 if it must be escaped.
std::size_t harmless_bytes(std::string_view text) {
  const auto first = static_cast<unsigned char>(text[0]);
  if (first < 0x80) {
    return (first >= ' ' && first != 0x7f) || first == '\n' || first == '\t' ? 1 : 0;
  }
  const auto size = static_cast<std::size_t>(std::countl_one(first));
  const auto continues = [](unsigned char byte) { return (byte & 0xc0U) == 0x80U; };
  if (first < 0xc2 || first > 0xf4 || size > text.size() ||
      !std::ranges::all_of(text.substr(1, size - 1), continues)) {
    return 0;
  }
  // U+0080 to U+009F are controls too: U+009B is the same as ESC [.
  return first == 0xc2 && static_cast<unsigned char>(text[1]) < 0xa0 ? 0 : size;
}

}  // namespace

std::string printable(std::string_view text) {
  std::string shown;
  while (!text.empty()) {
    const std::size_t size = harmless_bytes(text);
    if (size == 0) {
      shown += fmt::format("\\x{:02x}", static_cast<unsigned char>(text[0]));
    }
    shown += text.substr(0, size);
    text.remove_prefix(std::max<std::size_t>(size, 1));
  }
  return shown;
}

void say(std::string_view message) {
  std::fprintf(stderr, "cagtp: %s\n", printable(message).c_str());
}

}  // namespace cagtp
