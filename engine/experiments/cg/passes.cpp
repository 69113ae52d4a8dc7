#include "engine/experiments/cg/passes.hpp"

#include <algorithm>
#include <cmath>
#include <optional>
#include <span>

#include "engine/algorithms/sparse/matrices.hpp"
#include "engine/base/divide_up.hpp"

namespace cagtp::experiments::conjugate {
namespace {

using kernels::cg::Control;
using kernels::cg::Own;
using kernels::cg::Row;
using kernels::cg::Scalars;

/// Writes `parts` where `pointer` lies in `buffer`.
template <class Part>
void write(Buffer<std::byte>& buffer, const Part* pointer, const std::vector<Part>& parts) {
  buffer.write(
      std::as_bytes(std::span{parts}),
      static_cast<std::size_t>(reinterpret_cast<const std::byte*>(pointer) - buffer.data()));
}

/// For each task, those whose rows it reads, itself among them. Nothing if any has so many that
/// waiting for the whole batch costs less.
std::vector<std::vector<std::uint32_t>> neighbours_of(const data::Matrix& a,
                                                      std::size_t rows_a_task) {
  constexpr std::size_t most = 8;
  std::vector<std::vector<std::uint32_t>> neighbours(divide_up(a.rows, rows_a_task));
  for (std::size_t row = 0; row < a.rows; ++row) {
    auto& own = neighbours[row / rows_a_task];
    for (std::size_t at = a.row_starts[row]; at < a.row_starts[row + 1]; ++at) {
      const auto task = static_cast<std::uint32_t>(a.column_of[at] / rows_a_task);
      if (std::ranges::find(own, task) == own.end()) {
        own.push_back(task);
      }
      if (own.size() > most) {
        return {};
      }
    }
  }
  return neighbours;
}

}  // namespace

template <class T>
template <class Part>
std::vector<Part> Passes<T>::read(const Buffer<std::byte>& buffer, const Part* pointer,
                                  std::size_t count) {
  std::vector<Part> parts(count);
  buffer.read(
      std::as_writable_bytes(std::span{parts}),
      static_cast<std::size_t>(reinterpret_cast<const std::byte*>(pointer) - buffer.data()));
  return parts;
}

template <class T>
Passes<T>::Passes(const Device& device, const System& system, const Limits& limits,
                  std::size_t tasks)
    : system_{system}, limits_{limits}, record_{device, limits} {
  const data::Matrix& a = system.matrix;
  const std::uint32_t lanes = kernels::sparse::lanes_for(a.rows, a.entries());
  if (tasks == 0) {
    // A small system is bound by how fast one SM loads, so it is spread over all of them. On a CPU
    // a task must be worth a wake-up.
    // A warp adds up the tasks' sums in lots, so a few more tasks would cost all a further trip.
    const auto all = static_cast<std::size_t>(device.sms());
    const std::size_t sms = device.has_gpu() && all > 128 ? all / 128 * 128 : all;
    const std::size_t threads = a.rows * lanes;
    tasks = device.has_gpu() ? std::min(divide_up(threads, Iterate::row_threads / 2),
                                        threads > sms * Iterate::row_threads ? 2 * sms : sms)
                             : std::min(divide_up(a.entries(), 8192), sms);
  }
  const std::size_t rows_a_task = divide_up(a.rows, tasks);
  tasks = divide_up(a.rows, rows_a_task);

  matrix_ = {device, a.entries() * (sizeof(T) + 4) + (a.rows + 1) * 4};
  vectors_ = {device, a.rows * (2 * sizeof(Row<T>) + sizeof(Own<T>))};
  control_ = {device, sizeof(Control) + tasks * (2 * sizeof(Sums) + sizeof(Scalars))};
  task_ = {.values = reinterpret_cast<const T*>(matrix_.data()),
           .vectors = reinterpret_cast<Row<T>*>(vectors_.data()),
           .control = reinterpret_cast<Control*>(control_.data()),
           .rows = static_cast<std::uint32_t>(a.rows),
           .entries = static_cast<std::uint32_t>(a.entries()),
           .rows_a_task = static_cast<std::uint32_t>(rows_a_task),
           .tasks = static_cast<std::uint16_t>(tasks),
           .lanes = static_cast<std::uint8_t>(lanes)};
  write(matrix_, task_.values, sparse::converted<T>(a.values));
  write(matrix_, task_.column_of(), a.column_of);
  write(matrix_, task_.row_starts(), a.row_starts);

  const auto neighbours = neighbours_of(a, rows_a_task);
  // A prologue has the first rows' entries in registers in time, and finding a copy takes longer.
  const bool keeps = rows_a_task * lanes > Iterate::row_threads;
  std::optional<Step> before;
  for (std::uint32_t pass = 0; pass < limits.passes_a_round(); ++pass) {
    Iterate task = task_;
    task.side = pass % 2;
    const Step step = whole_.add(tasks, task, {.sums_from = before, .keeps = keeps});
    if (before && neighbours.empty()) {
      whole_.order(*before, step);
    }
    for (std::size_t t = 0; before && t < neighbours.size(); ++t) {
      for (const std::uint32_t neighbour : neighbours[t]) {
        whole_.order((*before)[neighbour], step[t]);
      }
    }
    before = step;
    if (pass < 2) {
      single_.at(pass).add(tasks, task);
    }
  }
  if (limits.fixed) {
    whole_.repeat(limits.rounds());
  } else {
    whole_.repeat_until(record_.done(), limits.rounds());
  }
}

template <class T>
void Passes<T>::reset() {
  std::vector<Row<T>> rows(task_.rows);
  for (std::size_t i = 0; i < rows.size(); ++i) {
    rows[i] = {static_cast<T>(system_.b[i]), 0, 0, static_cast<T>(system_.inverse_diagonal[i])};
  }
  write(vectors_, task_.rows_of(0), rows);
  write(vectors_, task_.own(), std::vector<Own<T>>(task_.rows));
  write(control_, task_.control, std::vector{Control{.goal = record_.goal()}});
  write(control_, task_.scalars(), std::vector<Scalars>(task_.tasks));
  record_.clear();
}

template <class T>
kernels::cg::Scalars Passes<T>::scalars() const {
  return read(control_, task_.scalars(), 1).front();
}

template <class T>
Solution Passes<T>::solution(int side) const {
  Solution solution = record_.solution(scalars());
  if (solution.status == Status::running) {
    Sums total{};
    for (const Sums& sums : read(control_, task_.sums_of(side), task_.tasks)) {
      total += sums;
    }
    solution.residuals.push_back(std::sqrt(kernels::cg::named(total).rr));
  }
  solution.x.reserve(task_.rows);
  for (const Own<T>& own : read(vectors_, task_.own(), task_.rows)) {
    solution.x.push_back(own.x);
  }
  return solution;
}

template <class T>
std::uint64_t Passes<T>::tasks(std::size_t iterations) const {
  return whole_.tasks() *
         (limits_.fixed ? limits_.rounds() : divide_up(iterations + 2, limits_.passes_a_round()));
}

template class Passes<float>;
template class Passes<double>;

}  // namespace cagtp::experiments::conjugate
