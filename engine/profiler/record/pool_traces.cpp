#include "engine/profiler/record/pool_traces.hpp"

#include <array>

#include <fcntl.h>
#include <unistd.h>

namespace cagtp::trace::detail {

bool PoolTraces::follow(Followed& pool, RunWriter& writer) try {
  std::array<char, 65536> bytes;
  bool open = true;
  const off_t end = ::lseek(pool.file.get(), 0, SEEK_END);
  for (ssize_t size = 0; pool.read < end && (size = ::pread(pool.file.get(), bytes.data(),
                                                            bytes.size(), pool.read)) > 0;) {
    pool.read += size;
    pool.decoder.feed({bytes.data(), static_cast<std::size_t>(size)});
    while (std::optional<Event> event = pool.decoder.next()) {
      std::visit(
          [&](auto& held) {
            if constexpr (requires { held.run; }) {
              held.run = pool.run;
            }
          },
          *event);
      if (auto* begin = std::get_if<RunBegin>(&*event)) {
        begin->pass = 0;
      }
      open = open && !std::holds_alternative<RunEnd>(*event);
      writer.send_of_pool(std::move(*event));
    }
  }
  ::fallocate(pool.file.get(), FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, 0, pool.read);
  return open;
} catch (const InputError& error) {
  writer.send_of_pool(Notice{Notice::Level::warning,
                             std::string{"A pool is recorded no further. "} + error.what()});
  return false;
}

void PoolTraces::gather(RunWriter& writer) {
  std::error_code ignored;
  for (const auto& entry : std::filesystem::directory_iterator{folder(), ignored}) {
    if (entry.path().extension() == ".cagtp" && !pools_.contains(entry.path())) {
      pools_.emplace(
          entry.path(),
          Followed{Descriptor{::open(entry.path().c_str(), O_RDWR | O_CLOEXEC)}, ++last_run_});
    }
  }
  for (auto pool = pools_.begin(); pool != pools_.end();) {
    if (follow(pool->second, writer)) {
      ++pool;
    } else {
      std::filesystem::remove(pool->first, ignored);
      pool = pools_.erase(pool);
    }
  }
}

}  // namespace cagtp::trace::detail
