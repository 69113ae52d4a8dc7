#include "engine/profiler/import/splitter.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "engine/base/errors.hpp"
#include "engine/base/units.hpp"

namespace cagtp::trace::detail {
namespace {

constexpr std::string_view events_key = R"("traceEvents")";
constexpr std::size_t bytes_looked_back = 256;

bool is_space(char byte) { return byte == ' ' || byte == '\n' || byte == '\r' || byte == '\t'; }

bool may_follow_string(char byte) {
  return byte == ':' || byte == ',' || byte == '}' || byte == ']';
}

bool ends_with_events_key(std::string_view text) {
  return text.substr(0, text.find_last_not_of(" \n\r\t:") + 1).ends_with(events_key);
}

}  // namespace

void Splitter::feed(std::string_view bytes) {
  const char* const end = bytes.data() + bytes.size();
  from_ = bytes.data();
  for (const char* at = from_; at != end;) {
    if (search_ != Search::off) {
      search(*at);
      from_ = ++at;
    } else if (in_string_) {
      at = read_string(at, end);
    } else if (is_space(*at)) {
      at = std::find_if_not(at, end, [](char byte) { return is_space(byte); });
    } else if (last_ == '"' && !may_follow_string(*at) && in_object()) {
      abandon_object(at);
    } else {
      read_token(at++);
    }
  }
  keep_until(end);
}

const char* Splitter::read_string(const char* at, const char* end) {
  bool escaped = escaped_;
  for (; at != end && *at != '\n' && (escaped || *at != '"'); ++at) {
    escaped = !escaped && *at == '\\';
  }
  escaped_ = escaped && at == end;
  in_string_ = at == end;
  if (at != end && *at == '\n') {
    abandon_object(at);
  }
  return at == end ? end : at + 1;
}

void Splitter::read_token(const char* at) {
  if (*at == '"') {
    in_string_ = in_object();
  } else if (*at == '{' || *at == '[') {
    open(at);
  } else if (*at == '}' || *at == ']') {
    close(at);
  }
  last_ = *at;
}

void Splitter::open(const char* at) {
  // Inside an object a value follows a colon, so here the event before lacks its closing brace.
  if (*at == '{' && in_object() && brackets_.back() == '{' && last_ != ':') {
    keep_until(at);
    end_object();
  }
  if (*at == '[' && list_depth_ == 0 && brackets_.size() <= 1) {
    keep_until(at);
    if (brackets_.empty() || ends_with_events_key(object_)) {
      if (!brackets_.empty()) {
        take_(Part::header, object_ + "[]}");
      }
      object_.clear();
      list_depth_ = brackets_.size() + 1;
      found_list_ = true;
    }
  } else if (!in_object()) {
    begin_object(at);
  }
  brackets_ += *at;
  if (brackets_.size() > most_depth) {
    throw InputError(fmt::format(
        "Its JSON is nested more than {} levels deep. Check that it is a trace.", most_depth));
  }
}

void Splitter::close(const char* at) {
  if (!in_object()) {
    if (*at == ']' && list_depth_ != 0) {
      close_list();
      from_ = at + 1;
    }
    return;
  }
  // A brace also closes the lists that were left open. A bracket that closes nothing is passed.
  const std::size_t opened = *at == '}' ? brackets_.rfind('{') : brackets_.size() - 1;
  if (opened == std::string::npos || opened < list_depth_ ||
      (*at == ']' && brackets_.back() != '[')) {
    return;
  }
  if (opened == list_depth_) {
    keep_until(at + 1);
    end_object();
  }
  brackets_.resize(opened);
}

void Splitter::close_list() {
  brackets_.pop_back();
  list_depth_ = 0;
  part_ = Part::header;
  object_ = fmt::format("{{{}:[]", events_key);
}

void Splitter::search(char byte) {
  if (is_space(byte) || (byte == ',' && search_ == Search::brace)) {
    return;
  }
  if (byte == '"' && search_ == Search::next_brace) {
    search_ = Search::off;
    begin_object(from_);
    object_ = "{\"";
    brackets_ += '{';
    in_string_ = true;
    last_ = '"';
  } else if (byte == ']' && search_ == Search::brace && list_depth_ != 0) {
    search_ = Search::off;
    close_list();
    last_ = byte;
  } else if (byte == '{' && search_ == Search::brace) {
    search_ = Search::next_brace;
  } else {
    const bool before_first_event = byte == '[' && list_depth_ == 0;
    search_ = byte == '}' || before_first_event ? Search::brace : Search::nothing;
  }
}

void Splitter::begin_object(const char* at) {
  part_ = list_depth_ != 0 ? Part::event : Part::loose;
  object_.clear();
  from_ = at;
}

void Splitter::keep_until(const char* at) {
  if (in_object()) {
    object_.append(from_, at);
  }
  from_ = at;
  if (object_.size() <= most_object_bytes) {
    return;
  }
  if (part_ == Part::event) {
    throw InputError(fmt::format(
        "One of its events is longer than the limit of {}. It may lack a quote or a brace.",
        units::bytes(most_object_bytes)));
  }
  // What stands beside the events may be of any size. Its end may be the key of their list.
  part_ = Part::header;
  object_.erase(0, object_.size() - bytes_looked_back);
}

void Splitter::end_object() {
  take_(part_, object_);
  object_.clear();
  brackets_.resize(list_depth_);
}

void Splitter::abandon_object(const char* at) {
  keep_until(at);
  // A string that lacks its closing quote may have swallowed the beginning of the next event.
  std::string tail = object_.substr(object_.size() - std::min(object_.size(), bytes_looked_back));
  tail.erase(0, tail.size() < 2 ? 0 : tail.rfind('"', tail.size() - 2) + 1);
  object_.clear();
  end_object();
  last_ = 0;
  search_ = Search::nothing;
  for (const char byte : tail) {
    search_ = byte == ']' ? Search::nothing : search_;
    search(byte);
  }
  from_ = at;
}

}  // namespace cagtp::trace::detail
