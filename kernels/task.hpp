#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "kernels/kept.hpp"
#include "kernels/qualifiers.hpp"
#include "kernels/sums.hpp"

/// What a task is.
///
///     struct Scale {
///       static constexpr auto name = "scale";
///       static constexpr int threads = 128;               // optional; a multiple of 32
///       static constexpr int registers = 128;             // optional; a thread's, in a pool
///       static constexpr int shared_bytes = 0;            // optional
///       static constexpr int kept_bytes = 0;              // optional; see Core::keep
///       static constexpr bool reads_sums = false;         // optional; see Core::total
///       static constexpr bool writes_host_memory = true;  // optional; false ends faster
///       static constexpr bool heeds_failure = true;       // optional; false launches faster
///       float* x; int n;
///       template <class Block> CAGTP_DEVICE void run(Block& block) const;  // one thread block
///       void run_on_cpu(cagtp::Core& core) const;                          // optional
///     };
///
/// A Block has the members of Core. A body marked CAGTP_HOST_DEVICE therefore serves both devices.
///
/// A type may have `Fetched prologue(Block&) const`, which can run before the task's dependencies
/// have ended. Its bodies then take what that returns as a second argument.

namespace cagtp {

inline constexpr std::size_t max_task_bytes = 512;

/// Stands for "no number" in `fail`.
inline constexpr std::int64_t no_value = INT64_MIN;

template <class T>
concept Task =
    std::is_trivially_copyable_v<T> && sizeof(T) <= max_task_bytes && alignof(T) <= 16 && requires {
      { T::name } -> std::convertible_to<const char*>;
    };

template <class T>
inline constexpr int task_threads = 128;
template <class T>
  requires requires { T::threads; }
inline constexpr int task_threads<T> = T::threads;

template <class T>
inline constexpr int task_registers = 128;
template <class T>
  requires requires { T::registers; }
inline constexpr int task_registers<T> = T::registers;

template <class T>
inline constexpr int task_shared_bytes = 0;
template <class T>
  requires requires { T::shared_bytes; }
inline constexpr int task_shared_bytes<T> = T::shared_bytes;

template <class T>
inline constexpr int task_kept_bytes = 0;
template <class T>
  requires requires { T::kept_bytes; }
inline constexpr int task_kept_bytes<T> = T::kept_bytes;

template <class T>
inline constexpr bool task_reads_sums = false;
template <class T>
  requires requires { T::reads_sums; }
inline constexpr bool task_reads_sums<T> = T::reads_sums;

template <class T>
inline constexpr bool task_heeds_failure = true;
template <class T>
  requires requires { T::heeds_failure; }
inline constexpr bool task_heeds_failure<T> = T::heeds_failure;

template <class T>
inline constexpr bool task_writes_host_memory = true;
template <class T>
  requires requires { T::writes_host_memory; }
inline constexpr bool task_writes_host_memory<T> = T::writes_host_memory;

/// Identifies a task type at run time.
struct TaskType {
  const char* name;
  std::uint32_t bytes;
};
template <Task T>
inline TaskType task_type{T::name, sizeof(T)};

namespace detail {

/// What an executor lends a task beyond its scratch memory.
struct Loan {
  KeptArea kept;
  SumsRelay* relay = nullptr;
};

struct CpuBody;

}  // namespace detail

/// What a task sees of the CPU worker that runs it: a block of one thread.
class Core {
 public:
  /// The task's place in its batch.
  [[nodiscard]] CAGTP_HOST_DEVICE std::uint32_t index() const { return index_; }
  /// The worker that runs it.
  [[nodiscard]] CAGTP_HOST_DEVICE int worker() const { return worker_; }
  /// That worker's processor, by its place among the device's.
  [[nodiscard]] CAGTP_HOST_DEVICE int processor() const { return processor_; }
  [[nodiscard]] CAGTP_HOST_DEVICE static constexpr int thread() { return 0; }
  [[nodiscard]] CAGTP_HOST_DEVICE static constexpr int threads() { return 1; }
  CAGTP_HOST_DEVICE static void sync() {}

  /// The task's `shared_bytes` of scratch memory, aligned to 16 and not cleared.
  template <class T>
  [[nodiscard]] CAGTP_HOST_DEVICE T* shared() const {
    return static_cast<T*>(shared_);
  }

  /// By all threads: `count` values, which are copied to the chip unless an earlier round has left
  /// them there. Where there is no room, or the batch does not say `keeps`, they stay in memory.
  template <class T>
  CAGTP_HOST_DEVICE Kept<T> keep(T* memory, std::size_t count) {
    return loan_.kept.keep(*this, memory, count);
  }
  /// Whether a later task can find what this one keeps.
  [[nodiscard]] CAGTP_HOST_DEVICE bool keeps() const { return loan_.kept.stays(); }

  /// By one thread: writes parts[index()].
  CAGTP_HOST_DEVICE void contribute(Sums* parts, const Sums& own) const {
    detail::contribute(loan_.relay, parts, index_, own);
  }
  /// By whole warps: adds up what a batch of `count` tasks has contributed.
  [[nodiscard]] CAGTP_HOST_DEVICE Sums total(const Sums* parts, std::uint32_t count) const {
    return detail::total(loan_.relay, parts, count);
  }

  /// Adds a task, which may start at once and sees what this thread has written or synced with.
  /// Whatever waits for the spawning task waits for the new one too.
  template <Task T>
  CAGTP_HOST_DEVICE void spawn([[maybe_unused]] const T& task) {
#if !defined(__CUDA_ARCH__)
    on_spawn(task_type<T>, &task);
#endif
  }

  /// Marks the task as failed; the body should then return. The first call's reason is kept.
  CAGTP_HOST_DEVICE void fail([[maybe_unused]] const char* reason,
                              [[maybe_unused]] std::int64_t value = no_value) {
#if !defined(__CUDA_ARCH__)
    on_fail(reason, value);
#endif
  }

  Core(const Core&) = delete;
  Core& operator=(const Core&) = delete;

 protected:
  Core(std::uint32_t index, int worker, int processor, void* shared, detail::Loan loan = {})
      : index_{index}, worker_{worker}, processor_{processor}, shared_{shared}, loan_{loan} {}
  ~Core() = default;

 private:
  friend struct detail::CpuBody;

  /// Between the prologue and the body. False if the body is not to run now.
  virtual bool await_dependencies(bool /*after_prologue*/) { return true; }
  virtual void on_spawn(const TaskType& type, const void* task) = 0;
  virtual void on_fail(const char* reason, std::int64_t value) = 0;

  std::uint32_t index_;
  int worker_;
  int processor_;
  void* shared_;
  detail::Loan loan_;
};

}  // namespace cagtp
