#include "kernels/linalg/sparse/cg.hpp"

#include <algorithm>

namespace cagtp::kernels::cg {

template <class T>
void Iterate<T>::run_on_cpu(Core& core) const {
  const Iterate task = *this;
  const Sums before = named(core.total(sums_of(side), tasks));
  Scalars& own_scalars = scalars()[core.index()];
  const Scalars next = control->goal.after(own_scalars, before);
  if (core.index() == 0) {
    control->goal.record(own_scalars, before, next);
  }
  own_scalars = next;
  if (next.status != Status::running) {
    return;
  }

  const auto alpha = static_cast<T>(next.alpha);
  const auto beta = static_cast<T>(next.beta);
  const Row<T>* old = rows_of(side);
  const std::uint32_t first = core.index() * rows_a_task;
  const std::uint32_t end_row = std::min(first + rows_a_task, rows);
  Sums sums{};
  for (std::uint32_t row = first; row < end_row; ++row) {
    double w = 0;  // a long row's sum would drift in single precision
    for (std::size_t at = task.row_starts()[row]; at < task.row_starts()[row + 1]; ++at) {
      w += task.values[at] * old[task.column_of()[at]].stepped(alpha, beta).u();
    }
    sums += task.finish_row(row, old[row], task.own()[row], static_cast<T>(w), alpha, beta);
  }
  core.contribute(sums_of(1 - side), {{sums.ru, sums.wu, sums.rr}});
}

template struct Iterate<float>;
template struct Iterate<double>;

}  // namespace cagtp::kernels::cg
