#pragma once

#include <cstddef>
#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <string_view>

/// Which sides of an array are a scene's rows, columns and bands.
namespace cagtp::data::detail {

/// Sides are counted from 0. One that the array lacks has length 1.
struct Axes {
  std::size_t rows = 0;
  std::size_t columns = 1;
  std::size_t bands = 2;
};

/// The other two sides are rows and columns, in that order.
Axes with_bands_at(std::size_t side);

/// The user's "bands,rows,columns", for an array of so many sides. Throws InputError.
Axes parse_axes(const std::filesystem::path& path, std::string_view text, std::size_t sides);

/// What the sides' names decide, or else the one side that is as long as a list of wavelengths.
/// The shape has two or three sides, and `names` is as long or empty.
std::optional<Axes> declared_axes(std::span<const std::size_t> shape,
                                  std::span<const std::string> names,
                                  std::span<const std::size_t> wavelength_counts);

/// What three lengths decide by themselves: a single plane, or a few planes first.
std::optional<Axes> evident_axes(std::span<const std::size_t> shape);

/// Throws an InputError that asks for the order of the sides of `what`.
[[noreturn]] void ask_for_axes(const std::filesystem::path& path, std::string_view what,
                               std::span<const std::size_t> shape);

}  // namespace cagtp::data::detail
