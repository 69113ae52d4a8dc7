#pragma once

#include <cstddef>
#include <cstdint>

#include "kernels/linalg/sparse/cg_recurrence.hpp"
#include "kernels/linalg/sparse/rows.hpp"

namespace cagtp::kernels::cg {

/// All that the new u of a row follows from, in one memory sector.
template <class T>
struct alignas(4 * sizeof(T)) Row {
  T r;
  T w;
  T s;
  T inverse_diagonal;

  [[nodiscard]] CAGTP_HOST_DEVICE T u() const { return r * inverse_diagonal; }

  /// With the new r and s, and the old w.
  [[nodiscard]] CAGTP_HOST_DEVICE Row stepped(T alpha, T beta) const {
    const T new_s = w + beta * s;
    return {r - alpha * new_s, w, new_s, inverse_diagonal};
  }
};

/// The part of a row that no other row reads.
template <class T>
struct alignas(2 * sizeof(T)) Own {
  T x;
  T p;
};

/// Followed in memory by each task's sums, for one side and then the other, and by its Scalars.
struct alignas(32) Control {
  Goal goal;
};

CAGTP_HOST_DEVICE inline Sums named(const cagtp::Sums& sums) {
  return {sums.at[0], sums.at[1], sums.at[2]};
}

template <class T>
struct Fetched;

/// One pass over a range of rows; a batch is an iteration.
///
/// A task does not wait for its neighbours' new u: it works that out again from their old rows.
/// It also adds up the last batch's sums, and has its own copy of the scalars. So it needs the sums
/// of all tasks, but the rows of only its neighbours. Rows and sums have two sides, one
/// read and one written, so tasks need no atomics and every mode gives the same bits. Once the
/// solve has ended, a batch changes nothing.
///
/// Arrays share pointers so that the task fits a slot.
template <class T>
struct Iterate {
  static constexpr auto name = "cg-iterate";
  static constexpr bool writes_host_memory = false;
  static constexpr int row_threads = 224;
  static constexpr int threads = row_threads + 32;  // the last warp finds the scalars meanwhile
  static constexpr int registers = 128;
  static constexpr int kept_bytes = 40 * 1024;  // its part of the matrix
  static constexpr bool reads_sums = true;

  struct Shared {
    Scalars scalars;
    alignas(16) Goal goal;
    double sums[3][row_threads / 32];
  };
  static constexpr int shared_bytes = sizeof(Shared);

  const T* values;  // followed by the columns and the row starts
  Row<T>* vectors;  // both sides, followed by Own
  Control* control;
  std::uint32_t rows;
  std::uint32_t entries;
  std::uint32_t rows_a_task;
  std::uint16_t tasks;
  std::uint8_t lanes;
  std::uint8_t side;  // the one that is read

  [[nodiscard]] CAGTP_HOST_DEVICE const std::uint32_t* column_of() const {
    return reinterpret_cast<const std::uint32_t*>(values + entries);
  }
  [[nodiscard]] CAGTP_HOST_DEVICE const std::uint32_t* row_starts() const {
    return column_of() + entries;
  }
  [[nodiscard]] CAGTP_HOST_DEVICE Row<T>* rows_of(int which) const {
    return vectors + static_cast<std::size_t>(which) * rows;
  }
  [[nodiscard]] CAGTP_HOST_DEVICE Own<T>* own() const {
    return reinterpret_cast<Own<T>*>(rows_of(2));
  }
  [[nodiscard]] CAGTP_HOST_DEVICE cagtp::Sums* sums_of(int which) const {
    return reinterpret_cast<cagtp::Sums*>(control + 1) + static_cast<std::size_t>(which) * tasks;
  }
  [[nodiscard]] CAGTP_HOST_DEVICE Scalars* scalars() const {
    return reinterpret_cast<Scalars*>(sums_of(2));
  }

  /// Writes a row whose new w is known, and returns its share of the sums.
  [[nodiscard]] CAGTP_HOST_DEVICE Sums finish_row(std::uint32_t row, const Row<T>& old, Own<T> mine,
                                                  T w, T alpha, T beta) const {
    Row<T> now = old.stepped(alpha, beta);
    now.w = w;
    mine.p = old.u() + beta * mine.p;
    mine.x += alpha * mine.p;
    rows_of(1 - side)[row] = now;
    own()[row] = mine;
    const double r = now.r;
    const double u = now.u();
    return {r * u, w * u, r * r};
  }

  template <class Block>
  CAGTP_DEVICE Fetched<T> prologue(Block& block) const;
  template <class Block>
  CAGTP_DEVICE void run(Block& block, const Fetched<T>& fetched) const;
  void run_on_cpu(Core& core) const;
};

}  // namespace cagtp::kernels::cg

#if defined(__CUDACC__)
#include "kernels/linalg/sparse/cg.cuh"
#endif
