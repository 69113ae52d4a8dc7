#pragma once

#include <filesystem>
#include <functional>
#include <span>
#include <string_view>

#include "engine/data/detail/attributes.hpp"
#include "engine/data/scene.hpp"

/// What a file declares about its values, under the names that the field uses.
namespace cagtp::data::detail {

/// Whether an array or an attribute of this name lists the centres of bands.
bool names_wavelengths(std::string_view name);

/// Gives a scene on disk its wavelengths, bad bands, scale, offset and no-data. `whole` has lists
/// with a number for each band, or one for all; `each` is empty, or has every band's own. Missing
/// values that `Scene::no_data` cannot express are masked, as are those outside a `stored range`.
/// Throws InputError.
void describe_bands(const std::filesystem::path& path, const Attributes& whole,
                    std::span<const Attributes> each, Scene& scene);

/// Sets what is missing in one row, [column][chosen band], to NaN. Returns whether anything was.
using RowMask =
    std::function<bool(std::size_t row, std::span<const std::size_t> bands, float* values)>;

/// From now on, the rows of a scene on disk pass through the mask.
void add_mask(Scene& scene, RowMask mask);

}  // namespace cagtp::data::detail
