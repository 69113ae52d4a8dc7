#pragma once

#include <cfloat>
#include <cmath>
#include <cstdint>

#include "kernels/task.hpp"

/// One round of Lloyd's algorithm is a batch of Assign and then a batch of Update.
///
/// No task uses atomics on shared results and every sum has a fixed order, so a device gives the
/// same bits in every mode, and several devices can share one round.
namespace cagtp::kernels::kmeans {

inline constexpr int max_clusters = 255;

/// Rows of points, centres and sums are padded with zeros to a multiple of this many values.
inline constexpr int row_unit = 8;

/// What one Assign task leaves for Update, beside its sums and counts.
struct Tally {
  double inertia;
  std::uint32_t changed;
};

struct Progress {
  std::uint32_t iterations;
  double inertia;  // of the latest labels, about the centres that they were assigned to
};

/// Hamerly's bound: a point is at least this far from every centre but its own. It shrinks by the
/// farthest that any centre moves, and while the own centre is nearer, no other need be tried.
/// Each step leaves room for the rounding of the distances, so the labels stay exact.
class Bound {
 public:
  /// `farthest_move` is squared.
  CAGTP_HOST_DEVICE Bound(int stride, double farthest_move)
      : slack_{fmaf(static_cast<float>(stride), 2e-7F, 1.00001F)},
        move_{sqrtf(static_cast<float>(farthest_move))} {}

  /// Nothing is left of the round before: neither bounds nor sums.
  [[nodiscard]] CAGTP_HOST_DEVICE bool starts_afresh() const { return move_ > FLT_MAX; }

  /// Distances are squared, and bounds are not.
  [[nodiscard]] CAGTP_HOST_DEVICE float from(float second_distance) const {
    return sqrtf(fminf(second_distance, FLT_MAX)) / slack_;
  }
  [[nodiscard]] CAGTP_HOST_DEVICE float shrunk(float bound) const {
    return fmaf(-move_, slack_, bound) * 0.999999F;
  }
  [[nodiscard]] CAGTP_HOST_DEVICE bool settles(float bound, float own_distance) const {
    return sqrtf(own_distance) * slack_ < bound;
  }

 private:
  float slack_;
  float move_;
};

/// The squared length of a piece of a centre's latest move, in two parts. The host makes it
/// infinite when it sets the centres itself.
struct alignas(16) Move {
  double parts[2];
};

/// Gives each of a range of points its nearest centre, and sums the range by cluster. It leaves
/// the sums of a cluster as they are if none of its points in the range has changed.
struct Assign {
  static constexpr auto name = "assign";
  static constexpr bool writes_host_memory = false;
  static constexpr int threads = 320;
  static constexpr int tile_points = threads / 2;
  static constexpr int tile_clusters = 16;
  static constexpr int tile_values = 256;
  static constexpr int kept_bytes = sizeof(float) * tile_points * tile_values;  // its points

  struct Nearest {
    float distance;
    float second_distance;
    int cluster;
  };

  struct Shared {
    float centres[tile_clusters][tile_values + 8];  // padded against bank conflicts
    Nearest nearest[tile_points];                   // of the doubtful points
    double farthest_move;
    std::uint32_t doubts;
    std::uint8_t doubtful[tile_points];
    std::uint32_t changed_clusters[(max_clusters + 31) / 32];
    std::uint32_t members[max_clusters][tile_points / 32];  // one bit per point of the tile
    std::uint16_t starts[max_clusters + 1];
    std::uint8_t sizes[max_clusters + 1];
    std::uint8_t order[tile_points];  // the tile's points, cluster by cluster
    double inertia[threads / 32];
    std::uint32_t changed[threads / 32];
  };
  static constexpr int shared_bytes = sizeof(Shared);

  const float* points;
  const float* centres;
  const Move* moves;  // [cluster][piece]
  std::uint8_t* labels;
  float* bounds;
  float* sums;            // [task][cluster][stride]
  std::uint32_t* counts;  // [task][cluster]
  Tally* tallies;         // [task]
  std::uint32_t point_count;
  std::uint32_t points_a_task;
  int stride;
  int clusters;
  int pieces;

  /// The farthest among every `step`th cluster, squared.
  [[nodiscard]] CAGTP_HOST_DEVICE double farthest_move(int first, int step) const {
    double farthest = 0;
    for (int cluster = first; cluster < clusters; cluster += step) {
      double move = 0;
      // Four loads are under way together.
      for (int piece = 0; piece < pieces; piece += 4) {
        for (int i = piece; i < piece + 4; ++i) {
          const Move own = i < pieces ? moves[cluster * pieces + i] : Move{};
          move += own.parts[0] + own.parts[1];
        }
      }
      farthest = move > farthest ? move : farthest;
    }
    return farthest;
  }

  /// Returns its first point.
  template <class Block>
  CAGTP_DEVICE const float* prologue(Block& block) const;
  template <class Block>
  CAGTP_DEVICE void run(Block& block, const float* own_points) const;
  void run_on_cpu(Core& core) const;
};

/// Task cluster × pieces + piece moves one piece of one centre to the mean of its points; a centre
/// without points stays. The batch has one task more, which decides whether to stop.
struct Update {
  static constexpr auto name = "update";
  static constexpr bool writes_host_memory = false;
  static constexpr int threads = 320;
  static constexpr int tile_quads = 16;  // groups of four values
  static constexpr int groups = threads / tile_quads;

  struct Shared {
    double sums[groups][4 * tile_quads];
    std::uint32_t counts[groups];
  };
  static constexpr int shared_bytes = sizeof(Shared);

  const float* sums;
  const std::uint32_t* counts;
  const Tally* tallies;
  float* centres;
  float* previous;  // receives the centres as they were
  Move* moves;
  Progress* progress;
  double* history;  // inertia by iteration
  int* converged;   // and after it a flag that a centre without points raises
  double tolerance;
  int assign_tasks;
  int stride;
  int clusters;
  int pieces;

  /// The values of a centre that a piece covers, in multiples of four.
  [[nodiscard]] CAGTP_HOST_DEVICE int piece_begin(int piece) const {
    return stride / 4 * piece / pieces * 4;
  }

  /// Converged: no label changed, or the inertia fell by less than `tolerance` of itself.
  CAGTP_HOST_DEVICE void decide(Tally total) const {
    const Progress before = *progress;
    const bool settled =
        total.changed == 0 || before.inertia - total.inertia <= tolerance * total.inertia;
    history[before.iterations] = total.inertia;
    *progress = {before.iterations + 1, total.inertia};
    *converged = before.iterations > 0 && settled ? 1 : 0;
  }

  template <class Block>
  CAGTP_DEVICE void run(Block& block) const;
  void run_on_cpu(Core& core) const;
};

}  // namespace cagtp::kernels::kmeans

#if defined(__CUDACC__)
#include "kernels/learn/kmeans.cuh"
#endif
