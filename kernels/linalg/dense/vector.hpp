#pragma once

/// For CPU bodies: a function is compiled for each kind of CPU, and chosen when the program starts.
/// That choice comes before ThreadSanitizer has started, which would crash.
#if defined(__x86_64__) && !defined(__SANITIZE_THREAD__)
#define CAGTP_FOR_EACH_CPU [[gnu::target_clones("fma", "default")]]
#else
#define CAGTP_FOR_EACH_CPU
#endif

namespace cagtp::kernels::dense {

template <class T>
struct VectorOf {
  using Type [[gnu::vector_size(32)]] = T;
};
template <class T>
using Vector = typename VectorOf<T>::Type;

template <class T>
inline constexpr int vector_size = 32 / static_cast<int>(sizeof(T));

}  // namespace cagtp::kernels::dense
