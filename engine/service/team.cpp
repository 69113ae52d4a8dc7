#include "engine/service/team.hpp"

#include <array>
#include <thread>

#include <unistd.h>

#include "engine/base/launcher.hpp"
#include "engine/base/printable.hpp"
#include "engine/harness/followers.hpp"

namespace cagtp::service {
namespace {

/// srun gives every task a copy of the input, and holds it back from all when one does not read.
void discard_input() {
  std::thread{[] {
    for (std::array<char, 4096> bytes{}; read(STDIN_FILENO, bytes.data(), bytes.size()) > 0;) {
    }
  }}.detach();
}

}  // namespace

bool launched_with_others() {
  const auto launch = launch_of();
  return launch && launch->mpi && launch->ranks > 1;
}

int lead_or_follow(const Registry& registry, const std::string& arguments,
                   const std::function<int()>& command) {
  if (!launched_with_others()) {
    return command();
  }
  Ranks::join_world(launch_of().value_or(Launch{}).ranks);
  const Ranks ranks = Ranks::world();
  std::string leaders = arguments;
  ranks.broadcast(leaders);
  const bool differ = ranks.any(leaders != arguments);
  if (!ranks.leads()) {
    discard_input();
    followers::follow(registry);
    return 0;
  }
  try {
    if (differ) {
      throw InputError{
          "The ranks were given different arguments, but they share one run. For a separate run on "
          "each, add --alone."};
    }
    if (cpu().sms() == 1 && std::thread::hardware_concurrency() > 1 && no_gpu_reason().empty()) {
      say("Each rank is bound to one core, which slows its pool. Start mpirun with --bind-to none, "
          "or srun with --cpus-per-task=4.");
    }
    const int status = command();
    followers::dismiss();
    return status;
  } catch (...) {
    followers::dismiss();
    throw;
  }
}

}  // namespace cagtp::service
