#pragma once

#include <cstddef>
#include <memory>
#include <string>

#include "engine/harness/experiment.hpp"

/// What the experiments that take a matrix have in common. A refusal is an InputError, whose rows
/// and columns count from 1.
namespace cagtp {

/// `first` is the default.
ParameterInfo precision_parameter(const std::string& first);
bool is_double(const Parameters& parameters);

template <template <class> class Kind>
std::unique_ptr<Instance> make_in_precision(const Setup& setup) {
  if (is_double(setup.parameters)) {
    return std::make_unique<Kind<double>>(setup);
  }
  return std::make_unique<Kind<float>>(setup);
}

/// Null unless the run was given a matrix.
const data::Matrix* loaded_matrix(const Setup& setup);

/// 0 where nothing is stored.
double entry_of(const data::Matrix& matrix, std::size_t row, std::size_t column);

/// Refuses an empty matrix, or an entry that is not finite in the chosen precision once it has
/// grown `growth` times. It names the one in the smallest leading block, where a factorisation
/// would fail.
void require_usable(const data::Matrix& matrix, const Parameters& parameters, double growth = 1);

/// Names the first row whose entries are all too small for the chosen precision, and not all 0.
/// Empty if there is none. Beside a larger entry of its row, a tiny one is only rounded away.
std::string underflow_in(const data::Matrix& matrix, const Parameters& parameters);

/// Makes that the problem of an outcome, if the run was given a matrix. A check that starts from
/// the rounded matrix cannot see it.
Outcome unless_underflowed(Outcome outcome, const Setup& setup);

/// Refuses a matrix that is not square, or whose mirrored entries differ by more than the rounding
/// of whatever computed them. `experiment` is the one that needs it.
void require_symmetric(const data::Matrix& matrix, const std::string& experiment);

}  // namespace cagtp
