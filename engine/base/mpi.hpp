#pragma once

#include <cstdint>

#include "engine/base/shared_library.hpp"

namespace cagtp::detail {

/// Open MPI 3 to 5, which share one binary interface. Its handles are the addresses of its own
/// objects, so no header is needed, and a build does not depend on what its machine had.
class Mpi {
 public:
  using Handle = void*;
  static constexpr int thread_serialized = 2;
  static constexpr int no_rank = -2;
  static constexpr std::intptr_t in_place = 1;

  /// Throws InputError if it is not installed.
  Mpi() = default;

  /// After an error the ranks cannot agree on anything, so it ends the process, with its cause.
  template <class... Arguments>
  void call(const char* name, Arguments... arguments) const {
    if (const int error = library_.find<int(Arguments...)>(name)(arguments...); error != 0) {
      end(name, error);
    }
  }

 private:
  [[noreturn]] void end(const char* name, int error) const;
  [[nodiscard]] Handle object(const char* name) const { return library_.find<void>(name); }

  SharedLibrary<InputError> library_{
      "Open MPI", "libmpi.so.40",
      "Work across ranks needs it on every machine; on Debian, install openmpi-bin."};

 public:
  Handle world = object("ompi_mpi_comm_world");
  Handle errors_return = object("ompi_mpi_errors_return");
  Handle byte = object("ompi_mpi_byte");
  Handle integer = object("ompi_mpi_int");
  Handle real = object("ompi_mpi_double");
  Handle sum = object("ompi_mpi_op_sum");
  Handle least = object("ompi_mpi_op_min");
  Handle most = object("ompi_mpi_op_max");
};

}  // namespace cagtp::detail
