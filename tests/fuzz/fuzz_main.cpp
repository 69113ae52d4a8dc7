#include <cstdio>
#include <cstdlib>
#include <string_view>

#include "engine/trace/errors.hpp"
#include "tests/fuzz/parsers.hpp"
#include "tests/support/files.hpp"

namespace {

const cagtp::test::Parser* chosen = nullptr;

}  // namespace

/// The last argument is the corpus, which gets the seeds, or one file in it. The folder's name
/// chooses the parser.
extern "C" int LLVMFuzzerInitialize(const int* count, char*** arguments) {
  std::filesystem::path corpus = (*arguments)[*count - 1];
  if (std::filesystem::is_regular_file(corpus) || !corpus.has_filename()) {
    corpus = corpus.parent_path();
  }
  std::string names;
  for (const auto& parser : cagtp::test::parsers()) {
    chosen = corpus.filename() == parser.name ? &parser : chosen;
    names += ' ' + parser.name;
  }
  if (chosen == nullptr) {
    std::fprintf(stderr, "Name the corpus folder after a parser:%s\n", names.c_str());
    std::exit(2);
  }
  std::filesystem::create_directories(corpus);
  for (std::size_t i = 0; i < chosen->seeds.size(); ++i) {
    cagtp::test::write_bytes(corpus / ("seed-" + std::to_string(i)), chosen->seeds[i]);
  }
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const char* bytes, std::size_t size) {
  try {
    chosen->parse({bytes, size});
  } catch (const cagtp::InputError&) {
    return 0;
  }
  return 0;
}
