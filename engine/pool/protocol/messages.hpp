#pragma once

#include <cstddef>
#include <cstdint>

#include "engine/pool/protocol/sealed.hpp"

/// What the host and the workers tell each other. Both devices use the same bytes.
namespace cagtp::detail {

/// A descriptor up to this size travels in its message; a larger one stays in a parameter block.
inline constexpr std::uint32_t inline_bytes = 40;

/// Where descriptors lie that do not travel in the message.
struct Remote {
  const std::byte* first;
  std::uint32_t stride;
  std::uint32_t bytes;
};

struct Node;

/// One round of a plan in the device queue.
struct Round {
  const Node* nodes;
  int* flag;
  std::uint64_t first_id;
  std::uint32_t node_count;
  std::uint32_t epoch;  // rounds that this image has run, this one included
  std::uint32_t last_epoch;
  std::uint32_t released;  // the timer's low half when the token was made
};

union Payload {
  std::uint32_t words[inline_bytes / 4];  // a descriptor
  Remote remote;
  struct {
    Remote own;
    Remote next;  // the first descriptor of the lane's next entry, if that is remote too
  } entry;
  Round round;  // of a token
};
static_assert(sizeof(Payload) == inline_bytes);

enum class Op : std::uint8_t {
  // To a worker.
  task,     // one task that the host keeps track of
  spawned,  // a task that another spawned, in the device queue
  token,    // a share of one node of a plan, in the device queue
  wake,     // look at the queues of higher priority
  // To the host.
  spawn,      // a descriptor of `index` bytes, continued in the following messages
  failure,    // a FailureText, continued likewise
  completed,  // a task for a completion queue has ended
  host_step,  // a token that only the host can serve
  finished,   // nothing more will be said about this job
};

struct Message {
  enum Flags : std::uint8_t {
    remote = 1,   // the payload is a Remote
    traced = 2,   // stamp the task's times (slots only)
    claimed = 2,  // the token ends with this task, whose claim has gone to another (tokens only)
    has_children = 2,  // its entry waits for tasks that it has spawned (lanes only)
    skip = 4,          // pass the token on without running anything
    spoiled = 8,       // something failed or was cancelled, so what comes after is skipped
    evicted = 16,      // the device queue had no room: the host keeps this until it has
    resumed = 32,      // not the first task of its token
    opening = 64,      // the token that begins a plan
    in_plan = 128,     // `node` is a node of the job's plan
  };

  Payload payload;
  std::uint32_t node;
  std::uint32_t index;  // in the batch
  std::uint16_t job;    // the slot, or the row of the device queue's job table
  std::uint16_t home;   // which of the device queue's queues, or Succession::link
  std::uint8_t kind;
  Op op;
  std::uint8_t priority;
  std::uint8_t flags;
};
static_assert(sizeof(Message) == 56);

/// One cache line, which a worker fetches in one read.
using Slot = Sealed<Message, 4>;

struct FailureText {
  std::int64_t value;
  char reason[5 * inline_bytes - 8];
};

/// A worker's answer to the message in a slot. Only the first 14 bytes travel.
struct Receipt {
  static constexpr std::uint16_t reported = 0x8000;  // wait for its Op::finished too

  std::uint64_t started;
  std::uint32_t duration_low;
  std::uint16_t duration_high;  // and `reported`
  std::uint16_t unsent = 0;

  [[nodiscard]] std::uint64_t duration() const {
    return duration_low | (std::uint64_t{duration_high & (reported - 1U)} << 32U);
  }
};
using SealedReceipt = Sealed<Receipt, 1>;

/// A traced task has started. Its sequence number is that of the receipt or stamp that will follow.
struct Start {
  std::uint64_t time = 0;  // 0 for none
  std::uint32_t kind = 0;
  std::uint32_t unsent = 0;
};
using SealedStart = Sealed<Start, 1>;

/// One task that the device queue ran, on the device's timer.
struct Stamp {
  std::uint32_t started[2];
  std::uint32_t id[2];
  std::uint32_t duration_low;
  std::uint32_t waited;
  std::uint16_t duration_high;
  std::uint8_t kind;
  std::uint8_t flags;  // TaskRecord's
};
using SealedStamp = Sealed<Stamp, 2>;

}  // namespace cagtp::detail
