#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace cagtp {

/// Where mpirun, srun or torchrun has put a process.
struct Launch {
  int rank = 0;
  int ranks = 1;
  int local_rank = 0;  // among the ranks of its machine
  bool mpi = false;    // the launcher can start MPI programs
};

/// From the environment with which a process of this machine started; 0 is this one. Of launchers
/// inside one another the innermost counts. Nothing if there is none, or the process has gone.
std::optional<Launch> launch_of(int pid = 0);

std::string host_name();

/// Replaces %r by this process's rank, which is 0 without a launcher, %h by the host, and %% by %.
std::string with_rank_and_host(std::string_view name);

}  // namespace cagtp
