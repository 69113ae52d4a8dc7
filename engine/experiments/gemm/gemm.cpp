#include "kernels/linalg/dense/gemm.hpp"

#include <limits>

#include <fmt/core.h>

#include "engine/algorithms/dense/input.hpp"
#include "engine/algorithms/dense/library.hpp"
#include "engine/algorithms/dense/product_check.hpp"
#include "engine/algorithms/dense/shared_memory.hpp"
#include "engine/algorithms/dense/sweep.hpp"
#include "engine/algorithms/matrix_input.hpp"
#include "engine/experiments/gemm/tasks.hpp"
#include "engine/harness/memory_budget.hpp"

namespace cagtp::experiments {
namespace {

using kernels::dense::GemmTile;
using kernels::dense::Mirror;
using kernels::dense::Mirrors;
using kernels::dense::pieces;
using kernels::dense::stride_for;

constexpr double largest_size = 1'000'000;

/// How an operand with that many lines is stored.
template <class T>
struct Layout {
  Layout(int lines, int depth, bool by_k)
      : k_major{by_k},
        length{static_cast<std::size_t>(by_k ? depth : lines)},
        stride{stride_for<T>(by_k ? depth : lines)},
        values{static_cast<std::size_t>(stride) * static_cast<std::size_t>(by_k ? lines : depth)} {}
  bool k_major;
  std::size_t length;  // of a stored column
  int stride;
  std::size_t values;
};

struct Shape {
  int rows;
  int columns;
  int depth;
  bool a_k_major;
  bool b_k_major;
};

/// A file lists its matrix by rows, which is its transpose stored by columns.
Shape shape_of(const Setup& setup) {
  const auto size = [&](const char* name) {
    const std::int64_t given = setup.parameters.integer(name);
    return static_cast<int>(given > 0 ? given : setup.parameters.integer("n"));
  };
  const std::string& transpose = setup.parameters.text("transpose");
  const bool flips_a = transpose == "a" || transpose == "both";
  const bool flips_b = transpose == "b" || transpose == "both";
  const data::Matrix* matrix = loaded_matrix(setup);
  if (matrix == nullptr) {
    return {size("m"), size("n"), size("k"), flips_a, !flips_b};
  }
  const std::size_t rows = flips_a ? matrix->columns : matrix->rows;
  const std::size_t depth = flips_a ? matrix->rows : matrix->columns;
  if (std::min(rows, depth) == 0 || static_cast<double>(std::max(rows, depth)) > largest_size) {
    throw InputError{fmt::format("{} is {} × {}, but gemm takes from 1 to {} rows and columns.",
                                 matrix->name, matrix->rows, matrix->columns, largest_size)};
  }
  for (const auto& [name, actual] : {std::pair{"m", rows}, std::pair{"k", depth}}) {
    if (const auto given = static_cast<std::size_t>(setup.parameters.integer(name));
        given != 0 && given != actual) {
      throw InputError{fmt::format("{} is {}, but {} makes A {} × {}. Leave m and k at 0.", name,
                                   given, matrix->name, rows, depth)};
    }
  }
  require_usable(*matrix, setup.parameters);
  return {static_cast<int>(rows), size("n"), static_cast<int>(depth), !flips_a, !flips_b};
}

template <class T>
class Gemm final : public Instance {
 public:
  explicit Gemm(const Setup& setup)
      : setup_{setup},
        shape_{shape_of(setup)},
        reference_(shape_.rows, shape_.columns, shape_.depth) {
    const Layout<T> a{shape_.rows, shape_.depth, shape_.a_k_major};
    const Layout<T> b{shape_.columns, shape_.depth, shape_.b_k_major};
    const Layout<T> c{shape_.rows, shape_.columns, false};
    allocate_or_refuse(
        setup.device, (a.values + b.values + c.values) * sizeof(T),
        fmt::format("A product of {} × {} by {} × {} in {}", shape_.rows, shape_.depth,
                    shape_.depth, shape_.columns, setup.parameters.text("precision")),
        [&] {
          a_ = {setup.device, a.values};
          b_ = {setup.device, b.values};
          c_ = {setup.device, c.values};
          task_.product = {{a_.data(), a.stride, a.k_major},
                           {b_.data(), b.stride, b.k_major},
                           c_.data(),
                           c.stride,
                           shape_.rows,
                           shape_.columns,
                           shape_.depth};
          choose_tiles();
          make_mirrors();
        });
    fill(a, b);
    whole_.add(tiles(), task_);
  }

