#pragma once

#include <cstdint>
#include <vector>

#include "engine/runtime/task_set.hpp"

namespace cagtp::detail {

/// Tells a spawned type from the others of its set, on the device.
template <class T>
inline constexpr std::uint32_t spawn_key = [] {
  auto key = static_cast<std::uint32_t>(sizeof(T));
  for (const char* letter = T::name; *letter != 0; ++letter) {
    key = (key ^ static_cast<unsigned char>(*letter)) * 16'777'619U;
  }
  return key;
}();

/// What the GPU body of a task type may do. It is filled in before `main`; see cuda/body_notes.cuh.
struct BodyTraits {
  struct Child {
    const TaskType* type;
    std::uint32_t key;
    LaunchKernels kernels;  // each runs a generation of them
  };
  bool fails = false;
  std::vector<Child> children;
};

const BodyTraits& body_traits(const TaskType& type);

/// Both return true, to initialise a variable.
bool note_failing(const TaskType& type);
bool note_spawning(const TaskType& parent, BodyTraits::Child child);

}  // namespace cagtp::detail
