#pragma once

#include <initializer_list>
#include <string_view>

#include <gtest/gtest.h>

#include "engine/base/errors.hpp"

namespace cagtp::test {

/// Whether `action` throws `Exception` with a message that holds each of `words`.
template <class Exception = InputError>
testing::AssertionResult refuses(const auto& action,
                                 std::initializer_list<std::string_view> words) {
  try {
    action();
  } catch (const Exception& error) {
    for (const std::string_view word : words) {
      if (std::string_view(error.what()).find(word) == std::string_view::npos) {
        return testing::AssertionFailure() << '"' << word << "\" is not in: " << error.what();
      }
    }
    return testing::AssertionSuccess();
  }
  return testing::AssertionFailure() << "nothing was thrown";
}

}  // namespace cagtp::test
