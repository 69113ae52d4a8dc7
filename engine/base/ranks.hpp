#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <type_traits>
#include <vector>

#include "engine/base/errors.hpp"

namespace cagtp {

/// What every rank throws once one has called `Ranks::fail`.
class RankFailure : public Error {
 public:
  /// Of several failures, the first in this order counts.
  enum class Kind : std::uint8_t { device, input, other, stopped };
  RankFailure(Kind of, const std::string& message) : Error{message}, kind{of} {}
  Kind kind;
};

/// The processes that share some work: by default this one alone, for which every call is trivial.
///
/// All ranks make the same collective calls in the same order, from one thread at a time. Each call
/// begins with a meeting, at which a rank may `fail` instead, so that none waits for one that has
/// thrown. A rank that waits there for long sleeps, where MPI would spin.
class Ranks {
 public:
  enum class Join : std::uint8_t { sum, least, most };

  /// A stretch of rows or points.
  struct Part {
    std::size_t first = 0;
    std::size_t count = 0;
  };

  /// Hears of each call as it returns. Times are nanoseconds on the steady clock.
  using Observer = std::function<void(const char* call, std::int64_t started, std::int64_t ended)>;

  /// Loads Open MPI, and makes `world` the `ranks` processes that a launcher has started. Throws
  /// InputError if it is missing or sees another number.
  static void join_world(int ranks);
  static void leave_world();
  static Ranks world();
  static void observe(Observer observer);

  [[nodiscard]] std::size_t rank() const { return rank_; }
  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] bool alone() const { return size_ == 1; }
  [[nodiscard]] bool leads() const { return rank_ == 0; }

  /// A rank's even share of `count` items, which begins at a multiple of `unit`.
  [[nodiscard]] Part part(std::size_t count, std::size_t unit, std::size_t of_rank) const;
  [[nodiscard]] Part part(std::size_t count) const { return part(count, 1, rank_); }

  void barrier() const;
  [[noreturn]] void fail(RankFailure::Kind kind, const std::string& message) const;

  void reduce(std::span<double> values, Join join = Join::sum) const;
  /// Whole numbers are exact up to 2⁵³.
  template <class Number>
  [[nodiscard]] Number reduced(Number number, Join join = Join::sum) const {
    auto value = static_cast<double>(number);
    reduce({&value, 1}, join);
    return static_cast<Number>(value);
  }
  [[nodiscard]] bool any(bool own) const { return reduced(own ? 1 : 0) > 0; }

  /// Gives all ranks what rank 0 has: plain data, or a vector or string of it.
  template <class T>
  void broadcast(T& value) const {
    if constexpr (std::is_trivially_copyable_v<T>) {
      broadcast_bytes(sizeof value, [&](std::size_t /*bytes*/) { return &value; });
    } else {
      broadcast_bytes(std::as_bytes(std::span{value}).size(), sized(value));
    }
  }

  /// Sends `outgoing[r]`, where there is one, to rank r. Returns what arrives, rank after rank.
  template <class T>
  [[nodiscard]] std::vector<T> exchange(const std::vector<std::span<const T>>& outgoing) const {
    std::vector<Bytes> parts(size_);
    for (std::size_t to = 0; to < outgoing.size(); ++to) {
      parts[to] = std::as_bytes(outgoing[to]);
    }
    std::vector<T> incoming;
    exchange_bytes(parts, sized(incoming));
    return incoming;
  }
  /// The values of all ranks, on rank 0 alone.
  template <class T>
  [[nodiscard]] std::vector<T> gather(const std::vector<T>& own) const {
    return exchange<T>({own});
  }
  template <class T>
  [[nodiscard]] std::vector<T> all_gather(const T& own) const {
    return exchange(std::vector(size_, std::span<const T>{&own, 1}));
  }
  /// The text of the lowest rank that has one.
  [[nodiscard]] std::string first_text(const std::string& own) const;

 private:
  using Bytes = std::span<const std::byte>;
  using Storage = std::function<void*(std::size_t bytes)>;

  template <class Values>
  static Storage sized(Values& values) {
    static_assert(std::is_trivially_copyable_v<typename Values::value_type>);
    return [&values](std::size_t bytes) {
      values.resize(bytes / sizeof(typename Values::value_type));
      return values.data();
    };
  }

  void meet(int call, const std::string& failure = {}) const;
  void broadcast_bytes(std::size_t bytes, const Storage& storage) const;
  void exchange_bytes(const std::vector<Bytes>& outgoing, const Storage& storage) const;

  std::size_t rank_ = 0;
  std::size_t size_ = 1;
};

}  // namespace cagtp
