#include "engine/profiler/analysis/kernel_names.hpp"

#include <algorithm>
#include <cstdlib>
#include <memory>
#include <string_view>

#include <cxxabi.h>

namespace cagtp::trace::detail {
namespace {

constexpr std::string_view word_letters =
    "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_0123456789";

bool begins_with_number(std::string_view text) { return text.find_first_of("-0123456789") == 0; }

std::string demangled(const std::string& name) {
  const std::unique_ptr<char, void (*)(void*)> text{
      name.starts_with("_Z") ? abi::__cxa_demangle(name.c_str(), nullptr, nullptr, nullptr)
                             : nullptr,
      std::free};
  return text ? text.get() : name;
}

}  // namespace

std::string normal_kernel_name(const std::string& name) {
  const std::string whole = demangled(name);
  std::string_view rest = whole;
  const auto skip = [&](std::string_view prefix) {
    const bool found = rest.starts_with(prefix);
    rest.remove_prefix(found ? prefix.size() : 0);
    return found;
  };
  skip("void ");
  std::string normal;
  int depth = 0;
  while (!rest.empty()) {
    if (skip(" ") || skip("(anonymous namespace)::") || skip("<unnamed>::")) {
      continue;
    }
    if (rest[0] == '(' && depth == 0) {
      break;
    }
    std::string_view token =
        rest.substr(0, std::max<std::size_t>(rest.find_first_not_of(word_letters), 1));
    rest.remove_prefix(token.size());
    const std::size_t close = token == "(" ? rest.find_first_of("()") : std::string_view::npos;
    if (close != std::string_view::npos && begins_with_number(rest.substr(close + 1))) {
      rest.remove_prefix(close + 1);
      continue;
    }
    depth += token == "<" ? 1 : token == ">" ? -1 : 0;
    if (begins_with_number(token)) {
      token = token.substr(0, token.find_last_not_of("ul") + 1);
    }
    normal += token == "true" ? "1" : token == "false" ? "0" : token;
  }
  return normal.empty() ? whole : normal;
}

std::string bare_kernel_name(const std::string& name) {
  const std::string normal = normal_kernel_name(name);
  const std::string qualified = normal.substr(0, normal.find('<', 1));
  const std::size_t scope = qualified.rfind("::");
  return scope == std::string::npos ? qualified : qualified.substr(scope + 2);
}

}  // namespace cagtp::trace::detail
