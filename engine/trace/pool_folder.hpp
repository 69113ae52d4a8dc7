#pragma once

namespace cagtp::trace {

/// Under `cagtp record` this variable names a folder, into which each pool traces itself.
inline constexpr const char* pool_folder_variable = "CAGTP_RECORD_POOLS";

}  // namespace cagtp::trace
