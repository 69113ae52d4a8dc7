#pragma once

#include <cstdint>

#include "engine/pool/protocol/queue_shared_state.hpp"

/// The words through which the lanes of a plan tell each other how far they have come.
namespace cagtp::detail {

/// Counter 0. Its upper half counts the lanes that have ended a round. Where the plan has a flag,
/// the last of them reads that, and then counts once more.
///
/// Its lower half says that no further round follows. That takes one bit for odd rounds and one for
/// even, since a lane can fail in a round that another has yet to begin.
class RoundCounter {
 public:
  CAGTP_HOST_DEVICE RoundCounter(const Round& round, std::uint32_t lanes)
      : round_{round}, period_{lanes + (round.flag != nullptr ? 1 : 0)} {}

  [[nodiscard]] CAGTP_HOST_DEVICE Tally& word() const { return counters_of(round_, 0).arrived; }
  /// What the count must be for the round to begin.
  [[nodiscard]] CAGTP_HOST_DEVICE std::uint32_t needed() const {
    return (round_.epoch - 1) * period_;
  }
  /// In the word, if the round does not take place.
  [[nodiscard]] CAGTP_HOST_DEVICE Tally called_off() const { return stop_after(round_.epoch - 1); }

  /// After a fence.
  CAGTP_HOST_DEVICE void end_round(bool spoiled) const {
    if (spoiled) {
      fetch_or(word(), stop_after(round_.epoch));
    }
    if (round_.flag == nullptr) {
      fetch_add(word(), tally_one);
    } else if (fetch_add(word(), tally_one) >> 32U == round_.epoch * period_ - 2) {
      acquire_fence();
      if (load(*round_.flag) != 0) {
        fetch_or(word(), stop_after(round_.epoch));
      }
      fence();
      fetch_add(word(), tally_one);
    }
  }

  /// By the last lane to leave.
  CAGTP_HOST_DEVICE void clear() const { store(word(), (Tally{round_.epoch} * period_) << 32U); }

 private:
  CAGTP_HOST_DEVICE static Tally stop_after(std::uint32_t epoch) { return 1 + epoch % 2; }

  Round round_;
  std::uint32_t period_;
};

/// A task's contribution to a reduction, which is itself the news that the task has ended. Its
/// sequence number is the epoch.
struct Contribution {
  static constexpr std::uint32_t spoiled = 1U << 31U;

  std::uint32_t words[6];
  std::uint32_t key;  // and `spoiled`
};

struct alignas(32) ContributionCell {
  Sealed<Contribution, 2> sealed;

  CAGTP_HOST_DEVICE static ContributionCell& at(const Round& round, std::uint32_t number) {
    static_assert(sizeof(ContributionCell) == sizeof(NodeCounters));
    return reinterpret_cast<ContributionCell&>(counters_of(round, number));
  }

  CAGTP_HOST_DEVICE static Contribution pack(const Sums& sums, std::uint32_t key) {
    Contribution packed{.key = key};
    for (std::size_t i = 0; i < 3; ++i) {
      const auto bits = __builtin_bit_cast(std::uint64_t, sums.at[i]);
      packed.words[2 * i] = static_cast<std::uint32_t>(bits);
      packed.words[2 * i + 1] = static_cast<std::uint32_t>(bits >> 32U);
    }
    return packed;
  }

  CAGTP_HOST_DEVICE static Sums sums_of(const Contribution& packed) {
    Sums sums{};
    for (std::size_t i = 0; i < 3; ++i) {
      sums.at[i] = __builtin_bit_cast(
          double, packed.words[2 * i] | (std::uint64_t{packed.words[2 * i + 1]} << 32U));
    }
    return sums;
  }
};

/// What tells those that wait for an entry that it has ended.
class Arrival {
 public:
  CAGTP_HOST_DEVICE Arrival(const Round& round, const Stage& stage)
      : round_{round},
        cell_{stage.own_contribution},
        own_{stage.own_counter},
        batch_{stage.batch_counter},
        lanes_{(stage.flags & Stage::last) != 0 ? stage.lanes : 0U} {}

  /// Its sequence number is the epoch plus `offset`.
  CAGTP_HOST_DEVICE void contribute(const SumsRelay& sums, bool spoiled,
                                    std::uint32_t offset = 0) const {
    if (cell_ != 0) {
      const std::uint32_t key = sums.contributed_to | (spoiled ? Contribution::spoiled : 0);
      ContributionCell::at(round_, cell_)
          .sealed.write(ContributionCell::pack(sums.contributed, key), round_.epoch + offset);
    }
  }

  CAGTP_HOST_DEVICE void send(bool spoiled) const {
    if ((own_ | batch_ | lanes_) == 0) {
      return;
    }
    fence();
    const Tally arrival = tally_one + (spoiled ? 1 : 0);
    if (own_ != 0) {
      fetch_add(counters_of(round_, own_).arrived, arrival);
    }
    if (batch_ != 0) {
      fetch_add(counters_of(round_, batch_).arrived, arrival);
    }
    if (lanes_ != 0) {
      RoundCounter{round_, lanes_}.end_round(spoiled);
    }
  }

 private:
  Round round_;
  std::uint32_t cell_;
  std::uint32_t own_;
  std::uint32_t batch_;
  std::uint32_t lanes_;  // 0 unless it ends its lane's round
};

}  // namespace cagtp::detail
