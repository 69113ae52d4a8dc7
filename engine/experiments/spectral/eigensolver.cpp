#include "engine/experiments/spectral/eigensolver.hpp"

#include <algorithm>
#include <cmath>

#include "kernels/random.hpp"

namespace cagtp::clustering {
namespace {

using namespace kernels::eigen_block;

/// A filter raises the eigenvalue 0 this far above those that it damps. Much more, and the Gram
/// matrix of the filtered block would be singular in FP64.
constexpr double largest_gain = 1e5;
constexpr std::uint32_t most_rounds = 512;

/// A residual over the block's largest eigenvalue. It bounds a vector's angle to the true space.
constexpr double relative_tolerance = 1e-6;

/// No eigenvalue of a normalised Laplacian is larger.
constexpr double spectrum_end = 2;

constexpr std::size_t most_share_bytes = 64 << 20;

/// Where each kind of product has its three factors, after the rotation.
enum Product : std::size_t { plain = 0, first_degree = 3, next_degree = 6, factor_count = 9 };

Quad* quads(const Buffer<double>& buffer) { return reinterpret_cast<Quad*>(buffer.data()); }

/// At most `tasks` slabs, each with enough rows to be worth a task.
Slabs slabs_of(std::size_t rows, std::size_t width, std::size_t tasks, std::size_t least_values) {
  const std::size_t each = std::max((rows + tasks - 1) / tasks, least_values / width + 1);
  return {static_cast<std::uint32_t>(rows), static_cast<std::uint32_t>(each),
          static_cast<std::uint32_t>(width / Quad::size)};
}

constexpr std::size_t padded(std::size_t size) {
  return (size + Quad::size - 1) / Quad::size * Quad::size;
}

}  // namespace

std::size_t Eigensolver::block_size(std::size_t rows, std::size_t wanted) {
  return std::min(rows, padded(wanted + std::max<std::size_t>(8, wanted / 2)));
}

Eigensolver::Eigensolver(const Device& device, std::size_t rows, std::size_t entries,
                         std::size_t wanted)
    : rows_{rows},
      wanted_{wanted},
      size_{block_size(rows, wanted)},
      width_{padded(size_)},
      row_starts_{device, rows + 1},
      column_of_{device, entries},
      weights_{device, entries},
      block_{device, rows * width_},
      other_{device, rows * width_},
      controls_{device, width_ * width_ + factor_count},
      grams_{device, 3 * width_ * width_} {
  const auto tasks = static_cast<std::size_t>(device.sms()) * (device.has_gpu() ? 1 : 4);
  const std::size_t least = device.has_gpu() ? 1024 : 16'384;
  const Slabs slabs = slabs_of(rows, width_, tasks, least);
  const auto multiply = [&](Product product, const Buffer<double>& in, const Buffer<double>& out) {
    return Multiply{slabs,
                    row_starts_.data(),
                    column_of_.data(),
                    weights_.data(),
                    controls_.data() + width_ * width_ + product,
                    quads(in),
                    quads(out)};
  };

  const Step rotated =
      turn_.add(slabs.tasks(), Rotate{slabs, quads(block_), quads(controls_), quads(other_)});
  turn_.add(slabs.tasks(), multiply(first_degree, other_, block_), {.after = {rotated}});

  // A few lengths, so that all can be prepared before the clock starts.
  for (std::uint32_t rounds = 1; rounds <= most_rounds; rounds += std::max(1U, rounds / 2)) {
    Plan& filter = filters_[rounds];
    const Step there = filter.add(slabs.tasks(), multiply(next_degree, block_, other_));
    filter.add(slabs.tasks(), multiply(next_degree, other_, block_), {.after = {there}});
    filter.repeat(rounds);
  }

  const Slabs shared = slabs_of(
      rows, width_, std::min(tasks, most_share_bytes / sizeof(double) / grams_.size()), least);
  const Slabs totals = slabs_of(3 * width_, width_, tasks, least);
  shares_ = {device, shared.tasks() * grams_.size()};
  const Step applied = project_.add(slabs.tasks(), multiply(plain, block_, other_));
  const Step multiplied =
      project_.add(shared.tasks(), Gram{shared, quads(block_), quads(other_), quads(shares_)},
                   {.after = {applied}});
  project_.add(totals.tasks(), Sum{totals, quads(shares_), quads(grams_), shared.tasks()},
               {.after = {multiplied}});
}

void Eigensolver::prepare(Executor& executor) const {
  executor.prepare(turn_);
  executor.prepare(project_);
  for (const auto& [rounds, filter] : filters_) {
    executor.prepare(filter);
  }
}

void Eigensolver::load(const Laplacian& laplacian, std::size_t known, std::uint64_t seed) {
  row_starts_.write(laplacian.row_starts);
  column_of_.write(laplacian.column_of);
  weights_.write(laplacian.weights);
  controls_.write(std::array{-1.0, 1.0, 0.0}, width_ * width_ + plain);

  std::vector<double> block(block_.size());
  for (std::size_t row = 0; row < rows_; ++row) {
    for (std::size_t j = known; j < size_; ++j) {
      const std::uint64_t random = kernels::split_mix(seed, row * size_ + j);
      block[row * width_ + j] = static_cast<double>(static_cast<std::int64_t>(random)) * 0x1p-63;
    }
    if (laplacian.piece_of[row] < known) {
      block[row * width_ + laplacian.piece_of[row]] = laplacian.root_degrees[row];
    }
  }
  block_.write(block);
  residuals_.clear();
  tasks_ = 0;
}

void Eigensolver::run(Executor& executor, const Plan& plan, std::uint32_t rounds) {
  executor.run(plan);
  tasks_ += plan.tasks() * rounds;
}

void Eigensolver::pass(Executor& executor, HostWork& host) {
  if (!residuals_.empty()) {
    run(executor, turn_);
    if (rounds_ > 0) {
      run(executor, filters_.at(rounds_), rounds_);
    }
  }
  run(executor, project_);
  host.run("solve the projected problem", [&] {
    ritz_ = rayleigh_ritz(grams_.read(), width_, size_);
    residuals_.push_back(std::ranges::max(std::span{ritz_.residuals}.first(wanted_)));
    choose_filter();
  });
}

/// The polynomial is at most 1 from `cut` to the spectrum's end, and grows fast below.
void Eigensolver::choose_filter() {
  // Where the last wanted eigenvalue is repeated beyond the block, the cut must lie above it.
  const double cut = std::clamp(std::max(ritz_.values.back(), 1.02 * ritz_.values[wanted_ - 1]),
                                1e-12, 0.99 * spectrum_end);
  const double middle = (spectrum_end + cut) / 2;
  const double half = (spectrum_end - cut) / 2;
  const double degree = std::acosh(largest_gain) / std::acosh(middle / half);
  rounds_ = 0;
  for (const auto& [rounds, filter] : filters_) {
    rounds_ = 1 + 2 * rounds <= degree ? rounds : rounds_;
  }
  std::vector<double> controls = ritz_.rotation;
  controls.insert(controls.end(), {-1, 1, 0, -1 / half, (1 - middle) / half, 0, -2 / half,
                                   2 * (1 - middle) / half, -1});
  controls_.write(controls);
}

double Eigensolver::tolerance() const { return relative_tolerance * ritz_.values.back() + 1e-13; }

bool Eigensolver::converged() const {
  return ritz_.orthonormal && residuals_.back() <= tolerance();
}

Spectrum Eigensolver::finish(Executor& executor) {
  run(executor, turn_);
  Spectrum spectrum{ritz_.values, other_.read(), tolerance()};
  spectrum.values.resize(wanted_);
  for (std::size_t row = 1; row < rows_; ++row) {
    for (std::size_t j = 0; j < wanted_; ++j) {
      spectrum.vectors[row * wanted_ + j] = spectrum.vectors[row * width_ + j];
    }
  }
  spectrum.vectors.resize(rows_ * wanted_);
  return spectrum;
}

}  // namespace cagtp::clustering
