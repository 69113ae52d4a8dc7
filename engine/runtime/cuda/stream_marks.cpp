#include <bit>
#include <map>
#include <mutex>
#include <vector>

#include <pthread.h>

#include "engine/runtime/cuda/api.hpp"
#include "engine/runtime/cuda/driver.hpp"
#include "engine/runtime/gpu.hpp"

namespace cagtp::detail {
namespace {

/// What is kept for one GPU. Nothing here is ever given back to CUDA: a scheduler that releases a
/// mark or gives a signal must not wait for the driver, which may be waiting for that signal.
struct Spares {
  std::mutex mutex;
  std::vector<cudaEvent_t> events;
  std::vector<cudaStream_t> streams;
  std::map<cudaEvent_t, std::weak_ptr<CUstream_st>> waiting_for;
  std::vector<std::uint32_t*> words;
  std::uint32_t* overdue = nullptr;  // waits, in pinned memory
};

std::uint32_t* pinned_words(int ordinal, std::size_t count) {
  return (new Allocation{Allocation::zeroed(pinned_memory(ordinal), count * sizeof(std::uint32_t))})
      ->as<std::uint32_t>();
}

Spares& spares_of(int ordinal) {
  static std::mutex mutex;
  static auto& all = *new std::map<int, Spares>;
  const std::lock_guard lock{mutex};
  Spares& spares = all[ordinal];
  if (spares.overdue == nullptr) {
    spares.overdue = pinned_words(ordinal, 1);
  }
  return spares;
}

/// One of `list`, or else a new one. It returns there when it is released.
template <class T, class Make>
std::shared_ptr<T> borrow(Spares& spares, std::vector<T*>& list, Make make) {
  T* item = nullptr;
  if (const std::lock_guard lock{spares.mutex}; !list.empty()) {
    item = list.back();
    list.pop_back();
  }
  return {item != nullptr ? item : make(), [&spares, &list](T* used) {
            const std::lock_guard lock{spares.mutex};
            list.push_back(used);
          }};
}

class EventMark final : public StreamMark {
 public:
  EventMark(int ordinal, cudaStream_t stream, std::shared_ptr<CUstream_st> helper = {})
      : StreamMark{{ordinal, stream, stream == cudaStreamPerThread ? pthread_self() : 0}},
        helper_{std::move(helper)} {
    Spares& spares = spares_of(ordinal);
    event_ = borrow(spares, spares.events, [] { return make_event().release(); });
    check(cudaEventRecord(event_.get(), stream), "marking a stream (is it one of this GPU's?)");
  }

  [[nodiscard]] bool reached() const override {
    const OnGpu on{std::get<0>(line)};
    return has_ended(cudaEventQuery(event_.get()), "waiting for a stream");
  }

  void delay(cudaStream_t stream) const override {
    check(cudaStreamWaitEvent(stream, event_.get()), "making a stream wait");
  }

