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
      if (const std::uint32_t count = state_.ready_count; count > 0) {
        if (team_.rank() == 0) {
          begin_deal(count);
        }
        team_.sync();
        deal();
        team_.sync();
        if (team_.rank() == 0) {
          state_.ready_count = 0;
        }
      }
      if (done + width < edges) {
        team_.sync();
      }
    }
  }

 private:
  [[nodiscard]] CAGTP_HOST_DEVICE TicketQueue<Team> queue() const {
    return {shared_, team_, state_.worker};
  }
  [[nodiscard]] CAGTP_HOST_DEVICE bool has_one_queue() const {
    return shared_.placing == Placing::shared;
  }

  /// By the leader: takes the tickets for all tokens of the ready nodes at once.
  CAGTP_HOST_DEVICE void begin_deal(std::uint32_t count) {
    std::uint32_t tokens = 0;
    for (std::uint32_t r = 0; r < count; ++r) {
      tokens += state_.ready[r].tokens;
    }
    const std::uint32_t kept =
        has_one_queue() && keep(token_of(state_.ready[0], state_.ready_flags[0], 0)) ? 1 : 0;
    state_.first_dealt = kept;
    state_.end_dealt = tokens;
    state_.first_ticket = has_one_queue() ? queue().take_tickets(0, tokens - kept) - kept : 0;
  }

  /// The threads take those tokens in turn.
  CAGTP_HOST_DEVICE void deal() {
    const std::uint32_t own = state_.first_dealt + team_.rank();
    const std::uint32_t end = state_.end_dealt;
    const std::uint32_t first_ticket = state_.first_ticket;
    bool free = has_one_queue();
    constexpr std::uint32_t lot = 4;
    for (std::uint32_t first = own; first < end && free; first += lot * team_.size()) {
      for (std::uint32_t k = 0; k < lot; ++k) {
        const std::uint32_t n = first + k * team_.size();
        free &= queue().is_free(0, first_ticket + (n < end ? n : first));
      }
    }
    fence();
    for (std::uint32_t n = own, r = 0, before = 0; n < end; n += team_.size()) {
      for (; n - before >= state_.ready[r].tokens; ++r) {
        before += state_.ready[r].tokens;
      }
      const Message token = token_of(state_.ready[r], state_.ready_flags[r], n - before);
      has_one_queue() ? queue().put(token, first_ticket + n, free) : offer(token);
    }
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
      offer(token_of(edge, flags, 0));
      return;
    }
    const std::uint32_t place = fetch_add(state_.ready_count, 1);
    state_.ready[place] = edge;
    state_.ready_flags[place] = flags;
  }

  [[nodiscard]] CAGTP_HOST_DEVICE Message token_of(const Edge& edge, std::uint8_t flags,
                                                   std::uint32_t t) const {
    Message token = state_.ended;
    const bool is_lane = edge.waits == 0;
    token.node = edge.node + (is_lane ? t : 0);
    token.index = is_lane ? 0 : t;
    token.priority = edge.priority;
    token.flags = flags | ((flags & Message::spoiled) != 0 ? Message::skip : 0);
    token.home = 0;
    if (!has_one_queue()) {
      const auto shift = static_cast<std::uint32_t>(
          shared_.placing == Placing::rotating ? token.payload.round.first_id : 0);
      token.home =
          static_cast<std::uint16_t>(edge.first_home + (shift + edge.turn + t) % edge.homes);
    }
    return token;
  }

  /// Makes the token this worker's next, if it can be.
  CAGTP_HOST_DEVICE bool keep(const Message& token) {
    if (token.home != queue().own_home() ||
        compare_and_swap(state_.worker.has_current, 0, 1) != 0) {
      return false;
    }
    state_.worker.current = token;
    state_.continued = 1;
    return true;
  }

  CAGTP_HOST_DEVICE void offer(const Message& token) {
    if (!keep(token)) {
      queue().push(token);
    }
  }

  const QueueSharedState& shared_;
  Team& team_;
  QueueState& state_;
};

}  // namespace cagtp::detail
