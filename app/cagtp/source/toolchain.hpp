#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace cagtp::app {

using Words = std::vector<std::string>;

/// How this machine builds a user's experiment against the harness that came with this program.
struct Toolchain {
  /// Throws InputError if the harness is not installed.
  explicit Toolchain(const std::filesystem::path& source);

  Words compile;  // to which the source and the outputs are added
  std::string linker;
  Words libraries;       // they follow the object file
  std::string cpu_only;  // why a .cu file gets no kernels; empty if it does
  std::string identity;  // changes whenever the same source would give another program
};

}  // namespace cagtp::app
