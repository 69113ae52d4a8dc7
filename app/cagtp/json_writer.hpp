#pragma once

#include <string>
#include <string_view>
#include <utility>

#include <fmt/core.h>
#include <nlohmann/json.hpp>

namespace cagtp::app {

/// Prints a JSON object on one line as it is made. As one value, a list of 200,000 names would
/// take a gigabyte.
class JsonWriter {
 public:
  using Json = nlohmann::ordered_json;

  /// `fill` adds the members.
  void object(const auto& fill) { enclose('{', '}', fill); }

  void members(const Json& object) {
    for (const auto& [key, value] : object.items()) {
      begin_member(key);
      item(value);
    }
  }

  /// `write` gives each of `all` to `item` or to `object`.
  void list(std::string_view key, const auto& all, const auto& write) {
    begin_member(key);
    enclose('[', ']', [&] {
      for (const auto& each : all) {
        write(each);
      }
    });
  }

  void item(const Json& value) {
    fmt::print("{}{}", std::exchange(separator_, ","),
               value.dump(-1, ' ', false, Json::error_handler_t::replace));
  }

 private:
  void begin_member(std::string_view key) {
    item(key);
    separator_ = ":";
  }

  void enclose(char open, char close, const auto& fill) {
    fmt::print("{}{}", std::exchange(separator_, ""), open);
    fill();
    fmt::print("{}", close);
    separator_ = ",";
  }

  std::string_view separator_;
};

}  // namespace cagtp::app
