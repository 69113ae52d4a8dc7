find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)

cagtp_sources(sources)
add_executable(cagtp ${sources})
cagtp_configure(cagtp)
target_link_libraries(cagtp PRIVATE
  cagtp::experiments cagtp::profiler cagtp::recorder cagtp::service
  CLI11::CLI11 fmt::fmt nlohmann_json::nlohmann_json)

file(RELATIVE_PATH libraries ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR}/cagtp)
target_compile_definitions(cagtp PRIVATE CAGTP_LIBRARIES_FROM_PROGRAMS="${libraries}")
if(TARGET cagtp_record)
  add_dependencies(cagtp cagtp_record)
endif()

include(${PROJECT_SOURCE_DIR}/cmake/Harness.cmake)
