#pragma once

#include <array>
#include <cstdint>

namespace cagtp::ui {

/// What the window is laid out for. The user knows the last three as workspaces.
enum class Job : std::uint8_t { start, pool, profile, scene };

/// In the order of Job: on the command line and in the settings.
inline constexpr std::array jobNames{"start", "pool", "profile", "scene"};

constexpr const char* nameOf(Job job) { return jobNames.at(static_cast<std::size_t>(job)); }

}  // namespace cagtp::ui
