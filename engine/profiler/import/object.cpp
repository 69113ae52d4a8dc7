#include "engine/profiler/import/object.hpp"

#include <string>

#include <simdjson.h>

namespace cagtp::trace::detail {
namespace {

namespace json = simdjson::ondemand;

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
        members.all.push_back({key, inner.raw_json()});
      }
    } else if (type != json::json_type::array && type != json::json_type::null) {
      std::string_view token = value.raw_json_token();
      while (!token.empty() && token.back() <= ' ') {
        token.remove_suffix(1);
      }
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
