#include "engine/pool/host/routes.hpp"

#include <numeric>

#include <fmt/format.h>

#include "engine/runtime/errors.hpp"

namespace cagtp::detail {
namespace {

constexpr std::uint32_t max_workers = 16'384;

/// A partition for each kind; two for all kinds if there is but one; one if SMs are too few.
std::vector<Partition> equal_partitions(int sms, const std::vector<std::string>& kinds) {
  const int count = std::max(2, static_cast<int>(kinds.size()));
  if (sms < count) {
    return {{sms}};
  }
  std::vector<Partition> partitions;
  partitions.reserve(static_cast<std::size_t>(count));
  for (int p = 0; p < count; ++p) {
    partitions.push_back(
        {(sms + count - 1 - p) / count, {kinds[static_cast<std::size_t>(p) % kinds.size()]}});
  }
  return partitions;
}

std::vector<Partition> partitions_of(const Processor& processor, const TaskSet& tasks,
                                     const PoolOptions& options) {
  if (options.sms < 0 || options.sms > processor.sms) {
    throw InputError{fmt::format("A pool cannot use {} SMs of {}, which has {}.", options.sms,
                                 processor.id, processor.sms)};
  }
  const int sms = options.sms > 0 ? options.sms : processor.sms;
  if (options.variant != Variant::partitioned) {
    if (!options.partitions.empty()) {
      throw InputError{"Partitions need the variant 'partitioned'."};
    }
    return {{sms}};
  }
  const auto names = tasks.names();
  if (options.partitions.empty()) {
    return equal_partitions(sms, names);
  }
  std::int64_t total = 0;
  for (const auto& partition : options.partitions) {
    if (partition.sms < 1) {
      throw InputError{fmt::format("A partition needs at least one SM, not {}.", partition.sms)};
    }
    total += partition.sms;
    for (const auto& kind : partition.kinds) {
      if (std::ranges::find(names, kind) == names.end()) {
        throw InputError{fmt::format("A partition names the task kind '{}', but the pool has: {}.",
                                     kind, fmt::join(names, ", "))};
      }
    }
  }
  if (total > sms) {
    throw InputError{
        fmt::format("The partitions take {} SMs, but {} has {}.", total, processor.id, sms)};
  }
  return options.partitions;
}

bool serves(const Partition& partition, const std::string& kind) {
  return partition.kinds.empty() ||
         std::ranges::find(partition.kinds, kind) != partition.kinds.end();
}

}  // namespace

Routes::Routes(const Device& device, const TaskSet& tasks, const PoolOptions& options)
    : policy_{options.policy},
      has_lanes_{options.variant == Variant::device_queue && policy_ == Policy::least_loaded &&
                 !device.several() && options.lockstep.value_or(device.has_gpu())},
      by_kind_(tasks.kinds.size()) {
  if (options.workers_per_sm < 1) {
    throw InputError{
        fmt::format("A pool needs at least one worker per SM, not {}.", options.workers_per_sm)};
  }
  const auto names = tasks.names();
  for (const auto& processor : device.processors()) {
    Share share{
        .workers_per_sm = processor.gpu ? static_cast<std::uint32_t>(options.workers_per_sm) : 1,
        .first_worker = workers()};
    std::uint32_t number = 0;
    for (const auto& partition : partitions_of(processor, tasks, options)) {
      const auto sms = static_cast<std::uint32_t>(partition.sms);
      if (workers() + std::uint64_t{sms} * share.workers_per_sm > max_workers) {
        throw InputError{fmt::format("A pool has at most {} workers; {} per SM are too many.",
                                     max_workers, options.workers_per_sm)};
      }
      share.sms += sms;
      for (std::uint32_t w = 0; w < sms * share.workers_per_sm; ++w) {
        if (w % share.workers_per_sm == 0) {
          sm_starts_.push_back(workers());
        }
        for (std::size_t kind = 0; kind < names.size(); ++kind) {
          if (serves(partition, names[kind])) {
            by_kind_[kind].push_back(workers());
          }
        }
        queue_of_.push_back(policy_ == Policy::least_loaded ? number : workers());
      }
      ++number;
    }
    shares_.push_back(share);
  }
  sm_starts_.push_back(workers());
  all_workers_.resize(workers());
  std::iota(all_workers_.begin(), all_workers_.end(), 0U);
  queues_ = std::ranges::max(queue_of_) + 1;
  for (std::size_t kind = 0; kind < names.size(); ++kind) {
    if (by_kind_[kind].empty()) {
      throw InputError{
          fmt::format("No partition runs the task kind '{}'. Add it to one.", names[kind])};
    }
    std::ranges::stable_sort(by_kind_[kind], {}, [&](auto worker) { return queue_of(worker); });
  }
}

void Routes::require(Affinity affinity) const {
  if (affinity.to == Affinity::To::none) {
    return;
  }
  const bool to_sm = affinity.to == Affinity::To::sm;
  const char* what = to_sm ? "SM" : "worker";
  if (policy_ != Policy::affinity) {
    throw InputError{fmt::format("A task names its {}, which needs Policy::affinity.", what)};
  }
  const std::size_t count = to_sm ? sm_starts_.size() - 1 : workers();
  if (affinity.number < 0 || static_cast<std::size_t>(affinity.number) >= count) {
    throw InputError{fmt::format("A task names {} {}, but the pool's are 0 to {}.", what,
                                 affinity.number, count - 1)};
  }
}

std::span<const std::uint32_t> Routes::eligible(std::uint8_t kind, Affinity affinity) const {
  if (affinity.to == Affinity::To::none) {
    return by_kind_[kind];
  }
  // A plan may have been checked before the pool was partitioned anew, hence the remainders.
  const auto number = static_cast<std::size_t>(affinity.number);
  const std::span all{all_workers_};
  if (affinity.to == Affinity::To::worker) {
    return all.subspan(number % workers(), 1);
  }
  const std::size_t sm = number % (sm_starts_.size() - 1);
  return all.subspan(sm_starts_[sm], sm_starts_[sm + 1] - sm_starts_[sm]);
}

}  // namespace cagtp::detail
