# An installed package needs find_dependency(zstd) and find_dependency(fmt). nlohmann-json is
# headers alone, so only this build needs it.
find_package(zstd CONFIG REQUIRED)
find_package(nlohmann_json 3.11 REQUIRED)

cagtp_sources(sources EXCEPT ^cupti/)
cagtp_library(trace ${sources})
target_link_libraries(cagtp_trace
  PUBLIC cagtp::base
  PRIVATE fmt::fmt zstd::libzstd_shared $<BUILD_INTERFACE:nlohmann_json::nlohmann_json>)

add_subdirectory(cupti)
