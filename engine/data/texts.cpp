#include "engine/data/texts.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <memory>
#include <string_view>
#include <unordered_set>

#include <fmt/core.h>
#include <zlib.h>

#include "engine/base/units.hpp"
#include "engine/data/detail/input_file.hpp"

namespace cagtp::data {
namespace {

namespace fs = std::filesystem;

/// Unpacked if it is gzipped. `taken` bytes of the limit are already in use.
std::string bytes_within(const fs::path& path, std::size_t limit, std::size_t taken = 0) {
  const auto refuse_above_limit = [&](std::uintmax_t size) {
    if (size > limit - taken) {
      detail::refuse(path, fmt::format("goes past the limit of {} in all. Use less at a time.",
                                       units::bytes(limit)));
    }
  };
  if (std::error_code missing; fs::file_size(path, missing) == 0) {
    return {};
  }
  refuse_above_limit(detail::InputFile{path}.size);
  const std::unique_ptr<gzFile_s, decltype(&gzclose)> file{gzopen(path.c_str(), "rb"), gzclose};
  std::string bytes;
  std::array<char, 65'536> piece{};
  for (int count = 0; (count = gzread(file.get(), piece.data(), piece.size())) > 0;) {
    bytes.append(piece.data(), static_cast<std::size_t>(count));
    refuse_above_limit(bytes.size());
  }
  int status = Z_ERRNO;
  if (gzerror(file.get(), &status); status != Z_OK) {
    detail::refuse(path, "cannot be read to its end. The copy may be incomplete.");
  }
  return bytes;
}

void refuse_wide_text(const fs::path& path, std::string_view bytes, std::string_view otherwise) {
  if (bytes.starts_with("\xFF\xFE") || bytes.starts_with("\xFE\xFF")) {
    detail::refuse(path, fmt::format("is UTF-16 text. Save it as UTF-8{}.", otherwise));
  }
}

/// Without a byte order mark and their ends, which may be LF, CRLF or, with no LF at all, CR.
void for_each_text_line(std::string_view bytes, const auto& visit) {
  bytes.remove_prefix(bytes.starts_with("\xEF\xBB\xBF") ? 3 : 0);
  const char end = bytes.find('\n') == std::string_view::npos ? '\r' : '\n';
  while (!bytes.empty()) {
    std::string_view line = bytes.substr(0, bytes.find(end));
    bytes.remove_prefix(std::min(line.size() + 1, bytes.size()));
    line.remove_suffix(line.ends_with('\r') ? 1 : 0);
    visit(line);
  }
}

bool is_blank_byte(unsigned char byte) { return std::isspace(byte) != 0; }

/// A quoted mail begins with > too, but its other lines have several words.
bool looks_like_fasta(const fs::path& path, std::string_view bytes) {
  const std::string ending =
      detail::lowercase_extension(detail::lowercase_extension(path) == ".gz" ? path.stem() : path);
  if (std::ranges::count(std::array{".fa", ".fasta", ".fas", ".fna", ".faa", ".ffn", ".frn"},
                         std::string_view{ending}) > 0) {
    return true;
  }
  bool headed = false;
  bool residues = false;
  bool other = false;
  for_each_text_line(bytes.substr(0, std::size_t{1} << 20U), [&](std::string_view line) {
    line = line.substr(0, line.find_last_not_of(" \t") + 1);
    if (line.starts_with('>')) {
      headed = true;
    } else if (!line.empty()) {
      residues = true;
      other = other || !headed || !std::ranges::all_of(line, [](unsigned char byte) {
                return std::isalpha(byte) != 0 || byte == '*' || byte == '-';
              });
    }
  });
  return residues && !other;
}

void add_fasta(Texts& texts, const fs::path& path, std::string_view bytes,
               const std::string& prefix) {
  const std::size_t before = texts.names.size();
  for_each_text_line(bytes, [&](std::string_view line) {
    if (line.starts_with('>')) {
      line.remove_prefix(std::min(line.find_first_not_of(" \t", 1), line.size()));
      texts.names.push_back(prefix + std::string{line.substr(0, line.find_first_of(" \t"))});
      texts.ends.push_back(texts.bytes.size());
    } else if (!line.starts_with(';') && !std::ranges::all_of(line, is_blank_byte)) {
      if (texts.names.size() == before) {
        detail::refuse(path,
                       "has text before its first > line, so it is not FASTA. To search it "
                       "as it stands, use --set format=text.");
      }
      std::ranges::remove_copy_if(line, std::back_inserter(texts.bytes), is_blank_byte);
      texts.ends.back() = texts.bytes.size();
    }
  });
}

std::vector<fs::path> visible_files_in(const fs::path& folder) try {
  std::vector<fs::path> files;
  for (fs::recursive_directory_iterator entry{folder}; entry != end(entry); ++entry) {
    if (entry->path().filename().native().starts_with('.')) {
      entry.disable_recursion_pending();
    } else if (entry->is_regular_file()) {
      files.push_back(entry->path());
    }
  }
  std::ranges::sort(files);
  return files;
} catch (const fs::filesystem_error& error) {
  detail::refuse(folder, fmt::format("cannot be listed: {}.", error.code().message()));
}

}  // namespace

Texts read_texts(const fs::path& path, TextFormat format) {
  std::error_code missing;
  const bool folder = fs::is_directory(path, missing);
  Texts texts{.files = folder ? visible_files_in(path) : std::vector{path}};
  std::size_t guessed = 0;
  for (const fs::path& file : texts.files) {
    const std::string bytes = bytes_within(file, most_text_bytes, texts.bytes.size());
    const std::string name = folder ? file.lexically_relative(path) : file.filename();
    if (format != TextFormat::plain) {
      refuse_wide_text(file, bytes, ", or search its bytes with --set format=text");
    }
    if (format == TextFormat::fasta ||
        (format == TextFormat::automatic && looks_like_fasta(file, bytes))) {
      add_fasta(texts, file, bytes, folder ? name + ':' : "");
      guessed += format == TextFormat::automatic ? 1 : 0;
    } else {
      texts.bytes += bytes;
      texts.names.push_back(name);
      texts.ends.push_back(texts.bytes.size());
    }
  }
  if (guessed > 0) {
    texts.notes.push_back(
        fmt::format("{} read as FASTA: each record is a text, without its header and line ends.",
                    folder ? fmt::format("Of the files, {} were", guessed)
                           : path.filename().string() + " was"));
  }
  return texts;
}

Patterns read_patterns(const fs::path& path) {
  const std::string bytes = bytes_within(path, most_pattern_bytes);
  refuse_wide_text(path, bytes, "");
  Patterns list;
  std::unordered_set<std::string_view> seen;
  std::size_t number = 0;
  for_each_text_line(bytes, [&](std::string_view line) {
    ++number;
    if (!line.empty() && seen.insert(line).second) {
      list.patterns.emplace_back(line);
      list.lines.push_back(number);
    } else if (!line.empty()) {
      ++list.repeated;
    }
  });
  return list;
}

}  // namespace cagtp::data
