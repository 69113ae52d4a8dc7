#include "engine/data/detail/cube.hpp"

#include <algorithm>
#include <cmath>

#include "engine/data/detail/source.hpp"

namespace cagtp::data::detail {
namespace {

constexpr std::size_t most_slab_bytes = std::size_t{256} << 20;

/// All stored bands of some rows and columns of a part.
class CubeWindow {
 public:
  explicit CubeWindow(CubePart stored) : part(std::move(stored)) {
    if (part.bands.empty()) {
      part.bands = first_numbers(part.band_count());
    }
  }

  [[nodiscard]] std::size_t row_bytes() const {
    return part.columns() * part.array->side(part.axes.bands) * size_of(part.array->element);
  }

  /// How many rows cost as much to read as one.
  [[nodiscard]] std::size_t rows_together() const {
    const DiskArray& array = *part.array;
    const bool rows_vary_fastest = product(std::span{array.shape}.subspan(part.axes.rows + 1)) == 1;
    return !array.chunk.empty()
               ? std::clamp<std::size_t>(array.chunk[part.axes.rows], 1, part.rows())
           : rows_vary_fastest ? part.rows()
                               : 1;
  }

  void load(std::size_t row, std::size_t rows, std::size_t column, std::size_t columns) {
    const DiskArray& array = *part.array;
    std::vector<std::size_t> first(array.shape.size());
    std::vector<std::size_t> count = array.shape;
    first[part.axes.rows] = row_ = row;
    first[part.axes.columns] = column_ = column;
    count[part.axes.rows] = rows;
    count[part.axes.columns] = columns;
    const auto stride = [&](std::size_t side) {
      return product(std::span{count}.subspan(std::min(side + 1, count.size())));
    };
    strides_ = {stride(part.axes.rows), stride(part.axes.columns), stride(part.axes.bands)};
    if (const std::size_t size = product(count, size_of(array.element)); size > bytes_.size()) {
      // Growing in place would hold both sizes at once.
      bytes_ = std::vector<char>();
      bytes_.resize(size);
    }
    array.read(first, count, bytes_.data());
  }

  /// Some pixels of what was loaded. See `to_floats`.
  double copy(std::size_t row, std::size_t rows, std::size_t column, std::size_t columns,
              std::span<const std::size_t> bands, std::size_t pixel_size, float* values) const {
    const std::size_t at = (row - row_) * strides_[0] + (column - column_) * strides_[1];
    return to_floats({.values = &bytes_[at * size_of(part.array->element)],
                      .element = part.array->element,
                      .big_endian = part.array->big_endian,
                      .shape = {rows, columns, 0},
                      .strides = strides_},
                     bands, pixel_size, values);
  }

  CubePart part;

 private:
  std::vector<char> bytes_;
  std::array<std::size_t, 3> strides_{};
  std::size_t row_ = 0;
  std::size_t column_ = 0;
};

/// Holds one slab of rows as they are stored: whole chunks, if they fit.
class CubeSource final : public Source {
 public:
  CubeSource(std::vector<CubePart> parts, bool bottom_up)
      : rows_(parts[0].rows()), columns_(parts[0].columns()), bottom_up_(bottom_up) {
    std::size_t row_bytes = 0;
    std::size_t together = 1;
    for (CubePart& part : parts) {
      const CubeWindow& window = windows_.emplace_back(std::move(part));
      bands_ += window.part.bands.size();
      row_bytes += window.row_bytes();
      together = std::max(together, window.rows_together());
    }
    const std::size_t wanted =
        (rows_a_read(columns_ * bands_) + together - 1) / together * together;
    slab_rows_ =
        std::clamp<std::size_t>(most_slab_bytes / std::max<std::size_t>(row_bytes, 1), 1, wanted);
  }

  [[nodiscard]] std::size_t bands() const { return bands_; }

  double read(std::size_t first, std::size_t count, float* values) const override {
    double sum = 0;
    for (const std::size_t end = first + count; first < end;) {
      const std::size_t stored = load_row(first);
      const std::size_t rows =
          bottom_up_ ? 1 : std::min(end - first, slab_rows_ - stored % slab_rows_);
      for (float* own = values; const CubeWindow& window : windows_) {
        sum += window.copy(stored, rows, 0, columns_, window.part.bands, bands_, own);
        own += window.part.bands.size();
      }
      values += rows * columns_ * bands_;
      first += rows;
    }
    return sum;
  }

  void read_bands(std::size_t row, std::span<const std::size_t> bands,
                  float* values) const override {
    const std::size_t stored = load_row(row);
    for (std::size_t band : bands) {
      auto window = windows_.begin();
      for (; band >= window->part.bands.size(); ++window) {
        band -= window->part.bands.size();
      }
      window->copy(stored, 1, 0, columns_, {&window->part.bands[band], 1}, bands.size(), values++);
    }
  }

