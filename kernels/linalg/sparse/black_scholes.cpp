#include "kernels/linalg/sparse/black_scholes.hpp"

namespace cagtp::kernels::sparse {

template <class T>
void BlackScholes<T>::run_on_cpu(Core& core) const {
  run(core);
}

template struct BlackScholes<float>;
template struct BlackScholes<double>;

}  // namespace cagtp::kernels::sparse
