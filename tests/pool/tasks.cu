#include "engine/launches/executors.hpp"
#include "tests/pool/tasks.hpp"

namespace cagtp::test {

TaskSet all_tasks() {
  return for_every_mode<Add, Gate, Sign, Where, Fail, Large, Tree, Countdown, Tile, Bump, Relay,
                        Member, LargeMember>();
}

}  // namespace cagtp::test
