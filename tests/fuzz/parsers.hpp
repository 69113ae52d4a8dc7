#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

namespace cagtp::test {

/// A parser of ours. What matio and GDAL parse is theirs to fuzz.
struct Parser {
  std::string name;
  /// Throws InputError if it refuses the bytes, and another exception if what it read from them
  /// contradicts itself.
  void (*parse)(std::string_view bytes);
  std::vector<std::string> seeds;  // which it accepts
};

const std::vector<Parser>& parsers();
std::vector<Parser> data_parsers();
std::vector<Parser> trace_parsers();

/// Throws std::logic_error unless it holds.
void require(bool holds, const char* promise);

/// A file of that name, in memory. It has these bytes until the name is used again.
std::filesystem::path as_file(const char* name, std::string_view bytes);

}  // namespace cagtp::test
