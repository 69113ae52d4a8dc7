#include <array>

#include "engine/algorithms/sparse/cuda_libraries.hpp"
#include "engine/algorithms/sparse/matrices.hpp"
#include "engine/experiments/cg/library.hpp"

namespace cagtp::experiments::conjugate {
namespace {

using kernels::cg::Scalars;

constexpr unsigned update_threads = 256;

template <class T>
struct Vectors {
  T *x, *r, *p, *s, *u, *w;
  const T* inverse_diagonal;
  std::uint32_t rows;
};

/// The scalars and all five vector updates in one launch, where cuBLAS would need seven.
template <class T>
__global__ void update(Vectors<T> v, const T* dots, const Scalars* last, Scalars* next,
                       kernels::cg::Goal goal) {
  const std::uint32_t i = blockIdx.x * update_threads + threadIdx.x;
  if (i >= v.rows) {
    return;
  }
  const T x = v.x[i], r = v.r[i], p = v.p[i], s = v.s[i], u = v.u[i], w = v.w[i];
  const T inverse_diagonal = v.inverse_diagonal[i];
  const kernels::cg::Sums sums{dots[0], dots[1], dots[2]};
  const Scalars now = goal.after(*last, sums);
  if (i == 0) {
    goal.record(*last, sums, now);
    *next = now;
  }
  if (now.status == Status::running) {
    const auto alpha = static_cast<T>(now.alpha);
    const auto beta = static_cast<T>(now.beta);
    const T new_p = u + beta * p;
    const T new_s = w + beta * s;
    const T new_r = r - alpha * new_s;
    v.p[i] = new_p;
    v.s[i] = new_s;
    v.x[i] = x + alpha * new_p;
    v.r[i] = new_r;
    v.u[i] = new_r * inverse_diagonal;
  }
}

/// A round of passes is one graph, and no scalar visits the host. Two of a pass's three dot
/// products do not need the SpMV, so they can run beside it; a trial says whether that pays.
template <class T>
class GraphSolver final : public Library {
 public:
  GraphSolver(const Device& device, const System& system, const Limits& limits)
      : ordinal_{device.processors().front().ordinal},
        limits_{limits},
        b_{sparse::converted<T>(system.b)},
        record_{device, limits},
        matrix_{device, system.matrix},
        inverse_diagonal_{device, sparse::converted<T>(system.inverse_diagonal)},
        vectors_{zeros(device), zeros(device), zeros(device),
                 zeros(device), zeros(device), zeros(device)},
        v_{vectors_[0].data(),       vectors_[1].data(),
           vectors_[2].data(),       vectors_[3].data(),
           vectors_[4].data(),       vectors_[5].data(),
           inverse_diagonal_.data(), static_cast<std::uint32_t>(b_.size())},
        dots_{device, 3},
        scalars_{device, 2},
        main_{device},
        sides_{Branch{device}, Branch{device}},
        spmv_{device, matrix_, main_.stream.get(), v_.u, v_.w} {
    // The libraries load their kernels on first use, which a capture does not allow.
    enqueue_pass(0, true);
    wait();
    const std::array graphs{capture(false), capture(true)};
    forks_ =
        sparse::fastest_of(graphs.size(), [&](std::size_t way) {
          check(cudaGraphLaunch(graphs.at(way).get(), main_.stream.get()), "launching a graph");
          wait();
        }) == 1;
  }

  void reset(bool traced) override {
    const detail::OnGpu on{ordinal_};
    if (Runnable& graph = traced ? traced_graph_ : graph_; !graph) {
      graph = capture(forks_);
    }
    const std::vector<T> nothing(b_.size());
    for (Buffer<T>& vector : vectors_) {
      vector.write(vector.data() == v_.r ? b_ : nothing);
    }
    scalars_.write(std::vector<Scalars>(2));
    record_.clear();
  }

  void solve(const Interrupt& interrupt) override {
    const detail::OnGpu on{ordinal_};
    const Runnable traced = std::move(traced_graph_);
    for (std::uint32_t round = 0; round < limits_.rounds() && !interrupt.raised(); ++round) {
      check(cudaGraphLaunch((traced ? traced : graph_).get(), main_.stream.get()),
            "launching a graph");
      if (!limits_.fixed) {
        wait();
        if (record_.done().at(0) != 0) {
          break;
        }
      }
    }
    wait();
    interrupt.check();
  }

