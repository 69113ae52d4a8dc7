#pragma once

#include <stdexcept>

namespace cagtp {

/// The base of everything that CAGTP throws. A message names the thing, the cause and the way out.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// A file, name or option that cannot be used as given. `cagtp` exits with status 2.
class InputError : public Error {
 public:
  using Error::Error;
};

}  // namespace cagtp
