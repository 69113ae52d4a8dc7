#include <algorithm>
#include <cstdint>
#include <string_view>

#include "engine/trace/errors.hpp"
#include "tests/fuzz/parsers.hpp"
#include "tests/support/files.hpp"

namespace {

#ifndef CAGTP_PARSER
#define CAGTP_PARSER "separated"
#endif

const cagtp::test::Parser& parser() {
  return *std::ranges::find(cagtp::test::parsers(), CAGTP_PARSER, &cagtp::test::Parser::name);
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming): libFuzzer names these.

/// Puts the seeds into the corpus, which is the last argument.
extern "C" int LLVMFuzzerInitialize(const int* count, char*** arguments) {
  const std::filesystem::path corpus = (*arguments)[*count - 1];
  for (std::size_t i = 0; std::filesystem::is_directory(corpus) && i < parser().seeds.size(); ++i) {
    cagtp::test::write_bytes(corpus / ("seed-" + std::to_string(i)), parser().seeds[i]);
  }
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const char* bytes, std::size_t size) {
  try {
    parser().parse({bytes, size});
  } catch (const cagtp::InputError&) {
    return 0;
  }
  return 0;
}

// NOLINTEND(readability-identifier-naming)
