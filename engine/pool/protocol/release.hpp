#pragma once

#include <cstdint>

#include "engine/pool/protocol/queue_state.hpp"

namespace cagtp::detail {

/// Adds one arrival, after a fence. The last learns whether any was spoiled, and sees what the
/// others wrote.
CAGTP_HOST_DEVICE inline bool arrive(Tally& tally, std::uint32_t expected, std::uint8_t& flags) {
  const Tally mine = tally_one + ((flags & Message::spoiled) != 0 ? 1 : 0);
  const Tally total = fetch_add(tally, mine) + mine;
  if (total >> 32U != expected) {
    return false;
  }
  acquire_fence();
  if (static_cast<std::uint32_t>(total) != 0) {
    flags |= Message::spoiled;
  }
  return true;
}

/// Follows the edges of the node that has ended, and makes tokens for the nodes that become ready.
template <class Team>
class Release {
 public:
  CAGTP_HOST_DEVICE Release(const QueueSharedState& shared, Team& team, QueueState& state)
      : shared_{shared}, team_{team}, state_{state} {}

  /// By all threads: one thread per edge, and then one per token.
  CAGTP_HOST_DEVICE void run() {
    const std::uint32_t edges = state_.node.edge_count;
    const std::uint32_t width =
        team_.size() < QueueState::edges_at_once ? team_.size() : QueueState::edges_at_once;
    for (std::uint32_t done = 0; done < edges; done += width) {
      if (team_.rank() < width && done + team_.rank() < edges) {
        follow(done + team_.rank());
      }
      team_.sync();
      const std::uint32_t count = state_.ready_count;
      std::uint32_t dealt = 0;
      do {
        dealt = deal(dealt, count);
        team_.sync();
      } while (dealt < count);
      if (team_.rank() == 0) {
        state_.ready_count = 0;
      }
      if (done + width < edges) {
        team_.sync();
      }
    }
  }

 private:
  /// Deals the tokens of the ready nodes from `first` on to the threads, in one rotation. It stops
  /// after one that fills the pool: mixed with later tokens, some of its first tasks would start
  /// last. Returns where it stopped.
  CAGTP_HOST_DEVICE std::uint32_t deal(std::uint32_t first, std::uint32_t count) {
    std::uint32_t r = first;
    bool fenced = false;
    for (std::uint32_t t = team_.rank(); r < count;) {
      const Edge& edge = state_.ready[r];
      if (t < edge.tokens) {
        offer(edge, state_.ready_flags[r], t, fenced);
        t += team_.size();
      } else {
        t -= edge.tokens;
        ++r;
        if (edge.tokens == shared_.common.workers) {
          break;
        }
      }
    }
    return r;
  }

  CAGTP_HOST_DEVICE void follow(std::uint32_t e) {
    const Round& of = state_.ended.payload.round;
    const Edge edge = e < Node::inline_edges
                          ? state_.node.edges[e]
                          : reinterpret_cast<const Edge*>(
                                of.nodes)[state_.node.more_edges + (e - Node::inline_edges)];
    std::uint8_t flags = state_.ended.flags;
    if (edge.waits > 1) {
      fence();
      if (!arrive(counters_of(of, edge.node).arrived, edge.waits * of.epoch, flags)) {
        return;
      }
    }
    if (edge.tokens == 1) {
      bool fenced = false;
      offer(edge, flags, 0, fenced);
      return;
    }
    const std::uint32_t place = fetch_add(state_.ready_count, 1);
    state_.ready[place] = edge;
    state_.ready_flags[place] = flags;
  }

  /// Keeps token t as this worker's next if it can, and otherwise queues it.
  CAGTP_HOST_DEVICE void offer(const Edge& edge, std::uint8_t flags, std::uint32_t t,
                               bool& fenced) {
    Message token = state_.ended;
    token.node = edge.node;
    token.index = t;
    token.priority = edge.priority;
    token.flags = flags | ((flags & Message::spoiled) != 0 ? Message::skip : 0);
    token.home = 0;
    bool may_keep = t == 0;
    if (shared_.placing != Placing::shared) {
      const auto shift = static_cast<std::uint32_t>(
          shared_.placing == Placing::rotating ? token.payload.round.first_id : 0);
      token.home =
          static_cast<std::uint16_t>(edge.first_home + (shift + edge.turn + t) % edge.homes);
      may_keep = token.home == team_.worker();
    }
    if (may_keep && compare_and_swap(state_.worker.has_current, 0, 1) == 0) {
      state_.worker.current = token;
      state_.continued = 1;
    } else {
      if (!fenced) {
        fence();
        fenced = true;
      }
      TicketQueue<Team>{shared_, team_, state_.worker}.push(token);
    }
  }

  const QueueSharedState& shared_;
  Team& team_;
  QueueState& state_;
};

}  // namespace cagtp::detail