 private:
  /// Returns the row's stored number.
  std::size_t load_row(std::size_t row) const {
    const std::size_t stored = bottom_up_ ? rows_ - 1 - row : row;
    if (const std::size_t first = stored / slab_rows_ * slab_rows_; first != slab_first_) {
      slab_first_ = SIZE_MAX;
      for (CubeWindow& window : windows_) {
        window.load(first, std::min(slab_rows_, rows_ - first), 0, columns_);
      }
      slab_first_ = first;
    }
    return stored;
  }

  std::size_t rows_;
  std::size_t columns_;
  std::size_t bands_ = 0;
  bool bottom_up_;
  std::size_t slab_rows_ = 1;
  mutable std::vector<CubeWindow> windows_;
  mutable std::size_t slab_first_ = SIZE_MAX;
};

/// A row of the grid crosses many stored rows. So a slab of the grid is filled in stored order,
/// and of each stored row only the stretch that the slab needs is read.
class LookupSource final : public Source {
 public:
  LookupSource(CubePart part, PixelLookup lookup)
      : window_(std::move(part)), lookup_(std::move(lookup)), bands_(window_.part.bands.size()) {
    const bool chunked = window_.rows_together() > 1 || !window_.part.array->chunk.empty();
    const std::size_t slab_bytes = chunked ? most_slab_bytes : most_slab_bytes / 8;
    slab_rows_ = std::max<std::size_t>(
        slab_bytes / (lookup_.columns * (bands_ * sizeof(float) + sizeof(Move))), 1);
    group_rows_ = std::clamp<std::size_t>(most_slab_bytes / 2 / window_.row_bytes(), 1,
                                          window_.rows_together());
  }

  double read(std::size_t first, std::size_t count, float* values) const override {
    double sum = 0;
    for (std::size_t row = first; row < first + count; ++row) {
      values = std::copy_n(load_row(row), lookup_.columns * bands_, values);
      sum += sums_[row - slab_first_];
    }
    return sum;
  }

  void read_bands(std::size_t row, std::span<const std::size_t> bands,
                  float* values) const override {
    const float* spectrum = load_row(row);
    for (std::size_t column = 0; column < lookup_.columns; ++column, spectrum += bands_) {
      for (const std::size_t band : bands) {
        *values++ = spectrum[band];
      }
    }
  }

 private:
  using Move = std::pair<std::size_t, std::size_t>;  // from a stored pixel to one of the slab

  const float* load_row(std::size_t row) const {
    if (const std::size_t first = row / slab_rows_ * slab_rows_; first != slab_first_) {
      slab_first_ = SIZE_MAX;
      fill_slab(first, std::min(slab_rows_, lookup_.rows - first));
      slab_first_ = first;
    }
    return &slab_[(row - slab_first_) * lookup_.columns * bands_];
  }

  void fill_slab(std::size_t first, std::size_t rows) const {
    slab_.assign(rows * lookup_.columns * bands_, NAN);
    sums_.assign(rows, 0);
    std::vector<Move> moves;
    for (std::size_t to = 0; to < rows * lookup_.columns; ++to) {
      if (const std::uint32_t from = lookup_.pixels[first * lookup_.columns + to];
          from != PixelLookup::none) {
        moves.emplace_back(from, to);
      }
    }
    std::ranges::sort(moves);
    const std::size_t width = window_.part.columns();
    const auto group_of = [&](const Move& move) { return move.first / width / group_rows_; };
    for (std::span<const Move> rest = moves; !rest.empty();) {
      const std::span<const Move> group{
          rest.begin(), std::ranges::upper_bound(rest, group_of(rest[0]), {}, group_of)};
      rest = rest.subspan(group.size());
      const auto column_of = [&](const Move& move) { return move.first % width; };
      const auto [left, right] = std::ranges::minmax(group, {}, column_of);
      const std::size_t top = group.front().first / width;
      window_.load(top, group.back().first / width - top + 1, column_of(left),
                   column_of(right) - column_of(left) + 1);
      for (const auto& [from, to] : group) {
        sums_[to / lookup_.columns] += window_.copy(
            from / width, 1, from % width, 1, window_.part.bands, bands_, &slab_[to * bands_]);
      }
    }
  }

  mutable CubeWindow window_;
  PixelLookup lookup_;
  std::size_t bands_;
  std::size_t slab_rows_ = 1;
  std::size_t group_rows_ = 1;
  mutable std::vector<float> slab_;
  mutable std::vector<double> sums_;  // of each row of the slab
  mutable std::size_t slab_first_ = SIZE_MAX;
};

}  // namespace

Scene open_cube(std::vector<CubePart> parts, bool bottom_up) {
  Scene scene{.rows = parts[0].rows(), .columns = parts[0].columns()};
  auto source = std::make_shared<CubeSource>(std::move(parts), bottom_up);
  scene.bands = source->bands();
  scene.source = std::move(source);
  return scene;
}

Scene open_cube(CubePart part, PixelLookup lookup) {
  Scene scene{.rows = lookup.rows, .columns = lookup.columns, .bands = part.band_count()};
  scene.source = std::make_shared<LookupSource>(std::move(part), std::move(lookup));
  return scene;
}

}  // namespace cagtp::data::detail
