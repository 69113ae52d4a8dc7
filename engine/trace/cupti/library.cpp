#include "engine/trace/cupti/library.hpp"

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <string>
#include <system_error>

#include <link.h>

namespace cagtp::trace::detail {
namespace {

using Path = std::filesystem::path;

constexpr int oldest_major = 12;
constexpr int newest_major = 13;

/// Wheels may put a hash into the name, and a toolkit's own file has a year for its version.
bool is_readable_cupti(const std::string& name) {
  const std::size_t suffix = name.find(".so.");
  const long major = suffix == std::string::npos ? 0 : std::strtol(&name[suffix + 4], nullptr, 10);
  return (name.starts_with("libcupti.so") || name.starts_with("libcupti-")) &&
         (major == 0 || major >= 2023 || (major >= oldest_major && major <= newest_major));
}

std::vector<Path> loaded_libraries() {
  std::vector<Path> paths;
  dl_iterate_phdr(
      [](dl_phdr_info* library, std::size_t /*size*/, void* list) {
        static_cast<std::vector<Path>*>(list)->emplace_back(library->dlpi_name);
        return 0;
      },
      &paths);
  return paths;
}

std::vector<Path> toolkit_folders() {
  std::vector<Path> folders;
  std::error_code ignored;
  for (const char* parent : {"/usr/local", "/opt"}) {
    for (const auto& entry : std::filesystem::directory_iterator{parent, ignored}) {
      if (entry.path().filename().string().starts_with("cuda")) {
        folders.push_back(entry.path());
      }
    }
  }
  std::ranges::sort(folders, [](const Path& one, const Path& other) {
    return strverscmp(one.filename().c_str(), other.filename().c_str()) > 0;
  });
  for (const char* variable : {"CONDA_PREFIX", "CUDA_PATH", "CUDA_HOME"}) {
    if (const char* folder = std::getenv(variable); folder != nullptr && *folder != 0) {
      folders.emplace(folders.begin(), folder);
    }
  }
  folders.emplace(folders.begin(), CAGTP_CUPTI_FOLDER);
  return folders;
}

int drivers_major() {
  void* driver = dlopen("libcuda.so.1", RTLD_LAZY);
  void* function = driver != nullptr ? dlsym(driver, "cuDriverGetVersion") : nullptr;
  int version = 0;
  if (function != nullptr) {
    reinterpret_cast<int (*)(int*)>(function)(&version);
  }
  return version / 1000;
}

cagtp::detail::SharedLibrary<> load_cupti() {
  const CuptiSearch search = search_here();
  std::string first_failure;
  for (const Path& path : cupti_candidates(search)) {
    try {
      return {"CUPTI", path};
    } catch (const Error& error) {
      if (first_failure.empty()) {
        first_failure = error.what();
      }
    }
  }
  if (first_failure.empty()) {
    throw Error{fmt::format(
        "The NVIDIA driver supports CUDA {}, but tracing needs {} or later: update the driver.",
        search.driver, oldest_major)};
  }
  throw Error{
      fmt::format("{} Install the CUPTI of CUDA {}, or set CUDA_HOME to a toolkit that has it.",
                  first_failure, search.driver == oldest_major ? "12" : "12 or 13")};
}

}  // namespace

CuptiSearch search_here() { return {loaded_libraries(), toolkit_folders(), drivers_major()}; }

std::vector<Path> cupti_candidates(const CuptiSearch& search) {
  std::vector<Path> folders;
  for (const Path& library : search.loaded) {
    const std::string name = library.filename();
    if (is_readable_cupti(name)) {
      return {library};
    }
    if (name.starts_with("libcudart")) {
      // A toolkit, or pip's folders of one library each.
      const Path above = library.parent_path().parent_path();
      folders.insert(folders.end(), {above, above.parent_path() / "cuda_cupti"});
    }
  }
  folders.insert(folders.end(), search.folders.begin(), search.folders.end());

  // A CUPTI runs on the drivers of its own major version and on later ones.
  std::vector<Path> found;
  for (int major = search.driver == 0 ? newest_major : std::min(search.driver, newest_major);
       major >= oldest_major; --major) {
    const std::string name = fmt::format("libcupti.so.{}", major);
    for (const Path& folder : folders) {
      for (const char* within : {"", "lib64", "lib", "extras/CUPTI/lib64"}) {
        if (std::error_code ignored; exists(folder / within / name, ignored)) {
          found.push_back(folder / within / name);
        }
      }
    }
    found.emplace_back(name);
  }
  return found;
}

const cagtp::detail::SharedLibrary<>& cupti() {
  static const auto& loaded = *new cagtp::detail::SharedLibrary<>{load_cupti()};
  return loaded;
}

}  // namespace cagtp::trace::detail
