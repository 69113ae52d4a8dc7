#pragma once

#include <array>
#include <cstdint>

#include "engine/trace/records.hpp"

namespace cagtp::trace::detail {

struct TaskFlag {
  std::uint8_t bit;
  const char* name;  // of the argument that is true in an export
};

inline constexpr std::array task_flags{
    TaskFlag{TaskRecord::failed, "failed"}, TaskFlag{TaskRecord::spawned, "spawned"},
    TaskFlag{TaskRecord::prologue, "prologue"}, TaskFlag{TaskRecord::kept, "kept"}};

}  // namespace cagtp::trace::detail
