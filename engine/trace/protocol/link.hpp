#pragma once

#include <cstddef>
#include <string>
#include <string_view>

/// What a client on another machine sends `cagtp serve` between its requests.
///
///   @alive SECONDS          The server ends if nothing more arrives for that long.
///   @file FOLDER NAME DATA  NAME and DATA count the bytes that follow the line: a file's name, and
///                           a piece to append to it. FOLDER is a number that the client chooses.
///
/// A path in a request may then be sent:FOLDER/NAME. The files go when the server ends.
/// The path of a `save` may be fetch:NAME, which sends the files to the client.
namespace cagtp::trace::link {

inline constexpr std::string_view alive = "@alive";
inline constexpr std::string_view file = "@file";
inline constexpr std::string_view sent = "sent:";
inline constexpr std::string_view fetch = "fetch:";

inline constexpr std::size_t max_name_bytes = 255;
inline constexpr std::size_t max_piece_bytes = std::size_t{1} << 20U;

/// Whether it names a file in a folder, and no other place.
inline bool is_plain_name(std::string_view name) {
  return !name.empty() && name != "." && name != ".." &&
         name.find_first_of(std::string_view{"/\0", 2}) == std::string_view::npos;
}

/// A frame of no type whose last byte is a newline. srun passes output on line by line, so the
/// server sends a remote client one after each event.
std::string line_end();

}  // namespace cagtp::trace::link
