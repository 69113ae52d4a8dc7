#include "engine/profiler/analysis/kernel_names.hpp"

#include <algorithm>
#include <array>
#include <string_view>
#include <vector>

#include <fmt/format.h>

#include "engine/base/demangle.hpp"

namespace cagtp::trace::detail {
namespace {

constexpr std::size_t most_telling_words = 8;
constexpr std::string_view word_letters =
    "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_0123456789";

bool begins_with_number(std::string_view text) { return text.find_first_of("-0123456789") == 0; }

/// A template's name begins with its return type, which may be an instance itself, as in
/// "std::enable_if<(8)>(0), void>::type norm<8>". Within parentheses < and > compare, and so does a
/// < after one.
std::string_view without_return_type(std::string_view name) {
  if (name.starts_with("void ")) {
    return name.substr(name.find(' ') + 1);
  }
  int angles = 0;
  int parentheses = 0;
  for (std::size_t at = name.find('<'); at < name.size(); ++at) {
    parentheses += name[at] == '(' ? 1 : name[at] == ')' ? -1 : 0;
    if (parentheses != 0) {
      continue;
    }
    const bool opens = name[at] == '<' && (at == 0 || name[at - 1] != ')');
    angles += opens ? 1 : name[at] == '>' ? -1 : 0;
    if (name[at] == ' ' && angles <= 0 && name[at - 1] != ',' &&
        name.find('<', at) != std::string_view::npos) {
      return name.substr(at + 1);
    }
  }
  return name;
}

}  // namespace

std::string normal_kernel_name(const std::string& name) {
  const std::string whole = demangled(name);
  std::string_view rest = without_return_type(whole);
  const auto skip = [&](std::string_view prefix) {
    const bool found = rest.starts_with(prefix);
    rest.remove_prefix(found ? prefix.size() : 0);
    return found;
  };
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

std::string telling_name(const std::string& name) {
  static constexpr auto everywhere =
      std::to_array<std::string_view>({"void",
                                       "const",
                                       "unsigned",
                                       "char",
                                       "lambda",
                                       "operator",
                                       "anonymous",
                                       "namespace",
                                       "array",
                                       "tuple",
                                       "gpu_kernel_impl",
                                       "gpu_kernel_impl_nocast",
                                       "TensorIterator",
                                       "TensorIteratorBase",
                                       "TrivialOffsetCalculator",
                                       "OffsetCalculator",
                                       "TensorListMetadata",
                                       "FusedOptimizerTensorListMetadata",
                                       "ReduceOp",
                                       "func_wrapper_t",
                                       "C",
                                       "int",
                                       "bool",
                                       "true",
                                       "false"});
  static constexpr auto common =
      std::to_array<std::string_view>({"float", "double", "long", "Half", "BFloat16",
                                       "BinaryFunctor", "AUnaryFunctor", "BUnaryFunctor"});
  const std::string bare = bare_kernel_name(name);
  std::vector<std::string_view> words;
  std::string_view rest = without_return_type(name);
  rest.remove_prefix(std::min(rest.size(), rest.find('<')));
  for (int depth = 0; !rest.empty() && (depth > 0 || words.empty());) {
    const std::string_view token =
        rest.substr(0, std::max<std::size_t>(rest.find_first_not_of(word_letters), 1));
    rest.remove_prefix(token.size());
    depth += token == "<" ? 1 : token == ">" ? -1 : 0;
    if (word_letters.find(token[0]) != std::string_view::npos && !begins_with_number(token) &&
        !rest.starts_with("::") && std::ranges::count(everywhere, token) == 0 &&
        std::ranges::count(words, token) == 0) {
      words.push_back(token);
    }
    if (words.size() >= most_telling_words || (token == ">" && depth == 0)) {
      break;
    }
  }
  // These are found in many instances, so they go last.
  std::ranges::stable_partition(
      words, [](std::string_view word) { return std::ranges::count(common, word) == 0; });
  return words.empty() ? bare : fmt::format("{}<{}>", bare, fmt::join(words, ", "));
}

std::string bare_kernel_name(const std::string& name) {
  const std::string normal = normal_kernel_name(name);
  const std::string qualified = normal.substr(0, normal.find('<', 1));
  const std::size_t scope = qualified.rfind("::");
  return scope == std::string::npos ? qualified : qualified.substr(scope + 2);
}

}  // namespace cagtp::trace::detail
