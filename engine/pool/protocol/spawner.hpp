#pragma once

#include <cstdint>

#include "engine/pool/protocol/queue_task.hpp"

namespace cagtp::detail {

/// Finds a place for the tasks that the one in hand spawns: with this worker, in the queue, or with
/// the host.
template <class Team>
class Spawner {
 public:
  CAGTP_HOST_DEVICE Spawner(const QueueSharedState& shared, Team& team, QueueState& state)
      : shared_{shared}, team_{team}, state_{state}, task_{shared, team, state} {}
  CAGTP_HOST_DEVICE explicit Spawner(Team& team)
      : Spawner{team.queue_shared(), team, team.queue_state()} {}

  /// By any thread of the running task.
  ///
  /// Outside a batch, the worker holds children back as the task's *heirs*, which spares them the
  /// queue. While many workers may be idle, it holds only the second: the parent may have much
  /// left to do, or many more to spawn.
  template <std::uint32_t MostBytes>
  CAGTP_HOST_DEVICE void spawn(std::uint8_t kind, const Padded<MostBytes>& task,
                               std::uint32_t bytes) {
    const Child child{task_.stamper().active() ? static_cast<std::uint32_t>(team_.now()) : 0, bytes,
                      kind};
    const bool is_second = fetch_add(state_.spawned, 1) == 1;
    const bool may_hold = (is_second || load(state_.demand) != Demand::great) &&
                          !task_.is_token() && shared_.placing == Placing::shared;
    const std::uint32_t place = may_hold ? fetch_add(state_.heir_count, 1) : UINT32_MAX;
    if (place < ChildStore::most_heirs) {
      Child& own = heir(place);
      own = child;
      copy_chunks(ChildStore::descriptor_of(own), task.chunks, bytes);
    } else {
      const Padded<MostBytes> copy = task;  // so that only this branch needs it in memory
      send(team_, child, copy.chunks);
    }
  }

  /// Makes a child of the current task a share of its own, in the queue. What finds no room on the
  /// device goes to the host.
  CAGTP_OUT_OF_LINE CAGTP_HOST_DEVICE static void send(Team& team, Child child, const Chunk* task) {
    Spawner self{team};
    const QueueSharedState& shared = self.shared_;
    Remote block{};
    if (child.bytes > inline_bytes) {
      const std::uint32_t seed = fetch_add(self.state_.blocks_sought, 1) * shared.common.workers;
      block = shared.children.keep(seed + team.worker(), task, child.bytes);
    }
    Message message = self.share_for_child();
    child.put_into(message);
    __builtin_memcpy(&message.payload, task, inline_bytes);
    if (block.first != nullptr) {
      message.payload.remote = block;
      message.flags |= Message::remote;
    } else if (child.bytes > inline_bytes) {
      publish(shared.common, shared.writes_host_memory);
      report_spawn(shared.common, team, message, message.kind, task, child.bytes);
      return;
    }
    // A full queue makes room for one entry at a time, so a crowd would wait there for long.
    TicketQueue<Team> queue = self.task_.queue();
    if (load(self.state_.demand) == Demand::glut &&
        queue.length(message.home) > queue.capacity() / 4 * 3) {
      queue.hand_to_host(message);
    } else {
      self.task_.note_demand(queue.push(message));
    }
  }

  /// The oldest has place 0.
  [[nodiscard]] CAGTP_HOST_DEVICE Child& heir(std::uint32_t place) const {
    return shared_.children.heir(team_.worker(), state_.first_heir + place);
  }

 private:
  using Demand = QueueState::Demand;

  /// Counts one more share in the current node or job, and addresses a message for it.
  CAGTP_HOST_DEVICE Message share_for_child() {
    Message message = task_.current();
    fetch_add(task_.ended_tally(), -tally_one);
    if (task_.is_token()) {
      // Every spawner of this round writes the same.
      Round& job_round = shared_.jobs[message.job].round;
      store(job_round.epoch, task_.round().epoch);
      store(job_round.first_id, task_.round().first_id);
    }
    message.flags &= Message::in_plan;
    message.home = static_cast<std::uint16_t>(
        shared_.placing == Placing::rotating
            ? (team_.worker() + 1 + fetch_add(state_.worker.spawns, 1)) % shared_.common.workers
            : task_.queue().own_home());
    return message;
  }

  const QueueSharedState& shared_;
  Team& team_;
  QueueState& state_;
  QueueTask<Team> task_;
};

}  // namespace cagtp::detail
