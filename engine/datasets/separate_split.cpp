#include "engine/datasets/separate_split.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <optional>
#include <random>

#include <fmt/format.h>

#include "engine/datasets/labels.hpp"

namespace cagtp::learning {
namespace {

using Place = std::array<std::int64_t, 2>;  // row and column

std::int64_t apart(Place a, Place b) {
  return std::max(std::abs(a[0] - b[0]), std::abs(a[1] - b[1]));
}

Place place_of(std::size_t pixel, std::size_t columns) {
  return {static_cast<std::int64_t>(pixel / columns), static_cast<std::int64_t>(pixel % columns)};
}

/// A class, by a sample of its pixels that includes the outermost ones.
struct Spread {
  ClassId id = 0;
  std::size_t size = 0;
  std::vector<Place> places = {};
  std::array<Place, 2> lowest = {};  // along each axis
  std::array<Place, 2> highest = {};

  [[nodiscard]] std::int64_t extent() const {
    return std::max(highest[0][0] - lowest[0][0], highest[1][1] - lowest[1][1]);
  }
};

/// The narrowest classes come first, since they have the least choice.
std::vector<Spread> spreads_of(const data::GroundTruth& truth) {
  constexpr std::size_t most_places = 1024;
  std::mt19937_64 random;
  std::vector<Spread> spreads(UINT16_MAX + 1);
  for (std::size_t p = 0; p < truth.classes.size(); ++p) {
    if (truth.classes[p] == 0) {
      continue;
    }
    Spread& spread = spreads[truth.classes[p]];
    const Place place = place_of(p, truth.columns);
    if (spread.size++ == 0) {
      spread = {truth.classes[p], 1, {}, {place, place}, {place, place}};
    }
    for (const std::size_t axis : {0U, 1U}) {
      spread.lowest[axis] = place[axis] < spread.lowest[axis][axis] ? place : spread.lowest[axis];
      spread.highest[axis] =
          place[axis] > spread.highest[axis][axis] ? place : spread.highest[axis];
    }
    if (spread.size <= most_places) {
      spread.places.push_back(place);
    } else if (const std::size_t slot = random() % spread.size; slot < most_places) {
      spread.places[slot] = place;
    }
  }
  std::erase_if(spreads, [](const Spread& spread) { return spread.size == 0; });
  for (Spread& spread : spreads) {
    if (spread.size > most_places) {
      spread.places.insert(spread.places.end(), {spread.lowest[0], spread.lowest[1],
                                                 spread.highest[0], spread.highest[1]});
    }
  }
  std::ranges::stable_sort(spreads, {}, &Spread::extent);
  return spreads;
}

/// Stripes of equal width that train and test in turn, with a guard band between them.
struct Stripes {
  std::size_t axis = 0;
  std::int64_t sign = 1;  // of the direction from the first training stripe to the first test one
  std::int64_t start = 0;
  std::int64_t width = 1;
  std::int64_t guard = 0;

  [[nodiscard]] Use use_at(Place place) const {
    const std::int64_t half = width + guard;
    const std::int64_t at = sign * (place[axis] - start) % (2 * half);
    if (at % half >= width) {
      return unused;
    }
    return at < half ? training : testing;
  }