 private:
  std::shared_ptr<CUstream_st> helper_;
  std::shared_ptr<CUevent_st> event_;
};

cudaStream_t stream_of(const StreamOrder& order) {
  if (order.stream != nullptr) {
    return order.stream;
  }
  return order.default_stream == DefaultStream::per_thread ? cudaStreamPerThread : cudaStreamLegacy;
}

/// Asking such a stream for its work would end the capture. The legacy stream counts as captured
/// while any blocking stream is.
bool is_captured(cudaStream_t stream) {
  cudaStreamCaptureStatus status{};
  const cudaError_t error = cudaStreamIsCapturing(stream, &status);
  if (error == cudaErrorStreamCaptureImplicit) {
    cudaGetLastError();
    return true;
  }
  check(error, "looking at a stream");
  return status != cudaStreamCaptureStatusNone;
}

bool has_work(cudaStream_t stream) {
  return !is_captured(stream) && !has_ended(cudaStreamQuery(stream), "looking at a stream");
}

/// A launch on a blocking stream waits for the legacy stream too, which a query does not show.
bool would_wait(cudaStream_t stream) {
  if (const bool busy = has_work(stream);
      busy || stream == cudaStreamLegacy || is_captured(stream)) {
    return busy;
  }
  unsigned flags = 0;
  check(cudaStreamGetFlags(stream, &flags), "looking at a stream");
  return (flags & cudaStreamNonBlocking) == 0 && has_work(cudaStreamLegacy);
}

/// Its owner may record the event again or destroy it, so a stream of ours waits for it now.
std::shared_ptr<const StreamMark> mark_event(int ordinal, cudaEvent_t event) {
  if (has_ended(cudaEventQuery(event), "looking at an event")) {
    return nullptr;
  }
  Spares& spares = spares_of(ordinal);
  std::unique_lock lock{spares.mutex};
  std::erase_if(spares.waiting_for, [](const auto& entry) { return entry.second.expired(); });
  auto helper = spares.waiting_for[event].lock();
  lock.unlock();
  if (!helper) {
    helper = borrow(spares, spares.streams, [&] { return make_stream(ordinal).release(); });
    lock.lock();
    spares.waiting_for[event] = helper;
    lock.unlock();
  }
  check(cudaStreamWaitEvent(helper.get(), event), "waiting for an event");
  return std::make_shared<EventMark>(ordinal, helper.get(), helper);
}

}  // namespace

int gpu_for_stream(GpuSet gpus) {
  int ordinal = std::countr_zero(gpus);
  if (gpus == 0) {
    check(cudaGetDevice(&ordinal), "asking for the current GPU");
  }
  return ordinal;
}

std::shared_ptr<const StreamMark> mark_stream(int ordinal, const StreamOrder& order) {
  const OnGpu on{ordinal};
  if (order.kind == StreamOrder::Kind::event) {
    return mark_event(ordinal, order.event);
  }
  cudaStream_t stream = stream_of(order);
  return would_wait(stream) ? std::make_shared<EventMark>(ordinal, stream) : nullptr;
}

Signal request_to_give_way(int ordinal) { return {spares_of(ordinal).overdue, 1}; }

std::shared_ptr<void> ask_to_give_way(int ordinal) {
  std::uint32_t* overdue = spares_of(ordinal).overdue;
  __atomic_fetch_add(overdue, 1, __ATOMIC_SEQ_CST);
  return {overdue, [](std::uint32_t* word) { __atomic_fetch_sub(word, 1, __ATOMIC_SEQ_CST); }};
}

PendingSignal make_signal(int ordinal) {
  Spares& spares = spares_of(ordinal);
  auto word = borrow(spares, spares.words, [&] {
    constexpr std::size_t at_once = 256;
    std::uint32_t* first = pinned_words(ordinal, at_once);
    const std::lock_guard lock{spares.mutex};
    for (std::size_t i = 1; i < at_once; ++i) {
      spares.words.push_back(first + i);
    }
    return first;
  });
  const std::uint32_t value = *word + 1;
  return {{word.get(), value}, {word.get(), [word, value](void*) {
                                  __atomic_store_n(word.get(), value, __ATOMIC_RELEASE);
                                }}};
}

void require_uncaptured(int ordinal, const StreamOrder& stream) {
  const OnGpu on{ordinal};
  if (is_captured(stream_of(stream))) {
    throw InputError{
        "A stream cannot wait for a pool while it is being captured, since a graph cannot hold a "
        "pool's work. Wait before the capture, or after it."};
  }
}

void delay_until(int ordinal, const StreamOrder& stream, Signal signal) {
  const OnGpu on{ordinal};
  static const auto wait_value = CAGTP_DRIVER(cuStreamWaitValue32_v2);
  check_driver(wait_value(stream_of(stream), reinterpret_cast<CUdeviceptr>(signal.word),
                          signal.value, CU_STREAM_WAIT_VALUE_GEQ),
               "making a stream wait for the pool");
}

}  // namespace cagtp::detail
