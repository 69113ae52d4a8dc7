#pragma once

#include <filesystem>
#include <string_view>
#include <vector>

namespace cagtp {

/// Whether the name is that of a user's experiment: it ends in .cu or .cpp.
bool is_experiment_source(std::string_view path);

/// The file, and then those that it includes in quotes, directly or not, and that lie in its folder
/// or below. All are relative to that folder.
std::vector<std::filesystem::path> source_and_headers(const std::filesystem::path& source);

/// Whether a relative path stays below where it starts.
bool stays_inside(const std::filesystem::path& relative);

}  // namespace cagtp
