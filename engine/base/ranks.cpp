#include "engine/base/ranks.hpp"

#include <algorithm>
#include <array>
#include <chrono>
#include <cstring>
#include <numeric>
#include <optional>
#include <thread>
#include <utility>

#include "engine/base/divide_up.hpp"
#include "engine/base/launcher.hpp"
#include "engine/base/mpi.hpp"

namespace cagtp {
namespace {

using namespace std::chrono_literals;
using SteadyClock = std::chrono::steady_clock;

/// MPI counts in `int`.
constexpr std::size_t most_bytes_a_call = std::size_t{1} << 30U;

/// After making room for more, the ranks meet again, since one may have lacked the memory.
constexpr std::size_t most_unasked_bytes = std::size_t{1} << 20U;

enum RankCall : std::uint8_t { barrier_call, reduce_call, broadcast_call, exchange_call };

struct World {
  std::optional<detail::Mpi> mpi;
  Ranks ranks;
  Ranks::Observer observer;
};

World& the_world() {
  static World world;
  return world;
}

const detail::Mpi& mpi() {
  const auto& loaded = the_world().mpi;
  return loaded ? *loaded : throw Error{"MPI has not been started."};
}

void observed(const char* call, const std::function<void()>& make) {
  const auto now = [] {
    return std::chrono::nanoseconds{SteadyClock::now().time_since_epoch()}.count();
  };
  const std::int64_t started = now();
  make();
  if (const Ranks::Observer& observer = the_world().observer) {
    observer(call, started, now());
  }
}

/// Sleeping adds at most a sixteenth to a wait.
void await(detail::Mpi::Handle request) {
  const auto began = SteadyClock::now();
  for (int done = 0; mpi().call("MPI_Test", &request, &done, nullptr), done == 0;) {
    if (const auto waited = SteadyClock::now() - began; waited < 1ms) {
      std::this_thread::yield();
    } else {
      std::this_thread::sleep_for(std::min<SteadyClock::duration>(waited / 16, 2ms));
    }
  }
}

int piece_of(std::size_t bytes, std::size_t done) {
  return static_cast<int>(std::min(bytes - std::min(done, bytes), most_bytes_a_call));
}

/// In step s each rank sends to the one s after it.
void send_around(const Ranks& ranks, const std::vector<std::span<const std::byte>>& outgoing,
                 const std::function<void*(std::size_t)>& storage) {
  const std::size_t size = ranks.size();
  std::vector<std::size_t> sent(size);
  std::ranges::transform(outgoing, sent.begin(), [](const auto& part) { return part.size(); });
  std::vector<std::size_t> coming = sent;
  if (!ranks.alone()) {
    constexpr int width = sizeof(std::size_t);
    mpi().call("MPI_Alltoall", sent.data(), width, mpi().byte, coming.data(), width, mpi().byte,
               mpi().world);
  }
  std::vector<std::size_t> places(size + 1);
  std::partial_sum(coming.begin(), coming.end(), places.begin() + 1);
  auto* const incoming = static_cast<std::byte*>(storage(places.back()));
  std::ranges::copy(outgoing[ranks.rank()], incoming + places[ranks.rank()]);
  for (std::size_t step = 1; step < size; ++step) {
    const std::size_t to = (ranks.rank() + step) % size;
    const std::size_t from = (ranks.rank() + size - step) % size;
    for (std::size_t done = 0; done < std::max(sent[to], coming[from]); done += most_bytes_a_call) {
      const int out = piece_of(sent[to], done);
      const int in = piece_of(coming[from], done);
      mpi().call("MPI_Sendrecv", outgoing[to].data() + std::min(done, sent[to]), out, mpi().byte,
                 out > 0 ? static_cast<int>(to) : detail::Mpi::no_rank, 0,
                 incoming + places[from] + std::min(done, coming[from]), in, mpi().byte,
                 in > 0 ? static_cast<int>(from) : detail::Mpi::no_rank, 0, mpi().world, nullptr);
    }
  }
}

/// Each rank's text, on all ranks.
std::vector<std::string> texts_of(const Ranks& ranks, const std::string& own) {
  const std::span ended{own.c_str(), std::strlen(own.c_str()) + 1};
  std::string all;
  send_around(ranks, std::vector(ranks.size(), std::as_bytes(ended)), [&](std::size_t bytes) {
    all.resize(bytes);
    return all.data();
  });
  std::vector<std::string> texts;
  for (std::size_t at = 0; at < all.size(); at += texts.back().size() + 1) {
    texts.emplace_back(&all[at]);
  }
  return texts;
}

}  // namespace

void Ranks::join_world(int ranks) {
  World& world = the_world();
  const detail::Mpi& library = world.mpi.emplace();
  int provided = 0;
  int rank = 0;
  int size = 0;
  library.call("MPI_Init_thread", nullptr, nullptr, detail::Mpi::thread_serialized, &provided);
  library.call("MPI_Comm_set_errhandler", library.world, library.errors_return);
  library.call("MPI_Comm_rank", library.world, &rank);
  library.call("MPI_Comm_size", library.world, &size);
  if (size != ranks) {
    throw InputError{fmt::format(
        "The launcher started {} ranks, but Open MPI sees {}. Use Open MPI's own mpirun, or srun "
        "--mpi=pmix.",
        ranks, size)};
  }
  world.ranks.rank_ = static_cast<std::size_t>(rank);
  world.ranks.size_ = static_cast<std::size_t>(size);
}

void Ranks::leave_world() {
  if (!std::exchange(the_world().ranks, {}).alone()) {
    mpi().call("MPI_Finalize");
  }
}

Ranks Ranks::world() { return the_world().ranks; }

void Ranks::observe(Observer observer) { the_world().observer = std::move(observer); }

Ranks::Part Ranks::part(std::size_t count, std::size_t unit, std::size_t of_rank) const {
  const auto first = [&](std::size_t rank) {
    return std::min(count, divide_up(divide_up(count, unit) * rank, size_) * unit);
  };
  return {first(of_rank), first(of_rank + 1) - first(of_rank)};
}

/// A failure is its kind, then the host, a line end and the message.
void Ranks::meet(int call, const std::string& failure) const {
  std::array flags{failure.empty() ? 0 : 1, call, -call};
  detail::Mpi::Handle request = nullptr;
  mpi().call("MPI_Iallreduce", detail::Mpi::in_place, flags.data(), static_cast<int>(flags.size()),
             mpi().integer, mpi().most, mpi().world, &request);
  await(request);
  if (flags[0] == 0) {
    if (flags[1] != -flags[2]) {
      throw RankFailure{RankFailure::Kind::other,
                        "The ranks are out of step. They must all run the same version of cagtp."};
    }
    return;
  }
  const std::vector<std::string> failures = texts_of(*this, failure);
  const auto first = std::ranges::min_element(
      failures, {}, [](const std::string& text) { return text.empty() ? 'z' : text[0]; });
  const std::size_t line_end = first->find('\n');
  const std::string place = first == failures.begin()
                                ? ""
                                : fmt::format("Rank {} on {}: ", first - failures.begin(),
                                              first->substr(1, line_end - 1));
  throw RankFailure{static_cast<RankFailure::Kind>(first->front() - 'a'),
                    place + first->substr(line_end + 1)};
}

void Ranks::fail(RankFailure::Kind kind, const std::string& message) const {
  if (!alone()) {
    meet(barrier_call,
         fmt::format("{:c}{}\n{}", 'a' + static_cast<int>(kind), host_name(), message));
  }
  throw RankFailure{kind, message};
}

void Ranks::barrier() const {
  if (!alone()) {
    observed("MPI_Iallreduce", [&] { meet(barrier_call); });
  }
}

void Ranks::reduce(std::span<double> values, Join join) const {
  if (alone()) {
    return;
  }
  observed("MPI_Allreduce", [&] {
    meet(reduce_call);
    const std::array operations{mpi().sum, mpi().least, mpi().most};
    mpi().call("MPI_Allreduce", detail::Mpi::in_place, values.data(),
               static_cast<int>(values.size()), mpi().real,
               operations.at(static_cast<std::size_t>(join)), mpi().world);
  });
}

void Ranks::broadcast_bytes(std::size_t bytes, const Storage& storage) const {
  if (alone()) {
    return;
  }
  observed("MPI_Bcast", [&] {
    meet(broadcast_call);
    mpi().call("MPI_Bcast", &bytes, static_cast<int>(sizeof bytes), mpi().byte, 0, mpi().world);
    auto* const data = static_cast<std::byte*>(storage(bytes));
    if (bytes > most_unasked_bytes) {
      meet(broadcast_call);
    }
    for (std::size_t done = 0; done < bytes; done += most_bytes_a_call) {
      mpi().call("MPI_Bcast", data + done, piece_of(bytes, done), mpi().byte, 0, mpi().world);
    }
  });
}

void Ranks::exchange_bytes(const std::vector<Bytes>& outgoing, const Storage& storage) const {
  if (alone()) {
    send_around(*this, outgoing, storage);
    return;
  }
  observed("MPI_Sendrecv", [&] {
    meet(exchange_call);
    send_around(*this, outgoing, [&](std::size_t bytes) {
      void* const data = storage(bytes);
      meet(exchange_call);
      return data;
    });
  });
}

std::string Ranks::first_text(const std::string& own) const {
  if (!any(!own.empty())) {
    return {};
  }
  const std::vector<std::string> texts = texts_of(*this, own);
  return *std::ranges::find_if_not(texts, &std::string::empty);
}

}  // namespace cagtp
