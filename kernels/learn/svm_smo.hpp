#pragma once

#include <cstddef>
#include <cstdint>

#include "kernels/learn/svm_gram.hpp"

/// Sequential minimal optimisation for one pair of classes, with LIBSVM's second-order choice of
/// the two variables (Fan, Chen and Lin, 2005). No sum depends on the order in which tasks run, so
/// a device gives the same bits in every mode, however the iterations are cut into tasks.
namespace cagtp::kernels::svm {

/// One sample, whose y is +1 in the pair's first class and −1 in the second.
struct alignas(16) Variable {
  double weight;   // y × alpha
  float residual;  // y − Σ weight × kernel
  float rest;      // what rounding took from the residual, lest it drift over many iterations

  [[nodiscard]] CAGTP_HOST_DEVICE static Variable initial(bool positive) {
    return {0, positive ? 1.0F : -1.0F, 0};
  }
};

/// The range of a weight.
struct Box {
  double lower;
  double upper;
};

[[nodiscard]] CAGTP_HOST_DEVICE inline Box box_of(bool positive, double c) {
  return positive ? Box{0, c} : Box{-c, 0};
}

/// Beyond any residual or gain.
inline constexpr float far = 1e37F;

struct Status {
  std::uint32_t iterations = 0;  // of the latest task
  float top = 1;                 // the highest residual whose weight can rise
  float bottom = -1;             // the lowest whose weight can fall

  /// At the optimum it is not positive.
  [[nodiscard]] CAGTP_HOST_DEVICE float gap() const { return top - bottom; }
  [[nodiscard]] CAGTP_HOST_DEVICE double rho() const { return -(double{top} + bottom) / 2; }
};

/// One iteration: a weight rises and another falls by the same step.
struct Move {
  double risen;
  double fallen;
  float step;

  /// Equal samples have none.
  static constexpr float least_curvature = 1e-12F;

  /// A weight that reaches its bound is exactly there.
  CAGTP_HOST_DEVICE Move(double rising, double upper, double falling, double lower, double wanted) {
    const double room_up = upper - rising;
    const double room_down = falling - lower;
    const double room = room_up < room_down ? room_up : room_down;
    const double taken = wanted < room ? wanted : room;
    risen = taken == room_up ? upper : rising + taken;
    fallen = taken == room_down ? lower : falling - taken;
    step = static_cast<float>(taken);
  }
};

/// Iterates on a whole pair, or on a working set of one.
struct Solve {
  static constexpr auto name = "svm-solve";
  static constexpr bool writes_host_memory = false;
  static constexpr int threads = block_threads;
  static constexpr int registers = 255;
  static constexpr int most = 16 * threads;  // members

  /// A warp's choice of a variable.
  struct alignas(16) Candidate {
    int key;
    int member;
    std::uint32_t column;
    int bottom_key;
    double weight;
    float residual;
    float curvature;
  };
  struct Shared {
    double weights[most];
    Candidate candidates[2][threads / 32];
  };
  static constexpr int shared_bytes = sizeof(Shared);
  static_assert(shared_bytes <= dense::least_shared_bytes);

  const float* kernel;
  const std::uint32_t* columns;  // of each member, in `kernel`
  /// Of a whole pair: `kernel` is square, and there is one variable per member. Of a working set:
  /// `kernel` has one row per member, and there is one variable per column.
  Variable* variables;
  /// Null for a whole pair. Otherwise it receives the change of each member's weight, and the
  /// residuals are left to Descend.
  double* changes;
  Status* status;
  double c;
  float tolerance;
  std::uint32_t iterations;  // at most
  int stride;
  int members;
  int positives;  // the variables of the first class, which come first
  bool fresh;     // the variables are yet to be set

  [[nodiscard]] CAGTP_HOST_DEVICE int variable_of(int member, std::uint32_t column) const {
    return changes != nullptr ? static_cast<int>(column) : member;
  }
  [[nodiscard]] CAGTP_HOST_DEVICE const float* row_of(int member, std::uint32_t column) const {
    return kernel +
           std::ptrdiff_t{stride} * (changes != nullptr ? member : static_cast<int>(column));
  }
  [[nodiscard]] CAGTP_HOST_DEVICE Box box(int member, std::uint32_t column) const {
    return box_of(variable_of(member, column) < positives, c);
  }
  [[nodiscard]] CAGTP_HOST_DEVICE Variable load(int member, std::uint32_t column) const {
    const int at = variable_of(member, column);
    return fresh ? Variable::initial(at < positives) : variables[at];
  }
  CAGTP_HOST_DEVICE void store(int member, std::uint32_t column, Variable now) const {
    if (changes != nullptr) {
      changes[member] = now.weight - variables[column].weight;
      variables[column].weight = now.weight;
    } else {
      variables[member] = now;
    }
  }

  template <class Block>
  CAGTP_DEVICE void run(Block& block) const;
  void run_on_cpu(Core& core) const;
};

/// Brings a range of a pair's residuals up to date with the changes in its working set.
struct Descend {
  static constexpr auto name = "svm-gradient";
  static constexpr bool writes_host_memory = false;
  static constexpr int threads = block_threads;
  static constexpr int registers = 255;

  const float* kernel;  // [member][variable]
  const double* changes;
  Variable* variables;
  int members;
  int count;  // of variables
  int first = 0;

  [[nodiscard]] int tasks() const { return dense::pieces(count, threads); }

  CAGTP_HOST_DEVICE void lower(int variable, double by) const {
    Variable& own = variables[variable];
    const double exact = double{own.residual} + own.rest - by;
    own.residual = static_cast<float>(exact);
    own.rest = static_cast<float>(exact - own.residual);
  }

  template <class Block>
  CAGTP_DEVICE void run(Block& block) const;
  void run_on_cpu(Core& core) const;
};

}  // namespace cagtp::kernels::svm

#if defined(__CUDACC__)
#include "kernels/learn/svm_smo.cuh"
#endif
