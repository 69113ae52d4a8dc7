#pragma once

#include <cstdio>

namespace cagtp::service {

/// Where JSON and the event stream go: the standard output with which the program began.
std::FILE* results_stream();

/// From now on, whatever else the program or its kernels print goes to standard error.
void reserve_standard_output();

}  // namespace cagtp::service
