#pragma once

#include <cstdlib>
#include <memory>
#include <string>

#include <cxxabi.h>

namespace cagtp {

/// Any other name comes back as it is.
inline std::string demangled(const std::string& name) {
  const std::unique_ptr<char, void (*)(void*)> text{
      name.starts_with("_Z") ? abi::__cxa_demangle(name.c_str(), nullptr, nullptr, nullptr)
                             : nullptr,
      std::free};
  return text ? text.get() : name;
}

}  // namespace cagtp
