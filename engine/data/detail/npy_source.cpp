#include <algorithm>

#include "engine/data/detail/npy.hpp"
#include "engine/data/detail/source.hpp"

namespace cagtp::data::detail {
namespace {

class NpySource final : public Source {
 public:
  explicit NpySource(const std::filesystem::path& path) : file_(path) {}

  [[nodiscard]] const NpyFile& file() const { return file_; }

  double read(std::size_t first, std::size_t count, float* values) const override {
    double sum = 0;
    for (const std::size_t end = first + count; first < end;) {
      const StoredArray part = fetch(first, end - first);
      sum += to_floats(part, values);
      values += product(part.shape);
      first += part.shape[0];
    }
    return sum;
  }

  void read_bands(std::size_t row, std::span<const std::size_t> bands,
                  float* values) const override {
    StoredArray part = fetch(row, 1);
    const auto* start = static_cast<const char*>(part.values);
    for (std::size_t b = 0; b < bands.size(); ++b) {
      part.values = start + bands[b] * part.strides[2] * file_.element_size();
      for (std::size_t at = b; const double value : to_doubles(part)) {
        values[at] = static_cast<float>(value);
        at += bands.size();
      }
    }
  }

 private:
  /// At least one of these rows, from the first on. Valid until the next call.
  StoredArray fetch(std::size_t first, std::size_t count) const {
    const auto [rows, columns, bands] = file_.array.shape;
    StoredArray part = file_.array;
    if (part.strides[0] < columns * bands) {
      load_slab(first);
      part.values = &bytes_[(first - slab_first_) * file_.element_size()];
      part.shape[0] = std::min(count, slab_first_ + slab_rows_ - first);
      part.strides = {1, slab_rows_, slab_rows_ * columns};
    } else {
      part.shape[0] = std::min(count, rows_a_read(columns * bands));
      bytes_ = file_.read(first * columns * bands, part.shape[0] * columns * bands);
      part.values = bytes_.data();
    }
    return part;
  }

  /// In Fortran order any row is spread over the whole file, so many are fetched in one pass.
  void load_slab(std::size_t row) const {
    if (row >= slab_first_ && row < slab_first_ + slab_rows_) {
      return;
    }
    constexpr std::size_t slab_bytes = std::size_t{192} << 20;
    const auto [rows, columns, bands] = file_.array.shape;
    const std::size_t most =
        std::max<std::size_t>(slab_bytes / (columns * bands * file_.element_size()), 1);
    slab_first_ = row / most * most;
    slab_rows_ = 0;
    const std::size_t count = std::min(most, rows - slab_first_);
    bytes_.clear();
    bytes_.reserve(count * columns * bands * file_.element_size());
    // Lines lie end to end if the slab has all rows.
    const std::size_t lines = columns * bands;
    const std::size_t step = count == rows ? rows_a_read(rows) : 1;
    for (std::size_t line = 0; line < lines; line += step) {
      bytes_ += file_.read(line * rows + slab_first_, count * std::min(step, lines - line));
    }
    slab_rows_ = count;
  }

  mutable NpyFile file_;
  mutable std::string bytes_;
  mutable std::size_t slab_first_ = 0;
  mutable std::size_t slab_rows_ = 0;
};

}  // namespace

Scene open_npy(const std::filesystem::path& path) {
  auto source = std::make_shared<NpySource>(path);
  check_sides(path, source->file().shape);
  const auto [rows, columns, bands] = source->file().array.shape;
  return {.rows = rows, .columns = columns, .bands = bands, .source = std::move(source)};
}

}  // namespace cagtp::data::detail
