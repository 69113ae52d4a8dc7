#pragma once

#include <string>
#include <vector>

/// A stack as text has a line for each frame, from the innermost: "model.py:41 forward". Frames of
/// CUDA and of the frameworks are left out.
namespace cagtp::trace::detail {

inline constexpr std::size_t most_frames = 12;

/// Of the calling thread. Empty unless it runs Python, and sitecustomize.py has seen it start.
std::string python_stack();
bool follows_python();

/// The calling thread's return addresses.
std::vector<void*> native_stack();
/// Slow for addresses that are new, so it is for the threads that flush.
std::string native_stack_text(const std::vector<void*>& addresses);

}  // namespace cagtp::trace::detail
