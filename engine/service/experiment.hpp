#pragma once

// Installed as <cagtp/experiment.hpp>, the one header that an experiment includes.
#include "engine/harness/interface/trial.hpp"
#include "engine/launches/executors.hpp"
#include "kernels/reductions.hpp"

namespace cagtp {

/// A program with `run`, `list`, `devices` and `serve` for one experiment.
int experiment_main(const Definition& definition, int argc, char** argv);

}  // namespace cagtp

#define CAGTP_DEFINITION(function, ...)                                        \
  ::cagtp::Definition {                                                        \
    #function, function, [] { return ::cagtp::for_every_mode<__VA_ARGS__>(); } \
  }

/// Ends an experiment's file: its function, and then every task type that it runs or spawns. With
/// CAGTP_ENTRY, the file goes into a larger program, which calls the function of that name.
#if defined(CAGTP_ENTRY)
#define CAGTP_MAIN(...) \
  ::cagtp::Definition CAGTP_ENTRY() { return CAGTP_DEFINITION(__VA_ARGS__); }
#else
#define CAGTP_MAIN(...)                                                         \
  int main(int argc, char** argv) {                                             \
    return ::cagtp::experiment_main(CAGTP_DEFINITION(__VA_ARGS__), argc, argv); \
  }
#endif
