#include "engine/launches/launch_kernels.hpp"
#include "engine/pool/pool.hpp"
#include "tests/pool/tasks.hpp"

namespace cagtp::test {
namespace {

template <class... Tasks>
TaskSet with_all_kernels() {
  return with_launch_kernels<Tasks...>(task_set<Tasks...>());
}

}  // namespace

TaskSet all_tasks() {
  return with_all_kernels<Add, Gate, Sign, Where, Fail, Large, Tree, Countdown, Tile, Member>();
}

}  // namespace cagtp::test
