#include "app/cagtp/source/toolchain.hpp"

#include <algorithm>
#include <cstdlib>
#include <fstream>
#include <iomanip>
#include <map>
#include <regex>
#include <sstream>

#include <fmt/format.h>
#include <link.h>
#include <unistd.h>

#include "engine/base/child_process.hpp"
#include "engine/base/temporary_folder.hpp"
#include "engine/datasets/dataset_files.hpp"
#include "engine/runtime/device.hpp"

namespace cagtp::app {
namespace {

namespace fs = std::filesystem;

std::string variable(const char* name, const std::string& otherwise = {}) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : otherwise;
}

/// Double quotes keep spaces in a word.
void add_words(Words& words, const char* name) {
  std::istringstream text{variable(name)};
  for (std::string word; text >> std::quoted(word);) {
    words.push_back(word);
  }
}

/// The paths of cmake/Harness.cmake, by kind.
std::map<std::string, Words> read_harness() {
  const fs::path programs = fs::read_symlink("/proc/self/exe").parent_path();
  for (const fs::path& folder : {programs, programs / CAGTP_LIBRARIES_FROM_PROGRAMS}) {
    std::map<std::string, Words> paths;
    std::ifstream list{folder / "harness.txt"};
    for (std::string kind, path; list >> kind >> std::ws && std::getline(list, path);) {
      paths[kind].push_back((folder / path).lexically_normal());
    }
    if (paths.contains("archive") && fs::exists(paths["archive"].front())) {
      return paths;
    }
  }
  throw InputError{fmt::format(
      "The harness for your own experiments is not beside {}. Install the whole package, or with "
      "CMake the components library, experiment and programs.",
      programs.string())};
}

/// The harness needs some of those that this program has loaded, so no development package is
/// needed to link it. The compiler brings its own runtime.
Words loaded_libraries() {
  Words paths;
  dl_iterate_phdr(
      [](dl_phdr_info* library, std::size_t /*size*/, void* found) {
        static_cast<Words*>(found)->emplace_back(library->dlpi_name);
        return 0;
      },
      &paths);
  const std::regex own{R"((ld-linux|linux-|lib(c|m|dl|rt|pthread|gcc_s|stdc\+\+)\.so).*|)"};
  std::erase_if(
      paths, [&](const fs::path& path) { return std::regex_match(path.filename().string(), own); });
  return paths;
}

/// Empty if there is none.
fs::path find_program(const std::string& name, const std::string& more_folders = {}) {
  std::istringstream folders{name.find('/') != std::string::npos ? std::string{"."}
                                                                 : variable("PATH") + more_folders};
  for (std::string folder; std::getline(folders, folder, ':');) {
    if (const fs::path path = fs::path{folder} / name;
        access(path.c_str(), X_OK) == 0 && fs::is_regular_file(path)) {
      return fs::absolute(path).lexically_normal();
    }
  }
  return {};
}

/// Why this nvcc cannot be used; empty if it can.
std::string problem_with([[maybe_unused]] const fs::path& nvcc) {
#if defined(CAGTP_CUDA_MAJOR)
  if (nvcc.empty()) {
    return "nvcc was not found. For a GPU, put it on PATH or name it in CUDACXX.";
  }
  const TemporaryFolder folder;
  ChildProcess{{nvcc, "--version"}, {.input = "/dev/null", .output = folder.path() / "text"}}
      .wait();
  std::string text;
  std::getline(std::ifstream{folder.path() / "text"}, text, '\0');
  std::smatch found;
  if (std::regex_search(text, found, std::regex{R"(release (\d{1,3})\.(\d{1,3}))"}) &&
      std::stoi(found[1]) == CAGTP_CUDA_MAJOR && std::stoi(found[2]) >= CAGTP_CUDA_MINOR) {
    return {};
  }
  return fmt::format("{} is not of CUDA {}.{} or a later {}.x, which this cagtp was built with.",
                     nvcc.string(), CAGTP_CUDA_MAJOR, CAGTP_CUDA_MINOR, CAGTP_CUDA_MAJOR);
#else
  return "this cagtp was built without CUDA.";
#endif
}

}  // namespace

Toolchain::Toolchain(const fs::path& source) : linker{find_program(variable("CXX", "g++"))} {
  if (linker.empty()) {
    throw InputError{fmt::format("The compiler {} was not found. Install g++, or name one in CXX.",
                                 variable("CXX", "g++"))};
  }
  auto harness = read_harness();
  const fs::path nvcc =
      find_program(variable("CUDACXX", "nvcc"),
                   fmt::format(":{}/bin:/opt/cuda/bin", variable("CUDA_PATH", "/usr/local/cuda")));
  const bool is_cuda = source.extension() == ".cu";
  cpu_only = is_cuda ? problem_with(nvcc) : "";

  libraries = {"-Wl,--as-needed", "-Wl,--start-group"};
  std::ranges::copy(harness["archive"], std::back_inserter(libraries));
  libraries.emplace_back("-Wl,--end-group");
  if (is_cuda && cpu_only.empty()) {
    for (const Device& gpu : gpus()) {
      identity += gpu.name();
    }
    compile = {nvcc,
               "-ccbin",
               linker,
               "--expt-relaxed-constexpr",
               "--extended-lambda",
               identity.empty() ? "-arch=compute_75" : "-arch=native"};
    for (const char* name : {"lib64", "lib"}) {
      const std::string folder = fs::canonical(nvcc).parent_path().parent_path() / name;
      libraries.insert(libraries.end(), {"-L" + folder, "-Xlinker", "-rpath=" + folder});
    }
    libraries.emplace_back("-lcudart_static");
  } else {
    compile = {linker, "-x", "c++"};
    std::ranges::copy(harness["runtime"], std::back_inserter(libraries));
  }
  compile.insert(compile.end(), {"-std=c++20", "-O3"});
  for (const std::string& folder : harness["include"]) {
    compile.push_back("-I" + folder);
  }
  add_words(compile, "CAGTP_COMPILE_FLAGS");
  add_words(libraries, "CAGTP_LINK_FLAGS");
  std::ranges::copy(loaded_libraries(), std::back_inserter(libraries));
  libraries.insert(libraries.end(), {"-pthread", "-ldl", "-lrt"});

  identity += fmt::format("{}\n{}\n{}{}", fmt::join(compile, "\n"), fmt::join(libraries, "\n"),
                          stamps_of(compile.front()), stamps_of(linker));
  for (const std::string& archive : harness["archive"]) {
    identity += stamps_of(archive);
  }
}

}  // namespace cagtp::app