  [[nodiscard]] Solution solution() const override {
    Solution solution = record_.solution(scalars_.at(0));
    solution.x = sparse::converted<double>(vectors_[0].read());
    return solution;
  }

 private:
  using Runnable = detail::Owned<cudaGraphExec_t, cudaGraphExecDestroy>;

  struct Branch {
    explicit Branch(const Device& device)
        : stream{detail::make_stream(device.processors().front().ordinal)},
          blas{device, stream.get(), CUBLAS_POINTER_MODE_DEVICE} {}

    void wait_for(const Branch& other) const {
      check(cudaEventRecord(other.event.get(), other.stream.get()), "recording an event");
      check(cudaStreamWaitEvent(stream.get(), other.event.get()), "waiting for an event");
    }

    detail::Stream stream;
    sparse::Blas blas;
    detail::Event event = detail::make_event();
  };

  [[nodiscard]] Buffer<T> zeros(const Device& device) const { return {device, b_.size()}; }

  void wait() const { check(cudaStreamSynchronize(main_.stream.get()), "solving"); }

  void dot(const Branch& branch, const T* a, const T* b, int which) const {
    constexpr auto type = sparse::data_type<T>;
    check(CAGTP_LOADED(cublasDotEx)(branch.blas.get(), static_cast<int>(v_.rows), a, type, 1, b,
                                    type, 1, dots_.data() + which, type, type),
          "taking a dot product");
  }

  void enqueue_pass(std::uint32_t side, bool forks) {
    update<<<(v_.rows + update_threads - 1) / update_threads, update_threads, 0,
             main_.stream.get()>>>(v_, dots_.data(), scalars_.data() + side,
                                   scalars_.data() + (1 - side), record_.goal());
    check(cudaGetLastError(), "updating the vectors");
    if (forks) {
      for (const Branch& branch : sides_) {
        branch.wait_for(main_);
      }
    }
    spmv_.start(v_.u, v_.w);
    dot(main_, v_.w, v_.u, 1);
    dot(forks ? sides_[0] : main_, v_.r, v_.u, 0);
    dot(forks ? sides_[1] : main_, v_.r, v_.r, 2);
    if (forks) {
      for (const Branch& branch : sides_) {
        main_.wait_for(branch);
      }
    }
  }

  Runnable capture(bool forks) {
    check(cudaStreamBeginCapture(main_.stream.get(), cudaStreamCaptureModeRelaxed),
          "beginning a capture");
    for (std::uint32_t pass = 0; pass < limits_.passes_a_round(); ++pass) {
      enqueue_pass(pass % 2, forks);
    }
    cudaGraph_t graph = nullptr;
    check(cudaStreamEndCapture(main_.stream.get(), &graph), "ending a capture");
    const detail::Owned<cudaGraph_t, cudaGraphDestroy> owned{graph};
    cudaGraphExec_t runnable = nullptr;
    check(cudaGraphInstantiate(&runnable, graph, 0), "instantiating a graph");
    return Runnable{runnable};
  }

  int ordinal_;
  Limits limits_;
  std::vector<T> b_;
  Record record_;
  sparse::DeviceCsr<T> matrix_;
  Buffer<T> inverse_diagonal_;
  std::array<Buffer<T>, 6> vectors_;  // in the order of Vectors
  Vectors<T> v_;
  Buffer<T> dots_;  // in the order of Sums
  Buffer<Scalars> scalars_;
  Branch main_;
  std::array<Branch, 2> sides_;
  sparse::LibrarySpmv<T> spmv_;
  bool forks_ = false;
  Runnable graph_;
  Runnable traced_graph_;
};

}  // namespace

template <class T>
std::unique_ptr<Library> gpu_library(const Device& device, const System& system,
                                     const Limits& limits) {
  const detail::OnGpu on{device.processors().front().ordinal};
  return std::make_unique<GraphSolver<T>>(device, system, limits);
}

template std::unique_ptr<Library> gpu_library<float>(const Device&, const System&, const Limits&);
template std::unique_ptr<Library> gpu_library<double>(const Device&, const System&, const Limits&);

}  // namespace cagtp::experiments::conjugate
