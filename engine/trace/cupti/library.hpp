#pragma once

#include <dlfcn.h>
#include <fmt/core.h>

#include "engine/trace/errors.hpp"

namespace cagtp::trace::detail {

/// Loaded on first use, so that programs start where it is not installed.
class SharedLibrary {
 public:
  /// A copy that the program has brought, as PyTorch does, goes before the one at `path`.
  SharedLibrary(const char* title, const char* name, const char* path)
      : title_(title), handle_(dlopen(name, RTLD_NOW | RTLD_NOLOAD)) {
    for (const char* place : {path, name}) {
      handle_ = handle_ != nullptr ? handle_ : dlopen(place, RTLD_NOW);
    }
    if (handle_ == nullptr) {
      throw Error{fmt::format("{} cannot be loaded: {}.", title, dlerror())};
    }
  }

  template <class Function>
  Function* find(const char* name) const {
    void* symbol = dlsym(handle_, name);
    if (symbol == nullptr) {
      throw Error{fmt::format("{} has no {} in this version.", title_, name)};
    }
    return reinterpret_cast<Function*>(symbol);
  }

 private:
  const char* title_;
  void* handle_;
};

}  // namespace cagtp::trace::detail
