#pragma once

#include <cstddef>
#include <string>
#include <string_view>

/// What `cagtp serve -` reads before anything else: the files of a user's experiment.
///
///   @source LEFT NAME DATA  NAME and DATA count the bytes that follow the line: a file's relative
///                           path and its text. LEFT more files come after it.
///
/// The first file is the one to build.
namespace cagtp::trace::link {

inline constexpr std::string_view source = "@source";
inline constexpr std::size_t max_source_bytes = std::size_t{64} << 20U;

inline std::string encode_source(std::size_t left, const std::string& name,
                                 const std::string& text) {
  return std::string{source} + ' ' + std::to_string(left) + ' ' + std::to_string(name.size()) +
         ' ' + std::to_string(text.size()) + '\n' + name + text;
}

}  // namespace cagtp::trace::link
