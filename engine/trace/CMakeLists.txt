# An installed package needs find_dependency(zstd) and find_dependency(fmt). nlohmann-json is
# headers alone, so only this build needs it.
find_package(zstd CONFIG REQUIRED)
find_package(nlohmann_json 3.11 REQUIRED)

cagtp_library(trace
  detail/columns.cpp
  detail/json.cpp
  detail/payload.cpp
  file.cpp
  output_file.cpp
  requests.cpp
  stream.cpp
  units.cpp)
target_link_libraries(cagtp_trace PRIVATE
  fmt::fmt zstd::libzstd_shared $<BUILD_INTERFACE:nlohmann_json::nlohmann_json>)

if(CAGTP_PROGRAMS)
  find_package(simdjson REQUIRED)
  find_package(ZLIB REQUIRED)
  cagtp_library(trace_tools decimal_time.cpp export.cpp open.cpp stats.cpp)
  target_compile_definitions(cagtp_trace_tools PRIVATE ZLIB_CONST)
  target_link_libraries(cagtp_trace_tools PUBLIC cagtp::trace PRIVATE fmt::fmt ZLIB::ZLIB)
  add_subdirectory(export)
  add_subdirectory(import)
endif()

add_subdirectory(cupti)

# <cagtp/marks.hpp> stands alone: a user's kernel needs none of our libraries for it.
add_library(cagtp_marks INTERFACE)
add_library(cagtp::marks ALIAS cagtp_marks)
set_target_properties(cagtp_marks PROPERTIES EXPORT_NAME marks)
target_include_directories(cagtp_marks INTERFACE
  $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/record/include>
  $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_link_libraries(cagtp_marks INTERFACE ${CMAKE_DL_LIBS})
if(CAGTP_PROGRAMS)
  add_subdirectory(record)
endif()

if(CAGTP_PROGRAMS)
  add_subdirectory(index)
  add_subdirectory(analysis)
endif()
