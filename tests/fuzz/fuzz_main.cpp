#include <cstdio>
#include <cstdlib>
#include <new>
#include <string_view>

#include "engine/base/errors.hpp"
#include "tests/fuzz/parsers.hpp"
#include "tests/support/files.hpp"

namespace {

const cagtp::test::Parser* chosen = nullptr;
thread_local bool parsing = false;

}  // namespace

/// A few bytes may rightly stand for a million zeros. Filling them in is slow and finds nothing.
void* operator new(std::size_t size) {
  void* block = parsing && size > std::size_t{512} << 10 ? nullptr : std::malloc(size);
  if (block == nullptr) {
    throw std::bad_alloc{};
  }
  return block;
}
void operator delete(void* block) noexcept { std::free(block); }
void operator delete(void* block, std::size_t /*size*/) noexcept { std::free(block); }

/// These would take most of the time, the last because each refusal is an exception.
// NOLINTNEXTLINE(bugprone-reserved-identifier): AddressSanitizer calls it.
extern "C" const char* __asan_default_options() {
  return "quarantine_size_mb=8:malloc_context_size=0:alloc_dealloc_mismatch=0:"
         "allocator_release_to_os_interval_ms=-1:detect_stack_use_after_return=0";
}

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
  parsing = true;
  try {
    chosen->parse({bytes, size});
  } catch (const cagtp::InputError&) {  // NOLINT(bugprone-empty-catch): a right outcome
  } catch (const std::bad_alloc&) {     // NOLINT(bugprone-empty-catch)
  }
  parsing = false;
  return 0;
}
