#pragma once

#include <cstdint>

#include "engine/pool/protocol/messages.hpp"

/// The memory that one processor's workers share with the host. All of it starts as zeros.
namespace cagtp::detail {

/// In host memory. Each word has a cache line, since one side polls what the other writes.
struct HostWords {
  alignas(128) std::uint32_t reports_read;
  alignas(128) std::uint32_t fed;       // messages that the host has put in the feed
  alignas(128) std::uint32_t admitted;  // and that the workers have taken out
  alignas(128) std::uint32_t stop;      // the launch that is asked to retire
  alignas(128) std::uint32_t started;   // the latest launch whose workers are all there
  std::uint32_t begun;                  // the latest launch of which any is there
  std::uint32_t exited;                 // the latest launch that has ended
  std::uint32_t starved;                // a worker gave up on a host that could not answer
  std::uint64_t began_at;               // of the launch that has ended, on the device's timer
  std::uint64_t exited_at;
};

/// In device memory.
struct DeviceWords {
  alignas(128) std::uint32_t reports_posted;
  std::uint32_t report_limit;        // a copy of reports_read, to spare PCIe
  alignas(128) std::uint64_t inbox;  // the messages admitted, and above them its holder's role
  std::uint32_t inbox_looked;        // the timer's low half
  std::int32_t parked;               // see QueueSharedState
};

struct SharedState {
  HostWords* host;
  DeviceWords* device;
  Ring<Slot> reports;    // in host memory, from all workers
  std::uint32_t* sm_of;  // in host memory, by worker
  std::uint32_t workers;
  std::uint8_t processor;
  bool shares_memory;  // with other processors, so every task counts as writing host memory
};

/// For the slot variants. Worker w has slots and receipts [w × depth, (w + 1) × depth), used in
/// turn.
struct SlotSharedState {
  SharedState common;
  Slot* slots;
  SealedReceipt* receipts;
  SealedStart* starts;
  std::uint32_t* served;  // in device memory: tasks each worker has run, kept between launches
  std::uint32_t depth;    // 1 or 2
};

/// The sequence number of the nth task (from 0) to pass through a worker's slots.
CAGTP_HOST_DEVICE constexpr std::uint32_t slot_sequence(std::uint32_t n, std::uint32_t depth) {
  return (n >> (depth - 1)) + 1;
}

/// After a task: makes what it wrote visible to whoever hears of its end.
CAGTP_HOST_DEVICE inline void publish(const SharedState& shared, bool writes_host_memory) {
  if (writes_host_memory || shared.shares_memory) {
    system_fence();
  } else {
    fence();
  }
}

/// Places in the ring of reports. The host reads in order, so they must be filled soon.
struct ReportTickets {
  std::uint32_t first;
  std::uint32_t limit;  // DeviceWords::report_limit, read in the same trip

  CAGTP_HOST_DEVICE static ReportTickets take(const SharedState& shared, std::uint32_t count) {
    std::uint32_t& posted = shared.device->reports_posted;
    return {count == 1 ? fetch_next(posted) : fetch_add(posted, count),
            load(shared.device->report_limit)};
  }

  /// It waits while the ring is full.
  template <class Team>
  CAGTP_HOST_DEVICE void post(const SharedState& shared, Team& team, const Message& message) {
    if (const std::uint32_t needed = first + 1 - shared.reports.capacity();
        is_past(needed, limit)) {
      const auto began = team.now();
      while (limit = load(shared.host->reports_read), is_past(needed, limit)) {
        team.wait_for_host(began);
      }
      store(shared.device->report_limit, limit);
    }
    shared.reports.write(first++, message);
  }
};

/// Sends the host a message, with `bytes` of data spread over as many as that takes. Any thread may
/// call it; one thread's reports arrive in order.
template <class Team>
CAGTP_OUT_OF_LINE CAGTP_HOST_DEVICE void report(const SharedState& shared, Team& team,
                                                Message message, const void* data = nullptr,
                                                std::uint32_t bytes = 0) {
  const std::uint32_t count = bytes > 0 ? (bytes + inline_bytes - 1) / inline_bytes : 1;
  auto tickets = ReportTickets::take(shared, count);
  for (std::uint32_t i = 0; i < count; ++i) {
    for (std::uint32_t at = 0; at < inline_bytes && i * inline_bytes + at < bytes; ++at) {
      reinterpret_cast<std::byte*>(&message.payload)[at] =
          static_cast<const std::byte*>(data)[i * inline_bytes + at];
    }
    tickets.post(shared, team, message);
  }
  team.tell_host();
}

/// Reports a failure of the task in `message`.
template <class Team>
CAGTP_HOST_DEVICE void report_failure(const SharedState& shared, Team& team, Message message,
                                      const char* reason, std::int64_t value) {
  FailureText text{value, {}};
  for (std::size_t i = 0; i + 1 < sizeof text.reason && reason[i] != 0; ++i) {
    text.reason[i] = reason[i];
  }
  message.op = Op::failure;
  report(shared, team, message, &text, sizeof text);
}

/// Hands the host a task that the one in `parent` spawned.
template <class Team>
CAGTP_HOST_DEVICE void report_spawn(const SharedState& shared, Team& team, Message parent,
                                    std::uint8_t kind, const void* task, std::uint32_t bytes) {
  parent.op = Op::spawn;
  parent.kind = kind;
  parent.index = bytes;
  report(shared, team, parent, task, bytes);
}

}  // namespace cagtp::detail
