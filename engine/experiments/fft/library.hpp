#pragma once

#include <complex>
#include <cstddef>
#include <functional>
#include <vector>

#include "engine/runtime/device.hpp"

namespace cagtp::experiments::fourier {

using Value = std::complex<float>;

/// Signals of one length, side by side. Neither number is 0.
struct Group {
  std::size_t first;
  std::size_t length;
  std::size_t count;
};

/// Eigen's transforms in double precision, rounded.
std::vector<Value> reference_of(const std::vector<Value>& signals,
                                const std::vector<Group>& groups);

/// The call transforms all groups, and returns when that has ended.
using LibraryCall = std::function<void()>;
LibraryCall cpu_library(const Device& device, const std::vector<Group>& groups, const Value* in,
                        Value* out);
/// cuFFT, with one batched plan per group, each in a stream of its own.
LibraryCall gpu_library(const Device& device, const std::vector<Group>& groups, Value* in,
                        Value* out);

}  // namespace cagtp::experiments::fourier