  [[nodiscard]] std::size_t count(const Spread& spread, Use use) const {
    return static_cast<std::size_t>(
        std::ranges::count(spread.places, use, [&](Place place) { return use_at(place); }));
  }
};

/// Of the four directions, the one that leaves the classes best represented on both sides.
Stripes stripes_for(const std::vector<Spread>& spreads, std::int64_t guard, std::uint64_t seed) {
  // More stripes spread the training pixels over the scene, and lose more ground to guard bands.
  constexpr std::int64_t most_pairs = 4;
  constexpr std::int64_t guards_a_pair = 8;
  Stripes best;
  double best_merit = -1;
  for (const std::size_t axis : {0U, 1U}) {
    std::int64_t low = INT64_MAX;
    std::int64_t high = 0;
    for (const Spread& spread : spreads) {
      low = std::min(low, spread.lowest[axis][axis]);
      high = std::max(high, spread.highest[axis][axis]);
    }
    const std::int64_t length = high - low + 1;
    const std::int64_t count =
        2 * std::clamp<std::int64_t>(length / (guards_a_pair * std::max<std::int64_t>(guard, 1)), 1,
                                     most_pairs);
    const std::int64_t width =
        std::max<std::int64_t>(1, (length + guard + count - 1) / count - guard);
    const auto period = static_cast<std::uint64_t>(2 * (width + guard));
    const auto shift = static_cast<std::int64_t>(seed == 0 ? 0 : std::mt19937_64{seed}() % period);
    for (const Stripes& stripes : {Stripes{axis, 1, low - shift, width, guard},
                                   Stripes{axis, -1, high + shift, width, guard}}) {
      double merit = 0;
      for (const Spread& spread : spreads) {
        merit += std::sqrt(static_cast<double>(
            std::min(stripes.count(spread, training), stripes.count(spread, testing))));
      }
      if (merit > best_merit) {
        best = stripes;
        best_merit = merit;
      }
    }
  }
  return best;
}

/// Pixels that are promised to one side, which closes the ground around them to the other.
class Promises {
 public:
  Promises(const data::GroundTruth& truth, std::int64_t guard)
      : rows_{static_cast<std::int64_t>(truth.rows)},
        columns_{static_cast<std::int64_t>(truth.columns)},
        guard_{guard},
        near_(truth.classes.size()) {}

  [[nodiscard]] std::size_t pixel_at(Place place) const {
    return static_cast<std::size_t>(place[0] * columns_ + place[1]);
  }

  [[nodiscard]] bool open_to(Use use, Place place) const {
    return (near_[pixel_at(place)] & (use == training ? testing : training)) == 0;
  }

  void make(Use use, Place place) {
    made_.emplace_back(use, place);
    around(place, [use](std::uint8_t& near) { near |= use; });
  }

  void clear() {
    for (const auto& promise : made_) {
      around(promise.second, [](std::uint8_t& near) { near = 0; });
    }
    made_.clear();
  }

  [[nodiscard]] const std::vector<std::pair<Use, Place>>& made() const { return made_; }

 private:
  void around(Place place, const auto& change) {
    const std::int64_t left = std::max<std::int64_t>(place[1] - guard_, 0);
    const std::int64_t width = std::min(place[1] + guard_ + 1, columns_) - left;
    for (std::int64_t row = std::max<std::int64_t>(place[0] - guard_, 0);
         row < std::min(place[0] + guard_ + 1, rows_); ++row) {
      std::for_each_n(&near_[pixel_at({row, left})], width, change);
    }
  }

