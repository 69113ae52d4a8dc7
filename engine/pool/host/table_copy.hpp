#pragma once

#include <cstdint>
#include <exception>
#include <utility>

#include "engine/pool/protocol/queue_shared_state.hpp"
#include "engine/runtime/memory.hpp"

namespace cagtp::detail {

/// Reads the workers' job table, after all earlier copies, with or without waiting for them.
///
/// The table has one row more than is used. That row's `spoiled` stays 0, and is copied last: it
/// tells the host that the rest has arrived. `pinned` has that size too, and is zeroed.
class TableCopy {
 public:
  TableCopy(Memory& device, JobRow* table, std::uint32_t rows, Allocation pinned)
      : device_{device}, table_{table}, rows_{rows}, copy_{std::move(pinned)} {}
  TableCopy(const TableCopy&) = delete;
  TableCopy& operator=(const TableCopy&) = delete;
  /// The pinned memory must outlast the copy.
  ~TableCopy() {
    try {
      if (!arrived()) {
        device_.copy(&awaited(), &table_[rows_].spoiled, sizeof awaited());
      }
    } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): a fault has ended the copy
    }
  }

  /// Only once the last copy has arrived.
  void request(bool waits) {
    if (device_.host_reaches()) {
      return;
    }
    store(awaited(), 1);
    device_.copy_soon(copy_.as(), table_, rows_ * sizeof(JobRow));
    waits ? device_.copy(&awaited(), &table_[rows_].spoiled, sizeof awaited())
          : device_.copy_soon(&awaited(), &table_[rows_].spoiled, sizeof awaited());
  }

  [[nodiscard]] bool arrived() const { return load(awaited()) == 0; }

  [[nodiscard]] std::uint32_t meeting(std::uint32_t row) const {
    system_acquire_fence();
    return device_.host_reaches() ? fetch_xor(table_[row].meeting, 0)
                                  : copy_.as<JobRow>()[row].meeting;
  }

 private:
  [[nodiscard]] std::uint32_t& awaited() const { return copy_.as<JobRow>()[rows_].spoiled; }

  Memory& device_;
  JobRow* table_;
  std::uint32_t rows_;
  Allocation copy_;
};

}  // namespace cagtp::detail
