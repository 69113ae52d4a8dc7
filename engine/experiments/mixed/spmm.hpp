#pragma once

#include <cstddef>
#include <vector>

#include "engine/algorithms/sparse/cuda_libraries.hpp"
#include "engine/experiments/mixed/workload.hpp"

namespace cagtp::experiments::mix {

/// All of a workload's products as one cusparseSpMM, which is possible because they share a matrix.
///
/// SpMM is faster on vectors that are interleaved, so it may pay to transpose them there and back.
/// A trial chooses the layout and the algorithm.
template <class T>
class Spmm {
 public:
  Spmm(const Device& device, const Workload<T>& workload, const sparse::DeviceCsr<T>& matrix,
       cudaStream_t stream);
  void start() const { start(ways_.front()); }

 private:
  using DenseMatrix = Owned<cusparseDnMatDescr_t>;

  struct Way {
    bool interleaved;
    cusparseSpMMAlg_t algorithm;
    sparse::SparseMatrix a;
    DenseMatrix x;
    DenseMatrix y;
    Buffer<std::byte> workspace;
  };

  [[nodiscard]] DenseMatrix describe(T* values, std::size_t rows, std::size_t stride,
                                     bool interleaved) const;
  void prepare(const Device& device, Way& way) const;
  void start(const Way& way) const;
  void transpose(const T* from, std::size_t from_stride, T* to, std::size_t to_stride,
                 std::size_t to_rows, std::size_t to_columns) const;

  const Workload<T>& workload_;
  std::size_t count_;
  sparse::SparseHandle handle_;
  sparse::Blas blas_;
  Buffer<T> interleaved_x_;
  Buffer<T> interleaved_y_;
  std::vector<Way> ways_;  // only the fastest, once that is known
};

}  // namespace cagtp::experiments::mix
