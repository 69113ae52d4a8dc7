#pragma once

#include <cstdint>

// What cudaStream_t and cudaEvent_t point to, so that a program needs no CUDA header for this one.
struct CUstream_st;
struct CUevent_st;

namespace cagtp {
namespace detail {

enum class DefaultStream : std::uint8_t { legacy, per_thread };

/// Each of a program's files has its own, which default arguments carry into the library.
#if defined(CUDA_API_PER_THREAD_DEFAULT_STREAM)
static constexpr DefaultStream callers_default_stream = DefaultStream::per_thread;
#else
static constexpr DefaultStream callers_default_stream = DefaultStream::legacy;
#endif

}  // namespace detail

struct NoStream {};

/// Comes after no stream, which saves asking CUDA.
inline constexpr NoStream no_stream;

/// The CUDA work that a submission or a copy comes after: a cudaStream_t, a cudaEvent_t or
/// `no_stream`. If none is named, it is the pool's choice, or else the caller's default stream.
struct StreamOrder {
  enum class Kind : std::uint8_t { unnamed, stream, event, none };

  constexpr StreamOrder(detail::DefaultStream own = detail::callers_default_stream)
      : default_stream{own} {}
  constexpr StreamOrder(CUstream_st* named,
                        detail::DefaultStream own = detail::callers_default_stream)
      : kind{Kind::stream}, default_stream{own}, stream{named} {}
  constexpr StreamOrder(CUevent_st* named) : kind{Kind::event}, event{named} {}
  constexpr StreamOrder(NoStream /*none*/) : kind{Kind::none} {}

  Kind kind = Kind::unnamed;
  detail::DefaultStream default_stream = detail::DefaultStream::legacy;  // for a null `stream`
  CUstream_st* stream = nullptr;
  CUevent_st* event = nullptr;
};

namespace detail {

/// GPUs, with one bit for each ordinal.
using GpuSet = std::uint64_t;

/// Returns once the work that `order` names has ended.
void await_streams(GpuSet gpus, const StreamOrder& order);

}  // namespace detail
}  // namespace cagtp
