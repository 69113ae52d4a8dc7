#pragma once

#include <cstdint>

#include "engine/pool/protocol/atomics.hpp"

namespace cagtp::detail {

/// How one processor's workers agree to leave together.
///
/// One word counts those that are awake. A worker that is ready to go dozes, and once all do, the
/// word is marked as retired. A worker that finds work wakes up first, and leaves the work for the
/// next launch if that came too late.
class Attendance {
 public:
  /// `dozing` is the worker's own.
  CAGTP_HOST_DEVICE Attendance(std::uint32_t& awake, std::uint32_t& dozing)
      : awake_{awake}, dozing_{dozing} {}

  /// Dozes, and says whether the workers have retired. They then see all that the others wrote.
  template <class MayRetire>
  CAGTP_HOST_DEVICE bool doze(MayRetire may_retire) {
    if (dozing_ == 0) {
      dozing_ = 1;
      fence();
      fetch_add(awake_, UINT32_MAX);
    }
    if (load(awake_) == 0 && may_retire()) {
      compare_and_swap(awake_, 0, retired);
    }
    return has_retired(load(awake_));
  }

  /// False if they have retired meanwhile.
  CAGTP_HOST_DEVICE bool wake_up() {
    if (dozing_ == 0) {
      return true;
    }
    dozing_ = 0;
    return !has_retired(fetch_add(awake_, 1));
  }

 private:
  static constexpr std::uint32_t retired = 1U << 31U;

  CAGTP_HOST_DEVICE static bool has_retired(std::uint32_t word) {
    if ((word & retired) != 0) {
      acquire_fence();
    }
    return (word & retired) != 0;
  }

  std::uint32_t& awake_;
  std::uint32_t& dozing_;
};

}  // namespace cagtp::detail
