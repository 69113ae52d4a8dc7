#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

/// Texts to search, and patterns to search for. Both are bytes, and may be gzipped. Every failure
/// is an InputError.
namespace cagtp::data {

inline constexpr std::size_t most_text_bytes = std::size_t{1} << 32U;
inline constexpr std::size_t most_pattern_bytes = std::size_t{64} << 20U;

/// Several texts, end to end.
struct Texts {
  std::string bytes;
  std::vector<std::string> names;
  std::vector<std::size_t> ends;
  std::vector<std::filesystem::path> files;
  std::vector<std::string> notes;  // what was assumed

  [[nodiscard]] std::size_t begin(std::size_t text) const { return text == 0 ? 0 : ends[text - 1]; }
};

enum class TextFormat : std::uint8_t { automatic, plain, fasta };

/// A file, or the files of a folder and below in the order of their names, less hidden ones. A
/// plain file is one text. Each record of FASTA is one, without its header and white space.
Texts read_texts(const std::filesystem::path& path, TextFormat format);

struct Patterns {
  std::vector<std::string> patterns;  // each once, and none empty
  std::vector<std::size_t> lines;     // where each first stands, from 1
  std::size_t repeated = 0;           // lines that were passed over for that
};

/// One per line, without the line's end. Empty lines are passed over.
Patterns read_patterns(const std::filesystem::path& path);

}  // namespace cagtp::data