  void reset(Executor& executor, Purpose purpose) override {
    begin(purpose);
    for (Buffer<int>& flags : filled_) {
      flags.write(std::vector<int>(flags.size()));
    }
    if (!stepping_) {
      executor.prepare(whole_);
    }
  }

  bool advance(Executor& executor) override {
    first_ = end_;
    end_ = stepping_ ? first_ + task_.down() : tiles();
    if (stepping_) {
      GemmTile<T> panel = task_;
      panel.first_tile = first_;
      Plan plan;
      plan.add(end_ - first_, panel);
      executor.run(plan);
    } else {
      executor.run(whole_);
    }
    return end_ < tiles();
  }

  void reset_library(Executor& /*executor*/, Purpose purpose) override {
    begin(purpose);
    if (!call_) {
      library_ = dense::open_library<T>(setup_.device);
      call_ = library_->product(task_.product);
    }
  }

  void run_library() override {
    call_();
    first_ = end_ = tiles();
  }

  void publish(std::uint32_t run) override {
    trace::Tiles map{.run = run,
                     .caption = fmt::format("C, {} × {}", shape_.rows, shape_.columns),
                     .rows = static_cast<std::uint32_t>(task_.down()),
                     .columns = static_cast<std::uint32_t>(task_.across()),
                     .tile_rows = static_cast<std::uint32_t>(task_.height()),
                     .tile_columns = static_cast<std::uint32_t>(task_.width())};
    for (int tile = 0; tile < end_; ++tile) {
      (tile < first_ ? map.finished : map.tile_of)
          .push_back(tile % map.rows * map.columns + tile / map.rows);
    }
    setup_.sink.send(std::move(map));
  }

  Outcome check() override {
    std::vector<double> sums(shape_.rows);
    dense::read_columns(c_, task_.product.stride, [&](std::size_t column, const T* values) {
      reference_.add_c(column, values, sums);
    });
    const double residual = reference_.residual(sums);
    const double tolerance = reference_.tolerance(std::numeric_limits<T>::epsilon());
    Outcome outcome{
        .tasks = static_cast<std::uint64_t>(end_ - first_),
        .metrics = {{"residual", residual},
                    {"operations", 2.0 * shape_.rows * shape_.columns * shape_.depth}},
        .problem = residual <= tolerance
                       ? ""
                       : fmt::format("The residual is {:.3g}, but rounding explains only {:.3g}.",
                                     residual, tolerance)};
    return unless_underflowed(std::move(outcome), setup_);
  }

  std::map<std::string, Metrics> survey(const std::vector<std::string>& modes) override {
    dense::sweep_sizes(setup_, 64, modes);
    return {};
  }

 private:
  [[nodiscard]] int tiles() const { return task_.down() * task_.across(); }

  /// Large tiles are faster, once there are enough of them to keep most workers busy.
  void choose_tiles() {
    task_.large = true;
    const std::string& asked = setup_.parameters.text("tiles");
    const bool fits = shape_.rows > task_.height() / 2 && shape_.columns > task_.width() / 2;
    task_.large =
        asked == "auto" ? fits && 3 * tiles() >= 2 * setup_.device.sms() : asked == "large";
  }

