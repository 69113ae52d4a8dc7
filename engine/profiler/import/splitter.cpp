#include "engine/profiler/import/splitter.hpp"

#include <algorithm>
#include <array>

#include <fmt/core.h>

#include "engine/base/errors.hpp"
#include "engine/base/units.hpp"

namespace cagtp::trace::detail {
namespace {

constexpr std::size_t most_key_bytes = 64;

constexpr auto is_structural = [] {
  std::array<bool, 256> table{};
  for (const char byte : std::string_view{"\"{}[]"}) {
    table[static_cast<unsigned char>(byte)] = true;
  }
  return table;
}();

}  // namespace

void Splitter::feed(std::string_view bytes) {
  const char* const end = bytes.data() + bytes.size();
  const char* object = bytes.data();
  const char* at = in_string_ ? skip_string(object, end) : object;
  while (true) {
    at = std::find_if(at, end, [](unsigned char byte) { return is_structural[byte]; });
    if (at == end) {
      break;
    }
    const char byte = *at++;
    if (byte == '"') {
      if (depth_ == 1 && list_depth_ == 0) {
        key_.clear();
      }
      at = skip_string(at, end);
    } else if (byte == '{' || byte == '[') {
      if (byte == '{' && list_depth_ != 0 && depth_ == list_depth_) {
        in_object_ = true;
        object = at - 1;
      }
      open(byte);
    } else {
      close({object, at});
    }
  }
  if (in_object_) {
    carry({object, end});
  }
}

const char* Splitter::skip_string(const char* at, const char* end) {
  const char* const start = at;
  bool escaped = escaped_;
  for (; at != end && (escaped || *at != '"'); ++at) {
    escaped = !escaped && *at == '\\';
  }
  escaped_ = escaped;
  if (depth_ == 1 && list_depth_ == 0) {
    key_.append(std::string_view{start, at}.substr(0, most_key_bytes - key_.size()));
  }
  in_string_ = at == end;
  return in_string_ ? end : at + 1;
}

void Splitter::open(char bracket) {
  if (++depth_ > most_depth) {
    throw InputError(fmt::format(
        "Its JSON is nested more than {} levels deep. Check that it is a trace.", most_depth));
  }
  if (bracket == '[' && list_depth_ == 0 && depth_ <= 2) {
    list_depth_ = depth_;
    if (depth_ == 1) {
      key_ = events_list;
    }
    found_events_ = found_events_ || key_ == events_list;
  }
}

void Splitter::close(std::string_view object) {
  depth_ = std::max(depth_ - 1, 0);
  if (depth_ < list_depth_) {
    list_depth_ = 0;
  } else if (in_object_ && depth_ == list_depth_) {
    in_object_ = false;
    if (carried_.empty()) {
      take_(key_, object);
    } else {
      carry(object);
      take_(key_, carried_);
      carried_.clear();
    }
  }
}

void Splitter::carry(std::string_view part) {
  if (carried_.size() + part.size() > most_object_bytes) {
    throw InputError(fmt::format(
        "One of its events is longer than the limit of {}. It may lack a quote or a brace.",
        units::bytes(most_object_bytes)));
  }
  carried_ += part;
}

}  // namespace cagtp::trace::detail
