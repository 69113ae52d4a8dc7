#include "engine/trace/protocol/requests.hpp"

#include <fmt/core.h>

#include "engine/base/errors.hpp"
#include "engine/trace/detail/json.hpp"

namespace cagtp::trace {

std::string encode_request(const Request& request) { return detail::to_json(request) + '\n'; }

Request decode_request(std::string_view line) {
  const auto refuse = [](std::string_view why) {
    return InputError(fmt::format(
        R"(A line is not a request: {}. Send one object per line, like {{"id":1,"verb":"describe"}}.)",
        why));
  };
  if (line.size() > std::size_t{1} << 20) {
    throw refuse("it is longer than the limit of 1 MiB");
  }
  Request request;
  try {
    detail::from_json(line, request);
  } catch (const detail::BadJson& error) {
    throw refuse(error.what());
  }
  return request;
}

}  // namespace cagtp::trace