  std::int64_t rows_;
  std::int64_t columns_;
  std::int64_t guard_;
  std::vector<std::uint8_t> near_;  // the bits of the uses that are promised within the guard
  std::vector<std::pair<Use, Place>> made_;
};

/// The pixels from which a class grows on each side.
struct Anchors {
  Place trained = {};
  std::optional<Place> tested = {};
};

/// The class's open pixel that lies farthest against `direction` for training, or along it for
/// testing. With `stripes`, those in a stripe of that use come first.
std::optional<Place> outermost(const Spread& spread, Use use, Place direction,
                               const Promises& promises, const Stripes* stripes) {
  std::optional<Place> best;
  std::pair<bool, std::int64_t> best_rank{false, INT64_MIN};
  for (const Place place : spread.places) {
    const std::int64_t along = place[0] * direction[0] + place[1] * direction[1];
    const std::pair rank{stripes != nullptr && stripes->use_at(place) == use,
                         use == testing ? along : -along};
    if (rank > best_rank && promises.open_to(use, place)) {
      best = place;
      best_rank = rank;
    }
  }
  return best;
}

/// Along rows and columns, a pair is found if the open ground holds one. The diagonals add choice.
using Directions = std::array<Place, 9>;

Anchors anchors_for(const Spread& spread, const Directions& directions, const Promises& promises,
                    std::int64_t guard, const Stripes* stripes) {
  const Stripes* preferred = stripes;
  for (const Place direction : directions) {
    const auto trained = outermost(spread, training, direction, promises, preferred);
    const auto tested = outermost(spread, testing, direction, promises, preferred);
    if (trained && tested && apart(*trained, *tested) > guard) {
      return {*trained, tested};
    }
    preferred = nullptr;
  }
  // A class must train, even where that costs another its test pixel.
  return {outermost(spread, training, directions[0], promises, stripes).value_or(spread.places[0])};
}

/// Finding a pair for every class at once is a satisfiability problem. The first attempt follows
/// the stripes; each later one takes other directions, and begins with the classes that failed.
std::vector<Anchors> anchor_classes(const std::vector<Spread>& spreads, const Stripes& stripes,
                                    Promises& promises) {
  constexpr std::size_t most_attempts = 500;
  constexpr std::size_t most_visits = 5'000'000;
  const std::int64_t guard = stripes.guard;
  const Place across = stripes.axis == 0 ? Place{stripes.sign, 0} : Place{0, stripes.sign};
  Directions directions{across, {1, 0},  {0, 1},  {-1, 0}, {0, -1},
                        {1, 1}, {1, -1}, {-1, 1}, {-1, -1}};
  const auto wide = [&](std::size_t c) { return spreads[c].extent() > guard; };
  std::vector<std::size_t> order(spreads.size());
  std::iota(order.begin(), order.end(), 0);
  const auto first_wide = std::ranges::find_if(order, wide);
  std::mt19937_64 random;
  std::vector<Anchors> best;
  std::ptrdiff_t fewest_lost = PTRDIFF_MAX;
  for (std::size_t attempt = 0, visits = 0;
       fewest_lost > 0 && attempt < most_attempts && visits < most_visits; ++attempt) {
    std::vector<Anchors> anchors(spreads.size());
    for (const std::size_t c : order) {
      if (attempt > 0 && (attempt % 2 == 0 || c == order.front())) {
        // The standard leaves the order that std::shuffle gives to the library.
        for (std::size_t d = directions.size(); d > 1; --d) {
          std::swap(directions[d - 1], directions[random() % d]);
        }
      }
      anchors[c] =
          anchors_for(spreads[c], directions, promises, guard, attempt == 0 ? &stripes : nullptr);
      promises.make(training, anchors[c].trained);
      if (const auto tested = anchors[c].tested) {
        promises.make(testing, *tested);
      }
      visits += spreads[c].places.size() + static_cast<std::size_t>(guard * guard);
    }
    for (Anchors& each : anchors) {
      if (each.tested && !promises.open_to(testing, *each.tested)) {
        each.tested.reset();
      }
    }
    promises.clear();
    const auto lost = [&](std::size_t c) { return !anchors[c].tested; };
    const std::ptrdiff_t count = std::stable_partition(first_wide, order.end(), lost) - first_wide;
    if (count < fewest_lost) {
      fewest_lost = count;
      best = anchors;
    }
  }
  return best;
}

/// Promises each side the pixels around its anchor, a pixel at a time for all classes alike: a few
/// where the stripes serve the class well, and up to a quarter of it where they do not.
void grow_anchors(const std::vector<Spread>& spreads, const std::vector<Anchors>& anchors,
                  const Stripes& stripes, Promises& promises) {
  constexpr std::size_t few = 8;
  struct Growth {
    Use use;
    std::vector<Place> places;  // the nearest last
    std::size_t wanted;
  };
  std::vector<Growth> growths;
  for (std::size_t c = 0; c < spreads.size(); ++c) {
    const Spread& spread = spreads[c];
    const auto grow_from = [&](Use use, Place anchor) {
      promises.make(use, anchor);
      const std::size_t size = spread.places.size();
      const bool served = anchors[c].tested && stripes.count(spread, use) >= size / 6;
      Growth growth{use, spread.places, served ? std::min(few, size / 4) : size / 4};
      std::ranges::stable_sort(growth.places, std::greater{},
                               [&](Place place) { return apart(place, anchor); });
      growths.push_back(std::move(growth));
    };
    grow_from(training, anchors[c].trained);
    if (const auto tested = anchors[c].tested) {
      grow_from(testing, *tested);
    }
  }
  while (!growths.empty()) {
    for (auto& [use, places, wanted] : growths) {
      while (!places.empty() && !promises.open_to(use, places.back())) {
        places.pop_back();
      }
      if (!places.empty() && wanted > 0) {
        promises.make(use, places.back());
        places.pop_back();
        --wanted;
      }
    }
    std::erase_if(growths,
                  [](const Growth& each) { return each.places.empty() || each.wanted == 0; });
  }
}

/// Marks the training pixels alone.
std::vector<std::uint8_t> training_ground(const data::GroundTruth& truth,
                                          const std::vector<Spread>& spreads, std::int64_t guard,
                                          std::uint64_t seed) {
  const Stripes stripes = stripes_for(spreads, guard, seed);
  Promises promises{truth, guard};
  const std::vector<Anchors> anchors = anchor_classes(spreads, stripes, promises);
  grow_anchors(spreads, anchors, stripes, promises);
  std::vector<bool> only_trains(UINT16_MAX + 1);
  for (std::size_t c = 0; c < spreads.size(); ++c) {
    only_trains[spreads[c].id] = !anchors[c].tested;
  }
  std::vector<std::uint8_t> uses(truth.classes.size());
  for (std::size_t p = 0; p < uses.size(); ++p) {
    if (const ClassId id = truth.classes[p]; id != 0) {
      const Place place = place_of(p, truth.columns);
      const bool wanted = only_trains[id] || stripes.use_at(place) == training;
      uses[p] = wanted && promises.open_to(training, place) ? training : unused;
    }
  }
  for (const auto& [use, place] : promises.made()) {
    if (use == training) {
      uses[promises.pixel_at(place)] = training;
    }
  }
  return uses;
}

}  // namespace

Split separate_split(const data::GroundTruth& truth, std::size_t guard, std::uint64_t seed) {
  const std::vector<Spread> spreads = spreads_of(truth);
  if (spreads.empty()) {
    return no_split(truth.classes);
  }
  Split split{training_ground(truth, spreads, static_cast<std::int64_t>(guard), seed),
              fmt::format("separate ground, more than {} pixels apart", guard)};
  test_beyond(split.uses, truth.columns, guard,
              [&](std::size_t p) { return truth.classes[p] != 0; });
  std::vector<bool> tested(UINT16_MAX + 1);
  for (std::size_t p = 0; p < split.uses.size(); ++p) {
    if (split.uses[p] == testing) {
      tested[truth.classes[p]] = true;
    }
  }
  std::vector<std::string> untested;
  for (const Spread& spread : spreads) {
    if (!tested[spread.id]) {
      untested.push_back(name_in(truth.names, spread.id));
    }
  }
  if (untested.size() == spreads.size()) {
    split = no_split(truth.classes);
    split.remarks.push_back(fmt::format(
        "No class has labelled pixels more than {} pixels from the ground that must train, so all "
        "of them train and no accuracy is given. Label a second area of each class to get one.",
        guard));
  } else if (!untested.empty()) {
    split.remarks.push_back(fmt::format(
        "These classes cannot be both trained and tested on ground more than {} pixels apart, so "
        "they train and are not scored: {}. Label a second area of each to score them.",
        guard, fmt::join(untested, ", ")));
  }
  split.guard = guard;
  return split;
}

data::GroundTruth labels_with_values(const Dataset& dataset,
                                     std::span<const std::size_t> unwanted) {
  const data::Scene& scene = dataset.scene;
  data::GroundTruth truth = truth_of(dataset);
  std::vector<std::uint8_t> counted(scene.bands, 1);
  for (const auto& listed : {unwanted, std::span<const std::size_t>{scene.bad_bands}}) {
    for (const std::size_t band : listed) {
      counted.at(band) = 0;
    }
  }
  // An empty band adds to every pixel's count alike, so the whole pixels are those with the least.
  std::vector<std::uint16_t> lacking(truth.classes.size());
  std::size_t least = UINT16_MAX;
  const float no_data = scene.no_data.value_or(NAN);
  std::vector<float> values(scene.columns * scene.bands);
  for (std::size_t p = 0, row = SIZE_MAX; p < lacking.size(); ++p) {
    if (truth.classes[p] == 0) {
      continue;
    }
    if (p / scene.columns != row) {
      row = p / scene.columns;
      scene.read_rows(row, 1, values.data());
    }
    const float* spectrum = &values[p % scene.columns * scene.bands];
    std::size_t count = 0;
    for (std::size_t band = 0; band < scene.bands; ++band) {
      count += !std::isfinite(spectrum[band]) || spectrum[band] == no_data ? counted[band] : 0;
    }
    lacking[p] = static_cast<std::uint16_t>(std::min<std::size_t>(count, UINT16_MAX));
    least = std::min(least, count);
  }
  for (std::size_t p = 0; p < lacking.size(); ++p) {
    truth.classes[p] = lacking[p] > least ? 0 : truth.classes[p];
  }
  return truth;
}

}  // namespace cagtp::learning
