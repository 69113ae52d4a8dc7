#include "engine/base/mpi.hpp"

#include <array>

#include "engine/base/launcher.hpp"
#include "engine/base/printable.hpp"
#include "engine/base/temporaries.hpp"

namespace cagtp::detail {

void Mpi::end(const char* name, int error) const {
  std::array<char, 512> text{};
  int length = 0;
  library_.find<int(int, char*, int*)>("MPI_Error_string")(error, text.data(), &length);
  say(fmt::format("{} failed on {}: {}. Another rank or the network may have gone.", name,
                  host_name(), text.data()));
  temporaries::exit(1);
}

}  // namespace cagtp::detail
