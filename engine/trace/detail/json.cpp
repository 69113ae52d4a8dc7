#include "engine/trace/detail/json.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "engine/trace/detail/schema.hpp"

namespace cagtp::trace::detail {
namespace {

using Json = nlohmann::json;

/// These travel in binary, after the JSON.
template <class T>
concept Bulk = Is<T, std::vector<TaskRecord>> || Is<T, std::vector<Span>> ||
               Is<T, std::vector<WorkerLoad>> || Is<T, std::vector<std::uint8_t>> ||
               Is<T, std::vector<std::uint32_t>> || Is<T, std::vector<Link>>;

template <class T>
concept Map = requires { typename T::mapped_type; };

template <class T>
concept List = Is<T, std::vector<typename T::value_type>>;

/// Removes the first name from "a, b, c".
std::string take_name(std::string_view& names) {
  const std::size_t end = std::min(names.find(','), names.size());
  std::string name(names.substr(0, end));
  names.remove_prefix(std::min(names.find_first_not_of(", ", end), names.size()));
  return name;
}

void for_each_field(auto& object, const auto& visit) {
  with_fields(object, [&](std::string_view names, auto&... fields) {
    (visit(take_name(names), fields), ...);
  });
}

std::string dump(const Json& json) {
  return json.dump(-1, ' ', false, Json::error_handler_t::replace);
}

/// JSON has no NaN or infinity, so they are written as strings.
Json write_real(double value) {
  if (std::isfinite(value)) {
    return value;
  }
  return std::isnan(value) ? "nan" : value > 0 ? "inf" : "-inf";
}

/// The key gives the value's type, since the text "nan" is not the number.
Json write(const Argument& argument) {
  Json object{{"name", argument.name}};
  if (const auto* integer = std::get_if<std::int64_t>(&argument.value)) {
    object["integer"] = *integer;
  } else if (const auto* real = std::get_if<double>(&argument.value)) {
    object["real"] = write_real(*real);
  } else {
    object["text"] = std::get<std::string>(argument.value);
  }
  return object;
}

template <class T>
Json write(const T& value) {
  if constexpr (std::is_enum_v<T>) {
    return names_of(value).at(static_cast<std::size_t>(value));
  } else if constexpr (std::floating_point<T>) {
    return write_real(value);
  } else if constexpr (std::integral<T> || Is<T, std::string>) {
    return value;
  } else if constexpr (List<T>) {
    Json list = Json::array();
    for (const auto& item : value) {
      list.push_back(write(item));
    }
    return list;
  } else if constexpr (Map<T>) {
    Json object = Json::object();
    for (const auto& [key, item] : value) {
      object[fmt::to_string(key)] = write(item);
    }
    return object;
  } else {
    Json object = Json::object();
    for_each_field(value, [&]<class Field>(const std::string& name, const Field& field) {
      if constexpr (!Bulk<Field>) {
        object[name] = write(field);
      }
    });
    return object;
  }
}

[[noreturn]] void mismatch(std::string_view name, std::string_view wanted) {
  throw BadJson(fmt::format("\"{}\" is not {}", name, wanted));
}

void expect(bool holds, std::string_view name, std::string_view wanted) {
  if (!holds) {
    mismatch(name, wanted);
  }
}

double read_real(const Json& json, std::string_view name) {
  if (json.is_number()) {
    return json.get<double>();
  }
  using Limits = std::numeric_limits<double>;
  for (const double odd : {Limits::quiet_NaN(), Limits::infinity(), -Limits::infinity()}) {
    if (json == write_real(odd)) {
      return odd;
    }
  }
  mismatch(name, "a number");
}

template <std::integral T>
T read_integer(const Json& json, std::string_view name) {
  if (json.is_number_unsigned()
          ? std::in_range<T>(json.get<std::uint64_t>())
          : json.is_number_integer() && std::in_range<T>(json.get<std::int64_t>())) {
    return json.get<T>();
  }
  mismatch(name, fmt::format("a whole number from {} to {}", std::numeric_limits<T>::min(),
                             std::numeric_limits<T>::max()));
}

template <class T>
void read(const Json& json, std::string_view name, T& value) {
  if constexpr (std::is_enum_v<T>) {
    const auto names = names_of(value);
    const auto found = std::find(names.begin(), names.end(), json);
    if (found == names.end()) {
      if constexpr (requires { stand_in(value); }) {
        value = stand_in(value);
      } else {
        throw UnknownValue(fmt::format("\"{}\" is not one of {}", name, fmt::join(names, ", ")));
      }
    } else {
      value = static_cast<T>(found - names.begin());
    }
  } else if constexpr (Is<T, Argument>) {
    expect(json.is_object() && json.contains("name"), name, "an object with a name");
    read(json.at("name"), "name", value.name);
    if (json.contains("integer")) {
      value.value = read_integer<std::int64_t>(json.at("integer"), "integer");
    } else if (json.contains("real")) {
      value.value = read_real(json.at("real"), "real");
    } else if (json.contains("text")) {
      read(json.at("text"), "text", value.value.template emplace<std::string>());
    } else {
      throw UnknownValue("an argument is not an integer, a real or text");
    }
  } else if constexpr (Is<T, bool>) {
    expect(json.is_boolean(), name, "true or false");
    value = json.get<bool>();
  } else if constexpr (std::floating_point<T>) {
    value = read_real(json, name);
  } else if constexpr (std::integral<T>) {
    value = read_integer<T>(json, name);
  } else if constexpr (Is<T, std::string>) {
    // Parameters are text, but whoever writes a request by hand types "k": 16.
    expect(json.is_string() || json.is_number(), name, "text");
    value = json.is_string() ? json.get<std::string>() : dump(json);
  } else if constexpr (List<T>) {
    expect(json.is_array(), name, "a list");
    for (const Json& item : json) {
      try {
        read(item, name, value.emplace_back());
      } catch (const UnknownValue&) {
        value.pop_back();
      }
    }
  } else if constexpr (Map<T>) {
    expect(json.is_object(), name, "an object");
    for (const auto& [key, item] : json.get_ref<const Json::object_t&>()) {
      if constexpr (std::integral<typename T::key_type>) {
        const Json number = Json::parse(key, nullptr, false);
        read(item, name, value[read_integer<typename T::key_type>(number, name)]);
      } else {
        read(item, key, value[key]);
      }
    }
  } else {
    expect(json.is_object(), name, "an object");
    for_each_field(value, [&]<class Field>(const std::string& field_name, Field& field) {
      if constexpr (!Bulk<Field>) {
        if (const auto found = json.find(field_name); found != json.end() && !found->is_null()) {
          read(*found, field_name, field);
        }
      }
    });
  }
}

Json parse_object(std::string_view text) {
  check_structure(text);
  Json json = Json::parse(text, nullptr, false);
  if (!json.is_object()) {
    throw BadJson("it is not a JSON object");
  }
  return json;
}

}  // namespace

void check_structure(std::string_view text) {
  // Two bytes of text can stand for a structure of hundreds.
  constexpr std::size_t most_containers = std::size_t{1} << 20;
  std::size_t containers = 0;
  std::size_t depth = 0;
  bool quoted = false;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const char letter = text[i];
    if (letter == '"') {
      quoted = !quoted;
    } else if (quoted) {
      i += letter == '\\' ? 1 : 0;
    } else if (letter == '[' || letter == '{') {
      if (++containers > most_containers) {
        throw BadJson(
            fmt::format("it holds more than the limit of {} lists and objects", most_containers));
      }
      if (++depth > max_json_depth) {
        throw BadJson(fmt::format("it nests deeper than the limit of {}", max_json_depth));
      }
    } else if ((letter == ']' || letter == '}') && depth > 0) {
      --depth;
    }
  }
}

std::string to_json(const Event& event) {
  return dump(std::visit([](const auto& held) { return write(held); }, event));
}

std::string to_json(const Request& request) { return dump(write(request)); }

void from_json(std::string_view text, Event& event) {
  const Json json = parse_object(text);
  std::visit([&](auto& held) { read(json, "event", held); }, event);
}

void from_json(std::string_view text, Request& request) {
  const Json json = parse_object(text);
  if (!json.contains("verb")) {
    throw BadJson("it has no \"verb\"");
  }
  read(json, "request", request);
}

std::string json_string(std::string_view text) { return dump(text); }

}  // namespace cagtp::trace::detail
