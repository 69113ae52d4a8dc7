#pragma once

#include <filesystem>
#include <vector>

#include "engine/base/shared_library.hpp"

/// Which CUPTI to use. The fields that we read lie alike in those of CUDA 12 and 13.
namespace cagtp::trace::detail {

struct CuptiSearch {
  std::vector<std::filesystem::path> loaded;   // all the libraries of this process
  std::vector<std::filesystem::path> folders;  // of libraries or of toolkits, the likeliest first
  int driver = 0;                              // the major version of CUDA that it supports, or 0
};

/// The files to try, in order. A bare name is left to the system's search.
std::vector<std::filesystem::path> cupti_candidates(const CuptiSearch& search);

/// This process as it is now.
CuptiSearch search_here();

/// Throws Error if there is none that suits.
const cagtp::detail::SharedLibrary<>& cupti();

}  // namespace cagtp::trace::detail
