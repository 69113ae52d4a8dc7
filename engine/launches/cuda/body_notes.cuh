#pragma once

#include <type_traits>

#include "engine/launches/body_traits.hpp"

/// Tells the host which GPU bodies call `spawn` or `fail`, so that only their launches pay for it.
///
/// The host compiler never sees a __device__ function. But nvcc gives every __device__ variable a
/// shadow on the host, so a variable that such a function names has its type instantiated there,
/// and with it a static member whose initialiser runs before `main`.
namespace cagtp::detail {

template <class T>
struct Generation;  // has the kernels

template <class T>
struct Fails {
  static inline const bool noted = note_failing(task_type<T>);
  using Instantiated = std::integral_constant<const bool*, &noted>;
  char unused;
};

template <class Parent, class Child>
struct Spawns {
  static inline const bool noted = note_spawning(
      task_type<Parent>, {&task_type<Child>, spawn_key<Child>, Generation<Child>::kernels()});
  using Instantiated = std::integral_constant<const bool*, &noted>;
  char unused;
};

template <class Note>
__device__ Note body_note;

template <class Note>
__device__ void tell_host() {
  asm volatile("" ::"l"(&body_note<Note>));
}

}  // namespace cagtp::detail
