#include "kernels/learn/svm_smo.hpp"

#include <algorithm>
#include <array>
#include <cstring>
#include <utility>
#include <vector>

#include "kernels/linalg/dense/vector.hpp"

namespace cagtp::kernels::svm {
namespace {

using Floats = dense::Vector<float>;
constexpr int lanes = dense::vector_size<float>;

/// Eight members. Numbers and flags are floats too, since AVX has no wide integers.
struct alignas(sizeof(Floats)) Group {
  Floats number;
  Floats residual;
  Floats rest;
  Floats diagonal;
  Floats rises;
  Floats falls;
};

/// Members whose columns follow one another, as those of a class do.
struct Run {
  int member;
  std::uint32_t column;
  int length;
};

struct Choice {
  float value;
  int member;
};

/// Of equals the last, as in LIBSVM.
[[gnu::always_inline]] inline Choice highest(const Floats& values, const Floats& numbers) {
  std::pair best{values[0], numbers[0]};
  for (int lane = 1; lane < lanes; ++lane) {
    best = std::max(best, {values[lane], numbers[lane]});
  }
  return {best.first, static_cast<int>(best.second)};
}

class Members {
 public:
  explicit Members(const Solve& task)
      : task_{task},
        groups_(static_cast<std::size_t>(dense::pieces(task.members, lanes))),
        weights_(static_cast<std::size_t>(task.members)),
        with_up_(groups_.size() * lanes),
        with_down_(groups_.size() * lanes) {
    for (int m = 0; m < task.members; ++m) {
      const std::uint32_t column = task.columns[m];
      const Variable variable = task.load(m, column);
      Group& group = groups_[m / lanes];
      group.number[m % lanes] = static_cast<float>(m);
      group.residual[m % lanes] = variable.residual;
      group.rest[m % lanes] = variable.rest;
      group.diagonal[m % lanes] = task.row_of(m, column)[column];
      set_weight(m, variable.weight);
      if (m > 0 && column == task.columns[m - 1] + 1) {
        ++runs_.back().length;
      } else {
        runs_.push_back({m, column, 1});
      }
    }
  }

  [[gnu::always_inline]] Status iterate() {
    Status status;
    for (;; ++status.iterations) {
      const Choice up = choose_up(status.bottom);
      status.top = up.value;
      if (!(status.gap() >= task_.tolerance) || status.iterations == task_.iterations) {
        return status;
      }
      gather(up.member, with_up_);
      const int down = choose_down(up);
      gather(down, with_down_);
      const float curvature = std::max(diagonal(up.member) + diagonal(down) - 2 * with_up_[down],
                                       Move::least_curvature);
      const Move move{weights_[up.member], box(up.member).upper, weights_[down], box(down).lower,
                      (up.value - groups_[down / lanes].residual[down % lanes]) / curvature};
      set_weight(up.member, move.risen);
      set_weight(down, move.fallen);
      descend(move.step);
    }
  }

  void store() const {
    for (int m = 0; m < task_.members; ++m) {
      const Group& group = groups_[m / lanes];
      task_.store(m, task_.columns[m],
                  {weights_[m], group.residual[m % lanes], group.rest[m % lanes]});
    }
  }

 private:
  [[nodiscard]] Box box(int m) const { return task_.box(m, task_.columns[m]); }
  [[nodiscard]] float diagonal(int m) const { return groups_[m / lanes].diagonal[m % lanes]; }

  void set_weight(int m, double weight) {
    weights_[m] = weight;
    groups_[m / lanes].rises[m % lanes] = weight < box(m).upper ? 1 : 0;
    groups_[m / lanes].falls[m % lanes] = weight > box(m).lower ? 1 : 0;
  }

  void gather(int member, std::vector<float>& to) const {
    const float* const row = task_.row_of(member, task_.columns[member]);
    if (runs_.size() * lanes > weights_.size()) {
      std::transform(task_.columns, task_.columns + task_.members, to.begin(),
                     [row](std::uint32_t column) { return row[column]; });
      return;
    }
    for (const Run& run : runs_) {
      std::copy_n(row + run.column, run.length, &to[run.member]);
    }
  }

  [[gnu::always_inline]] Choice choose_up(float& bottom) const {
    const Floats none = Floats{} + far;
    Floats top = -none;
    Floats lowest = none;
    Floats at{};
    for (const Group& group : groups_) {
      const Floats rising = group.rises > 0 ? group.residual : -none;
      const Floats falling = group.falls > 0 ? group.residual : none;
      at = rising >= top ? group.number : at;
      top = rising > top ? rising : top;
      lowest = falling < lowest ? falling : lowest;
    }
    bottom = -highest(-lowest, at).value;
    return highest(top, at);
  }

  [[nodiscard, gnu::always_inline]] int choose_down(Choice up) const {
    const Floats none = Floats{} - 1;
    const Floats least = Floats{} + Move::least_curvature;
    const float own = diagonal(up.member);
    const float* values = with_up_.data();
    Floats best = none;
    Floats at{};
    for (const Group& group : groups_) {
      Floats with_up;
      std::memcpy(&with_up, std::exchange(values, values + lanes), sizeof with_up);
      const Floats drop = (up.value - group.residual) * group.falls;
      const Floats curvature = own + group.diagonal - 2 * with_up;
      const Floats gain = drop > 0 ? drop * drop / (curvature > least ? curvature : least) : none;
      at = gain >= best ? group.number : at;
      best = gain > best ? gain : best;
    }
    return highest(best, at).member;
  }

  [[gnu::always_inline]] void descend(float step) {
    const float* ups = with_up_.data();
    const float* downs = with_down_.data();
    for (Group& group : groups_) {
      Floats up;
      Floats down;
      std::memcpy(&up, std::exchange(ups, ups + lanes), sizeof up);
      std::memcpy(&down, std::exchange(downs, downs + lanes), sizeof down);
      const Floats change = group.rest - step * (up - down);
      const Floats sum = group.residual + change;
      group.rest = change - (sum - group.residual);
      group.residual = sum;
    }
  }

  const Solve& task_;
  std::vector<Group> groups_;
  std::vector<double> weights_;
  std::vector<float> with_up_;  // the kernel values of the two variables that move
  std::vector<float> with_down_;
  std::vector<Run> runs_;
};

CAGTP_FOR_EACH_CPU Status iterate(Members& members) { return members.iterate(); }

}  // namespace

void Solve::run_on_cpu(Core& /*core*/) const {
  Members own{*this};
  *status = iterate(own);
  own.store();
}

void Descend::run_on_cpu(Core& core) const {
  const int begin = (static_cast<int>(core.index()) - first) * threads;
  const int length = std::min(threads, count - begin);
  std::array<double, threads> sums{};
  for (std::ptrdiff_t member = 0; member < members; ++member) {
    const float* const row = kernel + member * stride_for(count) + begin;
    if (const double change = changes[member]; change != 0) {
      for (int i = 0; i < length; ++i) {
        sums[i] += change * row[i];
      }
    }
  }
  for (int i = 0; i < length; ++i) {
    lower(begin + i, sums[i]);
  }
}

}  // namespace cagtp::kernels::svm
