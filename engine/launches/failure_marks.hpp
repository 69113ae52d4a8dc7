#pragma once

#include <cstdint>

#include "engine/pool/protocol/atomics.hpp"

namespace cagtp::detail {

/// Which tasks of one plan have failed or been skipped, and what each waits for. Its arrays follow
/// it in memory, so a copy of the bytes works on either device.
///
/// A *node* is a batch, by its number, or one task, by `batches` plus its position in the round.
struct FailureMarks {
  struct Edge {
    std::uint32_t later;
    std::uint32_t earlier;
  };

  std::uint32_t any;
  std::uint32_t repeats;  // then a failure stops all that has not started
  std::uint32_t batches;
  std::uint32_t edge_count;

  /// Sorted. None begins at a batch without tasks: its own prerequisites stand in for it.
  CAGTP_HOST_DEVICE Edge* edges() { return reinterpret_cast<Edge*>(this + 1); }
  /// By batch, the node of its first task.
  CAGTP_HOST_DEVICE std::uint32_t* first_nodes() {
    return reinterpret_cast<std::uint32_t*>(edges() + edge_count);
  }
  /// By node.
  CAGTP_HOST_DEVICE std::uint8_t* failed() {
    return reinterpret_cast<std::uint8_t*>(first_nodes() + batches);
  }

  CAGTP_HOST_DEVICE void mark(std::uint32_t batch, std::uint32_t index) {
    store(failed()[batch], 1);
    store(failed()[first_nodes()[batch] + index], 1);
    store(any, 1);
  }

  CAGTP_HOST_DEVICE bool is_marked(std::uint32_t batch, std::uint32_t index) {
    return load(failed()[first_nodes()[batch] + index]) != 0;
  }

  /// All that the node waits for must have ended.
  CAGTP_HOST_DEVICE bool waits_for_failure(std::uint32_t node) {
    std::uint32_t at = 0;
    for (std::uint32_t end = edge_count; at < end;) {
      const std::uint32_t middle = at + (end - at) / 2;
      if (edges()[middle].later < node) {
        at = middle + 1;
      } else {
        end = middle;
      }
    }
    for (; at < edge_count && edges()[at].later == node; ++at) {
      if (load(failed()[edges()[at].earlier]) != 0) {
        return true;
      }
    }
    return repeats != 0;
  }

  /// Whether the task is to be skipped, in which case it is marked too. It costs one load until
  /// something has failed.
  CAGTP_HOST_DEVICE bool skips(std::uint32_t batch, std::uint32_t index) {
    if (load(any) == 0 ||
        !(waits_for_failure(batch) || waits_for_failure(first_nodes()[batch] + index))) {
      return false;
    }
    mark(batch, index);
    return true;
  }
};

}  // namespace cagtp::detail
