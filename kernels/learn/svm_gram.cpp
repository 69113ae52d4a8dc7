#include "kernels/learn/svm_gram.hpp"

namespace cagtp::kernels::svm {

void Pack::run_on_cpu(Core& core) const { run(core); }

void Gram::run_on_cpu(Core& core) const {
  const dense::Product<float> part = tile(core.index());
  dense::multiply_on_cpu(part);
  const float* const column_norms = part.a.data + part.a.offset(0, part.depth);
  const float* const row_norms = part.b.data + part.b.offset(0, part.depth);
  const Function own = function;
  for (int row = 0; row < part.columns; ++row) {
    float* const line = part.c + std::ptrdiff_t{row} * part.stride;
    for (int column = 0; column < part.rows; ++column) {
      line[column] = own.degree == 0
                         ? own.radial(line[column], column_norms[column] + row_norms[row])
                         : own.power(line[column]);
    }
  }
  if (own.degree == 0) {
    settle(core, part);
  }
}

}  // namespace cagtp::kernels::svm
