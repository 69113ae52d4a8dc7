#pragma once

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <thread>
#include <vector>

namespace cagtp {

/// Calls body(i) for each i below `count`, on this thread and up to `threads` − 1 new ones.
template <class Index>
void in_parallel(int threads, Index count, const auto& body) {
  std::atomic<Index> next{0};
  const auto work = [&] {
    for (Index i = next++; i < count; i = next++) {
      body(i);
    }
  };
  std::vector<std::jthread> helpers;
  for (Index busy = 1; busy < std::min(static_cast<Index>(threads), count); ++busy) {
    helpers.emplace_back(work);
  }
  work();
}

}  // namespace cagtp
