#include <algorithm>
#include <numeric>

#include "engine/algorithms/svm/wave.hpp"

namespace cagtp::svm {
namespace {

class WholePairs final : public Wave {
 public:
  WholePairs(Workspace& space, const std::vector<Pair*>& pairs,
             const std::vector<std::uint32_t>& shared)
      : space_{space} {
    std::vector<std::uint32_t> chosen;
    const auto add_matrix = [&](const std::vector<std::uint32_t>& samples) {
      matrices_.push_back({chosen.size(), samples.size(), kernel_size, packed_size});
      chosen.insert(chosen.end(), samples.begin(), samples.end());
      kernel_size += svm::kernel_size(samples.size(), samples.size());
      packed_size += space.samples.packed_size(samples.size());
    };
    std::vector<std::uint32_t> column_of;
    if (!shared.empty()) {
      add_matrix(shared);
      column_of.resize(std::size_t{std::ranges::max(shared)} + 1);
      for (std::uint32_t column = 0; column < shared.size(); ++column) {
        column_of[shared[column]] = column;
      }
    }
    std::vector<std::uint32_t> columns;
    for (Pair* pair : pairs) {
      if (shared.empty()) {
        add_matrix(pair->samples);
      }
      entries_.push_back({pair, matrices_.size() - 1, columns.size()});
      for (std::uint32_t m = 0; m < pair->samples.size(); ++m) {
        columns.push_back(shared.empty() ? m : column_of[pair->samples[m]]);
      }
    }
    chosen_ = {space.device, chosen};
    columns_ = {space.device, columns};
    variables_ = {space.device, columns.size()};
    status_ = {space.device, pairs.size()};
  }

  bool advance(Executor& executor, std::uint32_t iterations, bool fresh) override {
    const Options& options = space_.options;
    std::vector<task::Solve> solves;
    for (std::size_t e = 0; e < entries_.size(); ++e) {
      const auto& [pair, matrix, first] = entries_[e];
      if (!pair->progress.done) {
        solves.push_back(
            {.kernel = space_.kernel.data() + matrices_[matrix].kernel_at,
             .columns = columns_.data() + first,
             .variables = variables_.data() + first,
             .changes = nullptr,
             .status = status_.data() + e,
             .c = options.c,
             .tolerance = static_cast<float>(options.tolerance),
             .iterations = std::min(iterations, options.max_iterations - pair->progress.iterations),
             .stride = task::stride_for(static_cast<int>(matrices_[matrix].count)),
             .members = static_cast<int>(pair->samples.size()),
             .positives = pair->positives,
             .fresh = fresh});
      }
    }
    Plan plan;
    add_solves(plan, std::move(solves), fresh ? BatchOptions{{add_kernels(plan)}} : BatchOptions{});
    executor.run(plan);
    space_.tasks += plan.tasks();

    const auto status = status_.read();
    const auto variables = variables_.read();
    bool more = false;
    for (std::size_t e = 0; e < entries_.size(); ++e) {
      if (Pair& pair = *entries_[e].pair; !pair.progress.done) {
        const task::Variable* const own = &variables[entries_[e].first];
        pair.variables.assign(own, own + pair.samples.size());
        pair.note(status[e], options);
        more = more || !pair.progress.done;
      }
    }
    return more;
  }

 private:
  struct Matrix {
    std::size_t first;  // in `chosen_`
    std::size_t count;
    std::size_t kernel_at;
    std::size_t packed_at;
  };
  struct Entry {
    Pair* pair;
    std::size_t matrix;
    std::size_t first;  // in `columns_` and `variables_`
  };

  Step add_kernels(Plan& plan) const {
    std::vector<task::Pack> packs;
    std::vector<task::Gram> grams;
    for (const Matrix& matrix : matrices_) {
      const task::Packed packed =
          space_.samples.packed(space_.packed.data() + matrix.packed_at, matrix.count);
      packs.push_back(space_.samples.pack(chosen_.data() + matrix.first, packed));
      grams.push_back({packed, packed, space_.kernel.data() + matrix.kernel_at,
                       function_of(space_.options.kernel)});
    }
    return add_all(plan, std::move(grams), {.after = {add_all(plan, std::move(packs))}});
  }

  Workspace& space_;
  std::vector<Matrix> matrices_;
  std::vector<Entry> entries_;
  Buffer<std::uint32_t> chosen_;
  Buffer<std::uint32_t> columns_;
  Buffer<task::Variable> variables_;
  Buffer<task::Status> status_;
};

}  // namespace

std::unique_ptr<Wave> whole_pairs(Workspace& space, const std::vector<Pair*>& pairs,
                                  const std::vector<std::uint32_t>& shared) {
  return std::make_unique<WholePairs>(space, pairs, shared);
}

}  // namespace cagtp::svm
