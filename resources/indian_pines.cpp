#include "resources/indian_pines.hpp"

// The assembler copies the files in. As arrays in source, they would take minutes to compile.
asm(R"(
  .macro cagtp_embed name, file
    .pushsection .rodata
    .globl \name\()_begin, \name\()_end
    .hidden \name\()_begin, \name\()_end
    \name\()_begin: .incbin "\file"
    \name\()_end:
    .popsection
  .endm
  cagtp_embed cagtp_scene, indian_pines.zst
  cagtp_embed cagtp_truth, indian_pines_truth.zst
)");

extern "C" const char cagtp_scene_begin[], cagtp_scene_end[], cagtp_truth_begin[],
    cagtp_truth_end[];

namespace cagtp::resources::indian_pines {

std::string_view packed_scene() { return {&cagtp_scene_begin[0], &cagtp_scene_end[0]}; }
std::string_view packed_truth() { return {&cagtp_truth_begin[0], &cagtp_truth_end[0]}; }

}  // namespace cagtp::resources::indian_pines
