#include "engine/profiler/record/inject/blocks/sanitizer.hpp"

#include <system_error>

#include "engine/trace/cupti/library.hpp"

asm(".pushsection .rodata\n.balign 64\n.hidden cagtp_patch_image\n.globl cagtp_patch_image\n"
    "cagtp_patch_image:\n.incbin \"" CAGTP_PATCH_FILE "\"\n.popsection");
extern "C" const unsigned char cagtp_patch_image[];

namespace cagtp::trace::detail {
namespace {

/// Beside the program's CUDA runtime, where pip puts it, or in a toolkit.
std::filesystem::path find_sanitizer() {
  constexpr const char* name = "libsanitizer-public.so";
  const CuptiSearch search = search_here();
  std::vector<std::filesystem::path> folders;
  for (const std::filesystem::path& library : search.loaded) {
    if (library.filename().string().starts_with("libcudart")) {
      folders.push_back(library.parent_path().parent_path());
    }
  }
  folders.emplace_back(CAGTP_SANITIZER_FOLDER);
  folders.insert(folders.end(), search.folders.begin(), search.folders.end());
  for (const std::filesystem::path& folder : folders) {
    for (const char* within : {"", "lib", "compute-sanitizer"}) {
      if (std::error_code ignored; exists(folder / within / name, ignored)) {
        return folder / within / name;
      }
    }
  }
  return name;
}

}  // namespace

const cagtp::detail::SharedLibrary<>& sanitizer() {
  static const auto& loaded = *new cagtp::detail::SharedLibrary<>{
      "The Compute Sanitizer's API", find_sanitizer(),
      "Install the CUDA toolkit's compute-sanitizer and set CUDA_HOME, or install "
      "nvidia-cuda-sanitizer-api with pip beside the program's CUDA runtime."};
  return loaded;
}

void check(SanitizerResult result) {
  if (result == SANITIZER_ERROR_MAX_LIMIT_REACHED) {
    throw Error{"Another tool holds this process. Run it without Nsight or compute-sanitizer."};
  }
  if (result != SANITIZER_SUCCESS) {
    const char* text = "unknown error";
    CAGTP_SANITIZER(sanitizerGetResultString)(result, &text);
    throw Error{fmt::format("The Compute Sanitizer's API says: {}.", text)};
  }
}

const void* patch_image() { return cagtp_patch_image; }

}  // namespace cagtp::trace::detail
