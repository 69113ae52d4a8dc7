#pragma once

#include <concepts>
#include <type_traits>

namespace cagtp::trace::detail {

template <class T, class Plain>
concept Is = std::same_as<std::remove_const_t<T>, Plain>;

// Lists a type's fields in the order of their declaration. They are bound as a whole, so a field
// that is missing here is a compile error rather than a loss of data.
#define CAGTP_FIELDS(Type, ...)                           \
  void with_fields(Is<Type> auto& self, auto&& visitor) { \
    auto& [__VA_ARGS__] = self;                           \
    visitor(#__VA_ARGS__, __VA_ARGS__);                   \
  }

}  // namespace cagtp::trace::detail
