find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)

cagtp_sources(sources)
cagtp_library(service ${sources})
add_library(cagtp::experiment ALIAS cagtp_service)
set_target_properties(cagtp_service PROPERTIES EXPORT_NAME experiment)
cagtp_public_headers(cagtp_service engine/service/experiment.hpp)
target_link_libraries(cagtp_service PUBLIC cagtp::harness
  PRIVATE fmt::fmt $<BUILD_INTERFACE:CLI11::CLI11> $<BUILD_INTERFACE:nlohmann_json::nlohmann_json>)

set(commit_source ${CMAKE_CURRENT_BINARY_DIR}/commit.cpp)
add_custom_target(cagtp_commit BYPRODUCTS ${commit_source}
  COMMAND ${CMAKE_COMMAND} -DSOURCE=${PROJECT_SOURCE_DIR} -DOUTPUT=${commit_source}
          -P ${PROJECT_SOURCE_DIR}/cmake/Commit.cmake
  VERBATIM)

target_sources(cagtp_service PRIVATE ${commit_source})
set_source_files_properties(${commit_source} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
add_dependencies(cagtp_service cagtp_commit)
