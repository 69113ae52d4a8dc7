#include "engine/base/launcher.hpp"

#include <array>
#include <climits>
#include <fstream>
#include <map>

#include <unistd.h>

#include "engine/base/text.hpp"

namespace cagtp {
namespace {

struct LauncherVariables {
  const char* rank;
  const char* ranks;
  const char* local_rank;
  bool mpi;
};

/// Innermost first. A batch script has SLURM_PROCID too, but only srun makes a step.
constexpr auto launchers = std::to_array<LauncherVariables>({
    {"RANK", "WORLD_SIZE", "LOCAL_RANK", false},
    {"OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE", "OMPI_COMM_WORLD_LOCAL_RANK", true},
    {"PMI_RANK", "PMI_SIZE", "MPI_LOCALRANKID", true},
    {"SLURM_PROCID", "SLURM_STEP_NUM_TASKS", "SLURM_LOCALID", true},
});

}  // namespace

std::optional<Launch> launch_of(int pid) {
  std::ifstream file{"/proc/" + (pid == 0 ? "self" : std::to_string(pid)) + "/environ"};
  std::map<std::string, std::optional<int>> numbers;
  for (std::string entry; std::getline(file, entry, '\0');) {
    const std::size_t equals = entry.find('=');
    numbers[entry.substr(0, equals)] = parse<int>(std::string_view{entry}.substr(equals + 1));
  }
  for (const LauncherVariables& names : launchers) {
    const Launch launch{numbers[names.rank].value_or(-1), numbers[names.ranks].value_or(0),
                        numbers[names.local_rank].value_or(-1), names.mpi};
    if (launch.rank >= 0 && launch.rank < launch.ranks && launch.local_rank >= 0) {
      return launch;
    }
  }
  return std::nullopt;
}

std::string host_name() {
  std::array<char, HOST_NAME_MAX + 1> name{};
  gethostname(name.data(), name.size() - 1);
  return name.data();
}

std::string with_rank_and_host(std::string_view name) {
  const std::map<std::string_view, std::string> marks{
      {"%r", std::to_string(launch_of().value_or(Launch{}).rank)},
      {"%h", host_name()},
      {"%%", "%"}};
  std::string text;
  while (!name.empty()) {
    const auto mark = marks.find(name.substr(0, 2));
    text += mark != marks.end() ? std::string_view{mark->second} : name.substr(0, 1);
    name.remove_prefix(mark != marks.end() ? 2 : 1);
  }
  return text;
}

}  // namespace cagtp
