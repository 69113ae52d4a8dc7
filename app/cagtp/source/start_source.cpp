#include "app/cagtp/source/start_source.hpp"

#include <climits>
#include <fstream>
#include <sstream>

#include <fmt/core.h>
#include <unistd.h>

#include "app/cagtp/source/program_cache.hpp"
#include "engine/base/source_files.hpp"
#include "engine/base/temporary_folder.hpp"
#include "engine/trace/protocol/source_link.hpp"

namespace cagtp::app {
namespace {

namespace fs = std::filesystem;

/// Unbuffered, because what follows is for the experiment.
std::string read_input(std::size_t count) {
  std::string bytes(count, '\0');
  for (std::size_t done = 0; done < count;) {
    const ssize_t got = read(STDIN_FILENO, &bytes[done], count - done);
    if (got <= 0) {
      throw InputError{"The experiment's files did not all arrive on standard input."};
    }
    done += static_cast<std::size_t>(got);
  }
  return bytes;
}

/// Returns the name of the first.
fs::path receive_files(const fs::path& folder) {
  constexpr std::size_t longest_line = 64;
  fs::path first;
  for (std::size_t left = 1; left > 0;) {
    std::string line;
    while (!line.ends_with('\n') && line.size() < longest_line) {
      line += read_input(1);
    }
    std::istringstream words{line};
    std::string word;
    std::size_t name_bytes = 0;
    std::size_t data_bytes = 0;
    if (!(words >> word >> left >> name_bytes >> data_bytes) || word != trace::link::source ||
        name_bytes > PATH_MAX || data_bytes > trace::link::max_source_bytes) {
      throw InputError{"Standard input has no @source line, or one that is past its limits."};
    }
    const fs::path name = read_input(name_bytes);
    if (!stays_inside(name) || (first.empty() && !is_experiment_source(name.native()))) {
      throw InputError{fmt::format("'{}' cannot be a file of an experiment.", name.string())};
    }
    fs::create_directories((folder / name).parent_path());
    if (!(std::ofstream{folder / name, std::ios::binary} << read_input(data_bytes) << std::flush)) {
      throw Error{
          fmt::format("{} cannot be stored. Set TMPDIR to a folder with room.", name.string())};
    }
    first = first.empty() ? name : first;
  }
  return first;
}

/// It is built from inside its folder, so that the compiler names its files as their author does.
fs::path program_of_received() {
  const TemporaryFolder folder{"source"};
  const fs::path source = receive_files(folder.path());
  const fs::path before = fs::current_path();
  fs::current_path(folder.path());
  fs::path program = program_of(source, Folder::temporary);
  fs::current_path(before);
  return program;
}

}  // namespace

void start_source(const std::string& source, char** argv) {
  const fs::path program =
      source == "-" ? program_of_received() : program_of(source, Folder::lasting);
  execv(program.c_str(), argv);
  throw Error{fmt::format(
      "{} cannot be started: {}. Set XDG_CACHE_HOME to a folder that may hold programs.",
      program.string(), std::generic_category().message(errno))};
}

}  // namespace cagtp::app
