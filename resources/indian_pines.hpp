#pragma once

#include <array>
#include <string_view>

/// The built-in scene. README.md gives its origin and the layout of its bytes.
namespace cagtp::resources::indian_pines {

inline constexpr std::string_view name = "Indian Pines";
inline constexpr std::string_view credit =
    "Baumgardner, Biehl and Landgrebe, Purdue University, doi:10.4231/R7RX991C, CC BY 3.0";

/// Of classes 1 to 16.
inline constexpr std::array class_names{"Alfalfa",
                                        "Corn-notill",
                                        "Corn-mintill",
                                        "Corn",
                                        "Grass-pasture",
                                        "Grass-trees",
                                        "Grass-pasture-mowed",
                                        "Hay-windrowed",
                                        "Oats",
                                        "Soybean-notill",
                                        "Soybean-mintill",
                                        "Soybean-clean",
                                        "Wheat",
                                        "Woods",
                                        "Buildings-Grass-Trees-Drives",
                                        "Stone-Steel-Towers"};

std::string_view packed_scene();
std::string_view packed_truth();

}  // namespace cagtp::resources::indian_pines
