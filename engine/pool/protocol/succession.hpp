#pragma once

#include <cstdint>

#include "engine/pool/protocol/queue_shared_state.hpp"

namespace cagtp::detail {

/// Lets one job follow another without the host.
///
/// The two meet at a word in the earlier one's row. Its lowest bit turns over whenever a job of
/// that row ends, and the follower puts its own row above that. Whichever comes second starts the
/// follower. The host reuses neither row until the follower has ended.
class Succession {
 public:
  /// Message::home of a follower. `parity` is the row's bit while the earlier job has not ended.
  CAGTP_HOST_DEVICE static std::uint16_t link(std::uint32_t row, bool parity) {
    return static_cast<std::uint16_t>(linked | (row << 1U) | (parity ? 1U : 0U));
  }
  CAGTP_HOST_DEVICE static bool is_follower(const Message& message) {
    return (message.home & linked) != 0;
  }

  /// Leaves the follower in its row. True if the earlier job has ended, so that it starts now.
  CAGTP_HOST_DEVICE static bool join(const QueueSharedState& shared, Message& follower) {
    JobRow* jobs = shared.jobs;
    JobRow& earlier = earlier_row(jobs, follower);
    jobs[follower.job].waiting = follower;
    fence();
    if (((fetch_xor(earlier.meeting, mark_of(follower)) ^ follower.home) & 1U) == 0) {
      return false;
    }
    start(shared, earlier, follower);
    return true;
  }

  /// For the host, with the earlier row's word. If a cancelled follower's mark was there before
  /// this was read, it is sure to be passed over.
  static bool still_waits(std::uint16_t link, std::uint32_t meeting) {
    return ((link ^ meeting) & 1U) == 0;
  }

  /// Before the fence that ends a job.
  CAGTP_HOST_DEVICE static void note_outcome(JobRow& row, bool spoiled) {
    store(row.spoiled, spoiled ? 1 : 0);
  }

  /// After that fence. True if a follower was waiting, which starts now.
  CAGTP_HOST_DEVICE static bool end(const QueueSharedState& shared, std::uint32_t row,
                                    Message& follower) {
    JobRow* jobs = shared.jobs;
    const std::uint32_t mark = fetch_xor(jobs[row].meeting, 1) >> 1U;
    if (mark == 0) {
      return false;
    }
    acquire_fence();
    follower = jobs[mark - 1].waiting;
    start(shared, jobs[row], follower);
    return true;
  }

 private:
  static constexpr std::uint32_t linked = 0x8000;

  CAGTP_HOST_DEVICE static JobRow& earlier_row(JobRow* jobs, const Message& follower) {
    return jobs[(follower.home & (linked - 1)) >> 1U];
  }
  CAGTP_HOST_DEVICE static std::uint32_t mark_of(const Message& follower) {
    return (follower.job + 1U) << 1U;
  }

  CAGTP_HOST_DEVICE static void start(const QueueSharedState& shared, JobRow& earlier,
                                      Message& follower) {
    acquire_fence();
    fetch_xor(earlier.meeting, mark_of(follower));
    follower.home = 0;
    if ((load(earlier.spoiled) | load(shared.cancelled[follower.job])) != 0) {
      follower.flags |= Message::skip | Message::spoiled;
    }
  }
};

/// As a job begins: fills its row, for the tasks that it spawns, and clears its plan's flag.
CAGTP_HOST_DEVICE inline void open_job(JobRow* jobs, Message& message, std::uint64_t now) {
  message.flags &= ~Message::opening;
  Round round{};
  if (message.op == Op::token) {
    round = message.payload.round;
  } else {
    round.first_id = message.node;
  }
  round.released = static_cast<std::uint32_t>(now);
  jobs[message.job].round = round;
  if (round.flag != nullptr && (message.flags & Message::skip) == 0) {
    store(*round.flag, 0);
  }
}

}  // namespace cagtp::detail
