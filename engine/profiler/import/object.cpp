#include "engine/profiler/import/object.hpp"

#include <algorithm>
#include <string>

#include <simdjson.h>

namespace cagtp::trace::detail {
namespace {

namespace json = simdjson::ondemand;

constexpr std::string_view json_spaces = " \t\r\n";

std::string_view trimmed(std::string_view text) {
  return text.substr(0, text.find_last_not_of(json_spaces) + 1);
}

/// Programs that print their JSON leave values out, or write NaN and other bare words. Those become
/// null and text.
std::string with_values_mended(std::string_view text) {
  std::string mended;
  bool quoted = false;
  for (std::size_t at = 0; at < text.size(); ++at) {
    mended += text[at];
    if (quoted && text[at] == '\\') {
      mended += text.substr(++at, 1);
    } else if (text[at] == '"') {
      quoted = !quoted;
    } else if (!quoted && text[at] == ':') {
      const std::size_t start = std::min(text.find_first_not_of(json_spaces, at + 1), text.size());
      const std::string_view word =
          trimmed(text.substr(start, text.find_first_of(",}\"{[", start) - start));
      if (word.empty() && start < text.size() && (text[start] == ',' || text[start] == '}')) {
        mended += "null";
      } else if (!word.empty() && word.find_first_of("-0123456789") != 0 && word != "true" &&
                 word != "false" && word != "null") {
        mended.append(1, '"').append(word).append(1, '"');
        at = start + word.size() - 1;
      }
    }
  }
  return mended;
}

/// The members of a member "args" go to `args`, if it is given.
void read(json::object object, Members& members, Members* args) {
  for (json::field field : object) {
    const std::string_view key = field.unescaped_key();
    json::value value = field.value();
    const json::json_type type = value.type();
    if (type == json::json_type::string) {
      members.all.push_back({key, value.get_string(), true});
    } else if (type == json::json_type::object) {
      json::object inner = value.get_object();
      if (args != nullptr && key == "args") {
        read(inner, *args, nullptr);
      } else {
        members.all.push_back({key, trimmed(inner.raw_json())});
      }
    } else if (type == json::json_type::array) {
      json::array list = value.get_array();
      members.all.push_back({key, trimmed(list.raw_json())});
    } else if (type != json::json_type::null) {
      const std::string_view token = trimmed(value.raw_json_token());
      // A data frame saves the id 7 as 7.0.
      members.all.push_back(
          {key, token.substr(0, token.size() - (token.ends_with(".0") ? 2 : 0)), false, token});
    }
  }
}

}  // namespace

struct ObjectParser::State {
  json::parser parser;
  std::string padded;
};

ObjectParser::ObjectParser() : state_(std::make_unique<State>()) {}
ObjectParser::~ObjectParser() = default;

bool ObjectParser::parse(std::string_view json) {
  mended = !parse_exactly(json);
  return !mended || parse_exactly(with_values_mended(json));
}

bool ObjectParser::parse_exactly(std::string_view json) {
  members.all.clear();
  args.all.clear();
  std::string& padded = state_->padded;
  padded.assign(json).append(simdjson::SIMDJSON_PADDING, ' ');
  try {
    json::document document = state_->parser.iterate(padded.data(), json.size(), padded.size());
    read(document.get_object(), members, &args);
    return true;
  } catch (const simdjson::simdjson_error&) {
    return false;
  }
}

}  // namespace cagtp::trace::detail
