#include "engine/base/temporary_folder.hpp"

#include <cerrno>
#include <cstdlib>
#include <system_error>

#include "engine/base/temporaries.hpp"

namespace cagtp {

TemporaryFolder::TemporaryFolder(const std::string& purpose)
    : path_(temporaries::add([&] {
        std::error_code error;
        std::string name = std::filesystem::temp_directory_path(error) / ("cagtp-" + purpose);
        name += "-XXXXXX";
        if (!error && mkdtemp(name.data()) == nullptr) {
          error.assign(errno, std::generic_category());
        }
        if (error) {
          throw Error{"No temporary folder can be made: " + error.message() +
                      ". Set TMPDIR to a folder with room."};
        }
        return std::filesystem::path{name};
      })) {}

TemporaryFolder::~TemporaryFolder() { temporaries::remove(path_); }

}  // namespace cagtp
