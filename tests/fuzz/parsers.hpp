#pragma once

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

}  // namespace cagtp::test