  /// Among several processors the operands lie on the host, and each GPU gets room for its own.
  void make_mirrors() {
    if (!setup_.device.several() || !setup_.device.has_gpu()) {
      return;
    }
    const auto a_panel = static_cast<std::size_t>(pieces(shape_.depth, Mirror<T>::piece_depth));
    std::vector<Mirrors<T>> table;
    for (const Processor& processor : setup_.device.processors()) {
      const auto mirror = [&](const Buffer<T>& operand, std::size_t panels) -> Mirror<T> {
        const Device own{{processor}};
        return {copies_.emplace_back(own, operand.size()).data(),
                filled_.emplace_back(own, panels * a_panel).data()};
      };
      table.push_back(processor.gpu
                          ? Mirrors<T>{mirror(a_, task_.down()), mirror(b_, task_.across())}
                          : Mirrors<T>{});
    }
    mirrors_ = {setup_.device, table};
    task_.mirrors = mirrors_.data();
  }

  void fill(const Layout<T>& a, const Layout<T>& b) {
    const auto generate = [&](std::uint64_t seed, std::size_t length, std::size_t j, T* values) {
      setup_.interrupt.check();
      for (std::size_t i = 0; i < length; ++i) {
        values[i] = static_cast<T>(dense::noise(seed, j * length + i));
      }
    };
    dense::write_columns(b_, b.stride, [&](std::size_t column, T* values) {
      generate(2, b.length, column, values);
      reference_.add_b(b.k_major, column, values);
    });
    const data::Matrix* matrix = loaded_matrix(setup_);
    dense::write_columns(a_, a.stride, [&](std::size_t column, T* values) {
      matrix != nullptr ? dense::spread_row(*matrix, column, values)
                        : generate(1, a.length, column, values);
      reference_.add_a(a.k_major, column, values);
    });
  }

  void begin(Purpose purpose) {
    stepping_ = purpose == Purpose::step;
    first_ = end_ = 0;
    if (purpose == Purpose::check) {
      dense::poison(c_);
    }
  }

  const Setup setup_;
  Shape shape_;
  dense::ProductCheck reference_;
  Buffer<T> a_;
  Buffer<T> b_;
  Buffer<T> c_;
  std::vector<Buffer<T>> copies_;
  std::vector<Buffer<int>> filled_;
  Buffer<Mirrors<T>> mirrors_;
  GemmTile<T> task_{};
  Plan whole_;
  std::unique_ptr<dense::Library<T>> library_;
  typename dense::Library<T>::Call call_;

  bool stepping_ = false;
  int first_ = 0;  // the tiles of the latest piece
  int end_ = 0;
};

}  // namespace

Experiment gemm() {
  return {
      .info = {.name = "gemm",
               .title = "Matrix product",
               .group = "Algebra",
               .summary = "Computes C = A·B with a task for each tile of C. A loaded matrix is A.",
               .look_for = "Long, equal tasks leave a pool little to win: the task code decides. "
                           "Watch the last wave, in which some workers have no tile left.",
               .input = "Random matrices",
               .parameters =
                   {integer_parameter("n", "Size", 1024, {1, largest_size},
                                      "Columns of C, and the other two sizes unless they are set."),
                    automatic(integer_parameter("m", "Rows", 0, {0, largest_size},
                                                "Rows of C; 0 for n.")),
                    automatic(integer_parameter("k", "Depth", 0, {0, largest_size},
                                                "Terms in each sum; 0 for n.")),
                    precision_parameter("f32"),
                    choice_parameter("transpose", "Transpose", {"none", "a", "b", "both"},
                                     "Which operands are transposed before they are multiplied."),
                    choice_parameter("tiles", "Tiles", {"auto", "small", "large"},
                                     "64 × 64, or 256 × 128 in f32 and 128 × 128 in f64."),
                    dense::sweep_parameter()},
               .input_kind = DatasetKind::matrix,
               .library = "cuBLAS gemm",
               .metrics = {{"residual", "Residual"}, {"operations", "Floating-point operations"}}},
      .tasks =
          [](const Parameters& parameters) {
            return dense::fit_shared_memory(gemm_tasks(is_double(parameters)));
          },
      .make = make_in_precision<Gemm>};
}

}  // namespace cagtp::experiments
