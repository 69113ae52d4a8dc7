#include "tests/fuzz/parsers.hpp"

#include <algorithm>
#include <iterator>
#include <map>
#include <stdexcept>

#include <sys/mman.h>
#include <unistd.h>

#include "engine/base/temporary_folder.hpp"

namespace cagtp::test {

void require(bool holds, const char* promise) {
  if (!holds) {
    throw std::logic_error(std::string{"It is not so that "} + promise);
  }
}

std::filesystem::path as_file(const char* name, std::string_view bytes) {
  static const cagtp::TemporaryFolder folder{"fuzz"};
  static std::map<std::string, int> files;
  const auto [file, fresh] = files.try_emplace(name);
  if (fresh) {
    file->second = memfd_create(name, MFD_CLOEXEC);
    std::filesystem::create_symlink("/proc/self/fd/" + std::to_string(file->second),
                                    folder.path() / name);
  }
  require(pwrite(file->second, bytes.data(), bytes.size(), 0) == std::ssize(bytes) &&
              ftruncate(file->second, std::ssize(bytes)) == 0,
          "the file is written");
  return folder.path() / name;
}

const std::vector<Parser>& parsers() {
  static const std::vector<Parser> all = [] {
    std::vector<Parser> both = data_parsers();
    std::ranges::move(trace_parsers(), std::back_inserter(both));
    return both;
  }();
  return all;
}

}  // namespace cagtp::test
