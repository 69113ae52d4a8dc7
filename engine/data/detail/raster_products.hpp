#pragma once

#include <filesystem>
#include <optional>
#include <vector>

#include "engine/data/detail/raster_arrays.hpp"

/// What the reflectance products of EMIT, NEON, PRISMA and EnMAP say in ways of their own. They
/// are known by their content, apart from EnMAP's file names.
namespace cagtp::data::detail {

/// The arrays that make the scene; none if the file is no such product, or has only one cube.
std::vector<ArrayInFile> arrays_of_product(const Container& file);

/// Nothing unless the product fixes the order of this array's sides.
std::optional<Axes> axes_of_product(const ContainedArray& array);

/// Throws InputError.
void follow_product(const Container& file, const ArrayRequest& request, ArrayScene& scene);

/// What EnMAP's METADATA.XML says about the bands. Throws InputError.
Attributes enmap_attributes(const std::filesystem::path& metadata, std::size_t bands);

}  // namespace cagtp::data::detail
