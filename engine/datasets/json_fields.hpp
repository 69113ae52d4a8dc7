#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <functional>
#include <limits>
#include <string>
#include <vector>

#include <nlohmann/json.hpp>

#include "engine/base/errors.hpp"

/// The checked fields of a model's JSON. A failure is an InputError that continues "Cannot load
/// the model: ", or one of the JSON library's exceptions.
namespace cagtp::learning::fields {

inline void require(bool holds, const std::string& field) {
  if (!holds) {
    throw InputError{"its '" + field + "' is out of range or does not fit the rest."};
  }
}

template <class T>
T number(const nlohmann::json& value, const char* field) {
  require(value.is_number(), field);
  const auto real = value.get<double>();
  require(std::abs(real) <= static_cast<double>(std::numeric_limits<T>::max()), field);
  require(!std::is_integral_v<T> || (real >= 0 && real <= INT32_MAX && real == std::floor(real)),
          field);
  return static_cast<T>(real);
}

template <class T>
std::vector<T> numbers(const nlohmann::json& object, const char* field) {
  require(object.at(field).is_array(), field);
  std::vector<T> values;
  for (const nlohmann::json& value : object.at(field)) {
    values.push_back(number<T>(value, field));
  }
  return values;
}

bool ascends(const auto& values) {
  return std::ranges::adjacent_find(values, std::greater_equal{}) == values.end();
}

}  // namespace cagtp::learning::fields
