#include <algorithm>

#include "engine/data/detail/cube.hpp"
#include "engine/data/detail/npy.hpp"
#include "engine/data/detail/source.hpp"

namespace cagtp::data::detail {
namespace {

/// An array in Fortran order is the same array with its sides reversed.
class NpyArray final : public DiskArray {
 public:
  explicit NpyArray(const std::filesystem::path& path) : file_(path) {
    check_sides(path, file_.shape);
    shape = file_.shape;
    element = file_.array.element;
    big_endian = file_.array.big_endian;
    if (reversed()) {
      std::ranges::reverse(shape);
    }
  }

  [[nodiscard]] bool reversed() const {
    const auto& [rows, columns, bands] = file_.array.shape;
    return file_.array.strides != std::array<std::size_t, 3>{columns * bands, bands, 1};
  }

  void read(std::span<const std::size_t> first, std::span<const std::size_t> count,
            void* values) const override {
    // The box lies in runs: all of the sides that it spans, and its share of the one before.
    std::size_t outer = shape.size() - 1;
    while (outer > 0 && count[outer] == shape[outer]) {
      --outer;
    }
    const std::size_t run = product(count.subspan(outer));
    const std::size_t runs = product(count.first(outer));
    constexpr std::size_t most_at_once = std::size_t{1} << 20;
    auto* next = static_cast<char*>(values);
    for (std::size_t each = 0; each < runs; ++each) {
      std::uint64_t stride = product(std::span{shape}.subspan(outer + 1));
      std::uint64_t start = first[outer] * stride;
      for (std::size_t at = outer, rest = each; at-- > 0; rest /= count[at]) {
        stride *= shape[at + 1];
        start += (first[at] + rest % count[at]) * stride;
      }
      for (std::size_t done = 0; done < run; done += most_at_once) {
        next = std::ranges::copy(file_.read(start + done, std::min(most_at_once, run - done)), next)
                   .out;
      }
    }
  }

 private:
  mutable NpyFile file_;
};

}  // namespace

Scene open_npy(const std::filesystem::path& path, const std::string& axes) {
  auto array = std::make_shared<NpyArray>(path);
  const std::size_t sides = array->shape.size();
  Axes order = axes.empty() ? Axes{} : parse_axes(path, axes, sides);
  for (std::size_t* side : {&order.rows, &order.columns, &order.bands}) {
    *side = array->reversed() && *side < sides ? sides - 1 - *side : *side;
  }
  check_extent(path,
               {array->side(order.rows), array->side(order.columns), array->side(order.bands)});
  return open_cube({{std::move(array), order}});
}

}  // namespace cagtp::data::detail
