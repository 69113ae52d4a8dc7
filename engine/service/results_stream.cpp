#include "engine/service/results_stream.hpp"

#include <fcntl.h>
#include <unistd.h>

namespace cagtp::service {
namespace {

std::FILE* reserved_stream = nullptr;

}  // namespace

std::FILE* results_stream() { return reserved_stream != nullptr ? reserved_stream : stdout; }

void reserve_standard_output() {
  reserved_stream = fdopen(fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0), "w");
  dup2(STDERR_FILENO, STDOUT_FILENO);
}

}  // namespace cagtp::service
