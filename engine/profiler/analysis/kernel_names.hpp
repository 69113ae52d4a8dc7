#pragma once

#include <string>

/// Profilers spell the name of one kernel differently.
namespace cagtp::trace::detail {

/// Demangled, and without what the spellings differ in: the return type, the parameters, spaces,
/// anonymous namespaces, and the casts and suffixes of numbers.
std::string normal_kernel_name(const std::string& name);

/// The function's own name, without its namespaces and template arguments.
std::string bare_kernel_name(const std::string& name);

/// What tells a template's instances apart: the function's own name, and those of its arguments
/// that are not found everywhere, each once. "elementwise_kernel<MulFunctor, float>".
std::string telling_name(const std::string& name);

}  // namespace cagtp::trace::detail
