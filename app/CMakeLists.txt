find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)

set(commit_header ${CMAKE_CURRENT_BINARY_DIR}/cagtp_commit.hpp)
add_custom_target(cagtp_commit BYPRODUCTS ${commit_header}
  COMMAND ${CMAKE_COMMAND} -DSOURCE=${PROJECT_SOURCE_DIR} -DOUTPUT=${commit_header}
          -P ${PROJECT_SOURCE_DIR}/cmake/Commit.cmake
  VERBATIM)

cagtp_library(serve received_files.cpp serve_command.cpp)
target_link_libraries(cagtp_serve PUBLIC cagtp::experiments PRIVATE fmt::fmt)

add_executable(cagtp
  answers.cpp answers_text.cpp
  bench_command.cpp cagtp_main.cpp catalog_commands.cpp file_commands.cpp run_command.cpp
  inspect_command.cpp synth_command.cpp terminal.cpp)
cagtp_configure(cagtp)
add_dependencies(cagtp cagtp_commit)
target_include_directories(cagtp PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_compile_definitions(cagtp PRIVATE CAGTP_VERSION="${PROJECT_VERSION}")
target_link_libraries(cagtp PRIVATE
  cagtp::serve cagtp::trace_tools CLI11::CLI11 fmt::fmt nlohmann_json::nlohmann_json
  cagtp::trace_analysis)

target_sources(cagtp PRIVATE record_command.cpp)
target_link_libraries(cagtp PRIVATE cagtp::trace_record)
file(RELATIVE_PATH libraries ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR}/cagtp)
set_source_files_properties(record_command.cpp PROPERTIES
  COMPILE_DEFINITIONS CAGTP_LIBRARIES_FROM_PROGRAMS="${libraries}")
if(TARGET cagtp_record)
  add_dependencies(cagtp cagtp_record)
endif()

if(CAGTP_STUDIO)
  include(Studio.cmake)
endif()
