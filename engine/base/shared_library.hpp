#pragma once

#include <filesystem>
#include <string>
#include <utility>

#include <dlfcn.h>
#include <fmt/core.h>

#include "engine/base/errors.hpp"

namespace cagtp::detail {

/// Loaded on first use, so that programs start at once, and also where it is not installed.
/// It stays loaded. Failures throw `Failure`, whose message ends with `remedy`.
template <class Failure = Error>
class SharedLibrary {
 public:
  /// `path` is where the build found it. A copy that the program has brought, as PyTorch does, goes
  /// first, and the system's search for the file's name goes last.
  SharedLibrary(std::string title, const std::filesystem::path& path, std::string remedy = {})
      : title_{std::move(title)},
        remedy_{remedy.empty() ? "" : ' ' + std::move(remedy)},
        handle_{dlopen(path.filename().c_str(), RTLD_LAZY | RTLD_NOLOAD)} {
    for (const std::filesystem::path& place : {path, path.filename()}) {
      handle_ = handle_ != nullptr ? handle_ : dlopen(place.c_str(), RTLD_LAZY);
    }
    if (handle_ == nullptr) {
      throw Failure{fmt::format("{} cannot be loaded: {}.{}", title_, dlerror(), remedy_)};
    }
  }

  /// Null if there is none.
  template <class Function>
  Function* try_find(const char* name) const {
    return reinterpret_cast<Function*>(dlsym(handle_, name));
  }

  template <class Function>
  Function* find(const char* name) const {
    if (auto* function = try_find<Function>(name)) {
      return function;
    }
    throw Failure{fmt::format("This version of {} has no {}. Install a newer one.", title_, name)};
  }

 private:
  std::string title_;
  std::string remedy_;
  void* handle_;
};

}  // namespace cagtp::detail
